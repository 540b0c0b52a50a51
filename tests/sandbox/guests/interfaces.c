// Each case passes if it exits with 0.
#include "cases.h"

CASE(every_version_has_its_size)
{
    static const struct {
        const char *name;
        size_t functions;
    } interfaces[] = {
        {"nacl-irt-basic-0.1", 6},        {"nacl-irt-fdio-0.1", 8},
        {"nacl-irt-dev-fdio-0.1", 8},     {"nacl-irt-dev-fdio-0.2", 13},
        {"nacl-irt-dev-fdio-0.3", 14},    {"nacl-irt-filename-0.1", 2},
        {"nacl-irt-dev-filename-0.2", 7}, {"nacl-irt-dev-filename-0.3", 16},
        {"nacl-irt-memory-0.1", 3},       {"nacl-irt-memory-0.2", 4},
        {"nacl-irt-memory-0.3", 3},       {"nacl-irt-thread-0.1", 3},
        {"nacl-irt-thread-0.2", 3},       {"nacl-irt-futex-0.1", 2},
        {"nacl-irt-tls-0.1", 2},          {"nacl-irt-random-0.1", 1},
        {"nacl-irt-clock_get-0.1", 2},    {"nacl-irt-dev-getpid-0.1", 1},
        {"nacl-irt-dyncode-0.1", 0},      {"nacl-irt-basic-0.2", 0},
    };
    for (size_t index = 0; index < sizeof interfaces / sizeof *interfaces; index++) {
        uint32_t table[20] = {0};
        size_t count = interfaces[index].functions;
        const char *name = interfaces[index].name;
        check(count == 0 || nacl_interface_query(name, table, 4 * count - 1) == 0, name);
        check(table[0] == 0 && nacl_interface_query(name, table, sizeof table) == 4 * count, name);
        check((count == 0 || table[count - 1] != 0) && table[count] == 0, name);
    }
    CHECK(nacl_interface_query(BAD, &(int){0}, 4) == 0);
    CHECK(nacl_interface_query("nacl-irt-random-0.1", BAD, 4) == 0);
}

static int64_t nanoseconds(struct time time)
{
    return time.seconds * 1000000000 + time.fraction;
}

CASE(clocks)
{
    struct {
        int (*resolution)(int, struct time *), (*time)(int, struct time *);
    } clock;
    QUERY("clock_get-0.1", clock);
    struct time before, after, rest = {1, 1, 1};
    for (int id = 0; id < 4; id++) {
        CHECK(clock.time(id, &after) == 0 && nanoseconds(after) > 0);
        CHECK(clock.resolution(id, &after) == 0 && nanoseconds(after) > 0 && after.seconds == 0);
    }
    CHECK(clock.resolution(0, NULL) == 0);
    CHECK(clock.time(4, &after) == EINVAL && clock.resolution(-1, &after) == EINVAL);
    CHECK(clock.time(0, BAD) == EFAULT);

    CHECK(clock.time(1, &before) == 0);
    CHECK(basic.sleep(&(struct time){0, 5000000, -1}, &rest) == 0 && nanoseconds(rest) == 0);
    CHECK(clock.time(1, &after) == 0 && nanoseconds(after) - nanoseconds(before) >= 5000000);
    CHECK(basic.sleep(&(struct time){0, 1000000000, 0}, NULL) == EINVAL);
    CHECK(basic.sleep(&(struct time){-1, 0, 0}, NULL) == EINVAL);
    CHECK(basic.sleep(BAD, NULL) == EFAULT);

    CHECK(clock.time(0, &before) == 0 && basic.time_of_day(&after) == 0);
    CHECK(after.fraction < 1000000);
    after.fraction *= 1000;
    CHECK(nanoseconds(after) + 1000 > nanoseconds(before));

    uint32_t microseconds;
    CHECK(clock.time(2, &before) == 0 && basic.clock(&microseconds) == 0);
    CHECK(clock.time(2, &after) == 0);
    CHECK(nanoseconds(before) / 1000 <= microseconds && microseconds <= nanoseconds(after) / 1000);
}

