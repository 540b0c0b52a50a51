#include "runtime/instance/stream.h"

#include "base/file.h"
#include "runtime/clock.h"
#include "runtime/memory_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#define DEFAULT_BUFFER_LIMIT ((size_t)64 << 20)
#define CHUNK_SIZE (32 * 1024)

static bool make_room(struct stream *stream, size_t size)
{
    if (stream->kept_size + size < stream->kept_capacity)
        return true;
    size_t capacity = 2 * stream->kept_size + size + 1;
    char *larger = realloc(stream->kept, capacity);
    if (larger) {
        stream->kept = larger;
        stream->kept_capacity = capacity;
    }
    return larger;
}

// Keeps what fits, and ends the instance if that is not all.
static bool keep(struct stream *stream, const char *bytes, size_t size)
{
    size_t limit = stream->options.size ? stream->options.size : DEFAULT_BUFFER_LIMIT;
    size_t room = limit - stream->kept_size;
    size_t taken = size < room ? size : room;
    bool has_room = make_room(stream, taken);
    if (has_room) {
        memcpy(stream->kept + stream->kept_size, bytes, taken);
        stream->kept_size += taken;
        stream->kept[stream->kept_size] = 0;
    }
    if (has_room && taken == size)
        return true;
    sandbox_end(stream->sandbox, VERDICT_BUFFER_FULL);
    return false;
}

static bool deliver_message(struct stream *stream)
{
    size_t size = stream->kept_size;
    stream->kept_size = 0;
    return stream->options.callback(stream->options.context, stream->kept, size) == size;
}

// A size of 0 is the end of the output, which also ends a last line.
static bool split_messages(struct stream *stream, const char *bytes, size_t size)
{
    if (size == 0 && stream->kept_size > 0)
        deliver_message(stream);
    const char *end = bytes + size;
    for (const char *newline; (newline = memchr(bytes, '\n', (size_t)(end - bytes)));
         bytes = newline + 1)
        if (!keep(stream, bytes, (size_t)(newline - bytes)) || !deliver_message(stream))
            return false;
    return size > 0 && keep(stream, bytes, (size_t)(end - bytes));
}

void stream_initialize(struct stream *stream, struct sandbox_process *sandbox, int number,
                       const pnacl_stream *options)
{
    *stream = (struct stream){.sandbox = sandbox,
                              .options = *options,
                              .is_input = number == STDIN_FILENO,
                              .guest_end = -1,
                              .host_end = -1,
                              .posting = PTHREAD_MUTEX_INITIALIZER};
}

