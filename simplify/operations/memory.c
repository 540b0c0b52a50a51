// Addresses, allocas and alignments.
#include "simplify/ir/attributes.h"
#include "simplify/operations/operations.h"

static LLVMValueRef scale(struct rewriter *rewriter, LLVMValueRef count, LLVMTypeRef type)
{
    uint32_t size = (uint32_t)LLVMABISizeOfType(rewriter->layout, type);
    return ir_binary_constant(rewriter, LLVMMul, count, size);
}

// The constant is added last, where the translator can fold it into the access.
static LLVMValueRef expand_address(struct rewriter *rewriter, LLVMValueRef instruction)
{
    if (is_vector(LLVMTypeOf(instruction)))
        return NULL; // ScalarizeVectors makes one for each lane
    LLVMValueRef address = ir_to_bits(rewriter, LLVMGetOperand(instruction, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(instruction);
    uint64_t offset = 0;
    for (unsigned position = 1; position < ir_operand_count(instruction); position++) {
        LLVMValueRef index = LLVMGetOperand(instruction, position);
        if (position > 1 && is_kind(type, LLVMStructTypeKind)) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            offset += ir_field_offset(rewriter, type, field);
            type = ir_field_type(type, field);
            continue;
        }
        if (position > 1)
            type = LLVMGetElementType(type);
        LLVMValueRef step = scale(rewriter, resize_as(rewriter, index, rewriter->i32, true), type);
        if (LLVMIsAConstantInt(step))
            offset += LLVMConstIntGetZExtValue(step);
        else
            address = ir_combine(rewriter, LLVMAdd, address, step);
    }
    address = ir_binary_constant(rewriter, LLVMAdd, address, (int32_t)offset);
    return ir_from_bits(rewriter, address, LLVMTypeOf(instruction));
}

void expand_get_element_ptr(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMGetElementPtr, expand_address);
}

static LLVMValueRef allocate_bytes(struct rewriter *rewriter, LLVMValueRef alloca)
{
    LLVMTypeRef type = LLVMGetAllocatedType(alloca);
    if (LLVMABISizeOfType(rewriter->layout, type) > UINT32_MAX) {
        ir_reject(rewriter, alloca, "a local variable is larger than the address space");
        return NULL;
    }
    LLVMValueRef count = LLVMGetOperand(alloca, 0);
    LLVMValueRef size = scale(rewriter, resize(rewriter, count, rewriter->i32), type);
    if (LLVMIsNull(size)) // the ABI leaves an empty alloca undefined
        size = ir_integer(rewriter->i32, 1);
    if (size == count && type == rewriter->i8)
        return NULL;
    LLVMValueRef bytes = LLVMBuildArrayAlloca(rewriter->builder, rewriter->i8, size, "");
    LLVMSetAlignment(bytes, LLVMGetAlignment(alloca));
    return bytes;
}

void simplify_allocas(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMAlloca, allocate_bytes);
}

static LLVMValueRef canonicalize_mem_intrinsic(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const char *name = ir_is_intrinsic(callee, "llvm.memset")    ? "llvm.memset.p0.i32"
                       : ir_is_intrinsic(callee, "llvm.memmove") ? "llvm.memmove.p0.p0.i32"
                                                                 : "llvm.memcpy.p0.p0.i32";
    if (callee == LLVMGetNamedFunction(rewriter->module, name))
        return NULL;
    return IR_CALL(
        rewriter, name, rewriter->void_type, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
        resize(rewriter, LLVMGetOperand(call, 2), rewriter->i32), LLVMGetOperand(call, 3));
}

void canonicalize_mem_intrinsics(struct rewriter *rewriter)
{
    static const char *const names[] = {"llvm.memcpy", "llvm.memcpy.inline", "llvm.memmove",
                                        "llvm.memset", "llvm.memset.inline"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ir_rewrite_intrinsic(rewriter, names[i], canonicalize_mem_intrinsic);
}

// A vector keeps what FixVectorLoadStoreAlignment gave it.
static void normalize_access(LLVMValueRef access, LLVMTypeRef type)
{
    if (is_vector(type))
        return;
    unsigned natural = ir_lane_bits(type) / 8;
    bool may_be_natural = is_kind(type, LLVMFloatTypeKind) || is_kind(type, LLVMDoubleTypeKind) ||
                          LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
    LLVMSetAlignment(access, may_be_natural && LLVMGetAlignment(access) >= natural ? natural : 1);
}

static LLVMValueRef normalize(struct rewriter *rewriter, LLVMValueRef instruction)
{
    (void)rewriter;
    if (LLVMIsALoadInst(instruction)) {
        normalize_access(instruction, LLVMTypeOf(instruction));
    } else if (LLVMIsAStoreInst(instruction)) {
        normalize_access(instruction, operand_type(instruction, 0));
    } else if (LLVMIsAMemIntrinsic(instruction)) {
        ir_remove_attribute(instruction, PARAMETER_ATTRIBUTES(0), "align");
        ir_remove_attribute(instruction, PARAMETER_ATTRIBUTES(1), "align");
    }
    return NULL;
}

void normalize_alignment(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, normalize);
}
