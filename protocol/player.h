// Pictures, sound and input, between a Pepper module's sandbox and the host's player. They travel
// on a SOCK_SEQPACKET socket, which the sandbox gets with SERVICE_CONNECT_PLAYER.
//
// The host sends events, each a pnacl_event with its unused parts zeroed. The first is the view. It
// never has more than PLAYER_EVENT_WINDOW on their way: the sandbox says when it has dealt with
// one. So a module that is slow makes events wait in the host, which can merge them.
//
// The sandbox sends player_messages, each cut off after the part that it uses. They are hostile,
// and one that breaks a rule here ends the sandbox. The pixels of a frame are in the memory from
// SERVICE_FRAME_MEMORY, and no other frame may be sent before the host answers PLAYER_FRAME_DONE.
//
// The script, from SERVICE_OPEN_SCRIPT, is a file of pnacl_events. One that is a message has the
// size of its text in reserved[0], and is followed by that text.
#pragma once

#include "runtime/pnacl.h"

#define PLAYER_EVENT_WINDOW 16
#define PLAYER_FRAME_DONE ((pnacl_event_kind)0) // not counted in the window

#define PLAYER_SAMPLES_LIMIT 4096U // pairs in one message
#define PLAYER_CURSOR_SIDE 32U
#define PLAYER_CURSOR_COUNT 43   // of the types in Pepper's PP_MouseCursor_Type, which start at 0
#define PLAYER_CURSOR_IMAGE (-1) // and the type of a cursor that is an image
#define PLAYER_GAMEPAD_COUNT 4
#define PLAYER_FARTHEST 1e9F // of the numbers that place a frame

static inline bool is_sample_rate(uint32_t rate)
{
    return rate == 44100 || rate == 48000;
}

enum player_message_kind {
    PLAYER_EVENT_TAKEN,
    PLAYER_FRAME,
    PLAYER_SAMPLES,
    PLAYER_REQUEST,
};

struct player_frame {
    uint32_t width, height, is_opaque, number;
    float left, top, shown_width, shown_height;
};

struct player_samples {
    uint64_t position; // never less than where the last piece ended
    uint32_t rate, pair_count;
    int16_t pairs[PLAYER_SAMPLES_LIMIT][2];
};

struct player_request {
    uint32_t kind; // pnacl_request_kind
    int32_t value; // the classes of input, the type of cursor, or whether to turn something on
    uint32_t width, height, hot_x, hot_y;
    uint32_t pixels[PLAYER_CURSOR_SIDE * PLAYER_CURSOR_SIDE];
};

static inline bool is_cursor_shape(const struct player_request *cursor)
{
    return cursor->width <= PLAYER_CURSOR_SIDE && cursor->height <= PLAYER_CURSOR_SIDE &&
           cursor->hot_x < cursor->width && cursor->hot_y < cursor->height;
}

struct player_message {
    uint32_t kind; // enum player_message_kind
    uint32_t padding;
    union {
        struct player_frame frame;
        struct player_samples samples;
        struct player_request request;
    };
};

// How much of the message is sent. A count that is out of range gives a size that none has.
static inline uint64_t player_message_size(const struct player_message *message)
{
    const uint64_t header = offsetof(struct player_message, frame);
    switch (message->kind) {
    case PLAYER_FRAME: return header + sizeof message->frame;
    case PLAYER_REQUEST: return header + sizeof message->request;
    case PLAYER_SAMPLES:
        return header + offsetof(struct player_samples, pairs) +
               (uint64_t)message->samples.pair_count * sizeof message->samples.pairs[0];
    default: return header;
    }
}