// Unlike a pipe, a socket can be shut down while a child that the application forked holds it.
static bool make_ends(struct stream *stream)
{
    const pnacl_stream *options = &stream->options;
    if (options->kind == PNACL_STREAM_BUFFER && stream->is_input) {
        stream->guest_end =
            memory_file_from("pnacl-input", (struct bytes){options->data, options->size});
        return stream->guest_end >= 0;
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    stream->host_end = ends[0];
    stream->guest_end = ends[1];
    return shutdown(stream->host_end, stream->is_input ? SHUT_RD : SHUT_WR) == 0;
}

bool stream_open(struct stream *stream, int *descriptor, struct failure *failure)
{
    const pnacl_stream *options = &stream->options;
    if ((unsigned)options->kind > PNACL_STREAM_MESSAGES)
        return MISUSE(failure, "there is no stream kind %u", options->kind);
    if (!options->callback && (options->kind == PNACL_STREAM_CALLBACK ||
                               (options->kind == PNACL_STREAM_MESSAGES && !stream->is_input)))
        return MISUSE(failure, "a stream's callback is null");
    if (options->kind == PNACL_STREAM_DESCRIPTOR) {
        *descriptor = options->descriptor;
        return true;
    }
    if (options->kind == PNACL_STREAM_NONE) {
        stream->guest_end = open("/dev/null", O_RDWR | O_CLOEXEC);
        if (stream->guest_end < 0)
            return FAIL_ERRNO(&failure->error, "cannot open /dev/null");
    } else if (!make_ends(stream)) {
        return FAIL_ERRNO(&failure->error, "cannot make a stream");
    }
    *descriptor = stream->guest_end;
    return true;
}

// SIGPIPE is blocked on this thread, and is discarded with it.
static bool move_chunk(struct stream *stream)
{
    char chunk[CHUNK_SIZE];
    const pnacl_stream *options = &stream->options;
    if (stream->is_input) {
        size_t size = options->callback(options->context, chunk, sizeof chunk);
        return size > 0 && size <= sizeof chunk && write_all(stream->host_end, chunk, size);
    }
    ssize_t size = TEMP_FAILURE_RETRY(read(stream->host_end, chunk, sizeof chunk));
    size_t count = size > 0 ? (size_t)size : 0;
    if (options->kind == PNACL_STREAM_MESSAGES)
        return split_messages(stream, chunk, count);
    if (options->kind == PNACL_STREAM_BUFFER)
        return count > 0 && keep(stream, chunk, count);
    return count > 0 && options->callback(options->context, chunk, count) == count;
}

static void *pump(void *argument)
{
    struct stream *stream = argument;
    struct metered_thread entry;
    meter_join(&stream->sandbox->host_work, &entry);
    while (move_chunk(stream))
        continue;
    meter_leave(&stream->sandbox->host_work, &entry);
    shutdown(stream->host_end, SHUT_RDWR);
    return NULL;
}

static bool is_posted_to(const struct stream *stream)
{
    return stream->is_input && stream->options.kind == PNACL_STREAM_MESSAGES;
}

bool stream_start(struct stream *stream, struct error *error)
{
    close_descriptor(&stream->guest_end);
    if (stream->host_end < 0 || is_posted_to(stream))
        return true;
    stream->has_thread = thread_start(&stream->thread, pump, stream, error);
    return stream->has_thread;
}

static void join(struct stream *stream)
{
    if (stream->has_thread)
        pthread_join(stream->thread, NULL);
    stream->has_thread = false;
    close_descriptor(&stream->host_end);
}

void stream_finish(struct stream *stream)
{
    if (stream->host_end >= 0)
        shutdown(stream->host_end, SHUT_RDWR);
    if (!stream->is_input)
        join(stream);
}

void stream_free(struct stream *stream)
{
    stream_finish(stream);
    join(stream);
    close_descriptor(&stream->guest_end);
    free(stream->kept);
}

static bool fail_as_busy(struct failure *failure)
{
    return FAIL_AS(failure, PNACL_ERROR_BUSY, "the guest made no room for the message in time");
}

static bool fail_as_ended(struct failure *failure)
{
    return FAIL_AS(failure, PNACL_ERROR_ENDED, "the instance or its input has ended");
}

// Half a message cannot be taken back, so running out of time then ends the instance. As with a
// call, the guest has all of the seconds from when the message begins, however long it queued.
static bool send_line(struct stream *stream, const char *message, double deadline, double seconds,
                      struct failure *failure)
{
    size_t length = strlen(message);
    for (size_t done = 0; done <= length;) {
        struct iovec parts[] = {{(char *)message + done, length - done}, {"\n", 1}};
        struct msghdr header = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
        ssize_t sent = sendmsg(stream->host_end, &header, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            if (done == 0)
                deadline = deadline_after(seconds);
            done += (size_t)sent;
            continue;
        }
        if (errno != EAGAIN)
            return fail_as_ended(failure);
        struct pollfd room = {.fd = stream->host_end, .events = POLLOUT};
        if (poll_until(&room, 1, deadline) > 0)
            continue;
        if (done == 0)
            return fail_as_busy(failure);
        sandbox_end(stream->sandbox, VERDICT_CALL_DEADLINE);
        return fail_as_ended(failure);
    }
    return true;
}

bool stream_post(struct stream *stream, const char *message, double seconds,
                 struct failure *failure)
{
    if (!is_posted_to(stream))
        return MISUSE(failure, "the instance's standard input is not PNACL_STREAM_MESSAGES");
    if (message && strchr(message, '\n'))
        return MISUSE(failure, "a message cannot hold a newline");
    double deadline = deadline_after(seconds);
    if (!mutex_lock_until(&stream->posting, deadline))
        return fail_as_busy(failure);
    bool posted = true;
    if (message)
        posted = send_line(stream, message, deadline, seconds, failure);
    else
        shutdown(stream->host_end, SHUT_WR);
    pthread_mutex_unlock(&stream->posting);
    return posted;
}
