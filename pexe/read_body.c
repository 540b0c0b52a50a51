// A function's block holds the number of its basic blocks, its constants, and then its
// instructions. Values are not named: each constant, and each instruction with a result, takes the
// next id. An instruction may use a value that is defined later, and a record then declares its
// type in advance.
#include "pexe/body.h"
#include "pexe/body_reader.h"
#include "pexe/limits.h"
#include "pexe/types.h"

#include <inttypes.h>

static inline bool define_value(struct body_reader *reader, struct pexe_value value)
{
    size_t index = reader->body->values.count;
    enum pexe_type declared =
        index < reader->forward_types.count ? reader->forward_types.items[index] : PEXE_VOID;
    if (declared != PEXE_VOID && declared != value.type)
        return FAIL(reader->error, "value %u was declared as %s, but is %s", next_value_id(reader),
                    pexe_types[declared].name, pexe_types[value.type].name);
    ARRAY_PUSH(reader->body->values, value);
    return true;
}

static bool read_number(struct body_reader *reader, const struct entry *record)
{
    enum pexe_type type = reader->constant_type;
    bool is_float = record->code == RECORD_FLOAT;
    if (!expect_operands(record, 1, 1, reader->error))
        return false;
    if (pexe_types[type].lanes > 1 || pexe_types[type].is_float != is_float)
        return FAIL(reader->error, "%s constant cannot have the type %s",
                    is_float ? "a floating-point" : "an integer", pexe_types[type].name);
    uint64_t bits = is_float ? record->operands[0] : wire_decode_signed(record->operands[0]);
    return define_value(
        reader, (struct pexe_value){PEXE_CONSTANT, type, .bits = pexe_truncate(type, bits)});
}

static bool visit_constant(void *context, const struct entry *record)
{
    struct body_reader *reader = context;
    if (record->code == RECORD_SET_TYPE)
        return expect_operands(record, 1, 1, reader->error) &&
               decode_value_type(reader, record->operands[0], &reader->constant_type);
    if (reader->constant_type == PEXE_VOID)
        return FAIL(reader->error, "a constant has no type");
    if (reader->body->values.count == PEXE_MAX_CONSTANTS)
        return FAIL(reader->error, "there are more than %d constants", PEXE_MAX_CONSTANTS);
    if (record->code == RECORD_INTEGER || record->code == RECORD_FLOAT)
        return read_number(reader, record);
    if (record->code != RECORD_UNDEF)
        return FAIL(reader->error, "constant record %" PRIu64 " is outside the ABI", record->code);
    return expect_operands(record, 0, 0, reader->error) &&
           define_value(reader, (struct pexe_value){PEXE_UNDEF, reader->constant_type, .bits = 0});
}

static bool ignore_record(void *context, const struct entry *record)
{
    (void)context;
    (void)record;
    return true;
}

static bool read_subblock(struct body_reader *reader, uint64_t id)
{
    if (id == BLOCK_SYMBOLS) // the names of local values, which nothing needs
        return bit_reader_visit(reader->bits, BLOCK_SYMBOLS, ignore_record, NULL);
    if (id != BLOCK_CONSTANTS)
        return FAIL(reader->error, "a function cannot hold block %" PRIu64, id);
    if (reader->body->instructions.count)
        return FAIL(reader->error, "constants must come before the instructions");
    return bit_reader_visit(reader->bits, BLOCK_CONSTANTS, visit_constant, reader);
}

static bool read_block_count(struct body_reader *reader, const struct entry *record)
{
    if (!expect_operands(record, 1, 1, reader->error))
        return false;
    if (reader->block_count)
        return FAIL(reader->error, "the number of blocks is given twice");
    if (record->operands[0] == 0 || record->operands[0] > PEXE_MAX_BLOCKS)
        return FAIL(reader->error, "a function must have 1 to %d blocks", PEXE_MAX_BLOCKS);
    reader->block_count = (uint32_t)record->operands[0];
    return true;
}

