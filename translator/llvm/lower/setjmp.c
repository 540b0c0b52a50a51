// setjmp, without a call that returns twice.
//
// A function that calls it becomes a wrapper, which owns a frame of slots, and a body. Each setjmp
// saves the values that are live after it in the frame. A longjmp has the runtime call the body
// again, whose first block then branches to that setjmp and restores them. LLVM sees every edge.
#include "translator/llvm/lower/lowering.h"

// After the arguments, each site has a slot for its guest stack pointer, which is zero until it is
// passed, and one for each live value. Sites share none: in a loop, one value differs between them.
enum {
    HEADER_SLOT,
    RESULT_SLOT,
    FIRST_ARGUMENT_SLOT
};
_Static_assert(sizeof(struct guest_resumable) <= sizeof(union guest_slot), "the header is a slot");

bool body_calls_setjmp(const struct pexe_module *module, const struct pexe_body *body)
{
    ARRAY_FOR_EACH (instruction, body->instructions)
        if (called_intrinsic(module, body, instruction) == PEXE_SETJMP)
            return true;
    return false;
}

static void find_sites(struct lowering *lowering)
{
    const struct pexe_body *body = &lowering->body;
    for (uint32_t number = 0; number < body->blocks.count; number++) {
        const struct pexe_block *block = &body->blocks.items[number];
        for (uint32_t i = block->first_instruction;
             i < block->first_instruction + block->instruction_count; i++)
            if (called_intrinsic(lowering->emit->program->module, body,
                                 &body->instructions.items[i]) == PEXE_SETJMP)
                ARRAY_PUSH(lowering->points,
                           (struct flow_point){.block = number, .instruction = i + 1});
    }
    flow_find_live_values(&lowering->flow, lowering->points.items, lowering->points.count);
}

// Returns the number of slots.
static size_t assign_slots(struct lowering *lowering)
{
    size_t count = FIRST_ARGUMENT_SLOT + lowering->signature->parameter_count;
    ARRAY_FOR_EACH (point, lowering->points) {
        point->first_slot = count;
        count += 1 + point->live.count;
    }
    return count;
}

static void build_wrapper(struct lowering *lowering, LLVMValueRef body, size_t slot_count)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef wrapper = declare_routine(emit, lowering->routine);
    begin_definition(emit, wrapper);
    LLVMValueRef frame = emit_slots(emit, slot_count);
    LLVMValueRef zero = LLVMConstNull(emit->types[PEXE_V4I32]);
    LLVMBuildStore(emit->builder, zero, emit_slot_address(emit, frame, HEADER_SLOT));
    ARRAY_FOR_EACH (point, lowering->points)
        LLVMBuildStore(emit->builder, zero, emit_slot_address(emit, frame, point->first_slot));
    for (uint32_t i = 0; i < lowering->signature->parameter_count; i++)
        emit_slot_store(emit, emit_slot_address(emit, frame, FIRST_ARGUMENT_SLOT + i),
                        lowering->signature->parameters[i], LLVMGetParam(wrapper, i));
    LLVMValueRef stack_pointer = emit_stack_pointer(emit);
    emit_runtime_call(emit, RUNTIME_RUN_RESUMABLE, emit->types[PEXE_VOID],
                      (LLVMValueRef[]){frame, body}, 2);
    emit_set_stack_pointer(emit, stack_pointer);
    emit_return_slot(emit, emit_slot_address(emit, frame, RESULT_SLOT),
                     lowering->signature->result);
}

static LLVMValueRef frame_slot(const struct lowering *lowering, size_t index)
{
    return emit_slot_address(lowering->emit, lowering->frame, index);
}

static LLVMValueRef load_header(struct lowering *lowering, LLVMTypeRef type, size_t offset)
{
    return LLVMBuildLoad2(lowering->builder, type,
                          emit_offset(lowering->emit, lowering->frame, (int64_t)offset), "");
}

