// Numbers a body's values as the file does, and writes its constants and instructions.
#include "pexe/types.h"
#include "pexe/writer.h"

struct body_writer {
    struct writer *writer;
    const struct pexe_body *body;
    uint32_t *ids;     // in the file, of each of the body's values
    bool *is_declared; // likewise: whether its type has been given ahead of its definition
    uint32_t next_id;
};

// Constants are sorted by type, so that each type is written once. An operand is written as its
// distance back from the instruction, so those that are used most, the small i32s, go last.
static int compare_constants(const void *left, const void *right)
{
    const struct pexe_value *first = *(const struct pexe_value *const *)left;
    const struct pexe_value *second = *(const struct pexe_value *const *)right;
    if (first->type != second->type) {
        if (first->type == PEXE_I32 || second->type == PEXE_I32)
            return first->type == PEXE_I32 ? 1 : -1;
        return first->type < second->type ? 1 : -1;
    }
    if (first->kind != second->kind)
        return first->kind == PEXE_UNDEF ? -1 : 1;
    return (first->bits < second->bits) - (first->bits > second->bits);
}

static void write_constant(struct bit_writer *bits, const struct pexe_value *value)
{
    if (value->kind == PEXE_UNDEF)
        WRITE_RECORD(bits, RECORD_UNDEF);
    else if (pexe_types[value->type].is_float)
        WRITE_RECORD(bits, RECORD_FLOAT, value->bits);
    else
        WRITE_RECORD(bits, RECORD_INTEGER,
                     wire_encode_signed(pexe_sign_extend(value->type, value->bits)));
}

static void write_arguments_and_constants(struct body_writer *state)
{
    const struct pexe_body *body = state->body;
    struct bit_writer *bits = &state->writer->bits;
    AUTO_FREE const struct pexe_value **constants = allocate(body->values.count, sizeof *constants);
    size_t count = 0;
    for (size_t i = 0; i < body->values.count; i++) {
        if (body->values.items[i].kind == PEXE_ARGUMENT)
            state->ids[i] = state->next_id++;
        else if (body->values.items[i].kind != PEXE_RESULT)
            constants[count++] = &body->values.items[i];
    }
    if (!count)
        return;
    qsort(constants, count, sizeof *constants, compare_constants);
    bit_writer_enter(bits, &constants_format);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || constants[i - 1]->type != constants[i]->type)
            WRITE_RECORD(bits, RECORD_SET_TYPE, constants[i]->type);
        if (i == 0 || compare_constants(&constants[i - 1], &constants[i])) {
            write_constant(bits, constants[i]);
            state->next_id++;
        }
        state->ids[constants[i] - body->values.items] = state->next_id - 1;
    }
    bit_writer_leave(bits);
}

// Returns how far back an operand is defined, and declares its type first if that is ahead.
static int64_t distance_to(struct body_writer *state, const struct pexe_instruction *instruction,
                           uint32_t operand)
{
    const struct pexe_body *body = state->body;
    uint32_t id = body->operands.items[instruction->first_operand + operand];
    if (id >= body->first_value_id) {
        uint32_t index = id - body->first_value_id;
        id = state->ids[index];
        if (id >= state->next_id && !state->is_declared[index]) {
            WRITE_RECORD(&state->writer->bits, RECORD_FORWARD_TYPE, id,
                         body->values.items[index].type);
            state->is_declared[index] = true;
        }
    }
    return (int64_t)state->next_id - id;
}

static void add_operands(struct body_writer *state, const struct pexe_instruction *instruction,
                         uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        add_value(state->writer, (uint32_t)distance_to(state, instruction, i));
}

static void add_phi(struct body_writer *state, const struct pexe_instruction *phi)
{
    add_value(state->writer, phi->type);
    for (uint32_t i = 0; i < phi->edge_count; i++) {
        add_value(state->writer, wire_encode_signed(distance_to(state, phi, i)));
        add_value(state->writer, state->body->edges.items[phi->first_edge + i].block);
    }
}

static void add_call(struct body_writer *state, const struct pexe_instruction *call)
{
    add_value(state->writer, call->is_tail_call);
    add_operands(state, call, 0, 1);
    if (call->opcode == PEXE_CALL_INDIRECT)
        add_value(state->writer, call->type);
    add_operands(state, call, 1, call->operand_count);
}

