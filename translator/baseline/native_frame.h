// A routine's frame on the native stack, which no guest address reaches. Its size is fixed, and
// everything in it is found from the stack pointer. From there upwards it has the arguments of
// calls that do not fit in registers, whatever else was reserved, and the caller's registers.
#pragma once

#include "base/common.h"
#include "translator/baseline/instruction_set.h"

// A vector operation that the processor lacks goes through memory: two operands and the result.
#define LANE_AREA_SIZE (3 * 16)

struct native_frame {
    uint32_t reserved_size;
    uint64_t saved_registers; // the preserved registers that the routine overwrites
    uint32_t lane_area;       // an offset, if the routine has vectors
};

// Returns an offset. It is aligned to the size if that is 4 or 8, and otherwise to 16.
static inline uint32_t native_frame_reserve(struct native_frame *frame, uint32_t size)
{
    uint32_t offset = (uint32_t)align_up(frame->reserved_size, size == 4 || size == 8 ? size : 16);
    frame->reserved_size = offset + size;
    return offset;
}

// How far the entry moves the stack pointer. That leaves it aligned to 16, as a call needs.
static inline uint32_t native_frame_size(const struct native_frame *frame,
                                         const struct register_facts *registers)
{
    uint64_t saved = frame->saved_registers | registers->always_saved;
    uint32_t size = frame->reserved_size + 8 * (uint32_t)__builtin_popcountll(saved);
    return (uint32_t)align_up(size + registers->return_address_size, 16) -
           registers->return_address_size;
}
