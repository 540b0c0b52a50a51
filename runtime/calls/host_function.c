// The guest's calls to the application's C functions.
#include "runtime/calls/calls.h"

#include "runtime/instance/instance.h"

#include <stdlib.h>
#include <string.h>

static bool import_function(struct host_function *function, const pnacl_host_function *given,
                            struct failure *failure)
{
    if (!given->name || !given->signature || !given->function)
        return MISUSE(failure, "a host function lacks its name, its signature or its code");
    if (!signature_parse(given->signature, SIGNATURE_OF_HOST_FUNCTION, &function->signature) ||
        !native_prepare(&function->interface, function->types, &function->signature))
        return MISUSE(failure, "'%s' is not a signature that the host function %s can have",
                      given->signature, given->name);
    function->code = given->function;
    function->context = given->context;
    function->name = strdup(given->name);
    return function->name || FAIL_ERRNO(&failure->error, "cannot keep the host functions");
}

bool host_functions_import(struct calls *calls, const pnacl_instance_options *options,
                           struct failure *failure)
{
    if (options->host_function_count == 0)
        return true;
    calls->host_functions = calloc(options->host_function_count, sizeof *calls->host_functions);
    if (!calls->host_functions)
        return FAIL_ERRNO(&failure->error, "cannot keep the host functions");
    for (size_t index = 0; index < options->host_function_count; index++)
        if (!import_function(&calls->host_functions[calls->host_function_count++],
                             &options->host_functions[index], failure))
            return false;
    return true;
}

void host_functions_free(struct calls *calls)
{
    for (size_t index = 0; index < calls->host_function_count; index++)
        free(calls->host_functions[index].name);
    free(calls->host_functions);
}

void host_function_find(struct lane *lane, struct call_message *message)
{
    const struct calls *calls = &lane->instance->calls;
    struct call_label label;
    struct signature wanted;
    mailbox_read_label(lane->mailbox, &label);
    bool is_valid = signature_parse(label.signature, SIGNATURE_OF_IMPORT, &wanted);
    *message = (struct call_message){.kind = CALL_RETURN, .count = 1, .number = ENOENT};
    for (size_t index = 0; index < calls->host_function_count && message->number != 0; index++) {
        const struct host_function *function = &calls->host_functions[index];
        if (strcmp(function->name, label.name) != 0)
            continue;
        message->number = is_valid && signature_imports(&wanted, &function->signature) ? 0 : EINVAL;
        message->words[0] = index;
    }
}

struct argument {
    pnacl_value value;
    struct region *region; // that a buffer is in
    void *copy;            // private, for free()
    void *original;        // where the copy goes back to
};

// The function sees a shared buffer itself, and a copy of anything else: the guest could change
// the scratch under it. These return 0, ENOMEM, or EFAULT if the sandbox lies.
static int take_buffer(pnacl_instance *instance, char type, uint64_t address, uint64_t size,
                       struct argument *argument)
{
    argument->value.buffer.data = argument; // never null, for memcpy's sake
    argument->value.buffer.size = (size_t)size;
    if (size == 0)
        return 0;
    struct region *region = argument->region = region_hold(instance, address, size);
    if (!region)
        return EFAULT;
    void *data = argument->value.buffer.data = region->data + (address - region->address);
    if (!region->is_scratch)
        return 0;
    argument->value.buffer.data = argument->copy = calloc((size_t)size, 1);
    if (!argument->copy)
        return ENOMEM;
    if (type != TYPE_OUTPUT)
        memcpy(argument->copy, data, (size_t)size);
    if (type != TYPE_INPUT)
        argument->original = data;
    return 0;
}

static int take_argument(pnacl_instance *instance, const struct host_function *function, char type,
                         const uint64_t **words, struct argument *argument)
{
    *argument = (struct argument){0};
    if (type == TYPE_CONTEXT || type == TYPE_INSTANCE) {
        argument->value.pointer = type == TYPE_CONTEXT ? function->context : instance;
        return 0;
    }
    uint64_t word = *(*words)++;
    if (type_is_buffer(type))
        return take_buffer(instance, type, word, *(*words)++, argument);
    if (type != TYPE_STRING) {
        argument->value = value_from_word(type, word);
        return 0;
    }
    argument->value.string = argument->copy = region_copy_string(instance, word);
    return argument->copy ? 0 : errno;
}

static void release_argument(pnacl_instance *instance, struct argument *argument)
{
    if (argument->original)
        memcpy(argument->original, argument->copy, argument->value.buffer.size);
    if (argument->region)
        region_release(instance, argument->region);
    free(argument->copy);
}

static pnacl_value call_natively(struct host_function *function, struct argument *argument)
{
    void *places[SIGNATURE_WORD_LIMIT], **place = places;
    for (const char *type = function->signature.parameters; *type; type++, argument++) {
        *place++ = &argument->value;
        if (type_is_buffer(*type))
            *place++ = &argument->value.buffer.size;
    }
    pnacl_value result = {.i64 = 0};
    ffi_call(&function->interface, function->code, &result, places);
    return result;
}

static int give_result(struct lane *lane, char type, pnacl_value result, uint64_t *word,
                       struct failure *failure)
{
    *word = type == TYPE_STRING ? 0 : word_from_value(type, result);
    if (type != TYPE_STRING || !result.string)
        return 0;
    size_t size = strlen(result.string) + 1;
    struct region *scratch = region_reserve(lane, lane->depth, size, failure);
    if (!scratch)
        return ENOMEM;
    memcpy(scratch->data, result.string, size);
    *word = scratch->address;
    return 0;
}

bool host_function_invoke(struct lane *lane, struct call_message *message, struct failure *failure)
{
    pnacl_instance *instance = lane->instance;
    if (message->number >= instance->calls.host_function_count)
        return lane_reject(lane, failure);
    struct host_function *function = &instance->calls.host_functions[message->number];
    struct argument arguments[SIGNATURE_WORD_LIMIT];
    const uint64_t *words = message->words;
    size_t count = 0;
    int error = 0;
    for (const char *type = function->signature.parameters; *type && !error; type++)
        error = take_argument(instance, function, *type, &words, &arguments[count++]);
    uint64_t result = 0;
    if (!error) {
        lane->depth++;
        error = give_result(lane, function->signature.result, call_natively(function, arguments),
                            &result, failure);
        lane->depth--;
    }
    while (count > 0)
        release_argument(instance, &arguments[--count]);
    *message = (struct call_message){
        .kind = CALL_RETURN, .count = 1, .number = (uint32_t)error, .words = {result}};
    return error != EFAULT || lane_reject(lane, failure);
}