void begin_resumable_function(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    find_sites(lowering);
    struct routine_symbol symbol = program_routine_symbol(emit->program, lowering->routine);
    AUTO_FREE char *name = allocate_text("%s" BODY_SUFFIX, symbol.text);
    lowering->function = LLVMAddFunction(
        emit->module, name, LLVMFunctionType(emit->types[PEXE_VOID], &emit->pointer, 1, false));
    LLVMSetLinkage(lowering->function, LLVMInternalLinkage);
    build_wrapper(lowering, lowering->function, assign_slots(lowering));

    begin_definition(emit, lowering->function);
    lowering->frame = LLVMGetParam(lowering->function, 0);
    ARRAY_FOR_EACH (point, lowering->points)
        ARRAY_FOR_EACH (index, point->live)
            give_home(lowering, *index);
    LLVMBasicBlockRef start = insert_block(lowering),
                      forged = trap_block(lowering, TRAP_BAD_LONGJMP);
    LLVMValueRef site = load_header(lowering, emit->i32, offsetof(struct guest_resumable, site));
    lowering->resume_switch = LLVMBuildSwitch(lowering->builder, site, forged, 0);
    LLVMAddCase(lowering->resume_switch, constant_i32(emit, 0), start);

    LLVMPositionBuilderAtEnd(lowering->builder, start);
    for (uint32_t i = 0; i < lowering->signature->parameter_count; i++)
        restore_value(lowering, i, frame_slot(lowering, FIRST_ARGUMENT_SLOT + i));
    lower_frame(lowering);
}

static void fill_jump_buffer(struct lowering *lowering, const struct pexe_instruction *call,
                             LLVMValueRef site)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef buffer = lower_address(lowering, operand_id(lowering, call, 1));
    LLVMValueRef token = load_header(lowering, emit->i64, offsetof(struct guest_resumable, token));
    LLVMSetAlignment(LLVMBuildStore(lowering->builder, token, buffer), 1);
    LLVMValueRef site_field = emit_offset(emit, buffer, offsetof(struct guest_jump_buffer, site));
    LLVMSetAlignment(LLVMBuildStore(lowering->builder, site, site_field), 1);
}

LLVMValueRef lower_setjmp(struct lowering *lowering, const struct pexe_instruction *call)
{
    struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    const struct flow_point *point =
        find_point(lowering, (uint32_t)(call - lowering->body.instructions.items) + 1);
    size_t number = (size_t)(point - lowering->points.items);
    uint32_t own_result = call->result - lowering->body.first_value_id;
    LLVMValueRef site = constant_i32(emit, number + 1);

    LLVMBuildStore(builder, emit_stack_pointer(emit), frame_slot(lowering, point->first_slot));
    for (size_t i = 0; i < point->live.count; i++)
        if (point->live.items[i] != own_result)
            save_value(lowering, point->live.items[i],
                       frame_slot(lowering, point->first_slot + 1 + i));
    fill_jump_buffer(lowering, call, site);
    LLVMBasicBlockRef direct = LLVMGetInsertBlock(builder), after = insert_block(lowering);
    LLVMBuildBr(builder, after);

    LLVMBasicBlockRef resume = append_block(emit, lowering->function);
    LLVMAddCase(lowering->resume_switch, site, resume);
    LLVMPositionBuilderAtEnd(builder, resume);
    LLVMValueRef stack_pointer =
        emit_slot_load(emit, frame_slot(lowering, point->first_slot), PEXE_I32);
    trap_if(lowering, LLVMBuildIsNull(builder, stack_pointer, ""), TRAP_BAD_LONGJMP);
    emit_set_stack_pointer(emit, stack_pointer);
    for (size_t i = 0; i < point->live.count; i++)
        if (point->live.items[i] != own_result)
            restore_value(lowering, point->live.items[i],
                          frame_slot(lowering, point->first_slot + 1 + i));
    LLVMValueRef value = load_header(lowering, emit->i32, offsetof(struct guest_resumable, value));
    LLVMBasicBlockRef resumed = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, after);

    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef result = LLVMBuildPhi(builder, emit->i32, "");
    LLVMAddIncoming(result, (LLVMValueRef[]){constant_i32(emit, 0), value},
                    (LLVMBasicBlockRef[]){direct, resumed}, 2);
    return result;
}

// The wrapper restores the guest stack pointer.
void emit_resumable_return(struct lowering *lowering, LLVMValueRef result)
{
    if (lowering->signature->result != PEXE_VOID)
        emit_slot_store(lowering->emit, frame_slot(lowering, RESULT_SLOT),
                        lowering->signature->result, result);
    LLVMBuildRetVoid(lowering->builder);
}
