// libppapi.a: what turns a program into a Pepper module.
#include <irt.h>
#include <ppapi/c/ppp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// The browser starts the threads that play sound through these functions, so that they have the C
// library's thread-local variables.
struct thread_start {
    void (*function)(void *argument);
    void *argument;
};

static void *run_thread(void *given)
{
    struct thread_start start = *(struct thread_start *)given;
    free(given);
    start.function(start.argument);
    return NULL;
}

static int create_thread(pthread_t *thread, void (*function)(void *argument), void *argument)
{
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return 1;
    *start = (struct thread_start){function, argument};
    int error = pthread_create(thread, NULL, run_thread, start);
    if (error)
        free(start);
    return error;
}

static int join_thread(pthread_t thread)
{
    return pthread_join(thread, NULL);
}

int PpapiPluginMain(void)
{
    static const void *const thread_functions[] = {create_thread, join_thread};
    static const void *const module_functions[] = {PPP_InitializeModule, PPP_ShutdownModule,
                                                   PPP_GetInterface};
    struct {
        int (*start)(const void *const *module_functions);
        void (*register_thread_creator)(const void *const *thread_functions);
    } hooks;
    if (!nacl_interface_query("nacl-irt-ppapihook-0.1", &hooks, sizeof hooks)) {
        fputs("this is a Pepper module, and the runtime has no Pepper\n", stderr);
        return 1;
    }
    hooks.register_thread_creator(thread_functions);
    return hooks.start(module_functions);
}

__attribute__((weak)) int main(void)
{
    return PpapiPluginMain();
}
