// A helper thread, the reader, reads whole lines in batches and hands each batch to the main loop.
// The loop takes one line in each of its turns, so input neither starves a module's own work nor
// waits for that work to end.
#include "irt/pepper/input.h"

#include "irt/output.h"
#include "irt/pepper/input_events.h"
#include "irt/pepper/json.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/messaging.h"
#include "irt/pepper/output.h"
#include "sandbox/control.h"
#include "sandbox/threads.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>

#define READ_SIZE (64 * (size_t)KIB)
#define LARGE_BATCH (4 * READ_SIZE)
#define START_UP_PATIENCE (250 * NANOSECONDS_PER_MILLISECOND)
#define BYTE_ORDER_MARK "\uFEFF"

// What the reader has read and not yet handed over.
struct batch {
    char *data; // a record
    size_t size, capacity;
};

static struct {
    struct text_block *lines;   // a reference to the batch; each line ends with a newline
    size_t taken;               // bytes of it
    _Atomic uint32_t has_batch; // the reader waits on this
    uint64_t line_number;
    _Atomic bool is_allowed;
    bool is_scheduled, has_failed, has_delivered;
} input;

static bool starts_with(struct slice line, const char *prefix)
{
    return line.size >= strlen(prefix) && memcmp(line.text, prefix, strlen(prefix)) == 0;
}

// NULL_VALUE if there is no room.
static struct value repaired_string(struct slice line)
{
    size_t size = repair_utf8(line.text, line.size, NULL);
    if (size == line.size)
        return string_from_slice(line);
    char *repaired = record_resize(NULL, size);
    if (!repaired)
        return NULL_VALUE;
    repair_utf8(line.text, line.size, repaired);
    struct value string = string_new(repaired, size);
    record_free(repaired);
    return string;
}

// Without its line ending, or a byte order mark. Any line can have one, if files were joined.
static struct slice next_line(void)
{
    struct slice line = {.block = input.lines, .text = input.lines->data + input.taken};
    line.size = (size_t)((char *)rawmemchr(line.text, '\n') - line.text);
    input.taken += line.size + 1;
    input.line_number++;
    if (starts_with(line, BYTE_ORDER_MARK)) {
        line.text += strlen(BYTE_ORDER_MARK);
        line.size -= strlen(BYTE_ORDER_MARK);
    }
    if (line.size > 0 && line.text[line.size - 1] == '\r')
        line.size--;
    line.text[line.size] = 0;
    return line;
}

// A blank line leaves the message's value undefined.
static bool read_message(struct slice line, struct message *message, struct error *error)
{
    if (input.line_number == 1 && (starts_with(line, "\xff\xfe") || starts_with(line, "\xfe\xff")))
        return FAIL(error, "this is UTF-16; convert it to UTF-8");
    if (strspn(line.text, " \t\r") == line.size)
        return true;
    message->size = line.size;
    if (!(control_settings()->pepper.flags & PEPPER_TEXT))
        return message_from_json(line, &message->value, &message->is_blocking, error);
    message->value = repaired_string(line);
    return message->value.type == VAR_STRING ? true : FAIL(error, NO_ROOM);
}

static void take_line(const struct task *task);

static void schedule(void)
{
    if (!input.has_batch || !input.is_allowed || input.is_scheduled || input.has_failed)
        return;
    input.is_scheduled = true;
    post_when_ready_for_message((struct task){.run = take_line});
}

static void take_line(const struct task *task)
{
    (void)task;
    struct message message = {.value = UNDEFINED_VALUE};
    struct error error;
    bool is_read = read_message(next_line(), &message, &error);
    bool is_last = input.taken == input.lines->size;
    if (is_last)
        object_release(input.lines); // before the module needs memory for the message
    if (!is_read) {
        error_add_context(&error, "standard input, line %" PRIu64, input.line_number);
        input.has_failed = true;
        fail_soon(&error);
    } else if (message.value.type != VAR_UNDEFINED) {
        input.has_delivered = true;
        deliver_message(message);
    }
    if (is_last) {
        input.has_batch = false;
        wake_waiters(&input.has_batch, 1);
    }
    input.is_scheduled = false;
    schedule();
}

void input_allow(void)
{
    input.is_allowed = true;
    schedule();
}

