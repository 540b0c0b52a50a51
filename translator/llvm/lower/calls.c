// Calls and returns.
#include "translator/llvm/lower/lowering.h"

static LLVMValueRef load_routine_field(struct lowering *lowering, LLVMValueRef index, size_t field)
{
    struct emitter *emit = lowering->emit;
    LLVMTypeRef entry_type = LLVMArrayType2(emit->i8, sizeof(struct image_routine));
    LLVMValueRef entry = LLVMBuildGEP2(lowering->builder, entry_type, emit->image, &index, 1, "");
    return LLVMBuildLoad2(lowering->builder, emit->i32,
                          emit_offset(emit, entry, (int64_t)(IMAGE_ROUTINE_TABLE_OFFSET + field)),
                          "");
}

static void leave_if(struct lowering *lowering, LLVMValueRef condition, LLVMBasicBlockRef exit)
{
    LLVMBasicBlockRef next = insert_block(lowering);
    emit_unlikely_branch(lowering->emit, condition, exit, next);
    LLVMPositionBuilderAtEnd(lowering->builder, next);
}

// A pointer to a function of the expected signature leads straight to its code. Any other leads
// to that signature's packer, and the sandbox sorts the call out.
static LLVMValueRef resolve_pointer(struct lowering *lowering, LLVMValueRef pointer,
                                    uint32_t signature)
{
    struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef mismatch = append_block(emit, lowering->function),
                      call = insert_block(lowering);

    // Rotating makes a pointer between two functions a very large index.
    LLVMValueRef offset =
        LLVMBuildSub(builder, LLVMBuildZExtOrBitCast(builder, pointer, emit->address, ""),
                     LLVMConstInt(emit->address, GUEST_FUNCTION_BASE, false), "");
    LLVMValueRef stride_bits =
        LLVMConstInt(emit->address, (unsigned)__builtin_ctz(GUEST_FUNCTION_STRIDE), false);
    LLVMValueRef index =
        emit_operation(emit, "llvm.fshr", (LLVMValueRef[]){offset, offset, stride_bits}, 3);
    LLVMValueRef count = LLVMConstInt(emit->address, emit->program->function_count, false);
    leave_if(lowering, LLVMBuildICmp(builder, LLVMIntUGE, index, count, ""), mismatch);

    LLVMValueRef adapter =
        load_routine_field(lowering, index, offsetof(struct image_routine, adapter));
    LLVMValueRef expected =
        constant_i32(emit, program_glue_routine(emit->program, ROUTINE_ADAPTER, signature));
    leave_if(lowering, LLVMBuildICmp(builder, LLVMIntNE, adapter, expected, ""), mismatch);

    LLVMValueRef code_offset =
        load_routine_field(lowering, index, offsetof(struct image_routine, code));
    LLVMBasicBlockRef match = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, call);

    LLVMPositionBuilderAtEnd(builder, mismatch);
    LLVMBuildStore(builder, pointer, THREAD_FIELD(emit, callee));
    LLVMValueRef packer = LLVMConstInt(
        emit->address, program_glue_routine(emit->program, ROUTINE_PACKER, signature), false);
    LLVMValueRef packer_offset =
        load_routine_field(lowering, packer, offsetof(struct image_routine, code));
    // Otherwise LLVM merges the two loads, and the usual path must compute an address for that.
    LLVMSetVolatile(packer_offset, true);
    LLVMBuildBr(builder, call);

    LLVMPositionBuilderAtEnd(builder, call);
    LLVMValueRef chosen = LLVMBuildPhi(builder, emit->i32, "");
    LLVMAddIncoming(chosen, (LLVMValueRef[]){code_offset, packer_offset},
                    (LLVMBasicBlockRef[]){match, mismatch}, 2);
    chosen = LLVMBuildZExtOrBitCast(builder, chosen, emit->address, "");
    return LLVMBuildGEP2(builder, emit->i8, emit->image, &chosen, 1, "");
}

LLVMValueRef lower_call(struct lowering *lowering, const struct pexe_instruction *call)
{
    struct emitter *emit = lowering->emit;
    enum pexe_intrinsic intrinsic =
        pexe_called_intrinsic(emit->program->module, &lowering->body, call);
    if (intrinsic != PEXE_NOT_INTRINSIC)
        return lower_intrinsic(lowering, call, intrinsic);

    uint32_t count = call->operand_count - 1;
    AUTO_FREE LLVMValueRef *arguments = allocate(count, sizeof *arguments);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = use_operand(lowering, call, i + 1);
    LLVMValueRef result = lower_operation(lowering, call, arguments);
    if (result)
        return result;

    uint32_t target = pexe_operand(&lowering->body, call, 0);
    LLVMValueRef callee =
        call->opcode == PEXE_CALL
            ? choose_callee(lowering, target)
            : resolve_pointer(lowering, use_value(lowering, target), call->detail);
    // A callee never sees the native frame, so the pexe's mark is safe to pass on.
    return emit_guest_call(emit, call->detail, callee, arguments, call->is_tail_call);
}

void lower_return(struct lowering *lowering, LLVMValueRef result)
{
    if (lowering->guest_frame.calls_setjmp) {
        emit_resumable_return(lowering, result);
        return;
    }
    if (lowering->stack_to_restore)
        emit_set_stack_pointer(lowering->emit, lowering->stack_to_restore);
    emit_guest_return(lowering->emit, lowering->signature->result, result);
}