static void add_switch(struct body_writer *state, const struct pexe_instruction *instruction)
{
    const struct pexe_body *body = state->body;
    const struct pexe_edge *edges = &body->edges.items[instruction->first_edge];
    enum pexe_type type = pexe_type_of(body, body->operands.items[instruction->first_operand]);
    add_value(state->writer, type);
    add_operands(state, instruction, 0, 1);
    add_value(state->writer, edges[0].block);
    add_value(state->writer, instruction->edge_count - 1);
    for (uint32_t i = 1; i < instruction->edge_count; i++) {
        add_value(state->writer, 1); // one range,
        add_value(state->writer, 1); // of a single number
        add_value(state->writer, wire_encode_signed(pexe_sign_extend(type, edges[i].case_value)));
        add_value(state->writer, edges[i].block);
    }
}

static void add_fields(struct body_writer *state, const struct pexe_instruction *instruction)
{
    struct writer *writer = state->writer;
    enum pexe_opcode opcode = instruction->opcode;
    for (uint32_t i = 0; opcode == PEXE_BRANCH && i < instruction->edge_count; i++)
        add_value(writer, state->body->edges.items[instruction->first_edge + i].block);
    if (opcode == PEXE_SELECT)
        add_operands(state, instruction, 1, 3);
    add_operands(state, instruction, 0, opcode == PEXE_SELECT ? 1 : instruction->operand_count);
    if (opcode == PEXE_ALLOCA || opcode == PEXE_LOAD || opcode == PEXE_STORE)
        add_value(writer, wire_encode_alignment(instruction->detail));
    if (opcode == PEXE_CAST || opcode == PEXE_LOAD)
        add_value(writer, instruction->type);
    if (opcode == PEXE_BINARY || opcode == PEXE_CAST || opcode == PEXE_COMPARE)
        add_value(writer, instruction->detail);
}

static const struct {
    uint64_t code;
    void (*add)(struct body_writer *state, const struct pexe_instruction *instruction);
} records[] = {
    [PEXE_BINARY] = {RECORD_BINARY, add_fields},
    [PEXE_CAST] = {RECORD_CAST, add_fields},
    [PEXE_COMPARE] = {RECORD_COMPARE, add_fields},
    [PEXE_SELECT] = {RECORD_SELECT, add_fields},
    [PEXE_EXTRACT] = {RECORD_EXTRACT, add_fields},
    [PEXE_INSERT] = {RECORD_INSERT, add_fields},
    [PEXE_PHI] = {RECORD_PHI, add_phi},
    [PEXE_ALLOCA] = {RECORD_ALLOCA, add_fields},
    [PEXE_LOAD] = {RECORD_LOAD, add_fields},
    [PEXE_STORE] = {RECORD_STORE, add_fields},
    [PEXE_CALL] = {RECORD_CALL, add_call},
    [PEXE_CALL_INDIRECT] = {RECORD_CALL_INDIRECT, add_call},
    [PEXE_RETURN] = {RECORD_RETURN, add_fields},
    [PEXE_BRANCH] = {RECORD_BRANCH, add_fields},
    [PEXE_SWITCH] = {RECORD_SWITCH, add_switch},
    [PEXE_UNREACHABLE] = {RECORD_UNREACHABLE, add_fields},
};

void write_body(struct writer *writer, const struct pexe_body *body)
{
    AUTO_FREE uint32_t *ids = allocate(body->values.count, sizeof *ids);
    AUTO_FREE bool *is_declared = allocate(body->values.count, sizeof *is_declared);
    struct body_writer state = {writer, body, ids, is_declared, body->first_value_id};
    bit_writer_enter(&writer->bits, &function_format);
    WRITE_RECORD(&writer->bits, RECORD_BLOCK_COUNT, body->blocks.count);
    write_arguments_and_constants(&state);

    uint32_t id = state.next_id;
    for (size_t i = 0; i < body->instructions.count; i++)
        if (body->instructions.items[i].type != PEXE_VOID)
            ids[body->instructions.items[i].result - body->first_value_id] = id++;
    for (size_t i = 0; i < body->instructions.count; i++) {
        const struct pexe_instruction *instruction = &body->instructions.items[i];
        add_value(writer, records[instruction->opcode].code);
        records[instruction->opcode].add(&state, instruction);
        end_record(writer);
        if (instruction->type != PEXE_VOID)
            state.next_id++;
    }
    bit_writer_leave(&writer->bits);
}