// Most modules wait for their page to speak first, which a user may not know. Under a tiny write
// limit nothing is said, so that this line is not what passes the limit.
static void explain_silence(void)
{
    if (input.has_delivered || output_has_begun() ||
        control_settings()->pepper.player & PLAYER_HAS_SCRIPT ||
        control_settings()->write_limit < KIB)
        return;
    notice("the module is idle and has written nothing; it got no message on standard input%s",
           input_events_were_requested() ? "; --window or --events would give it input" : "");
}

// The rest runs on the reader's thread, without the lock.

static void wait_until_batch_is_taken(void)
{
    while (input.has_batch)
        wait_on(&input.has_batch, true, CLOCK_MONOTONIC, NO_DEADLINE);
}

// The reader goes on to the next batch meanwhile, unless this one is large. Two large ones might
// not fit in memory together.
static void hand_over(struct batch batch)
{
    bool is_large = batch.size >= LARGE_BATCH;
    if (is_large)
        batch.data = must_have(record_resize(batch.data, batch.size)); // frees the spare room
    wait_until_batch_is_taken();
    pepper_lock();
    input.lines = text_block_new(batch.data, batch.size);
    input.taken = 0;
    input.has_batch = true;
    schedule();
    pepper_unlock();
    if (!input.is_allowed) {
        wait_until_idle(0, START_UP_PATIENCE);
        HOLD_LOCK;
        input_allow();
    }
    if (is_large)
        wait_until_batch_is_taken();
}

// A long line gets a lot of room at once, since only that can be given huge pages. But room that is
// never filled must not take much of the memory limit.
static size_t spare_room_for(size_t size)
{
    size_t wanted = size < LARGE_BATCH ? size : size + 16 * (size_t)MIB;
    uint64_t most = control_settings()->memory_limit / 16;
    return wanted < most ? wanted : (size_t)most;
}

// The batch holds the start of one line, which is not finished.
static void make_room_to_read(struct batch *batch)
{
    if (batch->size > MESSAGE_LIMIT)
        end_with_message(SANDBOX_FAILED, "a line of standard input is longer than %u MiB",
                         MESSAGE_LIMIT / MIB);
    if (batch->capacity - batch->size >= READ_SIZE)
        return;
    batch->capacity = batch->size + spare_room_for(batch->size) + READ_SIZE;
    batch->data = record_resize(batch->data, batch->capacity);
    if (!batch->data)
        end_with_message(SANDBOX_FAILED,
                         "a line of standard input does not fit in the module's memory");
}

// Returns how many bytes it added, which is 0 at the end of the input.
static size_t read_more(struct batch *batch)
{
    make_room_to_read(batch);
    ssize_t count;
    while ((count = read(STDIN_FILENO, batch->data + batch->size, READ_SIZE)) < 0)
        if (!should_retry(STDIN_FILENO, POLLIN))
            end_with_errno("read standard input");
    batch->size += (size_t)count;
    return (size_t)count;
}

// Cuts the batch at that offset, and returns the rest as a new one.
static struct batch split_batch(struct batch *batch, size_t offset)
{
    struct batch rest = {.size = batch->size - offset};
    rest.capacity = rest.size + READ_SIZE;
    rest.data = must_have(record_resize(NULL, rest.capacity));
    memcpy(rest.data, batch->data + offset, rest.size);
    batch->size = offset;
    return rest;
}

static void *read_input(void *unused)
{
    (void)unused;
    struct batch batch = {0};
    for (size_t added = read_more(&batch); added > 0; added = read_more(&batch)) {
        const char *last_newline = memrchr(batch.data + batch.size - added, '\n', added);
        if (last_newline) {
            struct batch rest = split_batch(&batch, (size_t)(last_newline + 1 - batch.data));
            hand_over(batch);
            batch = rest;
        }
    }
    if (batch.size > 0) {
        batch.data[batch.size++] = '\n'; // the last read left room
        hand_over(batch);
    } else {
        record_free(batch.data);
    }
    lifetime_wait_for_end();
    pepper_lock();
    explain_silence();
    end_run();
}

void input_start(void)
{
    if (!thread_start_helper(read_input, NULL))
        end_with_message(SANDBOX_FAILED, "cannot start the thread that reads messages");
}
