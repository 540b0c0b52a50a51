// The state that read_body.c and read_instruction.c share.
#pragma once

#include "pexe/reader.h"

struct body_reader {
    struct bit_reader *bits;
    struct pexe_module *module;
    struct pexe_body *body;
    struct error *error;
    uint32_t block_count; // as declared
    enum pexe_type constant_type;
    // The types declared for values ahead of their definitions, or void. It is indexed as `values`.
    ARRAY(uint8_t) forward_types;
    struct pexe_instruction instruction; // the one being read
};

static inline uint32_t next_value_id(const struct body_reader *reader)
{
    return reader->body->first_value_id + (uint32_t)reader->body->values.count;
}

// Any type but void or a function's.
bool decode_value_type(const struct body_reader *reader, uint64_t id, enum pexe_type *type);

// Fills in the opcode, type and detail of reader->instruction, and appends its operands and edges.
bool read_instruction(struct body_reader *reader, const struct entry *record);
