// The code for one instruction and all that is folded into it. It leaves the result in a register:
// the value's home if that is one, or else a scratch register, from which it is then stored.
#include "translator/baseline/function/writer.h"
#include "translator/baseline/generate/scalars.h"
#include "translator/baseline/generate/vectors.h"
#include "translator/baseline/plan/calls.h"

#include <assert.h>

static const struct pexe_instruction *folded_operand(const struct function_writer *writer,
                                                     const struct pexe_instruction *user,
                                                     uint32_t index)
{
    return plan_folded_definition(writer->plan, pexe_operand(writer->body, user, index));
}

static bool has_folded_load(const struct function_writer *writer,
                            const struct pexe_instruction *binary)
{
    const struct pexe_instruction *left = folded_operand(writer, binary, 0);
    const struct pexe_instruction *right = folded_operand(writer, binary, 1);
    return (left && left->opcode == PEXE_LOAD) || (right && right->opcode == PEXE_LOAD);
}

// Of the two shifts of a rotation, the one to the right. Null if it is no rotation.
static const struct pexe_instruction *find_rotation(const struct function_writer *writer,
                                                    const struct pexe_instruction *binary)
{
    for (uint32_t i = 0; binary->detail == PEXE_OR && i < 2; i++)
        if (pexe_is_binary(folded_operand(writer, binary, i), PEXE_LSHR))
            return folded_operand(writer, binary, i);
    return NULL;
}

static void put_binary(struct function_writer *writer, const struct pexe_instruction *binary,
                       unsigned result)
{
    struct generator *generator = writer->generator;
    if (binary->detail == PEXE_ADD && binary->type == PEXE_I32 &&
        !has_folded_load(writer, binary)) {
        put_sum(writer, result, sum_of_instruction(writer->plan, binary));
        return;
    }
    if (pexe_is_vector(binary->type) &&
        put_constant_shift(writer, binary->detail, pexe_types[binary->type].element_bits, result,
                           pexe_operand(writer->body, binary, 0),
                           pexe_operand(writer->body, binary, 1)))
        return;
    const struct pexe_instruction *rotation = find_rotation(writer, binary);
    struct operand left = read_operand(writer, rotation ? rotation : binary, 0);
    struct operand right = read_operand(writer, rotation ? rotation : binary, 1);
    if (rotation)
        put_integer(generator, OPERATION_ROTATE_RIGHT, binary->type, result, left, right);
    else if (pexe_is_vector(binary->type))
        put_vector_binary(generator, binary->detail, binary->type, result, left, right);
    else
        put_scalar_binary(generator, binary->detail, binary->type, result, left, right);
}

static void put_cast(struct function_writer *writer, const struct pexe_instruction *cast,
                     unsigned result)
{
    enum pexe_type from = pexe_operand_type(writer->body, cast, 0);
    struct operand source = read_operand(writer, cast, 0);
    if (pexe_is_vector(from) || pexe_is_vector(cast->type))
        put_vector_cast(writer->generator, cast->detail, from, cast->type, result, source);
    else
        put_scalar_cast(writer->generator, cast->detail, from, cast->type, result, source);
}

static void put_comparison(struct function_writer *writer,
                           const struct pexe_instruction *comparison, unsigned result)
{
    if (pexe_is_vector(comparison->type))
        put_vector_compare(
            writer->generator, comparison->detail, pexe_operand_type(writer->body, comparison, 0),
            result, read_operand(writer, comparison, 0), read_operand(writer, comparison, 1));
    else
        put_condition(writer->generator, read_comparison(writer, comparison), result);
}

static void put_choice(struct function_writer *writer, const struct pexe_instruction *select,
                       unsigned result)
{
    uint32_t condition = pexe_operand(writer->body, select, 0);
    struct operand if_true = read_operand(writer, select, 1);
    struct operand if_false = read_operand(writer, select, 2);
    if (pexe_is_vector(pexe_type_of(writer->body, condition)))
        put_vector_select(writer->generator, result, read_value(writer, condition), if_true,
                          if_false);
    else
        put_select(writer->generator, read_condition(writer, condition), select->type, result,
                   if_true, if_false);
}

