// Writes the bitstream container. Each record takes the first abbreviation that fits it.
#pragma once

#include "base/file.h"
#include "base/memory.h"
#include "pexe/abbreviation.h"
#include "pexe/wire.h"

// The first field is a literal: the record's code.
struct abbreviation {
    struct field fields[8];
};

struct block_format {
    enum wire_block id;
    const struct abbreviation *abbreviations;
    size_t abbreviation_count;
};

struct written_block {
    const struct block_format *format;
    unsigned id_width;
    size_t first_word;
};

// It starts as {0}.
struct bit_writer {
    ARRAY(uint32_t) words;
    uint64_t pending;
    unsigned pending_bits, depth;
    struct written_block blocks[3];
};

void bit_writer_put(struct bit_writer *writer, uint64_t value, unsigned width); // up to 32 bits

// The format's abbreviations must have been shared.
void bit_writer_enter(struct bit_writer *writer, const struct block_format *format);
void bit_writer_leave(struct bit_writer *writer);

// Writes the block that shares the abbreviations of these formats.
void bit_writer_share(struct bit_writer *writer, const struct block_format *const *formats,
                      size_t count);

// The first value is the record's code.
void bit_writer_record(struct bit_writer *writer, const uint64_t *values, size_t count);

// Hands over what has been written. No block may be open.
struct contents bit_writer_finish(struct bit_writer *writer);

#define WRITE_RECORD(writer, ...)                                                                  \
    bit_writer_record(writer, (const uint64_t[]){__VA_ARGS__},                                     \
                      COUNT_OF(((const uint64_t[]){__VA_ARGS__})))
