// The vocabulary of the bitstream container.
#pragma once

#include <stdint.h>

// Each entry of a block starts with one of these, or with the id of a defined abbreviation.
enum {
    ABBREVIATION_END_BLOCK,
    ABBREVIATION_ENTER_BLOCK,
    ABBREVIATION_DEFINE,
    ABBREVIATION_NONE,
    ABBREVIATION_FIRST_DEFINED,
};

// Widths in bits, of variable-width numbers unless the name says otherwise.
enum {
    FIXED_TOP_LEVEL_ID_WIDTH = 2,
    FIXED_ENCODING_WIDTH = 3,
    FIXED_CHARACTER_WIDTH = 6,
    BLOCK_ID_WIDTH = 8,
    ID_WIDTH_WIDTH = 4,
    FIELD_COUNT_WIDTH = 5,
    FIELD_WIDTH_WIDTH = 5,
    LITERAL_WIDTH = 8,
    OPERAND_WIDTH = 6, // of lengths too
    WORD_BITS = 32,
};

#define SIX_BIT_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

// FIXED to CHARACTER have the values of the wire format.
enum field_encoding {
    FIELD_END,
    FIELD_FIXED,
    FIELD_VARIABLE,
    FIELD_ARRAY, // the next field is the last, and describes the elements
    FIELD_CHARACTER,
    FIELD_LITERAL,
};

// An abbreviation is a row of fields, up to FIELD_END, for a record's code and its operands.
struct field {
    enum field_encoding encoding;
    uint64_t value; // the literal, or the width
};

// How a record is laid out after ABBREVIATION_NONE.
static const struct field UNABBREVIATED_FIELDS[] = {
    {FIELD_VARIABLE, OPERAND_WIDTH}, {FIELD_ARRAY, 0}, {FIELD_VARIABLE, OPERAND_WIDTH}};
