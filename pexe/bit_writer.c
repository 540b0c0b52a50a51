#include "pexe/bit_writer.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

void bit_writer_put(struct bit_writer *writer, uint64_t value, unsigned width)
{
    assert(width <= WORD_BITS && value >> width == 0);
    writer->pending |= value << writer->pending_bits;
    writer->pending_bits += width;
    if (writer->pending_bits >= WORD_BITS) {
        ARRAY_PUSH(writer->words, htole32((uint32_t)writer->pending));
        writer->pending >>= WORD_BITS;
        writer->pending_bits -= WORD_BITS;
    }
}

static void put_variable(struct bit_writer *writer, uint64_t value, unsigned width)
{
    uint64_t more = UINT64_C(1) << (width - 1);
    for (; value >= more; value >>= width - 1)
        bit_writer_put(writer, (value & (more - 1)) | more, width);
    bit_writer_put(writer, value, width);
}

static void finish_word(struct bit_writer *writer)
{
    if (writer->pending_bits)
        bit_writer_put(writer, 0, WORD_BITS - writer->pending_bits);
}

static void put_id(struct bit_writer *writer, uint64_t id)
{
    bit_writer_put(writer, id,
                   writer->depth ? writer->blocks[writer->depth - 1].id_width
                                 : FIXED_TOP_LEVEL_ID_WIDTH);
}

void bit_writer_enter(struct bit_writer *writer, const struct block_format *format)
{
    assert(writer->depth < COUNT_OF(writer->blocks));
    unsigned id_width = FIXED_TOP_LEVEL_ID_WIDTH;
    while (1U << id_width < ABBREVIATION_FIRST_DEFINED + format->abbreviation_count)
        id_width++;
    put_id(writer, ABBREVIATION_ENTER_BLOCK);
    put_variable(writer, format->id, BLOCK_ID_WIDTH);
    put_variable(writer, id_width, ID_WIDTH_WIDTH);
    finish_word(writer);
    bit_writer_put(writer, 0, WORD_BITS); // the length, filled in on leaving
    writer->blocks[writer->depth++] = (struct written_block){format, id_width, writer->words.count};
}

void bit_writer_leave(struct bit_writer *writer)
{
    put_id(writer, ABBREVIATION_END_BLOCK);
    finish_word(writer);
    size_t first = writer->blocks[--writer->depth].first_word;
    writer->words.items[first - 1] = htole32((uint32_t)(writer->words.count - first));
}

static void define_abbreviation(struct bit_writer *writer, const struct field *fields)
{
    size_t count = 0;
    while (fields[count].encoding != FIELD_END)
        count++;
    put_id(writer, ABBREVIATION_DEFINE);
    put_variable(writer, count, FIELD_COUNT_WIDTH);
    for (const struct field *field = fields; field < fields + count; field++) {
        bit_writer_put(writer, field->encoding == FIELD_LITERAL, 1);
        if (field->encoding == FIELD_LITERAL)
            put_variable(writer, field->value, LITERAL_WIDTH);
        else
            bit_writer_put(writer, field->encoding, FIXED_ENCODING_WIDTH);
        if (field->encoding == FIELD_FIXED || field->encoding == FIELD_VARIABLE)
            put_variable(writer, field->value, FIELD_WIDTH_WIDTH);
    }
}

void bit_writer_share(struct bit_writer *writer, const struct block_format *const *formats,
                      size_t count)
{
    static const struct block_format info = {.id = BLOCK_INFO};
    bit_writer_enter(writer, &info);
    for (size_t i = 0; i < count; i++) {
        WRITE_RECORD(writer, RECORD_SET_BLOCK, formats[i]->id);
        for (size_t j = 0; j < formats[i]->abbreviation_count; j++)
            define_abbreviation(writer, formats[i]->abbreviations[j].fields);
    }
    bit_writer_leave(writer);
}

// Returns -1 for a value that is none of the characters.
static int encode_character(uint64_t value)
{
    static const char characters[] = SIX_BIT_CHARACTERS;
    const char *found = value && value <= INT8_MAX ? strchr(characters, (int)value) : NULL;
    return found ? (int)(found - characters) : -1;
}

static bool field_fits(const struct field *field, uint64_t value)
{
    switch (field->encoding) {
    case FIELD_LITERAL: return value == field->value;
    case FIELD_FIXED: return value >> field->value == 0;
    case FIELD_VARIABLE: return true;
    case FIELD_CHARACTER: return encode_character(value) >= 0;
    default: return false;
    }
}

// An empty array is valid, but some readers of pexes refuse it.
static bool abbreviation_fits(const struct field *fields, const uint64_t *values, size_t count)
{
    const struct field *field = fields;
    for (size_t i = 0; i < count; i++) {
        bool is_array = field->encoding == FIELD_ARRAY;
        if (!field_fits(is_array ? field + 1 : field, values[i]))
            return false;
        if (!is_array)
            field++;
    }
    return field->encoding == FIELD_END ||
           (field->encoding == FIELD_ARRAY && count > (size_t)(field - fields));
}

static void put_field(struct bit_writer *writer, const struct field *field, uint64_t value)
{
    if (field->encoding == FIELD_FIXED)
        bit_writer_put(writer, value, (unsigned)field->value);
    else if (field->encoding == FIELD_VARIABLE)
        put_variable(writer, value, (unsigned)field->value);
    else if (field->encoding == FIELD_CHARACTER)
        bit_writer_put(writer, (uint64_t)encode_character(value), FIXED_CHARACTER_WIDTH);
}

void bit_writer_record(struct bit_writer *writer, const uint64_t *values, size_t count)
{
    const struct block_format *format = writer->blocks[writer->depth - 1].format;
    const struct field *field = UNABBREVIATED_FIELDS;
    uint64_t id = ABBREVIATION_NONE;
    for (size_t i = 0; i < format->abbreviation_count && id == ABBREVIATION_NONE; i++) {
        if (abbreviation_fits(format->abbreviations[i].fields, values, count)) {
            field = format->abbreviations[i].fields;
            id = ABBREVIATION_FIRST_DEFINED + i;
        }
    }
    put_id(writer, id);
    size_t next = 0;
    for (; field->encoding != FIELD_END && field->encoding != FIELD_ARRAY; field++)
        put_field(writer, field, values[next++]);
    if (field->encoding == FIELD_ARRAY)
        put_variable(writer, count - next, OPERAND_WIDTH);
    while (next < count)
        put_field(writer, field + 1, values[next++]);
}

struct contents bit_writer_finish(struct bit_writer *writer)
{
    assert(writer->depth == 0 && writer->pending_bits == 0);
    size_t size = writer->words.count * sizeof(uint32_t);
    ARRAY_PUSH(writer->words, 0); // contents end with a zero byte
    return (struct contents){(uint8_t *)writer->words.items, size};
}