static bool read_forward_type(struct body_reader *reader, const struct entry *record)
{
    enum pexe_type type;
    if (!expect_operands(record, 2, 2, reader->error) ||
        !decode_value_type(reader, record->operands[1], &type))
        return false;
    // Each definition takes at least a bit, so the table stays in proportion to the file.
    uint64_t id = record->operands[0], distance = id - next_value_id(reader);
    if (id < next_value_id(reader) || distance > PEXE_MAX_INSTRUCTIONS ||
        distance > bit_reader_bits_left(reader->bits))
        return FAIL(reader->error, "value %" PRIu64 " is declared, but is not defined later", id);
    size_t index = (size_t)id - reader->body->first_value_id;
    while (reader->forward_types.count <= index)
        ARRAY_PUSH(reader->forward_types, PEXE_VOID);
    if (reader->forward_types.items[index])
        return FAIL(reader->error, "value %" PRIu64 " is declared twice", id);
    reader->forward_types.items[index] = (uint8_t)type;
    return true;
}

static bool append_instruction(struct body_reader *reader, const struct entry *record)
{
    struct pexe_body *body = reader->body;
    uint32_t position = (uint32_t)body->instructions.count;
    if (body->blocks.count == reader->block_count)
        return FAIL(reader->error, "an instruction lies outside the declared blocks");
    if (position == PEXE_MAX_INSTRUCTIONS)
        return FAIL(reader->error, "there are more than %d instructions", PEXE_MAX_INSTRUCTIONS);

    reader->instruction = (struct pexe_instruction){
        .first_operand = (uint32_t)body->operands.count,
        .first_edge = (uint32_t)body->edges.count,
        .bit_offset = reader->bits->entry_offset,
    };
    if (!read_instruction(reader, record))
        return false;
    if (body->operands.count + body->edges.count > PEXE_MAX_OPERANDS)
        return FAIL(reader->error, "there are more than %d operands", PEXE_MAX_OPERANDS);
    enum pexe_type type = reader->instruction.type;
    if (type != PEXE_VOID) {
        reader->instruction.result = next_value_id(reader);
        if (!define_value(reader, (struct pexe_value){PEXE_RESULT, type, .instruction = position}))
            return false;
    }
    pexe_append_instruction(body, reader->instruction);
    return true;
}

static bool read_entry(struct body_reader *reader, const struct entry *entry)
{
    if (entry->kind == ENTRY_BLOCK)
        return read_subblock(reader, entry->code);
    switch (entry->code) {
    case RECORD_BLOCK_COUNT: return read_block_count(reader, entry);
    case RECORD_FORWARD_TYPE: return read_forward_type(reader, entry);
    default: return append_instruction(reader, entry);
    }
}

static bool check_complete(struct body_reader *reader)
{
    struct pexe_body *body = reader->body;
    if (!reader->block_count || body->blocks.count != reader->block_count)
        return FAIL(reader->error, "block %zu has no terminator", body->blocks.count);
    if (reader->forward_types.count > body->values.count)
        return FAIL(reader->error, "value %zu is declared, but is not defined later",
                    body->first_value_id + reader->forward_types.count - 1);
    ARRAY_FOR_EACH (instruction, body->instructions) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            uint32_t id = body->operands.items[instruction->first_operand + i];
            if (id >= next_value_id(reader)) {
                reader->bits->entry_offset = instruction->bit_offset;
                return FAIL(reader->error, "value %u is not defined", id);
            }
        }
    }
    return true;
}

static bool read_entries(struct body_reader *reader)
{
    for (struct entry entry; bit_reader_next(reader->bits, &entry);) {
        if (entry.kind == ENTRY_END)
            return check_complete(reader);
        if (!read_entry(reader, &entry))
            return false;
    }
    return false;
}

bool read_body(struct bit_reader *bits, struct pexe_module *module, uint32_t function,
               struct pexe_body *body)
{
    pexe_begin_body(module, function, body);
    struct body_reader reader = {
        .bits = bits, .module = module, .body = body, .error = bits->error};
    bool ok = bit_reader_enter(bits, BLOCK_FUNCTION) && read_entries(&reader);
    free(reader.forward_types.items);
    return ok;
}
