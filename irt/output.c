// The C library of Google's SDK makes a write call for each line, whatever standard output is, and
// a program that prints much spends most of its time in them. Hence the batches.
#include "irt/output.h"

#include "irt/disk.h"
#include "irt/interruptions.h"
#include "sandbox/broker.h"
#include "sandbox/control.h"
#include "sandbox/file_tail.h"
#include "sandbox/threads.h"
#include "sandbox/waits.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

// A batch that is not full is sent after the first delay. While batches fill by themselves, waking
// so often would only take time from the guest, so the delay doubles up to the second.
#define FIRST_DELAY (NANOSECONDS_PER_SECOND / 1000)
#define LONGEST_DELAY (16 * FIRST_DELAY)

#define SHORT_WRITE 512

// Batching starts when this many short writes come within the first delay, and stops when fewer
// do.
#define RAPID_COUNT 64

static struct {
    pthread_mutex_t lock;
    _Atomic bool is_on;
    _Atomic uint32_t timer_is_set;
    _Atomic size_t size;
    unsigned writes; // since the period began
    bool was_full;   // likewise
    int64_t period_start;
    int error; // of a batch, for the next write to report
    bool has_timer;
    uint8_t bytes[PIPE_BUF]; // so that each write is still whole in a pipe that others share
} batch = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Atomic bool has_begun;

bool output_has_begun(void)
{
    return has_begun;
}

bool is_ready(int descriptor, short event)
{
    struct pollfd entry = {descriptor, event, 0};
    return TEMP_FAILURE_RETRY(ppoll(&entry, 1, &(struct timespec){0}, NULL)) != 0;
}

bool should_retry(int descriptor, short event)
{
    if (errno == EAGAIN)
        ppoll(&(struct pollfd){.fd = descriptor, .events = event}, 1, NULL, NULL);
    return errno == EAGAIN || errno == EINTR;
}

static ssize_t write_once(int descriptor, struct bytes bytes, int64_t offset)
{
    return offset == AT_FILE_POSITION ? write(descriptor, bytes.data, bytes.size)
                                      : pwrite(descriptor, bytes.data, bytes.size, offset);
}

// The kernel gives EFAULT for the zeros after a mapped file, until they have been put there. It may
// have been copying the page after the first.
static bool has_filled_tail(struct bytes bytes)
{
    uintptr_t start = (uintptr_t)bytes.data;
    return errno == EFAULT &&
           (file_tail_fill(start) || file_tail_fill(start + (uintptr_t)getpagesize()));
}

// A guest's own write to a stream, which may wait for a reader, can be interrupted.
enum manner {
    TO_THE_END,
    UNTIL_INTERRUPTED
};

static int write_fully(int descriptor, struct bytes bytes, int64_t offset, enum manner manner,
                       size_t *done)
{
    int error = 0;
    *done = 0;
    do {
        struct bytes rest = {bytes.data + *done, bytes.size - *done};
        bool is_watched = manner == UNTIL_INTERRUPTED && interruptible_begin();
        if (manner == UNTIL_INTERRUPTED &&
            !is_watched) { // it may go on only while it need not wait
            if (!is_ready(descriptor, POLLOUT))
                return EINTR;
            rest.size = rest.size < PIPE_BUF ? rest.size : PIPE_BUF;
        }
        ssize_t count = write_once(descriptor, rest,
                                   offset == AT_FILE_POSITION ? offset : offset + (int64_t)*done);
        if (count >= 0)
            *done += (size_t)count;
        else if (!should_retry(descriptor, POLLOUT) && !has_filled_tail(rest))
            error = errno;
        if (is_watched)
            interruptible_end();
    } while (!error && *done < bytes.size);
    return error;
}

static void send_batch(void)
{
    size_t done;
    int error = batch.size == 0
                    ? 0
                    : write_fully(STDOUT_FILENO, (struct bytes){batch.bytes, batch.size},
                                  AT_FILE_POSITION, TO_THE_END, &done);
    if (error) {
        batch.error = error;
        batch.is_on = false;
    }
    batch.size = 0;
}

void output_flush(void)
{
    if (batch.size == 0)
        return;
    pthread_mutex_lock(&batch.lock);
    send_batch();
    pthread_mutex_unlock(&batch.lock);
}

static int flush_for_good(void)
{
    pthread_mutex_lock(&batch.lock); // kept, so that no other thread's write is accepted and lost
    send_batch();
    return batch.error;
}

