// Decodes the record of one instruction, and works out the type of its result.
#include "pexe/body_reader.h"
#include "pexe/limits.h"
#include "pexe/types.h"

#include <inttypes.h>

bool decode_value_type(const struct body_reader *reader, uint64_t id, enum pexe_type *type)
{
    if (!decode_type(reader->module, id, type, reader->error))
        return false;
    return *type != PEXE_VOID || FAIL(reader->error, "a value cannot be void");
}

// Operands count back from the next id, modulo 2^32.
static inline uint32_t add_operand(struct body_reader *reader, uint64_t distance)
{
    uint32_t id = next_value_id(reader) - (uint32_t)distance;
    ARRAY_PUSH(reader->body->operands, id);
    return id;
}

static bool add_typed_operand(struct body_reader *reader, uint64_t distance, enum pexe_type *type)
{
    uint32_t id = add_operand(reader, distance), index = id - reader->body->first_value_id;
    if (id < next_value_id(reader)) {
        *type = pexe_type_of(reader->body, id);
        return true;
    }
    if (index >= reader->forward_types.count || !reader->forward_types.items[index])
        return FAIL(reader->error, "value %u is used before its type is declared", id);
    *type = reader->forward_types.items[index];
    return true;
}

static bool add_edge(struct body_reader *reader, uint64_t block, uint64_t case_value)
{
    if (block >= reader->block_count)
        return FAIL(reader->error, "block %" PRIu64 " does not exist", block);
    ARRAY_PUSH(reader->body->edges, (struct pexe_edge){(uint32_t)block, case_value});
    return true;
}

// The verifier refuses UINT32_MAX as it does any other unknown operation.
static void set_operation(struct body_reader *reader, uint64_t operation)
{
    reader->instruction.detail = operation < UINT32_MAX ? (uint32_t)operation : UINT32_MAX;
}

// Old files have a fourth operand, with flags that mean nothing.
static bool read_binary(struct body_reader *reader, const struct entry *record)
{
    if (!add_typed_operand(reader, record->operands[0], &reader->instruction.type))
        return false;
    add_operand(reader, record->operands[1]);
    set_operation(reader, record->operands[2]);
    return true;
}

static bool read_compare(struct body_reader *reader, const struct entry *record)
{
    if (!read_binary(reader, record))
        return false;
    reader->instruction.type =
        pexe_vector_type(PEXE_I1, pexe_types[reader->instruction.type].lanes);
    return true;
}

static bool read_cast(struct body_reader *reader, const struct entry *record)
{
    add_operand(reader, record->operands[0]);
    set_operation(reader, record->operands[2]);
    return decode_value_type(reader, record->operands[1], &reader->instruction.type);
}

static bool read_select(struct body_reader *reader, const struct entry *record)
{
    add_operand(reader, record->operands[2]);
    if (!add_typed_operand(reader, record->operands[0], &reader->instruction.type))
        return false;
    add_operand(reader, record->operands[1]);
    return true;
}

static bool read_lane_access(struct body_reader *reader, const struct entry *record)
{
    enum pexe_type vector;
    if (!add_typed_operand(reader, record->operands[0], &vector))
        return false;
    for (size_t i = 1; i < record->count; i++)
        add_operand(reader, record->operands[i]);
    reader->instruction.type = record->code == RECORD_INSERT ? vector : pexe_types[vector].element;
    return true;
}

static bool read_phi(struct body_reader *reader, const struct entry *record)
{
    if (record->count % 2 == 0)
        return FAIL(reader->error, "a phi has a value without a block");
    for (size_t i = 1; i < record->count; i += 2) {
        add_operand(reader, wire_decode_signed(record->operands[i]));
        if (!add_edge(reader, record->operands[i + 1], 0))
            return false;
    }
    return decode_value_type(reader, record->operands[0], &reader->instruction.type);
}

static bool read_alloca(struct body_reader *reader, const struct entry *record)
{
    add_operand(reader, record->operands[0]);
    reader->instruction.type = PEXE_I32;
    return decode_alignment(record->operands[1], &reader->instruction.detail, reader->error);
}

static bool read_load(struct body_reader *reader, const struct entry *record)
{
    add_operand(reader, record->operands[0]);
    return decode_alignment(record->operands[1], &reader->instruction.detail, reader->error) &&
           decode_value_type(reader, record->operands[2], &reader->instruction.type);
}

static bool read_store(struct body_reader *reader, const struct entry *record)
{
    add_operand(reader, record->operands[0]);
    add_operand(reader, record->operands[1]);
    return decode_alignment(record->operands[2], &reader->instruction.detail, reader->error);
}

static bool read_convention(struct body_reader *reader, uint64_t stored)
{
    reader->instruction.is_tail_call = stored & 1;
    return stored >> 1 == 0 || FAIL(reader->error, "a call must use the C calling convention");
}

