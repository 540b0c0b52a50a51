#include "irt/lane.h"

#include "base/memory.h"
#include "irt/output.h"
#include "sandbox/calls.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/services.h"
#include "sandbox/traps.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static struct lane lanes[CALL_LANE_COUNT];
static pthread_mutex_t outward_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct lane *current_lane;
static _Thread_local uint32_t entries; // into the outward lane, by lane_enter

static pthread_mutex_t tables_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct guest_range) shared_buffers;
static _Atomic uint32_t export_count; // an export never changes once it is counted
static uint32_t export_functions[CALL_FUNCTION_LIMIT];
static struct call_label export_labels[CALL_FUNCTION_LIMIT];

uint32_t guest_string_size(uint32_t address)
{
    for (uint32_t at = address;;) {
        uint32_t size = GUEST_PAGE_SIZE - at % GUEST_PAGE_SIZE;
        const char *text = guest_readable(at, size);
        if (!text)
            trap_at_address(at);
        size_t length = strnlen(text, size);
        if (length < size)
            return at + (uint32_t)length + 1 - address;
        at += size;
    }
}

void guest_copy(uint32_t to, uint32_t from, uint32_t size)
{
    const void *source = guest_readable(from, size);
    if (!source || !guest_write(to, source, size))
        trap_at_address(source ? to : from);
}

static int connect_to(uint32_t connection, int *descriptor)
{
    return service_call(
        (struct service_request){SERVICE_CONNECT_CALLS, .call_connection = connection}, descriptor);
}

static int connect_lane(enum call_connection number)
{
    AUTO_CLOSE int file = -1;
    int error = connect_to(number, &file);
    if (error)
        return error;
    struct lane *lane = &lanes[number];
    void *mailbox = mmap(NULL, sizeof *lane->mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mailbox == MAP_FAILED)
        end_with_errno("map the mailbox for calls");
    lane->number = number;
    lane->mailbox = mailbox;
    return 0;
}

int lane_publish(const struct call_label *label, uint32_t function)
{
    pthread_mutex_lock(&tables_lock);
    uint32_t count = export_count;
    int error = count < CALL_FUNCTION_LIMIT ? 0 : ENOSPC;
    for (uint32_t index = 0; index < count; index++)
        if (strcmp(export_labels[index].name, label->name) == 0)
            error = EEXIST;
    if (!error) {
        export_functions[count] = function;
        export_labels[count] = *label;
        export_count = count + 1;
    }
    pthread_mutex_unlock(&tables_lock);
    return error;
}

bool lane_is_shared(struct guest_range range)
{
    bool found = false;
    pthread_mutex_lock(&tables_lock);
    ARRAY_FOR_EACH (buffer, shared_buffers)
        found |= range.address >= buffer->address &&
                 (uint64_t)range.address + range.size <= (uint64_t)buffer->address + buffer->size;
    pthread_mutex_unlock(&tables_lock);
    return found;
}

// The host maps the same pages, so unmapping alone would not free them.
static void trim_scratch(struct lane *lane, uint32_t depth)
{
    uint32_t size = scratch_size(lane->mailbox, depth), kept = scratch_trim(lane->mailbox, depth);
    if (kept == size)
        return;
    uint32_t spare = lane->scratch[depth] + kept;
    madvise((void *)(uintptr_t)spare, size - kept, MADV_REMOVE);
    memory_unmap(spare, size - kept);
}

// Any thread that runs short of memory calls this.
static void trim_all_scratch(void)
{
    pthread_mutex_lock(&tables_lock);
    for (struct lane *lane = lanes; lane < lanes + CALL_LANE_COUNT; lane++)
        for (uint32_t depth = 0; depth < CALL_SCRATCH_COUNT; depth++)
            if (lane->scratch[depth])
                trim_scratch(lane, depth);
    pthread_mutex_unlock(&tables_lock);
}

static int map_region(struct lane *lane, const struct call_message *request, uint64_t *address)
{
    AUTO_CLOSE int file = -1;
    struct guest_range range = {.size = (uint32_t)request->words[0]};
    uint32_t needed = (uint32_t)request->words[1];
    int error = connect_to(CALL_REGION + lane->number, &file);
    if (error)
        return error;
    struct mapping mapping = {.size = range.size,
                              .protection = PROT_READ | PROT_WRITE,
                              .shared = true,
                              .optional = range.size - needed > GUEST_PAGE_SIZE,
                              .from_file = true,
                              .descriptor = file};
    error = memory_map(&mapping, &range.address);
    if (error)
        return error;
    *address = range.address;
    pthread_mutex_lock(&tables_lock);
    if (request->number == CALL_NOT_SCRATCH) {
        ARRAY_PUSH(shared_buffers, range);
    } else {
        lane->scratch[request->number] = range.address;
        scratch_reset(lane->mailbox, request->number, range.size, needed);
        control_reclaim_with(trim_all_scratch);
    }
    pthread_mutex_unlock(&tables_lock);
    return 0;
}

