// An image under construction: everything in it that is not compiled code.
//
//     header | routines | progress | names | data | thunks | stubs | unit | unit | ...
//
// Only an image for the JIT has progress and stubs.
#pragma once

#include "translator/llvm/lower/lower.h"

enum {
    IMAGE_UNIT_ALIGNMENT = 16
};

struct image {
    const struct program *program;
    const struct machine *machine;
    union {
        uint8_t *bytes; // they never move
        struct image_header *header;
    };
    uint32_t thunks, stubs;
    bool is_full; // something did not fit
};

bool image_begin(struct image *image, const struct program *program, const struct machine *machine,
                 bool is_for_jit, struct error *error);
void image_free(struct image *image);

// Appends zeroed bytes, and returns their offset. If they do not fit it sets is_full, and returns
// space that may be written but is not part of the image.
uint32_t image_reserve(struct image *image, size_t size, size_t alignment);
bool image_check_size(const struct image *image, struct error *error);

static inline void *image_at(const struct image *image, uint32_t offset)
{
    return image->bytes + offset;
}

static inline struct image_routine *image_routines(const struct image *image)
{
    return image_at(image, image->header->routines.offset);
}

static inline uint32_t image_thunk(const struct image *image, enum runtime_call call)
{
    return image->thunks + call * TARGET_THUNK_SIZE;
}

static inline uint32_t image_stub(const struct image *image, uint32_t routine)
{
    return image->stubs + routine * TARGET_STUB_SIZE;
}
