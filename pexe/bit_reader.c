// A bitstream is a sequence of entries that are not aligned to bytes. Each starts with a small id,
// which says whether it opens a block, ends one, defines an abbreviation, or is a record. A record
// is a code and a list of numbers. An abbreviation is a template that gives the width of each
// number, or fixes its value, and a record that uses one has that template's id.
//
// Reading past the end of the file gives zeroes, and each entry is checked against the end of its
// block once it has been read. Only a length needs a check before it is used.
#include "pexe/bit_reader.h"

#include "pexe/limits.h"

#include <assert.h>
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

static struct open_block *current_block(struct bit_reader *reader)
{
    return &reader->blocks[reader->depth];
}

uint64_t bit_reader_bits_left(const struct bit_reader *reader)
{
    uint64_t end = reader->blocks[reader->depth].end;
    return reader->offset < end ? end - reader->offset : 0;
}

// This is a function of its own so that read_fixed, which is hot, need not keep its window in
// memory.
__attribute__((cold, noinline)) static uint64_t load_tail(struct bytes file, uint64_t byte)
{
    uint64_t window = 0;
    if (byte < file.size)
        memcpy(&window, file.data + byte, (size_t)(file.size - byte));
    return window;
}

// The width is at most 32.
ALWAYS_INLINE uint64_t read_fixed(struct bit_reader *reader, unsigned width)
{
    uint64_t byte = reader->offset / 8, window = 0;
    if (byte + sizeof window <= reader->file.size)
        memcpy(&window, reader->file.data + byte, sizeof window);
    else
        window = load_tail(reader->file, byte);
    window = le64toh(window) >> reader->offset % 8;
    reader->offset += width;
    return window & ((UINT64_C(1) << width) - 1);
}

// The top bit of each chunk says that another follows. The width is at least 2.
ALWAYS_INLINE uint64_t read_variable(struct bit_reader *reader, unsigned width)
{
    uint64_t more = UINT64_C(1) << (width - 1), value = 0;
    for (unsigned shift = 0; shift < 64; shift += width - 1) {
        uint64_t chunk = read_fixed(reader, width);
        value |= (chunk & ~more) << shift;
        if (!(chunk & more))
            return value;
    }
    reader->saw_overlong_number = true;
    return 0;
}

ALWAYS_INLINE uint64_t read_field(struct bit_reader *reader, const struct field *field)
{
    if (field->encoding == FIELD_LITERAL)
        return field->value;
    if (field->encoding == FIELD_VARIABLE)
        return read_variable(reader, (unsigned)field->value);
    if (field->encoding == FIELD_FIXED)
        return read_fixed(reader, (unsigned)field->value);
    return (uint64_t)SIX_BIT_CHARACTERS[read_fixed(reader, FIXED_CHARACTER_WIDTH)];
}

static bool check_entry(struct bit_reader *reader)
{
    if (reader->offset > current_block(reader)->end)
        return FAIL(reader->error, reader->depth ? "an entry runs past the end of its block"
                                                 : "the file is cut short");
    if (reader->saw_overlong_number)
        return FAIL(reader->error, "a number has more than 64 bits");
    return true;
}

static bool read_array(struct bit_reader *reader, const struct field *element)
{
    // Literals take no bits, so the size of the block does not bound their number.
    uint64_t length = read_variable(reader, OPERAND_WIDTH);
    uint64_t room = element->encoding == FIELD_LITERAL
                        ? PEXE_MAX_ABBREVIATION_FIELDS
                        : bit_reader_bits_left(reader) / element->value;
    if (length > room || length > PEXE_MAX_FILE_SIZE)
        return FAIL(reader->error, "a record of %" PRIu64 " operands does not fit in its block",
                    length);
    for (uint64_t i = 0; i < length; i++)
        ARRAY_PUSH(reader->values, read_field(reader, element));
    return true;
}

static const struct field *find_abbreviation(const struct open_block *block, uint64_t id)
{
    if (id == ABBREVIATION_NONE)
        return UNABBREVIATED_FIELDS;
    uint64_t index = id - ABBREVIATION_FIRST_DEFINED;
    if (index < block->inherited_count)
        return &block->inherited->fields.items[block->inherited->starts.items[index]];
    index -= block->inherited_count;
    if (index < block->own.starts.count)
        return &block->own.fields.items[block->own.starts.items[index]];
    return NULL;
}

