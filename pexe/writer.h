// What the parts of the writer share. Its type table is enum pexe_type, then the signatures.
#pragma once

#include "pexe/bit_writer.h"
#include "pexe/module.h"

struct writer {
    struct bit_writer bits;
    ARRAY(uint64_t) record;    // scratch space for a record of any length
    uint32_t value_type_count; // these come first in the table of types, and keep their numbers
};

static inline void add_value(struct writer *writer, uint64_t value)
{
    ARRAY_PUSH(writer->record, value);
}

static inline void end_record(struct writer *writer)
{
    bit_writer_record(&writer->bits, writer->record.items, writer->record.count);
    writer->record.count = 0;
}

void write_body(struct writer *writer, const struct pexe_body *body);

extern const struct block_format module_format, types_format, globals_format, symbols_format,
    constants_format, function_format;
