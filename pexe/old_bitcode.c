// Google's SDK was built on snapshots of LLVM between releases, up to 3.7, while the encoding of
// debug information was changing from week to week. Today's LLVM takes such records for those of a
// release, follows their fields to the wrong nodes, and crashes. A pexe has no use for any
// metadata, so this file rewrites the bitstream without it, and does not need to know any of those
// encodings.
//
// Metadata is mentioned in four ways:
//
// - Metadata blocks define nodes, which are numbered in order. Each of their records becomes an
//   empty node, so that any number which was valid still is.
// - Attachment blocks and source locations tie nodes to instructions. They are left out.
// - Calls to llvm.dbg.declare and llvm.dbg.value pass nodes by number. Telling them from other
// calls
//   would take the type of every value, so they stay, and now pass empty nodes.
// - The symbol table names those two functions. The names are left out, or else LLVM would try to
//   upgrade the calls.
//
// Bitcode of this age holds no offsets into itself, so it can be written again in any layout. The
// copy simply uses no abbreviations.
#include "pexe/old_bitcode.h"

#include "pexe/bit_reader.h"
#include "pexe/bit_writer.h"

#include <assert.h>
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#define BITCODE_MAGIC "BC\xc0\xde"
#define WRAPPER_MAGIC "\xde\xc0\x17\x0b"

// LLVM's numbers, where a pexe has none for the same thing.
enum {
    MAGIC_SIZE = 4,
    BLOCK_METADATA = 15,
    BLOCK_ATTACHMENTS = 16,
    RECORD_NODE = 3,
    RECORD_SAME_LOCATION = 33,
    RECORD_LOCATION = 35,
};

// Real files grow less than three times. Abbreviations would let a crafted one grow by thousands.
enum {
    GREATEST_GROWTH = 16
};

struct copier {
    struct bit_reader reader;
    struct block_info info;
    struct bit_writer writer;
};

static bool starts_with(struct bytes file, const char *magic)
{
    return file.size >= MAGIC_SIZE && memcmp(file.data, magic, MAGIC_SIZE) == 0;
}

// Some tools put a header before the bitcode, which says where that lies.
static struct bytes unwrap(struct bytes file)
{
    struct {
        uint32_t magic, version, offset, size;
    } header;
    if (!starts_with(file, WRAPPER_MAGIC) || file.size < sizeof header)
        return file;
    memcpy(&header, file.data, sizeof header);
    size_t offset = le32toh(header.offset), size = le32toh(header.size);
    if (offset > file.size || size > file.size - offset)
        return file;
    return (struct bytes){file.data + offset, size};
}

// Leaves the reader where it can enter the module. Later bitcode starts with another block, which
// names its producer.
static bool find_module(struct bit_reader *reader)
{
    struct entry entry;
    return starts_with(reader->file, BITCODE_MAGIC) && bit_reader_next(reader, &entry) &&
           entry.kind == ENTRY_BLOCK && entry.code == BLOCK_MODULE;
}

static void open_copier(struct copier *copier, struct bytes file, struct error *error)
{
    *copier = (struct copier){0};
    copier->reader = bit_reader_at(unwrap(file), (uint64_t)MAGIC_SIZE * 8, &copier->info, error);
}

bool pexe_is_old_bitcode(struct bytes file)
{
    struct copier copier;
    struct error ignored;
    open_copier(&copier, file, &ignored);
    bool is_old = find_module(&copier.reader);
    bit_reader_free(&copier.reader);
    return is_old;
}

// The operands are the number of a value, and then its name.
static bool names_debug_intrinsic(const struct entry *symbol)
{
    static const char prefix[] = "llvm.dbg.";
    if (symbol->code != RECORD_NAME || symbol->count < 1 + strlen(prefix))
        return false;
    for (size_t i = 0; i < strlen(prefix); i++)
        if (symbol->operands[1 + i] != (uint64_t)prefix[i])
            return false;
    return true;
}

static bool is_left_out(uint64_t block, const struct entry *record)
{
    switch (block) {
    case BLOCK_ATTACHMENTS: return true;
    case BLOCK_SYMBOLS: return names_debug_intrinsic(record);
    case BLOCK_FUNCTION:
        return record->code == RECORD_LOCATION || record->code == RECORD_SAME_LOCATION;
    default: return false;
    }
}

static bool copy_record(struct copier *copier, uint64_t block, const struct entry *record)
{
    struct bit_reader *reader = &copier->reader;
    if (block == BLOCK_METADATA)
        WRITE_RECORD(&copier->writer, RECORD_NODE);
    else if (!is_left_out(block, record))
        bit_writer_record(&copier->writer, reader->values.items, reader->values.count);
    if (copier->writer.words.count * sizeof(uint32_t) / GREATEST_GROWTH > reader->file.size)
        return FAIL(reader->error, "its records are over %d times as large as the file",
                    GREATEST_GROWTH);
    return true;
}

// The reader bounds the depth of the recursion.
static bool copy_block(struct copier *copier, uint64_t block)
{
    struct bit_reader *reader = &copier->reader;
    if (block == BLOCK_INFO) // it only defines abbreviations
        return bit_reader_read_info(reader, &copier->info);
    if (block >= BLOCK_ID_COUNT)
        return FAIL(reader->error, "block %" PRIu64 " is unknown", block);
    const struct block_format format = {.id = (enum wire_block)block};
    if (!bit_reader_enter(reader, format.id))
        return false;
    bit_writer_enter(&copier->writer, &format);
    for (struct entry entry; bit_reader_next(reader, &entry);) {
        if (entry.kind == ENTRY_END) {
            bit_writer_leave(&copier->writer);
            return true;
        }
        bool is_copied = entry.kind == ENTRY_BLOCK ? copy_block(copier, entry.code)
                                                   : copy_record(copier, block, &entry);
        if (!is_copied)
            return false;
    }
    return false;
}

bool pexe_strip_old_bitcode(struct bytes file, struct contents *copy, struct error *error)
{
    struct copier copier;
    open_copier(&copier, file, error);
    bool is_old = find_module(&copier.reader);
    assert(is_old);
    for (size_t i = 0; i < MAGIC_SIZE; i++)
        bit_writer_put(&copier.writer, (uint8_t)BITCODE_MAGIC[i], 8);
    bool is_copied = copy_block(&copier, BLOCK_MODULE);
    if (is_copied) {
        *copy = bit_writer_finish(&copier.writer);
    } else {
        error_add_context(error, "LLVM bitcode: byte %" PRIu64, copier.reader.entry_offset / 8);
        free(copier.writer.words.items);
    }
    bit_reader_free(&copier.reader);
    block_info_free(&copier.info);
    return is_copied;
}