CASE(facts)
{
    int value = 0, (*get_pid)(int *);
    CHECK(basic.sysconf(1, &value) == 0 && value >= 1);
    CHECK(basic.sysconf(2, &value) == 0 && value == PAGE);
    for (int index = 0; index < 3; index++) // files, a list of mappings, and being a pexe
        CHECK(basic.sysconf((1 << 24) + index, &value) == 0 && value == (index != 1));
    CHECK(basic.sysconf(99, &value) == EINVAL && basic.sysconf(2, BAD) == EFAULT);
    CHECK(basic.yield() == 0 && thread.nice(1) == 0);
    QUERY("dev-getpid-0.1", get_pid);
    value = 0;
    CHECK(get_pid(&value) == 0 && value > 0);
}

CASE(random_bytes)
{
    int (*fill)(void *, size_t, size_t *);
    QUERY("random-0.1", fill);
    char *bytes = map_pages(2);
    size_t done;
    CHECK(fill(bytes, 2 * PAGE, &done) == 0 && done == 2 * PAGE);
    CHECK(memcmp(bytes + PAGE - 16, bytes + 2 * PAGE - 16, 16) != 0);
    CHECK(fill(BAD, 1, &done) == EFAULT && fill(bytes, UINT32_MAX, &done) == EFAULT);
}

static int map_at(char **address, size_t size, int protection, int flags)
{
    return memory.mmap(address, size, protection, flags | PRIVATE | ANONYMOUS, -1, 0);
}

CASE(mappings)
{
    char *pages = map_pages(3), *address = pages + PAGE;
    CHECK((uintptr_t)pages % PAGE == 0);
    memset(pages, 1, 3 * PAGE);
    CHECK(map_at(&address, 1, READ | WRITE, FIXED) == 0 && address == pages + PAGE);
    CHECK(address[-1] == 1 && address[0] == 0 && address[PAGE - 1] == 0 && address[PAGE] == 1);

    address = pages; // a hint never replaces a mapping, and is taken where it can be
    CHECK(map_at(&address, PAGE, READ, 0) == 0 && address != pages && pages[0] == 1);
    CHECK(memory.munmap(pages + 2 * PAGE, 1) == 0);
    address = pages + 2 * PAGE + 5;
    CHECK(map_at(&address, PAGE, READ, 0x4000) == 0 && address == pages + 2 * PAGE);

    CHECK(memory.mprotect(pages, PAGE, READ) == 0 && basic.sysconf(2, (int *)pages) == EFAULT);
    CHECK(memory.mprotect(pages, PAGE, READ | WRITE) == 0 && basic.sysconf(2, (int *)pages) == 0);
}

CASE(freed_address_space_is_used_again)
{
    for (int round = 0; round < 100; round++)
        CHECK(memory.munmap(map_pages(4096), 4096 * PAGE) == 0);
}

CASE(bad_mappings)
{
    char *page = map_pages(1);
    CHECK(map_at(&(char *){NULL}, 0, READ, 0) == EINVAL);
    CHECK(map_at(&(char *){NULL}, UINT32_MAX, READ, 0) == ENOMEM);
    CHECK(map_at(&(char *){NULL}, PAGE, READ | EXECUTE, 0) == EINVAL);
    CHECK(map_at(&(char *){page + 1}, PAGE, READ, FIXED) == EINVAL);
    CHECK(map_at(&(char *){NULL}, PAGE, READ, FIXED) == EINVAL);
    CHECK(map_at(&(char *){(char *)(uintptr_t)bad_mappings - (uintptr_t)bad_mappings % PAGE}, PAGE,
                 READ, FIXED) == EINVAL);
    CHECK(map_at(&(char *){(char *)0xffff0000}, PAGE, READ, FIXED) == EINVAL);
    CHECK(map_at(&(char *){page}, 0xffff0000, READ, FIXED) == EINVAL);
    CHECK(map_at(BAD, PAGE, READ, 0) == EFAULT);
    CHECK(memory.mmap(&(char *){NULL}, PAGE, READ, PRIVATE, 99, 0) == EBADF);
    CHECK(memory.munmap(page + 1, PAGE) == EINVAL && memory.munmap(page, 0xffff0000) == EINVAL);
    CHECK(memory.mprotect(page + 1, PAGE, READ) == EINVAL);
    CHECK(memory.mprotect(page, PAGE, READ | EXECUTE) == EACCES);
    CHECK(memory.mprotect(page, PAGE, 8) == EACCES && map_at(&page, PAGE, READ | 8, FIXED) == 0);
    CHECK(memory.munmap(page, PAGE) == 0 && memory.mprotect(page, PAGE, READ) == EACCES);
}

