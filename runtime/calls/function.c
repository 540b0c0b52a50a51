#include "runtime/calls/function.h"

#include "runtime/calls/conversation.h"
#include "runtime/calls/lane.h"
#include "runtime/calls/native.h"
#include "runtime/calls/region.h"

#include <stdio.h>
#include <string.h>

// Asks for one export after another. If none has the name, the message lists the others.
static bool search(struct lane *lane, const char *name, uint32_t *number, struct call_label *label,
                   struct failure *failure)
{
    char others[300] = "";
    for (*number = 0; *number < CALL_FUNCTION_LIMIT; ++*number) {
        struct call_message message = {.kind = CALL_DESCRIBE, .number = *number};
        if (!lane_ask(lane, &message, failure))
            return false;
        if (message.number != 0)
            break;
        mailbox_read_label(lane->mailbox, label);
        if (strcmp(label->name, name) == 0)
            return true;
        size_t used = strlen(others);
        if ((size_t)snprintf(others + used, sizeof others - used, " %s", label->name) >=
            sizeof others - used)
            memcpy(others + sizeof others - sizeof "...", "...", sizeof "...");
    }
    return FAIL_AS(failure, PNACL_ERROR_NOT_FOUND, "the guest exports no function '%s'; it has%s",
                   name, others[0] ? others : " none");
}

static bool choose_signature(pnacl_function *function, const struct call_label *label,
                             const char *wanted, struct failure *failure)
{
    struct signature published;
    snprintf(function->signature_text, sizeof function->signature_text, "%s",
             wanted ? wanted : label->signature);
    if (wanted && !signature_parse(wanted, SIGNATURE_OF_EXPORT, &function->signature))
        return MISUSE(failure, "'%s' is not a signature", wanted);
    if (!signature_parse(label->signature, SIGNATURE_OF_EXPORT, &published) ||
        (wanted && !signature_refines(&function->signature, &published)))
        return FAIL_AS(failure, PNACL_ERROR_NOT_FOUND,
                       "the guest's function %s has the signature %s, not %s", label->name,
                       label->signature, wanted ? wanted : "a valid one");
    if (!wanted)
        function->signature = published;
    if (function->signature.result == TYPE_POINTER) // the host has no use for it but as a number
        function->signature.result = function->signature_text[0] = TYPE_I32;
    return true;
}

// Equal functions share one handle, so that asking again uses no more memory.
static pnacl_function *intern(const pnacl_function *wanted, struct failure *failure)
{
    struct calls *calls = wanted->calls;
    pthread_mutex_lock(&calls->lock);
    pnacl_function *function = calls->functions;
    while (function && (function->number != wanted->number ||
                        strcmp(function->signature_text, wanted->signature_text) != 0))
        function = function->next;
    if (!function && (function = malloc(sizeof *function))) {
        *function = *wanted;
        function->next = calls->functions;
        calls->functions = function;
    }
    if (!function)
        error_set_errno(&failure->error, "cannot keep a function");
    pthread_mutex_unlock(&calls->lock);
    return function;
}

pnacl_function *function_find(struct calls *calls, const char *name, const char *signature,
                              double seconds, struct failure *failure)
{
    struct visit visit;
    if (!lane_enter(calls, seconds, &visit, failure))
        return NULL;
    struct call_label label;
    pnacl_function wanted = {.calls = calls};
    bool is_found = search(visit.lane, name, &wanted.number, &label, failure);
    lane_leave(&visit);
    if (!is_found || !choose_signature(&wanted, &label, signature, failure))
        return NULL;
    return intern(&wanted, failure);
}

const char *pnacl_function_signature(const pnacl_function *function)
{
    return function->signature_text;
}

// The strings and buffers of a call that go to the guest as copies.
struct transfers {
    size_t count;
    uint64_t total_size;
    struct transfer {
        uint64_t *word;
        void *original;
        size_t size, offset;
        char type;
    } items[SIGNATURE_WORD_LIMIT];
};

static bool place_pointer(struct calls *calls, struct transfer transfer,
                          struct transfers *transfers, struct failure *failure)
{
    *transfer.word = 0;
    if (!transfer.original)
        return transfer.size == 0 || MISUSE(failure, "a buffer is null, but has a size");
    *transfer.word = region_address_of(calls, transfer.original, transfer.size);
    if (*transfer.word)
        return true;
    if (transfer.type == TYPE_POINTER)
        return MISUSE(failure, "a 'p' argument points outside the instance's shared buffers");
    if (transfer.size > INT32_MAX || transfers->total_size > INT32_MAX)
        return MISUSE(failure, "the arguments take more than 2 GiB");
    transfer.offset = (size_t)transfers->total_size;
    transfers->total_size += align_up(transfer.size, CALL_SCRATCH_ALIGNMENT);
    transfers->items[transfers->count++] = transfer;
    return true;
}

