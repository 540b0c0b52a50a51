// Packs compiled code into a unit (see protocol/image.h), which any image of its pexe can take.
// Only loaders do this: it ends the process if memory runs out.
#pragma once

#include "base/file.h"
#include "image/piece.h"
#include "protocol/image.h"

typedef ARRAY(uint8_t) byte_list;

struct unit_builder {
    enum image_target target;
    struct image_unit header;
    byte_list bytes;
    ARRAY(struct image_symbol) symbols;
    ARRAY(struct image_fixup) fixups;
    byte_list frames; // the .eh_frame of the pieces so far
    byte_list places;
    struct place_row last_place;
};

void unit_builder_begin(struct unit_builder *builder, enum image_target target,
                        enum image_tier tier);

// Returns their offset in the unit.
uint32_t unit_builder_add_bytes(struct unit_builder *builder, struct bytes bytes,
                                uint32_t alignment);

// Rows come by rising offset.
void unit_builder_add_place(struct unit_builder *builder, struct place_row row);

// Adds a routine's code, with its symbol, its fixups, its places and its part of the unwind table.
void unit_builder_add_piece(struct unit_builder *builder, uint32_t routine,
                            const struct piece *piece);

// Returns the unit, for free(), and releases all else.
struct contents unit_builder_finish(struct unit_builder *builder);
