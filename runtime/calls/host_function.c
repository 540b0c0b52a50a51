// A host function sees a shared buffer itself, and a private copy of any other string or buffer,
// because the guest could change a scratch under it.
#include "runtime/calls/host_function.h"

#include "runtime/calls/lane.h"
#include "runtime/calls/native.h"
#include "runtime/calls/region.h"

#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((size_t)2 * MIB)
#define LARGEST_REUSED_BLOCK ((size_t)32 * MIB) // malloc maps a larger one afresh each time

struct host_function {
    char *name;
    struct signature signature;
    pnacl_code code;
    void *context;
    ffi_cif interface;
    ffi_type *types[SIGNATURE_WORD_LIMIT];
};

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
    const struct calls *calls = lane->calls;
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
    char type;
    pnacl_value value;
    void *copy;            // private, for free()
    uint64_t address;      // of a buffer, as the sandbox gave it
    struct region *region; // that the buffer is in, unless it comes in pieces
};

// The functions on arguments return 0, ENOMEM, or EFAULT if the sandbox lies.

// All of the copy is about to be written, and page faults would cost more than that.
static void *allocate_copy(size_t size, bool is_zeroed)
{
    uint8_t *copy = is_zeroed ? calloc(size, 1) : malloc(size);
    if (copy && size > LARGEST_REUSED_BLOCK)
        madvise((void *)(uintptr_t)align_up((uintptr_t)copy, HUGE_PAGE_SIZE), size - HUGE_PAGE_SIZE,
                MADV_HUGEPAGE);
    return copy;
}

enum direction {
    FROM_GUEST,
    TO_GUEST
};

static int move_in_pieces(struct lane *lane, const struct argument *argument,
                          enum direction direction, struct failure *failure)
{
    const struct region *scratch = region_reserve(lane, lane->depth, CALL_PIECE_SIZE, failure);
    if (!scratch)
        return ENOMEM;
    size_t size = argument->value.buffer.size;
    for (size_t done = 0; done < size; done += CALL_PIECE_SIZE) {
        size_t piece = size - done < CALL_PIECE_SIZE ? size - done : CALL_PIECE_SIZE;
        uint32_t address = (uint32_t)(argument->address + done);
        struct call_message message = {
            .kind = CALL_COPY, .count = 3, .words = {scratch->address, address, piece}};
        if (direction == TO_GUEST) {
            memcpy(scratch->data, (uint8_t *)argument->copy + done, piece);
            message.words[0] = address;
            message.words[1] = scratch->address;
        }
        if (!lane_ask(lane, &message, failure))
            return EFAULT;
        if (direction == FROM_GUEST)
            memcpy((uint8_t *)argument->copy + done, scratch->data, piece);
    }
    return 0;
}

// Between a buffer's private copy and the guest's own.
static int move_buffer(struct lane *lane, const struct argument *argument, enum direction direction,
                       struct failure *failure)
{
    const struct region *region = argument->region;
    if (!region)
        return move_in_pieces(lane, argument, direction, failure);
    uint8_t *shared = region->data + (argument->address - region->address);
    if (direction == FROM_GUEST)
        memcpy(argument->copy, shared, argument->value.buffer.size);
    else
        memcpy(shared, argument->copy, argument->value.buffer.size);
    return 0;
}

static int take_buffer(struct lane *lane, uint64_t address, uint64_t size,
                       struct argument *argument, struct failure *failure)
{
    struct calls *calls = lane->calls;
    argument->address = address;
    argument->value.buffer.data = argument; // never null, for memcpy's sake
    argument->value.buffer.size = (size_t)size;
    if (size == 0)
        return 0;
    if (!(address & CALL_IN_PIECES)) {
        struct region *region = argument->region = region_hold(calls, address, size);
        if (!region)
            return EFAULT;
        if (region->depth == CALL_NOT_SCRATCH) {
            argument->value.buffer.data = region->data + (address - region->address);
            return 0;
        }
    }
    if (!take_room(&calls->copy_room, size))
        return ENOMEM;
    argument->copy = allocate_copy((size_t)size, argument->type == TYPE_OUTPUT);
    if (!argument->copy) {
        calls->copy_room += size;
        return ENOMEM;
    }
    argument->value.buffer.data = argument->copy;
    return argument->type == TYPE_OUTPUT ? 0 : move_buffer(lane, argument, FROM_GUEST, failure);
}

// Moves `*words` past those that the argument takes.
static int take_argument(struct lane *lane, const struct host_function *function,
                         const uint64_t **words, struct argument *argument, struct failure *failure)
{
    char type = argument->type;
    if (type == TYPE_CONTEXT || type == TYPE_INSTANCE) {
        argument->value.pointer = type == TYPE_CONTEXT ? function->context : lane->calls->instance;
        return 0;
    }
    uint64_t word = *(*words)++;
    if (type_is_buffer(type))
        return take_buffer(lane, word, *(*words)++, argument, failure);
    if (type != TYPE_STRING) {
        argument->value = value_from_word(type, word);
        return 0;
    }
    argument->value.string = argument->copy = region_copy_string(lane->calls, word);
    return argument->copy ? 0 : errno;
}

static int give_argument_back(struct lane *lane, const struct argument *argument,
                              struct failure *failure)
{
    bool is_written = argument->type == TYPE_OUTPUT || argument->type == TYPE_UPDATE;
    return is_written && argument->copy ? move_buffer(lane, argument, TO_GUEST, failure) : 0;
}

static void release_argument(struct calls *calls, struct argument *argument)
{
    if (argument->region)
        region_release(calls, argument->region);
    if (argument->copy && type_is_buffer(argument->type))
        calls->copy_room += argument->value.buffer.size;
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

static int invoke(struct lane *lane, struct host_function *function, const uint64_t *words,
                  uint64_t *result_word, struct failure *failure)
{
    struct argument arguments[SIGNATURE_WORD_LIMIT];
    size_t count = 0;
    int error = 0;
    for (const char *type = function->signature.parameters; *type && !error; type++, count++) {
        arguments[count] = (struct argument){.type = *type};
        error = take_argument(lane, function, &words, &arguments[count], failure);
    }
    pnacl_value result = {.i64 = 0};
    if (!error)
        result = call_natively(function, arguments);
    for (size_t index = 0; index < count && !error; index++)
        error = give_argument_back(lane, &arguments[index], failure);
    if (!error) // before the arguments go, as a string result may be one of them
        error = give_result(lane, function->signature.result, result, result_word, failure);
    for (size_t index = 0; index < count; index++)
        release_argument(lane->calls, &arguments[index]);
    return error;
}

bool host_function_invoke(struct lane *lane, struct call_message *message, struct failure *failure)
{
    struct calls *calls = lane->calls;
    if (message->number >= calls->host_function_count)
        return lane_reject(lane, failure);
    uint64_t result = 0;
    lane->depth++;
    int error =
        invoke(lane, &calls->host_functions[message->number], message->words, &result, failure);
    lane->depth--;
    *message = (struct call_message){
        .kind = CALL_RETURN, .count = 1, .number = (uint32_t)error, .words = {result}};
    return error != EFAULT || lane_reject(lane, failure);
}
