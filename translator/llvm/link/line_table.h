// Turns the table of lines in an object into its unit's places. See translator/llvm/places.h.
#pragma once

#include "image/unit_builder.h"

// `section_offsets` says where each section of the object is in the unit. An object with no table
// of lines adds nothing.
void line_table_add_places(struct contents object, const uint32_t *section_offsets,
                           struct unit_builder *builder);
