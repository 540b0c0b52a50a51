// The sandbox's end of protocol/renderer.h. One renderer serves all of a module's contexts.
//
// The GL lock guards all of this, but for the last part. A thread that wants the Pepper lock too
// takes that first. A call that waits for the renderer then holds up only other GL calls.
#pragma once

#include "base/error.h"
#include "protocol/renderer.h"
#include "sandbox/irt_function.h"

#include <string.h>

void gl_lock(void);
void gl_unlock(void);

// One renderer's life. The first is number 1.
struct connection {
    uint32_t number;
    int socket; // whoever listens to it closes it, after stream_disconnect
};

// Has the host start a renderer, and waits until that is ready.
bool stream_connect(struct connection *connection, struct error *error);

// Has the host kill it, unless that has been done. Commands are dropped from then on. Returns why
// it was lost: in its own words if it left any, or else for the reason that was given first.
const char *stream_disconnect(const char *reason);

// The number of the live connection, or 0.
uint32_t stream_connection(void);

// The parts of stream_write. There is no room unless a batch is being filled.
extern struct stream_room {
    uint8_t *start;
    size_t size;
} stream_room;
void stream_write_across_batches(const void *data, size_t size);

static inline void stream_write(const void *data, size_t size)
{
    if (size >= stream_room.size) {
        stream_write_across_batches(data, size);
        return;
    }
    memcpy(stream_room.start, data, size);
    stream_room = (struct stream_room){stream_room.start + size, stream_room.size - size};
}

// These trap on a bad pointer, as Chrome crashed. For a null one, or a size that is out of range,
// they send an empty array, and the renderer raises the error.
void stream_write_array(guest_address address, int64_t size);
void stream_write_string(guest_address address);

// Hands over what has been written.
void stream_flush(void);

// The same, and waits until it is done. False if the renderer has been lost.
bool stream_drain(void);

// The reply to the last command. An array is not copied to a null address.
union gl_word stream_result(void);
void stream_copy_result(unsigned number, guest_address to);

uint32_t *stream_picture(uint32_t number);

// For the thread that listens, without the lock. Waits for a notice, and returns null, or else what
// has become of the renderer. It can be called hung only while `*awaited` is not 0.
const char *stream_receive(int socket, const _Atomic uint32_t *awaited,
                           struct renderer_notice *notice);
