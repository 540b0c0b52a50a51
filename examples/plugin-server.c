// Answers each line of its input with an untrusted plug-in, from several threads. A plug-in that
// crashes or hangs costs one request, and is replaced.
//
//     pnacl-cc -O2 plugin.c -o plugin.pexe
//     cc plugin-server.c $(pkg-config --cflags --libs pnacl) -pthread -o plugin-server
//     printf 'hello\ncrash\nhang\nworld\n' | ./plugin-server plugin.pexe
#include <pnacl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREAD_COUNT 4
#define SECONDS 2.0

static void note(const char *text)
{
    fprintf(stderr, "note: %s\n", text);
}

static pnacl_instance *start(pnacl_module *module, pnacl_error *error)
{
    const pnacl_host_function function = {"note", "v(s)", (pnacl_code)note, NULL};
    const pnacl_instance_options options = {.size = sizeof options,
                                            .memory = 64U << 20,
                                            .host_functions = &function,
                                            .host_function_count = 1};
    return pnacl_instance_start(module, &options, error);
}

// Returns the reply for free(), or null.
static char *ask(pnacl_instance *instance, const char *request, pnacl_error *error)
{
    pnacl_function *handle = pnacl_function_find(instance, "handle", "s(s)", SECONDS, error);
    pnacl_value argument = {.string = request}, reply;
    if (!handle || !pnacl_function_call(handle, &argument, 1, &reply, SECONDS, error))
        return NULL;
    return reply.string ? (char *)reply.string : strdup("");
}

static void *serve(void *module)
{
    pnacl_instance *instance = NULL;
    char *request = NULL;
    for (size_t capacity = 0; getline(&request, &capacity, stdin) >= 0;) {
        request[strcspn(request, "\r\n")] = 0;
        pnacl_error error = {0};
        if (!instance)
            instance = start(module, &error);
        char *reply = instance ? ask(instance, request, &error) : NULL;
        printf("%s: %s\n", request, reply ? reply : error.message);
        if (!reply) {
            pnacl_instance_free(instance);
            instance = NULL;
        }
        free(reply);
    }
    free(request);
    pnacl_instance_free(instance);
    return NULL;
}

int main(int count, char **words)
{
    pnacl_error error = {.message = "usage: plugin-server PLUGIN.pexe <REQUESTS"};
    pnacl_module *module = count == 2 ? pnacl_module_load_file(words[1], NULL, &error) : NULL;
    if (!module) {
        fprintf(stderr, "plugin-server: %s\n", error.message);
        return 1;
    }
    pthread_t threads[THREAD_COUNT];
    int started = 0;
    while (started < THREAD_COUNT && pthread_create(&threads[started], NULL, serve, module) == 0)
        started++;
    for (int index = 0; index < started; index++)
        pthread_join(threads[index], NULL);
    pnacl_module_free(module);
    return started > 0 ? 0 : 1;
}
