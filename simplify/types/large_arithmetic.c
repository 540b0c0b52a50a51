// The operations on wide integers that cannot be done a word at a time: division, and conversion to
// and from floats. They are rewritten as simpler operations of the same width, which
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

// The type of the words that a value will be split into.
static LLVMTypeRef word_of(struct rewriter *rewriter, LLVMValueRef value)
{
    return is_large_integer(LLVMTypeOf(value)) ? rewriter->i64 : rewriter->i32;
}

// The leading bits of a value, in a word, and how far it was shifted left to bring them to the top.
struct head {
    LLVMValueRef bits, shift;
};

static struct head head_of(struct rewriter *rewriter, LLVMValueRef value, int64_t count)
{
    LLVMTypeRef word = word_of(rewriter, value);
    LLVMValueRef shift = normalizing_shift(rewriter, value);
    LLVMValueRef bits =
        ir_binary_constant(rewriter, LLVMLShr, binary(rewriter, LLVMShl, value, shift),
                           ir_lane_bits(LLVMTypeOf(value)) - count);
    return (struct head){resize(rewriter, bits, word), resize(rewriter, shift, word)};
}

// An integer, factor * 2^exponent.
struct scaled {
    LLVMValueRef factor, exponent;
};

// Divides the first word of the rest by the first half word of the divisor, which is rounded up. So
// the result is never more than the quotient, and has almost half a word right. It is at least 1.
static struct scaled estimate_quotient(struct rewriter *rewriter, LLVMValueRef rest,
                                       struct head divisor)
{
    LLVMTypeRef word = word_of(rewriter, rest);
    int64_t word_bits = ir_lane_bits(word);
    struct head dividend = head_of(rewriter, rest, word_bits);
    LLVMValueRef factor = binary(rewriter, LLVMUDiv, dividend.bits,
                                 ir_binary_constant(rewriter, LLVMAdd, divisor.bits, 1));
    LLVMValueRef exponent = ir_binary_constant(
        rewriter, LLVMSub, binary(rewriter, LLVMSub, divisor.shift, dividend.shift), word_bits / 2);
    LLVMValueRef up = extreme(rewriter, LLVMIntSGT, exponent, LLVMConstNull(word));
    LLVMValueRef down = extreme(rewriter, LLVMIntULT, binary(rewriter, LLVMSub, up, exponent),
                                ir_integer(word, word_bits - 1));
    factor = binary(rewriter, LLVMLShr, factor, down);
    return (struct scaled){extreme(rewriter, LLVMIntUGT, factor, ir_integer(word, 1)), up};
}

// Long division: each step takes a multiple of the divisor from what is left of the dividend.
static LLVMValueRef divide_unsigned(struct rewriter *rewriter, LLVMValueRef instruction,
                                    LLVMValueRef dividend, LLVMValueRef divisor, bool for_remainder)
{
    LLVMTypeRef type = LLVMTypeOf(dividend), word = word_of(rewriter, dividend);
    struct head divisor_head = head_of(rewriter, divisor, ir_lane_bits(word) / 2);

    struct ir_loop loop = ir_begin_loop(rewriter, instruction);
    LLVMValueRef rest = ir_loop_variable(rewriter, &loop, dividend);
    LLVMValueRef sum = ir_loop_variable(rewriter, &loop, LLVMConstNull(type));
    struct scaled step = estimate_quotient(rewriter, rest, divisor_head);
    LLVMValueRef factor = choose(rewriter, compare(rewriter, LLVMIntUGE, rest, divisor),
                                 step.factor, LLVMConstNull(word));
    factor = resize(rewriter, factor, type);
    LLVMValueRef exponent = resize(rewriter, step.exponent, type);
    LLVMValueRef taken =
        binary(rewriter, LLVMShl, binary(rewriter, LLVMMul, factor, divisor), exponent);
    LLVMValueRef remainder = binary(rewriter, LLVMSub, rest, taken);
    LLVMValueRef quotient =
        binary(rewriter, LLVMAdd, sum, binary(rewriter, LLVMShl, factor, exponent));
    LLVMAddIncoming(rest, &remainder, &loop.body, 1);
    LLVMAddIncoming(sum, &quotient, &loop.body, 1);
    ir_end_loop(rewriter, &loop, compare(rewriter, LLVMIntULT, remainder, divisor));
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
