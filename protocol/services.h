// What the sandbox asks of the host on its channel. Each request is one message of exactly the
// structure's size, and gets one reply before the next is sent. No descriptor travels to the host.
//
// The thread that answers also enforces the limits, so all of these requests are quick. Anything
// slower is a service with a connection of its own, which costs nothing until a guest uses it.
#pragma once

#include <stdint.h>

// Only append. The host answers an operation that it does not know with ENOSYS.
enum service_operation {
    SERVICE_CONNECT_CALLS,  // gives the memory of a connection of protocol/calls.h
    SERVICE_CONNECT_FILES,  // gives the socket of a new connection of protocol/broker.h
    SERVICE_OPEN_FRAME,     // gives a descriptor to write a Pepper frame to
    SERVICE_KEEP_FRAME,     // that frame is complete
    SERVICE_CONNECT_PLAYER, // gives the socket of protocol/player.h, once
    SERVICE_FRAME_MEMORY,   // gives memory for the player's frames, in place of any before
    SERVICE_OPEN_SCRIPT,    // gives the player's script, once
    SERVICE_SHARE_RENDERER, // gives the memory of protocol/renderer.h
    SERVICE_START_RENDERER, // gives the socket of a new renderer, if there is none
    SERVICE_STOP_RENDERER,
};

struct service_request {
    uint32_t operation; // enum service_operation
    union {
        uint32_t call_connection; // SERVICE_CONNECT_CALLS: an enum call_connection
        uint32_t frame_number;    // SERVICE_KEEP_FRAME
        uint32_t memory_size;     // SERVICE_FRAME_MEMORY
    };
};

struct service_reply {
    int32_t error; // 0, or a positive errno
};
