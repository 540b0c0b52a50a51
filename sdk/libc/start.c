// From the entry point to main, and the thread-local storage of every thread.
#include "outermost.h"
#include "stack.h"
#include "system/interfaces.h"

#include <elf.h>
#include <pthread_impl.h>
#include <string.h>
#include <unistd.h>

// The linker defines these.
extern const char __tls_template_start[], __tls_template_tdata_end[], __tls_template_end[];
extern const uint32_t __tls_template_alignment;
extern void (*const __init_array_start[])(void), (*const __init_array_end[])(void);
int __call_main(int count, char **arguments, char **environment);

void *__dso_handle;
size_t __main_stack_size = 16 << 20;

struct start_information {
    void (*finalizer)(void);
    int environment_count, argument_count;
    char *arguments[]; // then the environment, then the auxiliary vector, each ended by a zero
};

void _start(struct start_information *information);

static size_t round_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & -alignment;
}

static size_t variables_size(void)
{
    return round_up((uintptr_t)__tls_template_end - (uintptr_t)__tls_template_start,
                    __tls_template_alignment);
}

// Takes libc.tls_size bytes of zeroes, and returns the thread pointer within them.
void *__copy_tls(unsigned char *memory)
{
    char *pointer = (char *)round_up((uintptr_t)memory + variables_size(), libc.tls_align);
    memcpy(pointer - variables_size(), __tls_template_start,
           (uintptr_t)__tls_template_tdata_end - (uintptr_t)__tls_template_start);
    return pointer;
}

static void set_up_main_thread(void *stack_top)
{
    static unsigned char usual_storage[2048];
    libc.tls_align = __tls_template_alignment > 16 ? __tls_template_alignment : 16;
    libc.tls_size = round_up(variables_size() + libc.tls_align + sizeof(struct pthread), 16);
    void *storage = usual_storage;
    if (libc.tls_size > sizeof usual_storage) {
        storage = NULL;
        if (IRT(memory.mmap, &storage, libc.tls_size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
            a_crash();
    }

    pthread_t thread = __copy_tls(storage);
    thread->self = thread->next = thread->prev = thread;
    thread->tid = 1;
    thread->detach_state = DT_JOINABLE;
    thread->locale = &libc.global_locale;
    thread->robust_list.head = &thread->robust_list.head;
    thread->stack = stack_top;
    thread->stack_size = __main_stack_size;
    if (IRT(tls.init, thread))
        a_crash();
    libc.can_do_threads = (char)(__irt.thread.create && __irt.futex.wake);
}

static interface_query *find_query(const size_t *auxiliary)
{
    for (; auxiliary[0] != AT_SYSINFO; auxiliary += 2)
        if (auxiliary[0] == AT_NULL)
            a_crash();
    return (interface_query *)auxiliary[1];
}

static void set_program_name(char *path)
{
    __progname = __progname_full = path;
    for (; *path; path++)
        if (*path == '/')
            __progname = path + 1;
}

weak int __call_outermost(int (*function)(void *), void *argument)
{
    return function(argument);
}

static int run_program(void *start)
{
    struct start_information *information = start;
    for (uintptr_t entry = (uintptr_t)__init_array_start; entry < (uintptr_t)__init_array_end;
         entry += sizeof *__init_array_start)
        (*(void (**)(void))entry)();
    exit(__call_main(information->argument_count, information->arguments, __environ));
}

// Not inlined, lest the thread pointer be read before it is set.
__attribute__((noinline)) static void start_program(void *information)
{
    __call_outermost(run_program, information);
}

weak void __start_main_thread(main_thread_body *body, void *argument)
{
    body(argument);
}

// The link adds code that reads thread-local variables to any function whose address is taken, and
// to its callees. So nothing here is called through a pointer until the thread has been set up.
void _start(struct start_information *information)
{
    char stack_top;
    int count = information->argument_count;
    __environ = information->arguments + count + 1;
    libc.auxv = (size_t *)(__environ + information->environment_count + 1);
    libc.page_size = PAGE_SIZE;
    set_program_name(count ? information->arguments[0] : "");
    __find_interfaces(find_query(libc.auxv));
    set_up_main_thread(&stack_top);
    __start_main_thread(start_program, information);
}
