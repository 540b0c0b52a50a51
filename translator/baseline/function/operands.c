// From a value to an operand: its home, a constant, or whatever was folded into it.
#include "translator/baseline/function/writer.h"

#include <assert.h>

// Traps that are checked for have code of their own, so only accesses and calls need a row.
void note_place(struct function_writer *writer, const struct pexe_instruction *instruction)
{
    const uint32_t *first_places = writer->plan->program->first_places;
    if (!first_places)
        return;
    struct generator *generator = writer->generator;
    generator->place =
        first_places[writer->plan->function] + pexe_index_of(writer->body, instruction);
    bool needs_row = instruction->opcode == PEXE_CALL || instruction->opcode == PEXE_CALL_INDIRECT;
    if (instruction->opcode == PEXE_LOAD || instruction->opcode == PEXE_STORE) {
        uint32_t address = pexe_operand(writer->body, instruction, 0);
        needs_row = plan_alloca(writer->plan, address).kind != ALLOCA_VARIABLE;
    }
    if (needs_row)
        assembler_note_place(&generator->assembler, generator->place);
}

struct operand home_of_value(const struct function_writer *writer, uint32_t index)
{
    const struct planned_value *value = &writer->plan->values[index];
    assert(value_has_home(value));
    if (value->home_register != NO_REGISTER)
        return register_operand(value->home_register);
    return frame_operand(writer->generator, value->home_offset);
}

void write_value(struct function_writer *writer, uint32_t index, struct operand source)
{
    const struct planned_value *value = &writer->plan->values[index];
    if (value_has_home(value))
        put_move(writer->generator, held_size(value->type), home_of_value(writer, index), source);
}

static bool is_in_frame(const struct function_writer *writer, uint32_t index)
{
    return index != NO_VALUE && writer->plan->values[index].home_register == NO_REGISTER;
}

static unsigned register_of_term(struct function_writer *writer, uint32_t index)
{
    if (index == NO_VALUE)
        return NO_REGISTER;
    return put_in_register(writer->generator, PEXE_I32, home_of_value(writer, index),
                           writer->generator->registers->address_scratch);
}

// There is one scratch register for both terms.
static struct operand memory_at_sum(struct function_writer *writer, struct sum sum)
{
    if (is_in_frame(writer, sum.base) && is_in_frame(writer, sum.index)) {
        unsigned total = writer->generator->registers->address_scratch;
        struct operand index = home_of_value(writer, sum.index);
        if (sum.shift > 0)
            index = put_integer(writer->generator, PEXE_SHL, PEXE_I32, total, index,
                                constant_operand(sum.shift));
        put_integer(writer->generator, PEXE_ADD, PEXE_I32, total, index,
                    home_of_value(writer, sum.base));
        return guest_operand(total, sum.constant);
    }
    unsigned base = register_of_term(writer, sum.base);
    unsigned index = register_of_term(writer, sum.index);
    return indexed_operand(guest_operand(base, sum.constant), index, sum.shift);
}

struct operand read_memory(struct function_writer *writer, uint32_t address)
{
    if (plan_alloca(writer->plan, address).kind == ALLOCA_VARIABLE)
        return home_of_value(writer, address - writer->body->first_value_id);
    return memory_at_sum(writer, sum_of_value(writer->plan, address));
}

void put_sum(struct function_writer *writer, unsigned result, struct sum sum)
{
    struct generator *generator = writer->generator;
    struct operand constant = constant_operand(sum.constant);
    if (sum.base == NO_VALUE && sum.index == NO_VALUE)
        put_load(generator, 4, result, constant);
    else if (sum.index == NO_VALUE)
        put_integer(generator, PEXE_ADD, PEXE_I32, result, home_of_value(writer, sum.base),
                    constant);
    else if (sum.shift == 0 && sum.constant == 0)
        put_integer(generator, PEXE_ADD, PEXE_I32, result, home_of_value(writer, sum.base),
                    home_of_value(writer, sum.index));
    else
        generator->set->take_address(&generator->assembler, result, memory_at_sum(writer, sum));
}

// The folded values that come here are loads, and truncations that are stored.
struct operand read_value(struct function_writer *writer, uint32_t id)
{
    const struct pexe_instruction *folded = plan_folded_definition(writer->plan, id);
    if (folded && folded->opcode == PEXE_LOAD) {
        uint32_t users_place = writer->generator->place;
        note_place(writer, folded);
        writer->generator->place = users_place;
        return read_memory(writer, pexe_operand(writer->body, folded, 0));
    }
    if (folded) {
        assert(folded->opcode == PEXE_CAST);
        id = pexe_operand(writer->body, folded, 0);
    }
    if (pexe_is_computed(writer->body, id))
        return home_of_value(writer, id - writer->body->first_value_id);
    return constant_operand(plan_constant_bits(writer->plan, id));
}

struct operand read_operand(struct function_writer *writer,
                            const struct pexe_instruction *instruction, uint32_t index)
{
    return read_value(writer, pexe_operand(writer->body, instruction, index));
}

// The folded values that come here are members of the guest frame.
void add_value_argument(struct function_writer *writer, struct call *call, uint32_t id)
{
    if (plan_is_folded(writer->plan, id)) {
        struct sum sum = sum_of_value(writer->plan, id);
        add_sum_argument(writer->generator, call, home_of_value(writer, sum.base), sum.constant);
    } else {
        add_argument(writer->generator, call, pexe_type_of(writer->body, id),
                     read_value(writer, id));
    }
}

struct condition read_comparison(struct function_writer *writer,
                                 const struct pexe_instruction *comparison)
{
    enum pexe_type type = pexe_operand_type(writer->body, comparison, 0);
    const struct pexe_instruction *folded =
        plan_folded_definition(writer->plan, pexe_operand(writer->body, comparison, 0));
    const struct pexe_instruction *source = pexe_is_binary(folded, PEXE_AND) ? folded : comparison;
    struct operand left = read_operand(writer, source, 0);
    struct operand right = read_operand(writer, source, 1);
    if (source == comparison)
        return put_compare(writer->generator, comparison->detail, type, left, right);
    struct condition overlap = put_test(writer->generator, type, left, right);
    return comparison->detail == PEXE_NE ? overlap : opposite_condition(overlap);
}

struct condition read_condition(struct function_writer *writer, uint32_t id)
{
    const struct pexe_instruction *folded = plan_folded_definition(writer->plan, id);
    if (pexe_hint_of(writer->body, folded) != PEXE_NO_HINT) {
        id = pexe_operand(writer->body, folded, 0);
        folded = plan_folded_definition(writer->plan, id);
    }
    if (folded)
        return read_comparison(writer, folded);
    return put_compare(writer->generator, PEXE_NE, PEXE_I32, read_value(writer, id),
                       constant_operand(0));
}
