// A unit's table of places: which instruction of the pexe each stretch of its code came from. See
// protocol/debug.h. It need be right only where code can trap or call.
#pragma once

#include "protocol/debug.h"

// It holds from its offset in the unit up to that of the next. Further rows with the same offset
// are the places in inlined callees.
struct place_row {
    uint32_t offset;
    uint32_t place; // zero if unknown
};

#define LONGEST_PLACE_ROW 11 // in bytes

// Writes a row as its difference from the one before, and returns its size. Offsets never fall.
size_t places_encode(struct place_row before, struct place_row row,
                     uint8_t bytes[static LONGEST_PLACE_ROW]);

// Any bytes will do for the table. It is safe in a signal handler.
void places_find(struct bytes table, uint32_t offset,
                 uint32_t places[static DEBUG_PLACES_IN_A_FRAME]);
