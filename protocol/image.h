// The code image: what a loader makes and the sandbox maps, whole and read-only, at any address.
// It is little-endian, with the same layout on every target. image/ reads and writes it.
//
//     header | routines | progress | names | data | segments || thunks | stubs | unit | unit | ...
//
// Only what follows the double bar is executable, so a pexe's names and data never are. Only an
// image for the JIT has progress and stubs. Offsets count from the image's first byte, except
// those inside a unit.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Changes whenever old images would not run right in this sandbox.
#define IMAGE_CODE_VERSION 3U

#define IMAGE_SIZE_LIMIT (1U << 30)

enum image_target {
    IMAGE_X86_64 = 1,
    IMAGE_AARCH64,
    IMAGE_ARMV7,
    IMAGE_X86_32
};

// The one target whose images cannot move has them here, above the guest and the sandbox.
#define IMAGE_X86_32_ADDRESS 0x60000000U

static inline bool image_target_is_32_bit(enum image_target target)
{
    return target == IMAGE_ARMV7 || target == IMAGE_X86_32;
}

// A JIT needs the baseline compiler.
static inline bool image_target_has_jit(enum image_target target)
{
    return target == IMAGE_X86_64 || target == IMAGE_AARCH64;
}

struct image_range {
    uint32_t offset, size;
};

struct image_header {
    uint32_t code_version;
    uint32_t target;       // enum image_target
    uint64_t cpu_features; // what the code needs: see protocol/cpu.h
    uint32_t size;         // the bytes in use, which end with the last unit
    uint32_t entry;        // _start, as a function pointer
    uint32_t function_count;
    uint32_t data_start, data_end; // the guest addresses of the globals; the start is page-aligned
    uint32_t first_unit;
    struct image_range routines; // struct image_routine: the functions, then the glue between them
    struct image_range segments; // struct image_segment
    struct image_range names;    // a uint32_t for each function: a zero-ended name's offset, or 0
    struct image_range progress; // struct image_progress for each routine, if the image may grow
    uint32_t thunks; // the start of the executable part, and of a page: one for each support_call
    uint32_t stubs;  // one for each routine, if the image may grow
};

// Generated code finds the table of struct image_routine here, without reading the header.
#define IMAGE_ROUTINE_TABLE_OFFSET 80U
_Static_assert(sizeof(struct image_header) <= IMAGE_ROUTINE_TABLE_OFFSET, "they would overlap");

enum image_tier {
    IMAGE_NOT_COMPILED,
    IMAGE_BASELINE,
    IMAGE_MIDDLE,
    IMAGE_OPTIMISED
};

struct image_progress {
    uint32_t tier;              // enum image_tier
    uint32_t loop_entry;        // the function's newest unit that is a loop entry, or 0
    uint32_t instruction_count; // zero for an intrinsic, which never has code
};

struct image_routine {
    uint32_t code;
    // The routine that is this function's guest_adapter, which also identifies its signature.
    // Zero if it cannot be called through a pointer.
    uint32_t adapter;
};

// Initial contents of guest memory. The rest of the globals are zero.
struct image_segment {
    uint32_t address;
    struct image_range bytes;
};

#define IMAGE_UNIT_ALIGNMENT 64U

// A unit is the routines that were compiled together. It begins with this, and its ranges count
// from here, so it can be copied to any image of the same pexe. Units follow one another up to the
// image's size. One with no symbols is padding.
struct image_unit {
    uint32_t size;      // a multiple of IMAGE_UNIT_ALIGNMENT
    uint32_t alignment; // that its code needs: a power of two, up to 4096
    uint32_t tier;      // enum image_tier
    // If this is not zero, the unit is a loop entry: its one symbol is code that takes over a
    // running baseline call of the function, at the top of the loop that begins with this block.
    uint32_t loop_block;
    uint32_t older_loop_entry;       // of the same function, as an offset in the image, or 0
    struct image_range unwind_table; // .eh_frame with its terminator, or .ARM.exidx
    struct image_range symbols;      // struct image_symbol
    struct image_range fixups;       // struct image_fixup; they end the unit
    struct image_range places;       // see image/places.h; empty unless the pexe has a tail
};

struct image_symbol {
    uint32_t routine;
    uint32_t is_entry; // calls of the routine come here; otherwise it is some other part of it
    struct image_range code;
};

// A place in a unit that refers to something outside it. image/fixup.h has the enumerations.
struct image_fixup {
    uint32_t place;
    uint16_t encoding;    // enum fixup_encoding
    uint16_t destination; // enum fixup_destination
    int32_t which;        // the routine, the offset in the image or unit, or the enum support_call
};
