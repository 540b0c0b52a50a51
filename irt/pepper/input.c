// A helper thread reads whole lines in batches. The main loop takes one line in each of its turns,
// so that input neither starves a module's own work nor waits for it to end.
#include "irt/pepper/input.h"

#include "irt/output.h"
#include "irt/pepper/input_events.h"
#include "irt/pepper/json.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/messaging.h"
#include "irt/pepper/output.h"
#include "sandbox/control.h"
#include "sandbox/threads.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>

#define READ_SIZE (64 * (size_t)KIB)
#define START_UP_PATIENCE (250 * NANOSECONDS_PER_MILLISECOND)

static struct {
    struct line batch;          // each of its lines ends with a newline
    size_t taken;               // bytes of it
    _Atomic uint32_t has_batch; // the reader waits on this
    uint64_t line_number;
    _Atomic bool allowed;
    bool scheduled, failed, has_delivered;
} input;

static bool starts_with(const char *text, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

static bool message_from_text(const char *text, size_t size, struct value *message,
                              struct error *error)
{
    struct line repaired = {0};
    append_repaired(&repaired, text, size);
    *message = repaired.overflowed ? NULL_VALUE : string_new(repaired.data, repaired.size);
    line_free(&repaired);
    return message->type == VAR_STRING || FAIL(error, "it does not fit in the module's memory");
}

// The size leaves out the newline.
static bool send_line(const char *text, size_t size, struct error *error)
{
    if (input.line_number == 1 &&
        (starts_with(text, size, "\xff\xfe") || starts_with(text, size, "\xfe\xff")))
        return FAIL(error, "this is UTF-16; convert it to UTF-8");
    if (starts_with(text, size, "\uFEFF")) {
        text += strlen("\uFEFF");
        size -= strlen("\uFEFF");
    }
    if (size && text[size - 1] == '\r')
        size--;
    if (strspn(text, " \t\r") >= size)
        return true;
    struct message message = {.size = size};
    if (control_settings()->pepper.flags & PEPPER_TEXT
            ? !message_from_text(text, size, &message.value, error)
            : !message_from_json(text, size, &message.value, &message.is_blocking, error))
        return false;
    input.has_delivered = true;
    deliver_message(message);
    return true;
}

static void take_line(const struct task *task);

static void schedule(void)
{
    if (!input.has_batch || !input.allowed || input.scheduled || input.failed)
        return;
    input.scheduled = true;
    post_when_ready_for_message((struct task){.run = take_line});
}

static void take_line(const struct task *task)
{
    (void)task;
    const char *text = input.batch.data + input.taken;
    size_t size = (size_t)((const char *)rawmemchr(text, '\n') - text);
    input.taken += size + 1;
    input.line_number++;
    struct error error;
    if (!send_line(text, size, &error)) {
        error_add_context(&error, "standard input, line %" PRIu64, input.line_number);
        input.failed = true;
        fail_soon(&error);
    }
    if (input.taken == input.batch.size) {
        line_free(&input.batch);
        input.has_batch = false;
        wake_waiters(&input.has_batch, 1);
    }
    input.scheduled = false;
    schedule();
}

void input_allow(void)
{
    input.allowed = true;
    schedule();
}

// A page would have sent it something. The line must not be what passes a write limit.
static void explain_silence(void)
{
    if (input.has_delivered || output_has_begun() || control_settings()->write_limit < KIB)
        return;
    notice("the module is idle and has written nothing; it got no message on standard input%s%s",
           input_events_were_requested() ? "; it wants input events, which are never sent" : "",
           control_pepper_outcome()->frames ? "; --frames would save what it painted" : "");
}

// The rest runs on the reader's thread, without the lock.

static void hand_over(struct line *lines)
{
    while (input.has_batch)
        wait_on(&input.has_batch, true, CLOCK_MONOTONIC, NO_DEADLINE);
    pepper_lock();
    input.batch = *lines;
    input.taken = 0;
    input.has_batch = true;
    schedule();
    pepper_unlock();
    *lines = (struct line){0};
    if (!input.allowed) {
        wait_until_idle(0, START_UP_PATIENCE);
        HOLD_LOCK;
        input_allow();
    }
}

static void gather(struct line *lines, const char *text, size_t size)
{
    line_append(lines, text, size);
    if (lines->overflowed)
        end_with_message(SANDBOX_FAILED,
                         "a line of standard input passes %u MiB or the memory limit",
                         LINE_LIMIT / MIB);
}

static size_t read_some(char *buffer)
{
    ssize_t count;
    while ((count = read(STDIN_FILENO, buffer, READ_SIZE)) < 0)
        if (!should_retry(STDIN_FILENO, POLLIN))
            end_with_errno("read standard input");
    return (size_t)count;
}

static void *read_input(void *buffer)
{
    struct line lines = {0};
    for (size_t size; (size = read_some(buffer));) {
        const char *rest = buffer;
        const char *newline = memrchr(buffer, '\n', size);
        if (newline) {
            size_t whole = (size_t)(newline + 1 - rest);
            gather(&lines, rest, whole);
            hand_over(&lines);
            rest += whole;
            size -= whole;
        }
        if (size)
            gather(&lines, rest, size);
    }
    if (lines.size) {
        gather(&lines, "\n", 1);
        hand_over(&lines);
    }
    wait_until_idle(IDLE_HORIZON, NO_DEADLINE);
    pepper_lock();
    explain_silence();
    end_run();
}

void input_start(void)
{
    if (!thread_start_helper(read_input, record_new(READ_SIZE)))
        end_with_message(SANDBOX_FAILED, "cannot start the thread that reads messages");
}
