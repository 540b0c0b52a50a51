// A piece is the machine code of one routine on its way into an image. Nothing in it depends on
// where it will be put.
#pragma once

#include "base/memory.h"
#include "image/fixup.h"
#include "image/places.h"

#include <stdint.h>

struct piece_fixup {
    uint32_t place; // an offset in the piece's code
    enum fixup_encoding encoding;
    enum fixup_destination destination;
    uint32_t routine; // for FIXUP_TO_ROUTINE
};

// The state of the native frame from an offset in the code up to the next row. Before the first
// row, it is as a call left it.
struct unwind_row {
    uint32_t offset;
    uint32_t frame_size; // how far the stack pointer has moved since the routine was entered
    // A bit for each saved register, by its DWARF number. They take eight bytes each, downwards
    // from the stack pointer at entry, with the lowest number first.
    uint32_t saved_registers;
};

// The code needs an alignment of 16 bytes, and is entered at its first byte.
struct piece {
    ARRAY(uint8_t) code;
    ARRAY(struct piece_fixup) fixups;
    ARRAY(struct unwind_row) unwind_rows; // by rising offset
    ARRAY(struct place_row) places;       // the same, with offsets in the piece
};