static bool read_call(struct body_reader *reader, const struct entry *record)
{
    uint32_t callee = add_operand(reader, record->operands[1]);
    if (callee >= reader->module->functions.count)
        return FAIL(reader->error, "a direct call must name a function");
    for (size_t i = 2; i < record->count; i++)
        add_operand(reader, record->operands[i]);
    reader->instruction.detail = reader->module->functions.items[callee].signature;
    reader->instruction.type = pexe_signature_of(reader->module, callee)->result;
    return read_convention(reader, record->operands[0]);
}

static bool read_indirect_call(struct body_reader *reader, const struct entry *record)
{
    if (record->count - 3 > PEXE_MAX_PARAMETERS)
        return FAIL(reader->error, "a call has more than %d arguments", PEXE_MAX_PARAMETERS);
    enum pexe_type parameters[PEXE_MAX_PARAMETERS];
    struct pexe_signature signature = {PEXE_VOID, (uint32_t)record->count - 3, parameters};
    if (!read_convention(reader, record->operands[0]) ||
        !decode_type(reader->module, record->operands[2], &signature.result, reader->error))
        return false;
    add_operand(reader, record->operands[1]);
    for (uint32_t i = 0; i < signature.parameter_count; i++)
        if (!add_typed_operand(reader, record->operands[3 + i], &parameters[i]))
            return false;
    reader->instruction.type = signature.result;
    return pexe_intern_signature(reader->module, &signature, &reader->instruction.detail,
                                 reader->error);
}

static bool read_exit(struct body_reader *reader, const struct entry *record)
{
    if (record->count)
        add_operand(reader, record->operands[0]);
    return true;
}

static bool read_branch(struct body_reader *reader, const struct entry *record)
{
    if (record->count == 1)
        return add_edge(reader, record->operands[0], 0);
    if (!expect_operands(record, 3, 3, reader->error))
        return false;
    add_operand(reader, record->operands[2]);
    return add_edge(reader, record->operands[0], 0) && add_edge(reader, record->operands[1], 0);
}

static bool read_switch(struct body_reader *reader, const struct entry *record)
{
    enum pexe_type declared, type;
    if (!decode_value_type(reader, record->operands[0], &declared) ||
        !add_typed_operand(reader, record->operands[1], &type) ||
        !add_edge(reader, record->operands[2], 0))
        return false;
    if (type != declared || type > PEXE_I64)
        return FAIL(reader->error, "a switch needs an integer of the type of its cases");
    if (record->count % 4 || record->operands[3] != record->count / 4 - 1)
        return FAIL(reader->error, "a switch does not have the number of cases that it declares");
    for (size_t i = 4; i < record->count; i += 4) {
        const uint64_t *item = &record->operands[i];
        if (item[0] != 1 || item[1] != 1)
            return FAIL(reader->error, "each case of a switch must be a single value");
        if (!add_edge(reader, item[3], pexe_truncate(type, wire_decode_signed(item[2]))))
            return false;
    }
    return true;
}

static const struct instruction_format {
    enum pexe_opcode opcode;
    size_t least_operands, most_operands;
    bool (*read)(struct body_reader *reader, const struct entry *record);
} formats[] = {
    [RECORD_BINARY] = {PEXE_BINARY, 3, 4, read_binary},
    [RECORD_CAST] = {PEXE_CAST, 3, 3, read_cast},
    [RECORD_COMPARE] = {PEXE_COMPARE, 3, 3, read_compare},
    [RECORD_SELECT] = {PEXE_SELECT, 3, 3, read_select},
    [RECORD_EXTRACT] = {PEXE_EXTRACT, 2, 2, read_lane_access},
    [RECORD_INSERT] = {PEXE_INSERT, 3, 3, read_lane_access},
    [RECORD_PHI] = {PEXE_PHI, 1, PEXE_MAX_OPERANDS, read_phi},
    [RECORD_ALLOCA] = {PEXE_ALLOCA, 2, 2, read_alloca},
    [RECORD_LOAD] = {PEXE_LOAD, 3, 3, read_load},
    [RECORD_STORE] = {PEXE_STORE, 3, 3, read_store},
    [RECORD_CALL] = {PEXE_CALL, 2, PEXE_MAX_OPERANDS, read_call},
    [RECORD_CALL_INDIRECT] = {PEXE_CALL_INDIRECT, 3, PEXE_MAX_OPERANDS, read_indirect_call},
    [RECORD_RETURN] = {PEXE_RETURN, 0, 1, read_exit},
    [RECORD_BRANCH] = {PEXE_BRANCH, 1, 3, read_branch},
    [RECORD_SWITCH] = {PEXE_SWITCH, 4, PEXE_MAX_OPERANDS, read_switch},
    [RECORD_UNREACHABLE] = {PEXE_UNREACHABLE, 0, 0, read_exit},
};

bool read_instruction(struct body_reader *reader, const struct entry *record)
{
    if (record->code >= COUNT_OF(formats) || !formats[record->code].read)
        return FAIL(reader->error, "instruction %" PRIu64 " is outside the ABI", record->code);
    const struct instruction_format *format = &formats[record->code];
    reader->instruction.opcode = format->opcode;
    return expect_operands(record, format->least_operands, format->most_operands, reader->error) &&
           format->read(reader, record);
}