static int unmap_region(struct lane *lane, const struct call_message *request)
{
    struct guest_range range = {(uint32_t)request->words[0], (uint32_t)request->words[1]};
    pthread_mutex_lock(&tables_lock);
    if (request->number != CALL_NOT_SCRATCH) {
        range.size = scratch_size(lane->mailbox, request->number); // it may have been trimmed
        lane->scratch[request->number] = 0;
        scratch_reset(lane->mailbox, request->number, 0, 0);
    }
    for (size_t index = 0; index < shared_buffers.count && request->number == CALL_NOT_SCRATCH;
         index++)
        if (shared_buffers.items[index].address == range.address)
            shared_buffers.items[index] = shared_buffers.items[--shared_buffers.count];
    pthread_mutex_unlock(&tables_lock);
    return range.size > 0 ? memory_unmap(range.address, range.size) : 0;
}

static int describe_export(struct lane *lane, uint32_t number)
{
    if (number >= export_count)
        return ENOENT;
    lane->mailbox->label = export_labels[number];
    return 0;
}

static uint32_t copy_to_scratch(struct lane *lane, uint32_t string)
{
    if (!string)
        return 0;
    uint32_t size = guest_string_size(string), copy = lane_reserve(lane, size);
    guest_copy(copy, string, size);
    return copy;
}

static uint64_t invoke_export(struct lane *lane, const struct call_message *request)
{
    union guest_slot arguments[SIGNATURE_WORD_LIMIT];
    for (size_t index = 0; index < request->count; index++)
        arguments[index] = slot_i64(request->words[index]);
    lane->depth++;
    union guest_slot result =
        guest_call(export_functions[request->number], arguments, request->count);
    if (request->kind == CALL_INVOKE_FOR_STRING)
        result = slot_i32(copy_to_scratch(lane, result.i32));
    lane->depth--;
    return result.i64;
}

static void send_message(struct lane *lane, const struct call_message *message)
{
    output_flush();
    mailbox_send(lane->mailbox, SIDE_SANDBOX, message);
}

static void answer(struct lane *lane, struct call_message *message)
{
    uint64_t result = 0;
    int error = 0;
    switch (message->kind) {
    case CALL_INVOKE:
    case CALL_INVOKE_FOR_STRING: result = invoke_export(lane, message); break;
    case CALL_DESCRIBE: error = describe_export(lane, message->number); break;
    case CALL_MAP: error = map_region(lane, message, &result); break;
    case CALL_UNMAP: error = unmap_region(lane, message); break;
    case CALL_COPY:
        guest_copy((uint32_t)message->words[0], (uint32_t)message->words[1],
                   (uint32_t)message->words[2]);
        break;
    default: error = ENOSYS;
    }
    message->kind = CALL_RETURN;
    message->count = 1;
    message->number = (uint32_t)error;
    message->words[0] = result;
    send_message(lane, message);
}

static void answer_until(struct lane *lane, enum call_message_kind last,
                         struct call_message *message)
{
    for (;; answer(lane, message)) {
        if (control_settings()->processors == 1 || !turn_spin(&lane->mailbox->turn, SIDE_SANDBOX))
            while (!turn_sleep(&lane->mailbox->turn, SIDE_SANDBOX, NULL, NULL))
                continue;
        mailbox_read(lane->mailbox, message);
        if (message->kind == last)
            return;
    }
}

void lane_ask(struct lane *lane, struct call_message *message)
{
    send_message(lane, message);
    answer_until(lane, CALL_RETURN, message);
}

uint32_t lane_reserve(struct lane *lane, uint64_t size)
{
    bool is_claimed = lane->scratch[lane->depth] && size <= UINT32_MAX &&
                      scratch_claim(lane->mailbox, lane->depth, (uint32_t)size);
    if (!is_claimed) {
        struct call_message message = {
            .kind = CALL_RESERVE, .count = 1, .number = lane->depth, .words = {size}};
        lane_ask(lane, &message);
        if (message.number != 0)
            trap_with_detail(TRAP_ABORT, "no memory to pass %llu bytes to the host",
                             (unsigned long long)size);
    }
    return lane->scratch[lane->depth];
}

int lane_serve(void)
{
    int error = current_lane ? EDEADLK : connect_lane(CALL_LANE_INWARD);
    if (error)
        return error;
    struct call_message message;
    current_lane = &lanes[CALL_LANE_INWARD];
    answer_until(current_lane, CALL_FINISH, &message);
    current_lane = NULL;
    return 0;
}

struct lane *lane_enter(void)
{
    struct lane *outward = &lanes[CALL_LANE_OUTWARD];
    if (!current_lane) {
        pthread_mutex_lock(&outward_lock);
        if (!outward->mailbox && connect_lane(CALL_LANE_OUTWARD) != 0) {
            pthread_mutex_unlock(&outward_lock);
            return NULL;
        }
        current_lane = outward;
    }
    if (current_lane == outward)
        entries++;
    return current_lane;
}

void lane_leave(void)
{
    if (current_lane == &lanes[CALL_LANE_OUTWARD] && --entries == 0) {
        current_lane = NULL;
        pthread_mutex_unlock(&outward_lock);
    }
}