static bool read_record(struct bit_reader *reader, uint64_t id, struct entry *entry)
{
    const struct field *field = find_abbreviation(current_block(reader), id);
    if (!field)
        return FAIL(reader->error, "abbreviation %" PRIu64 " is not defined", id);
    reader->values.count = 0;
    for (; field->encoding != FIELD_END && field->encoding != FIELD_ARRAY; field++)
        ARRAY_PUSH(reader->values, read_field(reader, field));
    if (field->encoding == FIELD_ARRAY && !read_array(reader, field + 1))
        return false;
    if (!reader->values.count)
        return FAIL(reader->error, "a record has no code");
    *entry = (struct entry){ENTRY_RECORD, reader->values.items[0], reader->values.items + 1,
                            reader->values.count - 1};
    return check_entry(reader);
}

static bool read_field_definition(struct bit_reader *reader, struct field *field)
{
    if (read_fixed(reader, 1)) {
        *field = (struct field){FIELD_LITERAL, read_variable(reader, LITERAL_WIDTH)};
        return true;
    }
    uint64_t encoding = read_fixed(reader, FIXED_ENCODING_WIDTH);
    if (encoding < FIELD_FIXED || encoding > FIELD_CHARACTER)
        return FAIL(reader->error, "an abbreviation uses the unknown encoding %" PRIu64, encoding);
    *field = (struct field){(enum field_encoding)encoding, FIXED_CHARACTER_WIDTH};
    if (encoding == FIELD_ARRAY || encoding == FIELD_CHARACTER)
        return true;
    field->value = read_variable(reader, FIELD_WIDTH_WIDTH);
    if (field->value > WORD_BITS || (encoding == FIELD_VARIABLE && field->value == 1))
        return FAIL(reader->error, "an abbreviation has a field of width %" PRIu64, field->value);
    if (field->value == 0)
        field->encoding = FIELD_LITERAL;
    return true;
}

static bool define_abbreviation(struct bit_reader *reader, struct abbreviations *list)
{
    uint64_t count = read_variable(reader, FIELD_COUNT_WIDTH);
    if (count == 0 || count > PEXE_MAX_ABBREVIATION_FIELDS)
        return FAIL(reader->error, "an abbreviation must have 1 to %d fields",
                    PEXE_MAX_ABBREVIATION_FIELDS);
    if (list->starts.count == PEXE_MAX_ABBREVIATIONS)
        return FAIL(reader->error, "a block has more than %d abbreviations",
                    PEXE_MAX_ABBREVIATIONS);
    ARRAY_PUSH(list->starts, (uint32_t)list->fields.count);
    for (uint64_t i = 0; i < count; i++) {
        struct field field;
        if (!read_field_definition(reader, &field))
            return false;
        if (field.encoding == FIELD_ARRAY && i + 2 != count)
            return FAIL(reader->error, "an array must be an abbreviation's last field but one");
        ARRAY_PUSH(list->fields, field);
    }
    ARRAY_PUSH(list->fields, (struct field){FIELD_END, 0});
    return check_entry(reader);
}

static bool leave_block(struct bit_reader *reader)
{
    reader->offset = align_up(reader->offset, WORD_BITS);
    if (!check_entry(reader))
        return false;
    if (!reader->depth)
        return FAIL(reader->error, "a block ends, but none has begun");
    if (reader->offset != current_block(reader)->end)
        return FAIL(reader->error, "a block is shorter than its header says");
    reader->depth--;
    return true;
}

static bool read_entry(struct bit_reader *reader, struct abbreviations *definitions,
                       struct entry *entry)
{
    for (;;) {
        reader->entry_offset = reader->offset;
        uint64_t id = read_fixed(reader, current_block(reader)->id_width);
        if (id >= ABBREVIATION_NONE)
            return read_record(reader, id, entry);
        if (id == ABBREVIATION_END_BLOCK) {
            *entry = (struct entry){.kind = ENTRY_END};
            return leave_block(reader);
        }
        if (id == ABBREVIATION_ENTER_BLOCK) {
            *entry = (struct entry){ENTRY_BLOCK, .code = read_variable(reader, BLOCK_ID_WIDTH)};
            return check_entry(reader);
        }
        if (!definitions)
            return FAIL(reader->error, "a shared abbreviation belongs to no block");
        if (!define_abbreviation(reader, definitions))
            return false;
    }
}

