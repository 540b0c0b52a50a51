// An application that embeds plugin.c, given as a pexe or, with a second argument, as an image.
#include <pnacl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pnacl_error error;

static void require(bool has_worked)
{
    if (has_worked)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static void note(void *context, const char *text)
{
    printf("%s %s\n", (const char *)context, text);
}

static double halve(int64_t number)
{
    return (double)number / 2;
}

// Here and below, junk follows the options, where a later release has more fields.
static pnacl_module *load(const char *path, bool is_image)
{
    pnacl_module_options options[2];
    memset(options, 0xff, sizeof options);
    options[0] = (pnacl_module_options){.size = sizeof options[0], .is_image = is_image};
    pnacl_module *module = pnacl_module_load_file(path, options, &error);
    require(module);
    return module;
}

static pnacl_instance *start(pnacl_module *module)
{
    pnacl_folder folders[] = {{".", "/first", false}, {".", "/second", true}};
    pnacl_host_function functions[] = {{"note", "v(cs)", (pnacl_code)note, "note"},
                                       {"halve", "d(l)", (pnacl_code)halve, NULL}};
    pnacl_instance_options options[2];
    memset(options, 0xff, sizeof options);
    options[0] = (pnacl_instance_options){
        .size = sizeof options[0],
        .folders = folders,
        .folder_count = 2,
        .streams = {{.kind = PNACL_STREAM_BUFFER, .data = "input", .size = 5},
                    {.kind = PNACL_STREAM_BUFFER, .size = 100}},
        .memory = 64 << 20,
        .host_functions = functions,
        .host_function_count = 2,
    };
    pnacl_instance *instance = pnacl_instance_start(module, options, &error);
    require(instance);
    return instance;
}

static pnacl_function *find(pnacl_instance *instance, const char *name, const char *signature)
{
    pnacl_function *function = pnacl_function_find(instance, name, signature, 0, &error);
    require(function);
    return function;
}

static void make_calls(pnacl_instance *instance)
{
    pnacl_value numbers[] = {{.i32 = 2}, {.i32 = 5}}, result;
    require(pnacl_function_call(find(instance, "average", "d(ii)"), numbers, 2, &result,
                                PNACL_FOREVER, &error));
    printf("average %.1f\n", result.f64);

    pnacl_function *increment = find(instance, "increment", "v(u)");
    pnacl_code pointer = pnacl_function_pointer(increment, PNACL_FOREVER, &error);
    char copied[] = "HAL", *shared = pnacl_shared_create(instance, 2, PNACL_FOREVER, &error);
    require(pointer && shared);
    shared[0] = 'a';
    ((void (*)(char *, size_t))pointer)(copied, 3);
    ((void (*)(char *, size_t))pointer)(shared, 1);
    require(pnacl_function_check(increment, &error));
    printf("incremented %s %s\n", copied, shared);
    pnacl_shared_free(instance, shared, PNACL_FOREVER);

    bool is_found = pnacl_function_find(instance, "absent", "v()", PNACL_FOREVER, &error);
    printf("not found %d\n", !is_found && error.kind == PNACL_ERROR_NOT_FOUND);
}

int main(int count, char **words)
{
    pnacl_module *module = load(words[1], count > 2);
    pnacl_instance *instance = start(module);
    pnacl_module_free(module);
    make_calls(instance);
    require(pnacl_instance_finish(instance, PNACL_FOREVER, &error));
    const pnacl_outcome *outcome = pnacl_instance_wait(instance, PNACL_FOREVER);
    size_t size;
    const char *output = pnacl_instance_output(instance, 1, &size);
    printf("exited %d, status %d, threads %u, output %s\n", outcome->ending == PNACL_EXITED,
           outcome->exit_status, outcome->peak_threads, output);
    pnacl_instance_free(instance);
    return 0;
}
