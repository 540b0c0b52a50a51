// Cases that end in a trap or at a limit, or whose output the test checks.
#include "cases.h"

#include <setjmp.h>

// The store after each call keeps the caller's frame on the stack.
#define KEPT __attribute__((noinline)) static
static volatile int calls_made;

KEPT void inner(void)
{
    *(volatile int *)opaque(0x10) = 1;
}

KEPT void outer(void)
{
    inner();
    calls_made++;
}

CASE(null_store)
{
    outer();
}

CASE(null_store_on_a_thread)
{
    start_thread(outer);
    wait_for_ever();
}

KEPT void copy(char *to, const char *from, size_t size)
{
    memmove(to, from, size);
    calls_made++;
}

CASE(fault_in_memmove)
{
    char *pages = map_pages(2);
    memory.munmap(pages + PAGE, PAGE);
    copy(pages + PAGE - 5000, pages, opaque(10000));
}

CASE(store_to_a_read_only_page)
{
    char *page = map_pages(1);
    memory.mprotect(page, PAGE, READ);
    *(volatile char *)page = 1;
}

// The pages past a mapped file's end pass the IRT's check, and fault when it touches them.
KEPT void wait_past_the_end(void)
{
    int file;
    char *page = NULL;
    CHECK(filename.open("empty", 0102, 0600, &file) == 0);
    CHECK(memory.mmap(&page, PAGE, READ, PRIVATE, file, 0) == 0);
    futex.wait((_Atomic int *)page, 0, NULL);
    calls_made++;
}

CASE(fault_in_the_irt)
{
    wait_past_the_end();
}

KEPT void recurse(void)
{
    if (calls_made >= 0)
        recurse();
    calls_made++;
}

CASE(native_overflow)
{
    recurse();
}

CASE(native_overflow_on_a_thread)
{
    start_thread(recurse);
    wait_for_ever();
}

KEPT void recurse_into_the_irt(void)
{
    static int copy;
    if (fdio.dup(1, &copy) == 0 && fdio.close(copy) == 0)
        recurse_into_the_irt();
    calls_made++;
}

CASE(overflow_in_the_irt)
{
    recurse_into_the_irt();
}

KEPT void recurse_with_arrays(volatile char *above)
{
    volatile char array[4000];
    array[0] = above[0];
    if (calls_made >= 0)
        recurse_with_arrays(array);
    calls_made++;
}

CASE(guest_overflow)
{
    recurse_with_arrays(map_pages(1));
}

CASE(guest_overflow_on_a_thread)
{
    char *stack = map_pages(3);
    memory.mprotect(stack, PAGE, 0);
    thread.create(guest_overflow, stack + 3 * PAGE, NULL);
    wait_for_ever();
}

KEPT void call_pointer(uintptr_t pointer)
{
    ((void (*)(void))pointer)();
    calls_made++;
}

CASE(call_past_the_irt)
{
    call_pointer(opaque(0x1fff8));
}

CASE(call_inside_an_irt_function)
{
    call_pointer((uintptr_t)basic.yield + 1);
}

static jmp_buf buffer;

KEPT void jump(void)
{
    longjmp(buffer, 1);
}

CASE(jump_to_another_thread)
{
    if (setjmp(buffer) == 0) {
        start_thread(jump);
        wait_for_ever();
    }
}

static void do_nothing(void)
{
}

CASE(thread_returns)
{
    start_thread(do_nothing);
    wait_for_ever();
}

CASE(many_threads_trap)
{
    for (int count = 0; count < 8; count++)
        start_thread(outer);
    outer();
}

static _Atomic int first_thread_is_alive = 1;

static void outlive_the_first(void)
{
    while (first_thread_is_alive)
        basic.yield();
    print_to(1, "alone\n");
    thread.exit(NULL);
}

CASE(first_thread_exits)
{
    start_thread(outlive_the_first);
    thread.exit(&first_thread_is_alive);
}

static void print_number(uint32_t number)
{
    char text[12] = {[10] = '\n'}, *start = text + 10;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    print_to(1, start);
}

// Prints how many MiB it got, twice.
CASE(hog_memory)
{
    static char *blocks[4096];
    for (int round = 0; round < 2; round++) {
        uint32_t count = 0;
        while (memory.mmap(&blocks[count], 1 << 20, READ | WRITE, PRIVATE | ANONYMOUS, -1, 0) == 0)
            count++;
        for (uint32_t threads = 0;
             thread.create(wait_for_ever, blocks[0] + (threads + 1) * PAGE, NULL) == 0;)
            CHECK(++threads < 4); // their native stacks count too
        print_number(count);
        while (count > 1)
            CHECK(memory.munmap(blocks[--count], 1 << 20) == 0);
    }
}

CASE(hog_threads)
{
    uint32_t count = 1;
    char *stacks = map_pages(100);
    while (count < 100 && thread.create(wait_for_ever, stacks + count * PAGE, NULL) == 0)
        count++;
    print_number(count);
}

static _Atomic int is_done;

static void finish_then_exit(void)
{
    set_and_wake(&is_done, 1);
    thread.exit(NULL);
}

CASE(threads_in_turn)
{
    for (int count = 0; count < 200; count++) {
        is_done = 0;
        start_thread(finish_then_exit);
        wait_while(&is_done, 0);
    }
}

CASE(count)
{
    for (uint32_t number = 0; number < 20000; number++)
        print_number(number);
}

CASE(count_then_trap)
{
    count();
    outer();
}

CASE(count_then_spin)
{
    count();
    while (opaque(1))
        continue;
}

CASE(count_on_both_streams)
{
    for (uint32_t number = 0; number < 20000; number++) {
        print_number(number);
        if (number % 1000 == 999)
            print_to(2, "error\n");
    }
}

CASE(count_for_ever)
{
    while (opaque(1))
        count();
}

static int open_output(void)
{
    int file;
    CHECK(filename.open("output", 0102, 0600, &file) == 0);
    return file;
}

CASE(count_to_a_file)
{
    fdio.dup2(open_output(), 1);
    count();
}

CASE(grow_a_file)
{
    fdio.ftruncate(open_output(), 1 << 20);
}

CASE(map_a_file_for_writing)
{
    memory.mmap(&(char *){NULL}, 1 << 20, READ, SHARED, open_output(), 0);
}

CASE(copy_input)
{
    char bytes[1000];
    for (size_t size; fdio.read(0, bytes, sizeof bytes, &size) == 0 && size > 0;)
        CHECK(fdio.write(1, bytes, size, &size) == 0);
}

CASE(report_terminal)
{
    int result = 0;
    struct status status;
    CHECK(fdio.isatty(0, &result) == 0 && result == 1);
    CHECK(fdio.fstat(0, &status) == 0 && (status.mode & 0370000) == 0020000);
}