bool bit_reader_next(struct bit_reader *reader, struct entry *entry)
{
    return read_entry(reader, &current_block(reader)->own, entry);
}

bool bit_reader_enter(struct bit_reader *reader, enum wire_block id)
{
    assert(id < BLOCK_ID_COUNT);
    uint64_t id_width = read_variable(reader, ID_WIDTH_WIDTH);
    reader->offset = align_up(reader->offset, WORD_BITS);
    uint64_t length = read_fixed(reader, WORD_BITS) * WORD_BITS;
    if (!check_entry(reader))
        return false;
    if (id_width < FIXED_TOP_LEVEL_ID_WIDTH || id_width > WORD_BITS)
        return FAIL(reader->error, "a block has abbreviation ids of width %" PRIu64, id_width);
    if (length > bit_reader_bits_left(reader) && !reader->depth)
        return FAIL(reader->error, "the file is cut short: it has %zu of its %" PRIu64 " bytes",
                    reader->file.size, (reader->offset + length) / 8);
    if (length > bit_reader_bits_left(reader))
        return FAIL(reader->error, "a block runs past the end of the one around it");
    if (reader->depth + 1 == COUNT_OF(reader->blocks))
        return FAIL(reader->error, "blocks are nested too deeply");

    struct open_block *block = &reader->blocks[++reader->depth];
    block->id_width = (unsigned)id_width;
    block->end = reader->offset + length;
    block->inherited = &reader->info->blocks[id];
    block->inherited_count = block->inherited->starts.count;
    block->own.fields.count = block->own.starts.count = 0;
    return true;
}

bool bit_reader_visit(struct bit_reader *reader, enum wire_block id, record_visitor *visit,
                      void *context)
{
    if (!bit_reader_enter(reader, id))
        return false;
    for (struct entry entry; bit_reader_next(reader, &entry);) {
        if (entry.kind == ENTRY_END)
            return true;
        if (entry.kind == ENTRY_BLOCK)
            return FAIL(reader->error, "block %d cannot hold other blocks", id);
        if (!visit(context, &entry))
            return false;
    }
    return false;
}

bool bit_reader_read_info(struct bit_reader *reader, struct block_info *info)
{
    if (!bit_reader_enter(reader, BLOCK_INFO))
        return false;
    struct abbreviations *definitions = NULL;
    for (struct entry entry; read_entry(reader, definitions, &entry);) {
        if (entry.kind == ENTRY_END)
            return true;
        if (entry.kind != ENTRY_RECORD || entry.code != RECORD_SET_BLOCK || entry.count != 1 ||
            entry.operands[0] >= BLOCK_ID_COUNT)
            return FAIL(reader->error, "shared abbreviations must be for a known kind of block");
        definitions = &info->blocks[entry.operands[0]];
    }
    return false;
}

bool expect_operands(const struct entry *record, size_t least, size_t most, struct error *error)
{
    if (record->count < least || record->count > most)
        return FAIL(error, "record %" PRIu64 " cannot have %zu operands", record->code,
                    record->count);
    return true;
}

struct bit_reader bit_reader_at(struct bytes file, uint64_t offset, const struct block_info *info,
                                struct error *error)
{
    return (struct bit_reader){
        .file = file,
        .info = info,
        .error = error,
        .offset = offset,
        .entry_offset = offset,
        .blocks[0] = {.id_width = FIXED_TOP_LEVEL_ID_WIDTH, .end = (uint64_t)file.size * 8},
    };
}

static void free_abbreviations(struct abbreviations *list)
{
    free(list->fields.items);
    free(list->starts.items);
}

void bit_reader_free(struct bit_reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(reader->blocks); i++)
        free_abbreviations(&reader->blocks[i].own);
    free(reader->values.items);
}

void block_info_free(struct block_info *info)
{
    for (size_t i = 0; i < COUNT_OF(info->blocks); i++)
        free_abbreviations(&info->blocks[i]);
}
