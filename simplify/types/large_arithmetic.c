// The operations on wide integers that cannot be done a word at a time: division, and conversion to
// and from floats. They are rewritten as shifts, sums and comparisons of the same width, which
// large_integers.c then splits into words.
#include "simplify/operations/intrinsics.h"
#include "simplify/types/types.h"

static LLVMValueRef is_below_zero(struct rewriter *rewriter, LLVMValueRef value, bool is_signed)
{
    return is_signed ? compare_constant(rewriter, LLVMIntSLT, value, 0)
                     : LLVMConstNull(rewriter->i1);
}

// At most the width less one, so that it can be a shift count.
static LLVMValueRef normalizing_shift(struct rewriter *rewriter, LLVMValueRef value)
{
    return count_leading_zeros(rewriter, ir_binary_constant(rewriter, LLVMOr, value, 1));
}

// Long division, one bit a step. The dividend leaves a register at the top as the quotient enters
// it at the bottom.
static LLVMValueRef divide_unsigned(struct rewriter *rewriter, LLVMValueRef instruction,
                                    LLVMValueRef dividend, LLVMValueRef divisor, bool for_remainder)
{
    LLVMTypeRef type = LLVMTypeOf(dividend);
    unsigned width = ir_lane_bits(type);
    LLVMValueRef skipped = normalizing_shift(rewriter, dividend);
    dividend = binary(rewriter, LLVMShl, dividend, skipped);
    skipped = resize(rewriter, skipped, rewriter->i32);

    struct ir_loop loop = ir_begin_loop(rewriter, instruction);
    LLVMValueRef step = ir_loop_variable(rewriter, &loop, skipped);
    LLVMValueRef bits = ir_loop_variable(rewriter, &loop, dividend);
    LLVMValueRef rest = ir_loop_variable(rewriter, &loop, LLVMConstNull(type));
    // Doubling cannot overflow: the rest has no more bits than have been read of the dividend.
    LLVMValueRef doubled = ir_binary_constant(rewriter, LLVMShl, rest, 1);
    doubled =
        binary(rewriter, LLVMOr, doubled, ir_binary_constant(rewriter, LLVMLShr, bits, width - 1));
    LLVMValueRef fits = compare(rewriter, LLVMIntUGE, doubled, divisor);
    LLVMValueRef remainder =
        choose(rewriter, fits, binary(rewriter, LLVMSub, doubled, divisor), doubled);
    LLVMValueRef quotient = ir_binary_constant(rewriter, LLVMShl, bits, 1);
    quotient = binary(rewriter, LLVMOr, quotient, resize(rewriter, fits, type));
    LLVMValueRef next_step = ir_binary_constant(rewriter, LLVMAdd, step, 1);
    LLVMAddIncoming(step, &next_step, &loop.body, 1);
    LLVMAddIncoming(bits, &quotient, &loop.body, 1);
    LLVMAddIncoming(rest, &remainder, &loop.body, 1);
    ir_end_loop(rewriter, &loop, compare_constant(rewriter, LLVMIntEQ, next_step, width));
    return for_remainder ? remainder : quotient;
}

static LLVMValueRef divide(struct rewriter *rewriter, LLVMValueRef instruction, bool for_remainder)
{
    LLVMValueRef dividend = LLVMGetOperand(instruction, 0);
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    ir_trap_if(rewriter, compare_constant(rewriter, LLVMIntEQ, divisor, 0), instruction);
    LLVMValueRef dividend_sign = is_below_zero(rewriter, dividend, ir_is_signed(instruction));
    LLVMValueRef divisor_sign = is_below_zero(rewriter, divisor, ir_is_signed(instruction));
    dividend = negate_if(rewriter, dividend_sign, dividend);
    divisor = negate_if(rewriter, divisor_sign, divisor);
    LLVMValueRef result = divide_unsigned(rewriter, instruction, dividend, divisor, for_remainder);
    return negate_if(rewriter,
                     for_remainder ? dividend_sign
                                   : binary(rewriter, LLVMXor, dividend_sign, divisor_sign),
                     result);
}

