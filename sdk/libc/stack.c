// What -z stack-size asks for. The linker takes this file only when it is given that option.
#include "stack.h"
#include "system/interfaces.h"

#include <irt.h>
#include <pthread_impl.h>
#include <stdbool.h>

enum {
    FIRST_NATIVE_STACK_SIZE = 128 << 20
};

size_t __pnacl_stack_size; // the linker gives it its value

static main_thread_body *waiting_body;
static void *waiting_argument;

// Other runtimes have no such interface, and keep all of a function's variables on one stack.
static void set_native_size(size_t size)
{
    int (*set)(size_t size);
    if (nacl_interface_query("pnacl-irt-stack-0.1", &set, sizeof set))
        set(size);
}

static size_t requested_size(void)
{
    return (__pnacl_stack_size + PAGE_SIZE - 1) / PAGE_SIZE * PAGE_SIZE;
}

// The native stack holds most variables, and the JIT's first code keeps more of them there than a
// native compiler would.
static void run_waiting_body(void)
{
    set_native_size(2 * requested_size());
    waiting_body(waiting_argument);
}

// A thread cannot change its native stack, so a new thread takes the first one's place, and its
// thread-local variables.
static bool start_other_main_thread(size_t size)
{
    void *guard = NULL;
    if (IRT(memory.mmap, &guard, PAGE_SIZE + size, PROT_READ | PROT_WRITE,
            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ||
        IRT(memory.mprotect, guard, PAGE_SIZE, PROT_NONE))
        return false;
    pthread_t self = __pthread_self();
    self->stack = (char *)guard + PAGE_SIZE + size;
    self->stack_size = __main_stack_size = size;
    set_native_size(2 * size > FIRST_NATIVE_STACK_SIZE ? 2 * size : FIRST_NATIVE_STACK_SIZE);
    return IRT(thread.create, run_waiting_body, self->stack, self) == 0;
}

void __start_main_thread(main_thread_body *body, void *argument)
{
    static const char failure[] = "there is no room for the stack that -z stack-size asks for\n";
    size_t size = requested_size(), written;
    __default_stacksize = size;
    waiting_body = body;
    waiting_argument = argument;
    if (size <= __main_stack_size) {
        run_waiting_body();
    } else if (start_other_main_thread(size)) {
        __irt.thread.exit(NULL);
    } else {
        IRT(fdio.write, 2, failure, sizeof failure - 1, &written);
        a_crash();
    }
}
