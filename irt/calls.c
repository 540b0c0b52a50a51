// The interface by which a guest publishes its functions and finds the host's.
#include "irt/interface.h"
#include "irt/lane.h"
#include "sandbox/control.h"
#include "sandbox/traps.h"

#include <pthread.h>
#include <string.h>

#define IMPORT_LAZILY 1U
#define UNRESOLVED UINT32_MAX

struct import {
    struct call_label label;
    struct signature signature;
    _Atomic uint32_t number; // the host's
};

// A string or a buffer that goes to the host as a copy.
struct transfer {
    uint64_t *word;
    struct guest_range original;
    uint32_t copy;
    char type;
};

static int read_label(guest_address name, guest_address signature_text, enum signature_use use,
                      struct call_label *label, struct signature *signature)
{
    *label = (struct call_label){0};
    int error = guest_read_string(name, label->name, sizeof label->name);
    if (error)
        return error;
    if (guest_read_string(signature_text, label->signature, sizeof label->signature) != 0)
        return EINVAL;
    return signature_parse(label->signature, use, signature) ? 0 : EINVAL;
}

static IRT_FUNCTION(int, publish, guest_address name, guest_address signature_text,
                    uint32_t function)
{
    struct call_label label;
    struct signature signature;
    int error = read_label(name, signature_text, SIGNATURE_OF_EXPORT, &label, &signature);
    if (error)
        return error;
    return guest_is_function(function) ? lane_publish(&label, function) : EFAULT;
}

static IRT_FUNCTION(int, serve)
{
    return lane_serve();
}

static int resolve(struct import *import)
{
    if (import->number != UNRESOLVED)
        return 0;
    struct lane *lane = lane_enter();
    if (!lane)
        return ENOENT;
    struct call_message message = {.kind = CALL_FIND};
    lane->mailbox->label = import->label;
    lane_ask(lane, &message);
    lane_leave();
    if (message.number == 0)
        import->number = (uint32_t)message.words[0];
    return (int)message.number;
}

// Fills in the words, and returns how many transfers they need.
static size_t plan_transfers(const struct signature *signature, const union guest_slot *argument,
                             struct call_message *message, struct transfer *transfers)
{
    size_t count = 0;
    for (const char *type = signature->parameters; *type; type++) {
        uint64_t *word = &message->words[message->count++];
        *word = *type == TYPE_I64 || *type == TYPE_DOUBLE ? argument->i64 : argument->i32;
        struct guest_range range = {.address = argument++->i32};
        if (type_is_buffer(*type))
            message->words[message->count++] = range.size = argument++->i32;
        else if (*type == TYPE_STRING)
            range.size = guest_string_size(range.address);
        if (range.size == 0 || lane_is_shared(range))
            continue;
        bool is_written = *type == TYPE_OUTPUT || *type == TYPE_UPDATE;
        if (!guest_readable(range.address, range.size) ||
            (is_written && !guest_writable(range.address, range.size)))
            trap_at_address(range.address);
        if (type_is_buffer(*type) && range.size > CALL_PIECE_SIZE)
            *word |= CALL_IN_PIECES;
        else
            transfers[count++] = (struct transfer){.word = word, .original = range, .type = *type};
    }
    return count;
}

static void copy_out(struct lane *lane, struct transfer *transfers, size_t count)
{
    uint64_t total = 0;
    for (size_t index = 0; index < count; index++)
        total += align_up(transfers[index].original.size, CALL_SCRATCH_ALIGNMENT);
    uint32_t next = count > 0 ? lane_reserve(lane, total) : 0;
    for (struct transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        *transfer->word = transfer->copy = next;
        if (transfer->type != TYPE_OUTPUT)
            guest_copy(next, transfer->original.address, transfer->original.size);
        next += (uint32_t)align_up(transfer->original.size, CALL_SCRATCH_ALIGNMENT);
    }
}

// Another thread may use the lane's scratch as soon as this one leaves it.
static uint32_t keep_string(uint32_t string)
{
    static _Thread_local struct guest_range kept;
    uint32_t size = guest_string_size(string);
    bool is_wasteful = kept.size > GUEST_PAGE_SIZE && size < kept.size / 2;
    if (size > kept.size || is_wasteful) {
        if (kept.size)
            memory_unmap(kept.address, kept.size);
        kept.size = (uint32_t)align_up(size, GUEST_PAGE_SIZE);
        kept.address = memory_allocate(kept.size);
        if (!kept.address)
            trap_with_detail(TRAP_ABORT, "no memory for a string from the host");
    }
    guest_copy(kept.address, string, size);
    return kept.address;
}

static union guest_slot call_host(const union guest_slot *arguments, const void *context)
{
    struct import *import = (struct import *)context;
    int error = resolve(import);
    if (error)
        end_with_message(SANDBOX_REFUSED, "it calls the host function %s as %s, which %s",
                         import->label.name, import->label.signature,
                         error == ENOENT ? "the host does not provide" : "is not its signature");
    struct call_message message = {.kind = CALL_INVOKE, .number = import->number};
    struct transfer transfers[SIGNATURE_WORD_LIMIT];
    size_t count = plan_transfers(&import->signature, arguments, &message, transfers);
    struct lane *lane = lane_enter();
    if (!lane)
        end_with_message(SANDBOX_FAILED, "the host cannot take calls from another thread");
    copy_out(lane, transfers, count);
    lane->depth++;
    lane_ask(lane, &message);
    lane->depth--;
    if (message.number != 0)
        trap_with_detail(TRAP_ABORT, "no memory for the call to %s", import->label.name);
    for (struct transfer *transfer = transfers; transfer < transfers + count; transfer++)
        if (transfer->type == TYPE_OUTPUT || transfer->type == TYPE_UPDATE)
            guest_copy(transfer->original.address, transfer->copy, transfer->original.size);
    union guest_slot result = slot_i64(message.words[0]);
    if (import->signature.result == TYPE_STRING && result.i32)
        result = slot_i32(keep_string(result.i32));
    scratch_end_call(lane->mailbox, lane->depth);
    lane_leave();
    return result;
}

// Equal labels share one entry, so that asking again uses nothing up. Null if the table is full.
static struct import *intern(const struct call_label *label, const struct signature *signature)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct import imports[CALL_FUNCTION_LIMIT];
    static size_t count;
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (index < count && memcmp(&imports[index].label, label, sizeof *label) != 0)
        index++;
    if (index == count && count < CALL_FUNCTION_LIMIT)
        imports[count++] = (struct import){*label, *signature, UNRESOLVED};
    pthread_mutex_unlock(&lock);
    return index < CALL_FUNCTION_LIMIT ? &imports[index] : NULL;
}

static IRT_FUNCTION(int, import_function, guest_address name, guest_address signature_text,
                    uint32_t flags, guest_address function)
{
    struct call_label label;
    struct signature signature;
    int error = read_label(name, signature_text, SIGNATURE_OF_IMPORT, &label, &signature);
    if (error)
        return error;
    if (flags & ~IMPORT_LAZILY)
        return EINVAL;
    struct import *import = intern(&label, &signature);
    if (!import)
        return ENOSPC;
    error = flags & IMPORT_LAZILY ? 0 : resolve(import);
    return error ? error : irt_store_u32(function, irt_closure_pointer(call_host, import));
}

const struct irt_interface irt_calls[] = {
    {"pnacl-irt-calls-0.1", (irt_function *const[]){publish, import_function, serve}, 3},
    {0},
};
