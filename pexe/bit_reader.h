// Reads the bitstream container: nested blocks of records, which abbreviations compress.
#pragma once

#include "base/common.h"
#include "base/memory.h"
#include "pexe/abbreviation.h"
#include "pexe/wire.h"

struct abbreviations {
    ARRAY(struct field) fields;
    ARRAY(uint32_t) starts;
};

// The abbreviations that each kind of block starts with.
struct block_info {
    struct abbreviations blocks[BLOCK_ID_COUNT];
};

struct open_block {
    unsigned id_width;
    uint64_t end;
    const struct abbreviations *inherited;
    size_t inherited_count;
    struct abbreviations own;
};

enum entry_kind {
    ENTRY_END, // the reader has left the block
    ENTRY_BLOCK,
    ENTRY_RECORD,
};

struct entry {
    enum entry_kind kind;
    uint64_t code;            // or the block's id
    const uint64_t *operands; // valid until the next entry is read
    size_t count;
};

// Offsets are in bits, from the start of the file.
struct bit_reader {
    struct bytes file;
    const struct block_info *info;
    struct error *error;
    uint64_t offset, entry_offset;
    bool saw_overlong_number;
    unsigned depth;
    struct open_block blocks[4]; // the file, the module, a function, its constants
    ARRAY(uint64_t) values;      // of the last record: its code, then its operands
};

struct bit_reader bit_reader_at(struct bytes file, uint64_t offset, const struct block_info *info,
                                struct error *error);
void bit_reader_free(struct bit_reader *reader);

// Takes in definitions of abbreviations on the way. After ENTRY_BLOCK, call bit_reader_enter.
bool bit_reader_next(struct bit_reader *reader, struct entry *entry);
bool bit_reader_enter(struct bit_reader *reader, enum wire_block id);

// Enters a block that has no subblocks, and calls `visit` for each of its records.
typedef bool record_visitor(void *context, const struct entry *record);
bool bit_reader_visit(struct bit_reader *reader, enum wire_block id, record_visitor *visit,
                      void *context);

// Enters and reads the block of shared abbreviations.
bool bit_reader_read_info(struct bit_reader *reader, struct block_info *info);
void block_info_free(struct block_info *info);

uint64_t bit_reader_bits_left(const struct bit_reader *reader); // in the current block

// Fails unless a record has from `least` to `most` operands.
bool expect_operands(const struct entry *record, size_t least, size_t most, struct error *error);
