// The code image: what the loader makes and the sandbox maps, whole and read-only, at any address.
// Offsets count from its first byte. It is little-endian, with the same layout on every target.
#pragma once

#include <stdint.h>

// Changes whenever old images would not run right in this sandbox.
#define IMAGE_CODE_VERSION 1U

#define IMAGE_SIZE_LIMIT (1U << 30)

enum image_target {
    IMAGE_X86_64 = 1,
    IMAGE_AARCH64,
    IMAGE_ARMV7
};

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
    // struct image_progress, one for each routine. Empty unless the JIT made the image. Baseline
    // code counts in a uint32_t for each function: function N's is 4 * (N + 1) bytes below the
    // image.
    struct image_range progress;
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

// Optimised code that takes over a running call of a baseline function at the top of one loop.
struct image_loop_entry {
    _Alignas(8) uint32_t block;
    uint32_t code;
};

struct image_progress {
    struct image_loop_entry loop; // replaced in one store
    uint32_t tier;                // enum image_tier
    uint32_t reserved;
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

// The routines that were compiled together. Units follow one another up to the image's size.
struct image_unit {
    uint32_t next;
    struct image_range unwind_table; // .eh_frame with its terminator, or .ARM.exidx
    struct image_range symbols;      // struct image_symbol
};

struct image_symbol {
    uint32_t routine;
    struct image_range code;
};