static void put_lane_access(struct function_writer *writer, const struct pexe_instruction *access,
                            unsigned result)
{
    enum pexe_type type = pexe_operand_type(writer->body, access, 0);
    struct operand vector = read_operand(writer, access, 0);
    unsigned lane = (unsigned)read_operand(writer, access, access->operand_count - 1).value;
    if (access->opcode == PEXE_EXTRACT)
        put_extract(writer->generator, type, result, vector, lane);
    else
        put_insert(writer->generator, type, result, vector, lane, read_operand(writer, access, 1));
}

static void put_alloca(struct function_writer *writer, const struct pexe_instruction *alloca,
                       unsigned result)
{
    struct frame_alloca place = plan_alloca(writer->plan, alloca->result);
    if (place.kind == ALLOCA_VARIABLE)
        put_load(writer->generator, held_size(place.type), result, constant_operand(0));
    else if (place.kind == ALLOCA_MEMBER)
        put_sum(writer, result, sum_of_instruction(writer->plan, alloca));
    else
        put_dynamic_alloca(writer, alloca, result);
}

static void put_access(struct function_writer *writer, const struct pexe_instruction *access,
                       unsigned result)
{
    bool is_load = access->opcode == PEXE_LOAD;
    enum pexe_type type = is_load ? access->type : pexe_operand_type(writer->body, access, 1);
    struct operand place = read_memory(writer, pexe_operand(writer->body, access, 0));
    unsigned size = place.kind == OPERAND_GUEST ? memory_size(type) : held_size(type);
    if (is_load)
        put_load(writer->generator, size, result, place);
    else
        put_move(writer->generator, size, place, read_operand(writer, access, 1));
}

static void put_guest_call(struct function_writer *writer, const struct pexe_instruction *call,
                           enum transfer transfer)
{
    struct call native_call = {.transfer = transfer};
    for (uint32_t i = 1; i < call->operand_count; i++)
        add_value_argument(writer, &native_call, pexe_operand(writer->body, call, i));
    if (call->opcode == PEXE_CALL)
        call_routine(writer->generator, &native_call, pexe_operand(writer->body, call, 0));
    else
        call_pointer(writer->generator, &native_call, read_operand(writer, call, 0), call->detail);
}

static void put_call(struct function_writer *writer, const struct pexe_instruction *call,
                     unsigned result)
{
    enum pexe_intrinsic intrinsic =
        pexe_called_intrinsic(writer->plan->program->module, writer->body, call);
    if (intrinsic != PEXE_NOT_INTRINSIC) {
        put_intrinsic(writer, call, intrinsic, result);
        return;
    }
    put_guest_call(writer, call, TRANSFER_CALL);
    if (call->type != PEXE_VOID && value_has_home(plan_value(writer->plan, call->result)))
        take_result(writer->generator, call->type, result);
}

static void put_operation(struct function_writer *writer,
                          const struct pexe_instruction *instruction, unsigned result)
{
    switch (instruction->opcode) {
    case PEXE_BINARY: put_binary(writer, instruction, result); break;
    case PEXE_CAST: put_cast(writer, instruction, result); break;
    case PEXE_COMPARE: put_comparison(writer, instruction, result); break;
    case PEXE_SELECT: put_choice(writer, instruction, result); break;
    case PEXE_EXTRACT:
    case PEXE_INSERT: put_lane_access(writer, instruction, result); break;
    case PEXE_ALLOCA: put_alloca(writer, instruction, result); break;
    case PEXE_LOAD:
    case PEXE_STORE: put_access(writer, instruction, result); break;
    case PEXE_CALL:
    case PEXE_CALL_INDIRECT: put_call(writer, instruction, result); break;
    default: assert(!"phis and terminators do not come here");
    }
}