// The top 64 bits are converted, with a last bit that stands for all the others, and then scaled.
static LLVMValueRef to_float(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    int64_t dropped = ir_lane_bits(LLVMTypeOf(value)) - 64;
    LLVMValueRef sign = is_below_zero(rewriter, value, ir_is_signed(instruction));
    value = negate_if(rewriter, sign, value);
    LLVMValueRef shift = normalizing_shift(rewriter, value);
    value = binary(rewriter, LLVMShl, value, shift);
    LLVMValueRef is_inexact =
        compare_constant(rewriter, LLVMIntNE, ir_binary_constant(rewriter, LLVMShl, value, 64), 0);
    LLVMValueRef top =
        resize(rewriter, ir_binary_constant(rewriter, LLVMLShr, value, dropped), rewriter->i64);
    top = binary(rewriter, LLVMOr, top, resize(rewriter, is_inexact, rewriter->i64));
    LLVMValueRef rounded = cast(rewriter, LLVMUIToFP, top, LLVMTypeOf(instruction));

    LLVMValueRef exponent = binary(rewriter, LLVMSub, ir_integer(rewriter->i64, dropped),
                                   resize(rewriter, shift, rewriter->i64));
    exponent = extreme(rewriter, LLVMIntSLT, exponent, ir_integer(rewriter->i64, DOUBLE_BIAS));
    LLVMValueRef scale = ir_power_of_two(rewriter, exponent, 0);
    scale = choose(rewriter, sign,
                   binary(rewriter, LLVMFMul, scale, ir_real(rewriter->double_type, -1)), scale);
    LLVMValueRef result =
        binary(rewriter, LLVMFMul, resize_float(rewriter, rounded, rewriter->double_type), scale);
    return resize_float(rewriter, result, LLVMTypeOf(instruction));
}

static LLVMValueRef from_float(struct rewriter *rewriter, LLVMValueRef instruction)
{
    const int64_t implicit_bit = INT64_C(1) << DOUBLE_MANTISSA;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef bits = ir_to_bits(
        rewriter, resize_float(rewriter, LLVMGetOperand(instruction, 0), rewriter->double_type));
    LLVMValueRef significand = ir_binary_constant(
        rewriter, LLVMOr, ir_binary_constant(rewriter, LLVMAnd, bits, implicit_bit - 1),
        implicit_bit);
    LLVMValueRef exponent =
        ir_binary_constant(rewriter, LLVMLShr,
                           ir_binary_constant(rewriter, LLVMAnd, bits, INT64_MAX), DOUBLE_MANTISSA);
    exponent = ir_binary_constant(rewriter, LLVMSub, exponent, DOUBLE_BIAS + DOUBLE_MANTISSA);

    LLVMValueRef up = extreme(rewriter, LLVMIntSGT, exponent, LLVMConstNull(rewriter->i64));
    LLVMValueRef down = binary(rewriter, LLVMSub, up, exponent);
    down = extreme(rewriter, LLVMIntULT, down, ir_integer(rewriter->i64, 63));
    LLVMValueRef result = resize(rewriter, binary(rewriter, LLVMLShr, significand, down), type);
    result = binary(rewriter, LLVMShl, result, resize(rewriter, up, type));
    return negate_if(rewriter, is_below_zero(rewriter, bits, true), result);
}

LLVMValueRef simplify_by_result(struct rewriter *rewriter, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMUDiv:
    case LLVMSDiv: return divide(rewriter, instruction, false);
    case LLVMURem:
    case LLVMSRem: return divide(rewriter, instruction, true);
    case LLVMFPToUI:
    case LLVMFPToSI: return from_float(rewriter, instruction);
    default: return NULL;
    }
}

LLVMValueRef simplify_large_operation(struct rewriter *rewriter, LLVMValueRef instruction)
{
    if (is_large_integer(LLVMTypeOf(instruction)))
        return simplify_by_result(rewriter, instruction);
    bool is_to_float = LLVMIsAUIToFPInst(instruction) || LLVMIsASIToFPInst(instruction);
    return is_to_float && is_large_integer(operand_type(instruction, 0))
               ? to_float(rewriter, instruction)
               : NULL;
}
