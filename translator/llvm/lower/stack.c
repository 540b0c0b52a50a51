// The guest stack, where allocas live. Its layout depends on the pexe alone, never on the level.
#include "translator/llvm/lower/lowering.h"

static uint32_t alignment_of(const struct pexe_instruction *alloca)
{
    return alloca->detail ? alloca->detail : GUEST_STACK_ALIGNMENT;
}

// The entry block runs once, so its allocas of constant size are made together.
bool is_in_frame(const struct lowering *lowering, const struct pexe_instruction *instruction)
{
    const struct pexe_body *body = &lowering->body;
    uint64_t size;
    return instruction->opcode == PEXE_ALLOCA && instruction <= terminator_of(body, 0) &&
           is_constant(lowering, operand_id(lowering, instruction, 0), &size);
}

static uint64_t size_of(const struct lowering *lowering, const struct pexe_instruction *alloca)
{
    uint64_t size;
    is_constant(lowering, operand_id(lowering, alloca, 0), &size);
    return size;
}

// Returns the type that this use loads or stores, or void if it lets the address escape.
static enum pexe_type accessed_type(const struct lowering *lowering,
                                    const struct pexe_instruction *user, uint32_t operand)
{
    if (user->opcode == PEXE_LOAD)
        return user->type;
    if (user->opcode == PEXE_STORE && operand == 0)
        return value_type(lowering, operand_id(lowering, user, 1));
    return PEXE_VOID;
}

// An unoptimised pexe keeps each local variable in an alloca. These can live in registers.
void house_variables(struct lowering *lowering)
{
    const struct pexe_body *body = &lowering->body;
    AUTO_FREE bool *is_used = allocate(body->values.count, sizeof *is_used);
    ARRAY_FOR_EACH (user, body->instructions) {
        for (uint32_t i = 0; i < user->operand_count; i++) {
            uint32_t id = operand_id(lowering, user, i), index = id - body->first_value_id;
            const struct pexe_instruction *alloca = definition_of(lowering, id);
            if (!alloca || !is_in_frame(lowering, alloca))
                continue;
            enum pexe_type type = accessed_type(lowering, user, i);
            enum pexe_type *known = &lowering->values[index].variable_type;
            bool fills = (uint64_t)pexe_types[type].lanes * pexe_types[type].element_bits ==
                         8 * size_of(lowering, alloca);
            *known = fills && (!is_used[index] || *known == type) ? type : PEXE_VOID;
            is_used[index] = true;
        }
    }
    for (uint32_t i = 0; i < body->values.count; i++)
        if (lowering->values[i].variable_type != PEXE_VOID)
            give_home(lowering, i);
}

LLVMValueRef emit_stack_pointer(struct emitter *emit)
{
    return LLVMBuildLoad2(emit->builder, emit->i32, THREAD_FIELD(emit, stack_pointer), "");
}

void emit_set_stack_pointer(struct emitter *emit, LLVMValueRef value)
{
    LLVMBuildStore(emit->builder, value, THREAD_FIELD(emit, stack_pointer));
}

// The arithmetic is in 64 bits, so that no size can wrap the pointer around.
static LLVMValueRef reserve(struct lowering *lowering, LLVMValueRef top, LLVMValueRef size,
                            uint32_t alignment)
{
    struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef limit = LLVMBuildLoad2(builder, emit->i32, THREAD_FIELD(emit, stack_limit), "");
    LLVMValueRef bottom =
        LLVMBuildSub(builder, LLVMBuildZExt(builder, top, emit->i64, ""), size, "");
    if (alignment > 1)
        bottom =
            LLVMBuildAnd(builder, bottom, LLVMConstInt(emit->i64, -(uint64_t)alignment, false), "");
    trap_if(lowering,
            LLVMBuildICmp(builder, LLVMIntSLT, bottom, LLVMBuildZExt(builder, limit, emit->i64, ""),
                          ""),
            TRAP_STACK_OVERFLOW);
    return LLVMBuildTrunc(builder, bottom, emit->i32, "");
}

struct frame {
    uint64_t size;
    uint32_t alignment;
    bool is_dynamic;    // the pointer also moves after the entry
    bool needs_pointer; // something looks at the pointer while the frame is in use
};

static bool is_frame_member(const struct lowering *lowering,
                            const struct pexe_instruction *instruction)
{
    return is_in_frame(lowering, instruction) &&
           lowering->values[instruction->result - lowering->body.first_value_id].variable_type ==
               PEXE_VOID;
}

// Returns the member's offset. An empty one still has an address of its own.
static uint64_t add_member(const struct lowering *lowering, struct frame *frame,
                           const struct pexe_instruction *alloca)
{
    uint64_t offset = align_up(frame->size, alignment_of(alloca)), size = size_of(lowering, alloca);
    frame->size = offset + (size ? size : 1);
    if (alignment_of(alloca) > frame->alignment)
        frame->alignment = alignment_of(alloca);
    return offset;
}

static struct frame measure_frame(const struct lowering *lowering)
{
    struct frame frame = {0};
    ARRAY_FOR_EACH (instruction, lowering->body.instructions) {
        enum pexe_intrinsic intrinsic =
            called_intrinsic(lowering->emit->program->module, &lowering->body, instruction);
        bool is_call =
            instruction->opcode == PEXE_CALL || instruction->opcode == PEXE_CALL_INDIRECT;
        if (is_frame_member(lowering, instruction))
            add_member(lowering, &frame, instruction);
        if ((instruction->opcode == PEXE_ALLOCA && !is_in_frame(lowering, instruction)) ||
            intrinsic == PEXE_STACKRESTORE)
            frame.is_dynamic = true;
        if (is_call && (intrinsic == PEXE_NOT_INTRINSIC || intrinsic == PEXE_STACKSAVE ||
                        intrinsic == PEXE_SETJMP))
            frame.needs_pointer = true;
    }
    return frame;
}

void lower_frame(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    struct frame frame = measure_frame(lowering);
    if (frame.size == 0 && !frame.is_dynamic)
        return;
    LLVMValueRef top = emit_stack_pointer(emit);
    LLVMValueRef size = LLVMConstInt(emit->i64, align_up(frame.size, GUEST_STACK_ALIGNMENT), false);
    LLVMValueRef bottom =
        reserve(lowering, top, size, frame.alignment > GUEST_STACK_ALIGNMENT ? frame.alignment : 1);
    if (frame.is_dynamic || frame.needs_pointer) {
        emit_set_stack_pointer(emit, bottom);
        lowering->stack_to_restore = top;
    }

    struct frame placed = {0};
    const struct pexe_body *body = &lowering->body;
    for (const struct pexe_instruction *member = body->instructions.items;
         member < terminator_of(body, 0); member++) {
        if (!is_frame_member(lowering, member))
            continue;
        uint32_t index = member->result - body->first_value_id;
        LLVMValueRef offset = constant_i32(emit, add_member(lowering, &placed, member));
        define_value(lowering, index, LLVMBuildAdd(lowering->builder, bottom, offset, ""));
    }
}

LLVMValueRef lower_dynamic_alloca(struct lowering *lowering, const struct pexe_instruction *alloca)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef size =
        LLVMBuildZExt(lowering->builder, use_operand(lowering, alloca, 0), emit->i64, "");
    uint32_t alignment =
        alignment_of(alloca) > GUEST_STACK_ALIGNMENT ? alignment_of(alloca) : GUEST_STACK_ALIGNMENT;
    LLVMValueRef bottom = reserve(lowering, emit_stack_pointer(emit), size, alignment);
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