static void put_with_result(struct function_writer *writer,
                            const struct pexe_instruction *instruction)
{
    if (instruction->type == PEXE_VOID) {
        put_operation(writer, instruction, NO_REGISTER);
        return;
    }
    const struct planned_value *value = plan_value(writer->plan, instruction->result);
    if (value->home_register != NO_REGISTER) {
        put_operation(writer, instruction, value->home_register);
        return;
    }
    unsigned scratch = scratch_for(writer->generator, value->type);
    put_operation(writer, instruction, scratch);
    write_value(writer, instruction->result - writer->body->first_value_id,
                register_operand(scratch));
}

// Fails, with no code, unless it is a reserved operation that needs no call.
static bool put_in_place_of_call(struct function_writer *writer,
                                 const struct pexe_instruction *call)
{
    if (!pexe_called_operation(writer->plan->program->module, writer->body, call))
        return false;
    const struct planned_value *value = plan_value(writer->plan, call->result);
    unsigned result = value->home_register != NO_REGISTER
                          ? value->home_register
                          : scratch_for(writer->generator, value->type);
    if (!put_reserved_operation(writer, call, result))
        return false;
    write_value(writer, call->result - writer->body->first_value_id, register_operand(result));
    return true;
}

static void put_keeping_registers(struct function_writer *writer,
                                  const struct pexe_instruction *instruction)
{
    struct generator *generator = writer->generator;
    const struct plan *plan = writer->plan;
    uint64_t kept = plan->positions[plan_position(plan, writer->block, instruction)].kept_registers;
    for (uint64_t rest = kept; rest;) {
        unsigned number = take_register(&rest);
        put_move(generator, plan_kept_size(plan, number),
                 frame_operand(generator, plan->kept_offsets[number]), register_operand(number));
    }
    put_with_result(writer, instruction);
    for (uint64_t rest = kept; rest;) {
        unsigned number = take_register(&rest);
        put_load(generator, plan_kept_size(plan, number), number,
                 frame_operand(generator, plan->kept_offsets[number]));
    }
}

// Whether nothing follows the call but a return of its result, here or through a phi in the next
// block.
static bool is_followed_by_return(const struct function_writer *writer,
                                  const struct pexe_instruction *call)
{
    const struct pexe_body *body = writer->body;
    const struct pexe_instruction *next = call + 1;
    bool has_result = call->type != PEXE_VOID;
    uint32_t result = call->result;
    if (next->opcode == PEXE_BRANCH && next->edge_count == 1) {
        uint32_t block = pexe_edge_block(body, next, 0);
        const struct planned_block *source = &writer->plan->blocks[writer->block];
        const struct phi_input *input = &writer->plan->phi_inputs[source->first_input];
        next = pexe_block_start(body, block);
        if (source->input_count == 1 && has_result && input->id == result)
            result = next++->result;
    }
    return next->opcode == PEXE_RETURN &&
           (next->operand_count == 0 || (has_result && pexe_operand(body, next, 0) == result));
}

// Optimised code makes such a call a jump, and a guest may count on that to recurse without end.
static bool can_jump_to_callee(const struct function_writer *writer,
                               const struct pexe_instruction *call)
{
    const struct plan *plan = writer->plan;
    const struct pexe_module *module = plan->program->module;
    return call->is_tail_call && pexe_is_guest_call(module, writer->body, call) &&
           !plan->guest_frame.moves_pointer && !plan->guest_frame.calls_setjmp &&
           stack_size_of_arguments(plan->registers, &module->signatures.items[call->detail]) == 0 &&
           is_followed_by_return(writer, call);
}

bool put_instruction(struct function_writer *writer, const struct pexe_instruction *instruction)
{
    const struct plan *plan = writer->plan;
    if (instruction->type != PEXE_VOID && plan_is_folded(plan, instruction->result))
        return true;
    note_place(writer, instruction);
    if (put_in_place_of_call(writer, instruction))
        return true;
    if (can_jump_to_callee(writer, instruction)) {
        put_guest_call(writer, instruction, TRANSFER_JUMP);
        return false;
    }
    if (pexe_called_intrinsic(plan->program->module, writer->body, instruction) == PEXE_SETJMP)
        put_setjmp(writer, instruction);
    else if (makes_call(plan, instruction))
        put_keeping_registers(writer, instruction);
    else
        put_with_result(writer, instruction);
    return true;
}
