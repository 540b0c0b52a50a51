// How the host runs the renderer, libexec/pnacl/pnacl-renderer, and how the sandbox talks to it.
//
// The host starts it when the sandbox asks, and from then on only counts its time and kills it. The
// sandbox cuts the stream of protocol/gl.h into batches, and hands them over in order, round a ring
// in shared memory. The renderer hands each one back when it has done all the commands that end in
// it. Neither trusts the other, and the host reads nothing that either writes.
#pragma once

#include "protocol/gl.h"
#include "protocol/turn.h"

// What to install, as Debian names it, if the renderer is missing, or Mesa is.
#define RENDERER_PACKAGE "pnacl-media"
#define RENDERER_LIBRARIES "libegl1, libgles2, libegl-mesa0 and libgl1-mesa-dri"

enum {
    RENDERER_SOCKET_DESCRIPTOR = 3, // SOCK_SEQPACKET: the host's settings in, and notices out
    RENDERER_LIFELINE_DESCRIPTOR,
    RENDERER_MEMORY_DESCRIPTOR, // a memfd, sealed against resizing: struct renderer_memory
    RENDERER_DESCRIPTOR_COUNT
};

// The host sends this before the sandbox gets its end of the socket.
struct renderer_settings {
    uint64_t memory_limit; // the guest's, or 0
    uint32_t cpu_seconds;  // for the kernel to enforce in case the host cannot, or 0
    uint32_t avoids_gpu;
};

// The renderer sends one when it has started, and after a swap that asks for one.
struct renderer_notice {
    uint32_t swapped_context; // or 0
};

// The renderer takes the host's side of a turn.
#define SIDE_RENDERER SIDE_HOST

#define RENDERER_BATCH_COUNT 16U
#define RENDERER_BATCH_SIZE (32 * (size_t)KIB)

struct renderer_batch {
    _Alignas(64) struct turn turn;
    _Atomic uint32_t size;
    uint8_t bytes[RENDERER_BATCH_SIZE];
};

// One picture is shown while the renderer writes the other.
#define RENDERER_PICTURE_COUNT 2U
#define RENDERER_NO_PICTURE RENDERER_PICTURE_COUNT

struct renderer_memory {
    _Alignas(64) _Atomic uint32_t progress;    // the renderer counts its commands here
    _Alignas(64) _Atomic uint64_t memory_used; // by the renderer, as of its last batch
    _Atomic uint64_t memory_allowed;           // the sandbox writes how far that can rise
    _Atomic uint32_t was_refused_memory;
    char failure[512]; // why the renderer is exiting, if it knows
    struct renderer_batch batches[RENDERER_BATCH_COUNT];
    struct gl_reply reply;
    // BGRA, from the top row down. Pages that are never touched cost nothing.
    _Alignas(64) uint32_t pictures[RENDERER_PICTURE_COUNT][GL_SURFACE_LIMIT];
};
