// Reserved operations (pexe/operations/operation.h), and shifts of vectors by a constant.
//
// The plan takes every reserved operation for a call, and the function that it calls is always
// right. But that goes lane by lane, so the commonest ones are written in place.
#include "pexe/operations/operation.h"
#include "translator/baseline/function/writer.h"
#include "translator/baseline/generate/scalars.h"
#include "translator/baseline/generate/vectors.h"

// A constant vector is a chain of insertions, one for each lane. For lanes of 64 bits, which are
// held as two, only the low halves count.
static bool find_common_count(const struct pexe_body *body, uint32_t id, unsigned lane_bits,
                              unsigned *count)
{
    const struct pexe_type_facts *type = &pexe_types[pexe_type_of(body, id)];
    for (unsigned lane = type->lanes; lane-- > 0;) {
        const struct pexe_instruction *insert = pexe_definition(body, id);
        if (!insert || insert->opcode != PEXE_INSERT ||
            !pexe_is_literal(body, pexe_operand(body, insert, 1)) ||
            pexe_literal_bits(body, pexe_operand(body, insert, 2)) != lane)
            return false;
        id = pexe_operand(body, insert, 0);
        if (lane * type->element_bits % lane_bits != 0)
            continue;
        unsigned here =
            (unsigned)(pexe_literal_bits(body, pexe_operand(body, insert, 1)) % lane_bits);
        bool is_last_lane = lane * type->element_bits + lane_bits == 128;
        if (!is_last_lane && here != *count)
            return false;
        *count = here;
    }
    return true;
}

bool put_constant_shift(struct function_writer *writer, enum pexe_binary_operation operation,
                        unsigned lane_bits, unsigned result, uint32_t value, uint32_t counts)
{
    unsigned count = 0;
    if (operation < PEXE_SHL || operation > PEXE_ASHR ||
        !find_common_count(writer->body, counts, lane_bits, &count))
        return false;
    struct operand source = read_value(writer, value);
    if (count > 0)
        return writer->generator->set->shift_lanes(&writer->generator->assembler, operation,
                                                   lane_bits, result, source, count);
    put_load(writer->generator, 16, result, source);
    return true;
}

static const struct operation_encoding *find_encoding(const struct generator *generator,
                                                      const char *name)
{
    for (const struct operation_encoding *row = generator->set->operations; row->start; row++)
        if (strncmp(name, row->start, strlen(row->start)) == 0 &&
            (row->extensions & ~generator->assembler.extensions) == 0)
            return row;
    return NULL;
}

// Leaves the bytes that a shuffle takes from one operand in the scratch register, and zeros for the
// others. Fails, with no code, if it takes none.
static bool put_chosen_bytes(struct generator *generator, const struct operation *shuffle,
                             uint32_t look_up, unsigned which, struct operand source)
{
    enum {
        NO_BYTE = 0x80 // an index that gives zero on every target
    };
    unsigned size = shape_lane_bits(shuffle->from) / 8, lanes = shuffle->from.lanes;
    uint32_t words[4] = {0};
    bool takes_any = false;
    for (unsigned byte = 0; byte < 16; byte++) {
        unsigned choice = shuffle->numbers[byte / size];
        bool is_taken = byte / size < shuffle->to.lanes && choice / lanes == which;
        words[byte / 4] |= (is_taken ? choice % lanes * size + byte % size : NO_BYTE)
                           << byte % 4 * 8;
        takes_any |= is_taken;
    }
    if (!takes_any)
        return false;
    unsigned scratch = generator->registers->float_scratch;
    put_load(generator, 4, scratch, constant_operand(words[0]));
    for (unsigned lane = 1; lane < COUNT_OF(words); lane++)
        put_insert(generator, PEXE_V4I32, scratch, register_operand(scratch), lane,
                   constant_operand(words[lane]));
    generator->set->vector_instruction(&generator->assembler, look_up, scratch, source,
                                       register_operand(scratch));
    return true;
}

static bool put_shuffle(struct function_writer *writer, const struct pexe_instruction *call,
                        const struct operation *shuffle, unsigned result)
{
    struct generator *generator = writer->generator;
    const struct operation_encoding *look_up = find_encoding(generator, "shuffle.");
    if (!look_up || shuffle->from.element == PEXE_I1)
        return false;
    struct operand scratch = register_operand(generator->registers->float_scratch);
    struct operand first = frame_operand(generator, generator->frame.lane_area);
    bool has_first =
        put_chosen_bytes(generator, shuffle, look_up->opcode, 0, read_operand(writer, call, 1));
    if (has_first)
        put_move(generator, 16, first, scratch);
    bool has_second =
        put_chosen_bytes(generator, shuffle, look_up->opcode, 1, read_operand(writer, call, 2));
    if (has_first && has_second)
        put_vector_binary(generator, PEXE_OR, PEXE_V16I8, result, scratch, first);
    else
        put_load(generator, 16, result, scratch);
    return true;
}

// The low word of a wide sum or product is the ordinary one.
static bool put_low_word(struct function_writer *writer, const struct pexe_instruction *call,
                         const char *name, unsigned result)
{
    static const struct {
        const char *name;
        enum pexe_binary_operation operation;
        uint32_t right; // which operand of the call
    } words[] = {{"wide_add", PEXE_ADD, 3},
                 {"wide_sub", PEXE_SUB, 3},
                 {"wide_mul_signed", PEXE_MUL, 2},
                 {"wide_mul_unsigned", PEXE_MUL, 2}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcmp(name, words[i].name) == 0) {
            put_scalar_binary(writer->generator, words[i].operation, PEXE_I64, result,
                              read_operand(writer, call, 1),
                              read_operand(writer, call, words[i].right));
            return true;
        }
    }
    return false;
}

bool put_reserved_operation(struct function_writer *writer, const struct pexe_instruction *call,
                            unsigned result)
{
    static const char *const shifts[] = {
        [PEXE_SHL] = "shl", [PEXE_LSHR] = "lshr", [PEXE_ASHR] = "ashr"};
    const struct pexe_body *body = writer->body;
    const struct pexe_function *callee =
        pexe_called_operation(writer->plan->program->module, body, call);
    struct operation operation;
    if (!callee || !operation_parse(callee->name, &operation))
        return false;
    if (strcmp(operation.name, "prefetch") == 0) // it is only a hint
        return !value_has_home(plan_value(writer->plan, call->result));
    if (operation.part == 0 && put_low_word(writer, call, operation.name, result))
        return true;
    if (call->operand_count != 3 || !pexe_is_vector(call->type) ||
        shape_part_count(operation.to) != 1)
        return false;
    if (strcmp(operation.name, "shuffle") == 0)
        return put_shuffle(writer, call, &operation, result);
    if (shape_bits(operation.from) != 128) // the rest of a short result must be zero
        return false;
    for (enum pexe_binary_operation shift = PEXE_SHL; shift <= PEXE_ASHR; shift++)
        if (strcmp(operation.name, shifts[shift]) == 0)
            return put_constant_shift(writer, shift, shape_lane_bits(operation.from), result,
                                      pexe_operand(body, call, 1), pexe_operand(body, call, 2));

    struct generator *generator = writer->generator;
    const struct operation_encoding *encoding =
        find_encoding(generator, callee->name + strlen(OPERATION_PREFIX));
    if (encoding)
        generator->set->vector_instruction(&generator->assembler, encoding->opcode, result,
                                           read_operand(writer, call, 1),
                                           read_operand(writer, call, 2));
    return encoding != NULL;
}