static void *run_timer(void *unused)
{
    for (long delay = FIRST_DELAY;;) {
        while (!batch.timer_is_set)
            wait_on(&batch.timer_is_set, false, CLOCK_MONOTONIC, NO_DEADLINE);
        ppoll(NULL, 0, &(struct timespec){.tv_nsec = delay}, NULL);
        pthread_mutex_lock(&batch.lock);
        send_batch();
        batch.is_on = batch.is_on && batch.writes >= RAPID_COUNT * (delay / FIRST_DELAY);
        if (!batch.is_on || !batch.was_full)
            delay = FIRST_DELAY;
        else if (delay < LONGEST_DELAY)
            delay *= 2;
        batch.writes = 0;
        batch.was_full = false;
        batch.timer_is_set = false;
        pthread_mutex_unlock(&batch.lock);
    }
    return unused;
}

static void consider_batching(void)
{
    if (++batch.writes < RAPID_COUNT)
        return;
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (now - batch.period_start < FIRST_DELAY) {
        control_flush_at_ending(flush_for_good);
        batch.has_timer = batch.has_timer || thread_start_helper(run_timer, NULL);
        batch.is_on = batch.has_timer;
    }
    batch.period_start = now;
    batch.writes = 0;
}

// The bytes are not in guest memory, since a trap needs the lock.
static bool add_to_batch(struct bytes bytes, int *error)
{
    bool is_added = false, sets_timer = false;
    pthread_mutex_lock(&batch.lock);
    if (batch.size + bytes.size > sizeof batch.bytes) {
        send_batch();
        batch.was_full = true;
    }
    *error = batch.error;
    batch.error = 0;
    if (!batch.is_on) {
        consider_batching();
    } else if (charge_write_if_room(bytes.size)) {
        memcpy(batch.bytes + batch.size, bytes.data, bytes.size);
        atomic_store_explicit(&batch.size, batch.size + bytes.size, memory_order_release);
        batch.writes++;
        is_added = true;
        sets_timer = !batch.timer_is_set;
        if (sets_timer)
            batch.timer_is_set = true;
    }
    pthread_mutex_unlock(&batch.lock);
    if (sets_timer)
        wake_waiters(&batch.timer_is_set, 1);
    return is_added;
}

static int write_within_limit(int descriptor, struct bytes bytes, int64_t offset,
                              enum manner manner, size_t *done)
{
    output_flush();
    if (bytes.size > 0 && !has_begun) // a batch never comes first
        has_begun = true;
    size_t allowed = (size_t)charge_write(bytes.size);
    int error = write_fully(descriptor, (struct bytes){bytes.data, allowed}, offset, manner, done);
    if (error)
        refund_write(allowed - *done);
    else if (allowed < bytes.size)
        end_at_write_limit();
    return *done > 0 ? 0 : error;
}

int output_write(int descriptor, struct bytes bytes, int64_t offset, size_t *done)
{
    output_flush();
    uint64_t before = disk_of_file(descriptor);
    int error = write_within_limit(descriptor, bytes, offset, TO_THE_END, done);
    disk_count(disk_growth(descriptor, before, *done), *done);
    return error;
}

int output_write_batched(int descriptor, struct bytes bytes, size_t *done)
{
    if (descriptor == STDOUT_FILENO && bytes.size <= SHORT_WRITE) {
        uint8_t copy[SHORT_WRITE];
        memcpy(copy, bytes.data, bytes.size);
        int error;
        bool is_added = add_to_batch((struct bytes){copy, bytes.size}, &error);
        *done = bytes.size;
        if (is_added || error)
            return error;
    }
    return write_within_limit(descriptor, bytes, AT_FILE_POSITION, UNTIL_INTERRUPTED, done);
}

int output_resize(int descriptor, int64_t size)
{
    struct broker_stat stat;
    int error = size < 0 ? EINVAL : stat_descriptor(descriptor, &stat);
    if (error)
        return error;
    uint64_t growth = size > stat.size ? (uint64_t)(size - stat.size) : 0;
    if (!charge_write_if_room(growth))
        end_at_write_limit();
    if (TEMP_FAILURE_RETRY(ftruncate(descriptor, size)) != 0) {
        refund_write(growth);
        return errno;
    }
    disk_count(0, growth); // a hole, for now
    return 0;
}

// The whole range must fit, but only what was not allocated already is charged in the end.
int output_allocate(int descriptor, int mode, int64_t offset, int64_t size)
{
    uint64_t most = mode & FALLOC_FL_PUNCH_HOLE ? 1 : (uint64_t)size;
    if (!charge_write_if_room(most))
        end_at_write_limit();
    uint64_t before = disk_of_file(descriptor);
    int error = TEMP_FAILURE_RETRY(fallocate(descriptor, mode, offset, size)) == 0 ? 0 : errno;
    uint64_t taken = disk_growth(descriptor, before, most);
    uint64_t charged = most;
    if (error || (disk_is_limited() && taken < most))
        charged = taken < most ? taken : most;
    refund_write(most - charged);
    disk_count(taken, charged);
    return error;
}
