#include "runtime/stream.h"

#include "base/file.h"
#include "runtime/instance.h"
#include "runtime/memory_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#define DEFAULT_BUFFER_LIMIT ((size_t)64 << 20)
#define CHUNK_SIZE (32 * 1024)

static size_t keep_output(void *context, void *bytes, size_t size)
{
    struct stream *stream = context;
    size_t room = (stream->options.size ?: DEFAULT_BUFFER_LIMIT) - stream->kept_size;
    size_t taken = size < room ? size : room;
    if (stream->kept_size + taken >= stream->kept_capacity) {
        size_t capacity = 2 * stream->kept_size + taken + 1;
        char *larger = realloc(stream->kept, capacity);
        if (!larger) {
            instance_end(stream->instance, VERDICT_BUFFER_FULL);
            return 0;
        }
        stream->kept = larger;
        stream->kept_capacity = capacity;
    }
    memcpy(stream->kept + stream->kept_size, bytes, taken);
    stream->kept_size += taken;
    stream->kept[stream->kept_size] = 0;
    if (taken < size)
        instance_end(stream->instance, VERDICT_BUFFER_FULL);
    return taken;
}

void stream_initialize(struct stream *stream, pnacl_instance *instance, int number,
                       const pnacl_stream *options)
{
    *stream = (struct stream){.instance = instance,
                              .options = *options,
                              .is_input = number == STDIN_FILENO,
                              .guest_end = -1,
                              .host_end = -1};
    if (options->kind == PNACL_STREAM_BUFFER && !stream->is_input) {
        stream->options.callback = keep_output;
        stream->options.context = stream;
    }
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
    if ((unsigned)options->kind > PNACL_STREAM_CALLBACK)
        return MISUSE(failure, "there is no stream kind %u", options->kind);
    if (options->kind == PNACL_STREAM_CALLBACK && !options->callback)
        return MISUSE(failure, "a stream's callback is null");
    if (options->kind == PNACL_STREAM_DESCRIPTOR) {
        *descriptor = options->descriptor;
        return true;
    }
    if (options->kind != PNACL_STREAM_NONE && !make_ends(stream))
        return FAIL_ERRNO(&failure->error, "cannot make a stream");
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
    return size > 0 && options->callback(options->context, chunk, (size_t)size) == (size_t)size;
}

static void *pump(void *argument)
{
    struct stream *stream = argument;
    while (move_chunk(stream))
        continue;
    shutdown(stream->host_end, SHUT_RDWR);
    return NULL;
}

bool stream_start(struct stream *stream, struct error *error)
{
    close_descriptor(&stream->guest_end);
    if (stream->host_end < 0)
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