static bool fill_words(const pnacl_function *function, const pnacl_value *argument,
                       struct call_message *message, struct transfers *transfers,
                       struct failure *failure)
{
    transfers->count = 0;
    transfers->total_size = 0;
    for (const char *type = function->signature.parameters; *type; type++, argument++) {
        struct transfer transfer = {.word = &message->words[message->count++], .type = *type};
        if (type_is_buffer(*type)) {
            transfer.original = argument->buffer.data;
            message->words[message->count++] = transfer.size = argument->buffer.size;
        } else if (*type == TYPE_STRING) {
            transfer.original = (char *)argument->string;
            transfer.size = argument->string ? strlen(argument->string) + 1 : 0;
        } else if (*type == TYPE_POINTER) {
            transfer.original = argument->pointer;
        } else {
            *transfer.word = word_from_value(*type, *argument);
            continue;
        }
        if (!place_pointer(function->calls, transfer, transfers, failure))
            return false;
    }
    return true;
}

static void copy_in(const struct transfers *transfers, const struct region *scratch)
{
    for (size_t index = 0; index < transfers->count; index++) {
        const struct transfer *transfer = &transfers->items[index];
        *transfer->word = scratch->address + transfer->offset;
        if (transfer->type == TYPE_OUTPUT)
            memset(scratch->data + transfer->offset, 0, transfer->size);
        else
            memcpy(scratch->data + transfer->offset, transfer->original, transfer->size);
    }
}

static void copy_back(const struct transfers *transfers, const struct region *scratch)
{
    for (size_t index = 0; index < transfers->count; index++) {
        const struct transfer *transfer = &transfers->items[index];
        if (transfer->type == TYPE_OUTPUT || transfer->type == TYPE_UPDATE)
            memcpy(transfer->original, scratch->data + transfer->offset, transfer->size);
    }
}

static bool take_result(struct lane *lane, char type, uint64_t word, pnacl_value *result,
                        struct failure *failure)
{
    if (type != TYPE_STRING) {
        *result = value_from_word(type, word);
        return true;
    }
    if (!word || (result->string = region_copy_string(lane->calls, word)))
        return true;
    return errno == EFAULT ? lane_reject(lane, failure)
                           : FAIL_ERRNO(&failure->error, "cannot copy the result");
}

static bool call(struct lane *lane, const pnacl_function *function, const pnacl_value *arguments,
                 pnacl_value *result, struct failure *failure)
{
    char result_type = function->signature.result;
    struct call_message message;
    message.kind = result_type == TYPE_STRING ? CALL_INVOKE_FOR_STRING : CALL_INVOKE;
    message.count = 0;
    message.number = function->number;
    struct transfers transfers;
    if (!fill_words(function, arguments, &message, &transfers, failure))
        return false;
    struct region *scratch = NULL;
    if (transfers.count > 0) {
        scratch = region_reserve(lane, lane->depth, transfers.total_size, failure);
        if (!scratch)
            return false;
        copy_in(&transfers, scratch);
    }
    lane->depth++;
    bool answered = conversation_invoke(lane, &message, failure);
    lane->depth--;
    if (!answered)
        return false;
    if (scratch)
        copy_back(&transfers, scratch);
    bool is_taken = !result || take_result(lane, result_type, message.words[0], result, failure);
    scratch_end_call(lane->mailbox, lane->depth);
    return is_taken;
}

static bool enter_and_call(const pnacl_function *function, const pnacl_value *arguments,
                           size_t count, pnacl_value *result, double seconds,
                           struct failure *failure)
{
    if (count != strlen(function->signature.parameters))
        return MISUSE(failure, "a function with the signature %s was given %zu arguments",
                      function->signature_text, count);
    struct visit visit;
    if (!lane_enter(function->calls, seconds, &visit, failure))
        return false;
    bool called = regions_unmap_abandoned(visit.lane, failure) &&
                  call(visit.lane, function, arguments, result, failure);
    lane_leave(&visit);
    return called;
}

bool pnacl_function_call(pnacl_function *function, const pnacl_value *arguments, size_t count,
                         pnacl_value *result, double seconds, pnacl_error *error)
{
    struct failure failure;
    failure.kind = PNACL_ERROR_SYSTEM; // clearing the message too would show in a call's time
    pnacl_value value = value_from_word(TYPE_VOID, 0); // `result` may be one of the arguments
    bool called =
        enter_and_call(function, arguments, count, result ? &value : NULL, seconds, &failure);
    if (result)
        *result = value;
    return called || failure_export(&failure, error);
}
