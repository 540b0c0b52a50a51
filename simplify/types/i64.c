// ExpandI64: all integer arithmetic is done in 32 bits. An i64 remains only where the outside sets
// the type: in an atomic operation, and across a call that may be to or from the IRT.
#include "simplify/ir/signatures.h"
#include "simplify/operations/intrinsics.h"
#include "simplify/types/types.h"

static bool is_i64(LLVMTypeRef type)
{
    return is_integer(type) && ir_lane_bits(type) == 64;
}

static LLVMTypeRef i64_in_memory(struct rewriter *rewriter, LLVMTypeRef type)
{
    (void)rewriter;
    return is_i64(type) ? NULL : type;
}

static LLVMValueRef low_word(struct rewriter *rewriter, LLVMValueRef value)
{
    return resize(rewriter, value, rewriter->i32);
}

static LLVMValueRef high_word(struct rewriter *rewriter, LLVMValueRef value)
{
    return low_word(rewriter, ir_binary_constant(rewriter, LLVMLShr, value, 32));
}

// A value that no double holds is rounded to odd, so that it is not rounded to nearest twice.
static LLVMValueRef fit_in_double(struct rewriter *rewriter, LLVMValueRef value, bool is_signed)
{
    const int64_t exact_limit = INT64_C(1) << (DOUBLE_MANTISSA + 1);
    const int64_t extra_bits = (INT64_C(1) << (63 - DOUBLE_MANTISSA)) - 1;
    LLVMValueRef sticky = ir_binary_constant(
        rewriter, LLVMAdd, ir_binary_constant(rewriter, LLVMAnd, value, extra_bits), extra_bits);
    LLVMValueRef odd =
        ir_binary_constant(rewriter, LLVMAnd, binary(rewriter, LLVMOr, value, sticky), ~extra_bits);
    LLVMValueRef biased = ir_binary_constant(rewriter, LLVMAdd, value, is_signed ? exact_limit : 0);
    LLVMValueRef is_exact =
        compare_constant(rewriter, LLVMIntULT, biased, is_signed ? 2 * exact_limit : exact_limit);
    return choose(rewriter, is_exact, value, odd);
}

static LLVMValueRef convert_to_float(struct rewriter *rewriter, LLVMValueRef conversion)
{
    LLVMTypeRef real = rewriter->double_type;
    LLVMValueRef value = LLVMGetOperand(conversion, 0);
    if (LLVMTypeOf(conversion) != real)
        value = fit_in_double(rewriter, value, ir_is_signed(conversion));
    LLVMValueRef high =
        cast(rewriter, LLVMGetInstructionOpcode(conversion), high_word(rewriter, value), real);
    high = binary(rewriter, LLVMFMul, high, ir_real(real, 0x1p32));
    LLVMValueRef low = cast(rewriter, LLVMUIToFP, low_word(rewriter, value), real);
    return resize_float(rewriter, binary(rewriter, LLVMFAdd, high, low), LLVMTypeOf(conversion));
}

static LLVMValueRef simplify_arithmetic(struct rewriter *rewriter, LLVMValueRef instruction)
{
    if (is_i64(LLVMTypeOf(instruction)))
        return simplify_by_result(rewriter, instruction);
    bool is_to_float = LLVMIsAUIToFPInst(instruction) || LLVMIsASIToFPInst(instruction);
    return is_to_float && is_i64(operand_type(instruction, 0))
               ? convert_to_float(rewriter, instruction)
               : NULL;
}

static LLVMValueRef cast_through_memory(struct rewriter *rewriter, LLVMValueRef bitcast)
{
    if (!is_i64(LLVMTypeOf(bitcast)) && !is_i64(operand_type(bitcast, 0)))
        return NULL;
    LLVMValueRef slot = ir_stack_slot(rewriter, rewriter->i64, 1);
    LLVMBuildStore(rewriter->builder, LLVMGetOperand(bitcast, 0), slot);
    return LLVMBuildLoad2(rewriter->builder, LLVMTypeOf(bitcast), slot, "");
}

static LLVMValueRef on_word(struct rewriter *rewriter, expansion *operation, LLVMValueRef word)
{
    const struct intrinsic_call call = {.type = rewriter->i32, .arguments = {word}};
    return operation(rewriter, &call);
}

// The count goes on into the second word if the first is zero.
static LLVMValueRef count_zeros(struct rewriter *rewriter, expansion *count, LLVMValueRef first,
                                LLVMValueRef second)
{
    LLVMValueRef further =
        ir_binary_constant(rewriter, LLVMAdd, on_word(rewriter, count, second), 32);
    LLVMValueRef nearer = on_word(rewriter, count, first);
    return choose(rewriter, compare_constant(rewriter, LLVMIntEQ, first, 0), further, nearer);
}

static LLVMValueRef split_bit_intrinsic(struct rewriter *rewriter, LLVMValueRef call)
{
    if (!is_i64(LLVMTypeOf(call)))
        return NULL;
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMValueRef low = low_word(rewriter, LLVMGetOperand(call, 0));
    LLVMValueRef high = high_word(rewriter, LLVMGetOperand(call, 0));
    if (ir_is_intrinsic(callee, "llvm.ctlz"))
        return resize(rewriter, count_zeros(rewriter, expand_ctlz, high, low), rewriter->i64);
    if (ir_is_intrinsic(callee, "llvm.cttz"))
        return resize(rewriter, count_zeros(rewriter, expand_cttz, low, high), rewriter->i64);
    bool is_swap = ir_is_intrinsic(callee, "llvm.bswap");
    expansion *operation = is_swap ? expand_bswap : expand_ctpop;
    low = resize(rewriter, on_word(rewriter, operation, low), rewriter->i64);
    high = resize(rewriter, on_word(rewriter, operation, high), rewriter->i64);
    return binary(rewriter, LLVMAdd, ir_binary_constant(rewriter, LLVMShl, low, is_swap ? 32 : 0),
                  high);
}

void expand_i64(struct rewriter *rewriter)
{
    static const char *const bit_intrinsics[] = {"llvm.ctlz", "llvm.cttz", "llvm.ctpop",
                                                 "llvm.bswap"};
    expand_large_integers(rewriter);
    if (rewriter->failed)
        return;
    promote_integers(rewriter);
    FOR_EACH_FUNCTION (function, rewriter->module)
        if (ir_is_local(function))
            ir_rewrite_signature(rewriter, function, i64_in_memory);
    ir_rewrite_all(rewriter, simplify_arithmetic);
    ir_rewrite(rewriter, LLVMBitCast, cast_through_memory);
    for (size_t i = 0; i < COUNT_OF(bit_intrinsics); i++)
        ir_rewrite_intrinsic(rewriter, bit_intrinsics[i], split_bit_intrinsic);
    split_into_words(rewriter, is_i64);
}
