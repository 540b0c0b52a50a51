// How a trap finds its source lines.
//
//     a pexe from `pnacl-cc -g`:     module | marker | tail
//
// Readers of pexes ignore all that follows the module. The *tail* (pexe/debug_tail.h) says where in
// the source each instruction came from, and is larger than the module. So the host cuts it off and
// puts it aside unread. A loader sees only the marker, and then records in each unit which
// instruction each piece of code came from (image/places.h). An instruction is known by its
// *place*: its number among all those of the module, counted from one.
//
// When a guest traps, the sandbox reports the places of its frames. The host hands those and the
// tail to pnacl-baseline, which answers with names, files and lines.
#pragma once

#include "base/common.h"

#include <string.h>

#define DEBUG_MARKER "pnacl-g\n"
#define DEBUG_MARKER_SIZE 8U

// A pexe gives the length of its module in the last four of this many bytes, in words.
#define DEBUG_PREFACE_SIZE 24U

// Where the marker would be, or 0 if these are not the first bytes of a pexe. Nothing more is ever
// concluded from the length, so it may be a lie.
static inline uint64_t debug_marker_offset(struct bytes start)
{
    uint32_t words;
    if (start.size < DEBUG_PREFACE_SIZE || memcmp(start.data, "PEXE", 4) != 0)
        return 0;
    memcpy(&words, start.data + DEBUG_PREFACE_SIZE - sizeof words, sizeof words);
    return DEBUG_PREFACE_SIZE + (uint64_t)words * sizeof words;
}

// Where the tail begins, or 0 if there is no marker.
static inline size_t debug_tail_offset(struct bytes file)
{
    uint64_t offset = debug_marker_offset(file);
    if (offset == 0 || offset + DEBUG_MARKER_SIZE > file.size ||
        memcmp(file.data + offset, DEBUG_MARKER, DEBUG_MARKER_SIZE) != 0)
        return 0;
    return (size_t)offset + DEBUG_MARKER_SIZE;
}

#define DEBUG_NATIVE_FRAME_LIMIT 12
#define DEBUG_SOURCE_FRAME_LIMIT 32
#define DEBUG_PLACES_IN_A_FRAME 4
#define DEBUG_TEXT_SIZE 256

// A frame on the native stack.
struct debug_native_frame {
    uint32_t function; // its number in the pexe
    // The instruction that it is at. If that is a call which the translator inlined, the callee's
    // instruction follows, and so on. Zero ends the list.
    uint32_t places[DEBUG_PLACES_IN_A_FRAME];
};

// The input for LOADER_SOURCE_FRAMES is this, and then the tail.
struct debug_query {
    uint32_t count;
    struct debug_native_frame frames[DEBUG_NATIVE_FRAME_LIMIT]; // the innermost first
};

// The product is up to DEBUG_SOURCE_FRAME_LIMIT of these, the innermost first.
struct debug_source_frame {
    uint32_t line, column; // zero if unknown
    uint32_t is_inlined;   // into the next
    char function[DEBUG_TEXT_SIZE];
    char file[DEBUG_TEXT_SIZE]; // empty if unknown
};
