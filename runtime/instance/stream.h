// One of a guest's standard streams. A callback or an output buffer gets a thread of its own, so
// that the application can block in it without holding up the limits.
#pragma once

#include "runtime/api.h"
#include "runtime/sandbox_process.h"

#include <pthread.h>

struct stream {
    struct sandbox_process *sandbox;
    pnacl_stream options;
    bool is_input;
    int guest_end, host_end; // -1 unless the library made them
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t posting; // keeps input messages whole
    char *kept;              // the output buffer, or the start of a message
    size_t kept_size, kept_capacity;
};

void stream_initialize(struct stream *stream, struct sandbox_process *sandbox, int number,
                       const pnacl_stream *options);

// Gives the descriptor for the sandbox, or -1 for none.
bool stream_open(struct stream *stream, int *descriptor, struct failure *failure);

// Once the sandbox has started.
bool stream_start(struct stream *stream, struct error *error);

// As pnacl_instance_post.
bool stream_post(struct stream *stream, const char *message, double seconds,
                 struct failure *failure);

// Once the sandbox has ended. Waits until all output is delivered.
void stream_finish(struct stream *stream);

void stream_free(struct stream *stream);
