// Code that moves the guest's stack pointer: see translator/guest_frame.h.
#include "translator/llvm/lower/lowering.h"

void house_variables(struct lowering *lowering)
{
    const struct pexe_body *body = &lowering->body;
    for (uint32_t i = 0; i < body->blocks.items[0].instruction_count; i++)
        if (lowering->guest_frame.allocas[i].kind == ALLOCA_VARIABLE)
            give_home(lowering, body->instructions.items[i].result - body->first_value_id);
}

LLVMValueRef emit_stack_pointer(struct emitter *emit)
{
    return LLVMBuildLoad2(emit->builder, emit->i32, THREAD_FIELD(emit, stack_pointer), "");
}

void emit_set_stack_pointer(struct emitter *emit, LLVMValueRef value)
{
    LLVMBuildStore(emit->builder, value, THREAD_FIELD(emit, stack_pointer));
}

static LLVMValueRef step_down(LLVMBuilderRef builder, LLVMValueRef top, LLVMValueRef size,
                              uint32_t alignment)
{
    LLVMValueRef mask = LLVMConstInt(LLVMTypeOf(top), -(uint64_t)alignment, true);
    LLVMValueRef bottom = LLVMBuildSub(builder, top, size, "");
    return alignment > 1 ? LLVMBuildAnd(builder, bottom, mask, "") : bottom;
}

// The check is in 64 bits, so that no size can wrap the pointer around. The result is computed
// again in 32: from a truncation, LLVM would make masks of the frame's addresses, which no access
// absorbs.
static LLVMValueRef reserve(struct lowering *lowering, LLVMValueRef top, LLVMValueRef size,
                            uint32_t alignment)
{
    struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef limit = LLVMBuildLoad2(builder, emit->i32, THREAD_FIELD(emit, stack_limit), "");
    LLVMValueRef bottom =
        step_down(builder, LLVMBuildZExt(builder, top, emit->i64, ""), size, alignment);
    trap_if(lowering,
            LLVMBuildICmp(builder, LLVMIntSLT, bottom, LLVMBuildZExt(builder, limit, emit->i64, ""),
                          ""),
            TRAP_STACK_OVERFLOW);
    return step_down(builder, top, LLVMBuildTrunc(builder, size, emit->i32, ""), alignment);
}

static void clear_upper_half(struct lowering *lowering, uint32_t id)
{
    const struct emitter *emit = lowering->emit;
    LLVMValueRef half = emit_offset(emit, lower_address(lowering, id), sizeof(uint32_t));
    LLVMSetAlignment(LLVMBuildStore(lowering->builder, constant_i32(emit, 0), half), 1);
}

void lower_frame(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    const struct guest_frame *frame = &lowering->guest_frame;
    if (!frame->is_reserved)
        return;
    LLVMValueRef top = emit_stack_pointer(emit);
    LLVMValueRef bottom = reserve(lowering, top, LLVMConstInt(emit->i64, frame->size, false),
                                  frame->alignment > GUEST_STACK_ALIGNMENT ? frame->alignment : 1);
    if (frame->moves_pointer) {
        emit_set_stack_pointer(emit, bottom);
        lowering->stack_to_restore = top;
    }

    const struct pexe_body *body = &lowering->body;
    for (uint32_t i = 0; i < body->blocks.items[0].instruction_count; i++) {
        if (frame->allocas[i].kind != ALLOCA_MEMBER)
            continue;
        LLVMValueRef offset = constant_i32(emit, frame->allocas[i].offset);
        uint32_t id = body->instructions.items[i].result;
        define_value(lowering, id - body->first_value_id,
                     LLVMBuildAdd(lowering->builder, bottom, offset, ""));
        if (frame->allocas[i].is_widened)
            clear_upper_half(lowering, id);
    }
}

LLVMValueRef lower_dynamic_alloca(struct lowering *lowering, const struct pexe_instruction *alloca)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef size =
        LLVMBuildZExt(lowering->builder, use_operand(lowering, alloca, 0), emit->i64, "");
    LLVMValueRef bottom =
        reserve(lowering, emit_stack_pointer(emit), size, guest_frame_dynamic_alignment(alloca));
    emit_set_stack_pointer(emit, bottom);
    return bottom;
}

void lower_stack_restore(struct lowering *lowering, LLVMValueRef value)
{
    struct emitter *emit = lowering->emit;
    emit_set_stack_pointer(emit,
                           LLVMBuildAnd(lowering->builder, value,
                                        constant_i32(emit, ~(GUEST_STACK_ALIGNMENT - 1)), ""));
}