CASE(the_break)
{
    struct {
        int (*set_break)(char **), (*mmap)(char **, size_t, int, int, int, int64_t),
            (*munmap)(void *, size_t);
    } old;
    QUERY("memory-0.1", old);
    char *start = NULL, *end;
    CHECK(old.set_break(&start) == 0 && start);
    end = start + PAGE + 8;
    CHECK(old.set_break(&end) == 0 && end == start + PAGE + 8);
    memset(start, 1, PAGE + 8);
    CHECK(old.set_break(&(char *){start + 4}) == 0 && old.set_break(&end) == 0);
    CHECK(start[3] == 1 && start[4] == 0 && start[PAGE] == 0);
    end = (char *)UINTPTR_MAX;
    CHECK(old.set_break(&end) == ENOMEM && end == (char *)UINTPTR_MAX);
    end = NULL;
    CHECK(old.set_break(&end) == 0 && end == start + PAGE + 8);
    CHECK(old.mmap(&(char *){NULL}, PAGE, READ | EXECUTE, PRIVATE | ANONYMOUS, -1, 0) == 0);
}

static struct {
    int (*set)(void *);
    void *(*get)(void);
} tls;

static _Atomic int stack_in_use = 1, turn;
static void *_Atomic seen_pointer;

static void note_pointer_and_exit(void)
{
    _Alignas(16) char local[16];
    CHECK(opaque((uintptr_t)local) % 16 == 0);
    seen_pointer = tls.get();
    CHECK(tls.set(&tls) == 0 && tls.get() == &tls);
    thread.exit(&stack_in_use);
}

CASE(a_thread_has_its_own_pointer_and_clears_its_flag)
{
    struct {
        int (*create)(void (*)(void), void *, void *, int *);
        void (*others[2])(void);
    } newer;
    QUERY("tls-0.1", tls);
    QUERY("thread-0.2", newer);
    void *own = tls.get();
    int id = 0;
    CHECK(newer.create(note_pointer_and_exit, map_pages(1) + PAGE - 3, &id, &id) == 0 && id != 0);
    while (stack_in_use)
        basic.yield();
    CHECK(seen_pointer == &id && tls.get() == own);
    CHECK(thread.create((void (*)(void))BAD, map_pages(1) + PAGE, NULL) == EFAULT);
}

CASE(futex_errors)
{
    _Atomic int word = 1;
    struct time deadline;
    int woken = -1;
    CHECK(futex.wait(&word, 0, NULL) == EAGAIN);
    CHECK(basic.time_of_day(&deadline) == 0);
    deadline.fraction *= 1000; // as a duration it would be decades
    CHECK(futex.wait(&word, 1, &deadline) == ETIMEDOUT);
    CHECK(futex.wait(&word, 1, &(struct time){INT64_MIN, 0, 0}) == ETIMEDOUT);
    CHECK(futex.wait(BAD, 0, NULL) == EFAULT && futex.wait(&word, 1, BAD) == EFAULT);
    CHECK(futex.wake(&word, 1, &woken) == 0 && woken == 0);
}

enum {
    RING_SIZE = 40,
    LAST_TURN = 20 * RING_SIZE
};

static void take_turns(void)
{
    static _Atomic int next_number;
    for (int mine = next_number++; mine < LAST_TURN; mine += RING_SIZE) {
        for (int seen; (seen = turn) != mine;)
            futex.wait(&turn, seen, NULL);
        set_and_wake(&turn, mine + 1);
    }
    thread.exit(NULL);
}

CASE(no_wake_is_lost)
{
    for (int count = 0; count < RING_SIZE; count++)
        start_thread(take_turns);
    for (int seen; (seen = turn) != LAST_TURN;)
        futex.wait(&turn, seen, NULL);
}

__attribute__((noinline)) static uint32_t descend(uint32_t depth)
{
    static _Atomic uint32_t returns;
    uint32_t below = depth ? descend(depth - 1) : 0;
    return below + (returns++ == depth);
}

__attribute__((noinline)) static void touch(char *bytes)
{
    *(volatile char *)bytes = 1;
}

CASE(the_main_stacks_are_deep)
{
    CHECK(descend(opaque(1000000)) == 1000001);
    touch(__builtin_alloca(opaque(15 << 20)));
}

static void descend_and_exit(void)
{
    CHECK(descend(opaque(50000)) == 50001);
    basic.exit(0);
}

CASE(a_thread_can_recurse_and_end_the_run)
{
    start_thread(descend_and_exit);
    wait_for_ever();
}
