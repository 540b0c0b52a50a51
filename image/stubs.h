// The two kinds of code that an image has besides its routines.
//
// A thunk jumps to one of the sandbox's functions, whose address is in the thread's state.
//
// A stub stands in for a routine that the JIT has yet to compile, or may replace. It begins with a
// jump. At first that leads to the rest of the stub, which passes the routine's number to
// SUPPORT_COMPILE. Later it leads to the routine's best code. A target with no JIT has no stubs.
#pragma once

#include "protocol/guest.h"
#include "protocol/image.h"

enum {
    THUNK_SIZE = 8,
    STUB_SIZE = 16
};

static inline uint32_t thunk_offset(const struct image_header *header, enum support_call call)
{
    return header->thunks + call * THUNK_SIZE;
}

static inline uint32_t stub_offset(const struct image_header *header, uint32_t routine)
{
    return header->stubs + routine * STUB_SIZE;
}

// `image` is the first byte of the image that the header describes.
void thunk_write(const struct image_header *header, uint8_t *image, enum support_call call);
void stub_write(const struct image_header *header, uint8_t *image, uint32_t routine);

// Safe while other processors are running the stub.
void stub_redirect(const struct image_header *header, uint8_t *image, uint32_t routine,
                   uint32_t code);
