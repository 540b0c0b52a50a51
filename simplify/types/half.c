// A half or a bfloat is kept as an i16. Arithmetic is done in double, which has so many more bits
// that rounding twice gives the same result as rounding once.
#include "simplify/ir/signatures.h"
#include "simplify/ir/split.h"
#include "simplify/types/types.h"

enum {
    SIGN = 0x8000,
    SIGN_DISTANCE = 64 - 16
};

struct format {
    int64_t mantissa, bias, infinity;
};

static struct format format_of(LLVMTypeRef type)
{
    int64_t mantissa = ir_mantissa_bits(type);
    return (struct format){mantissa, (SIGN >> (mantissa + 1)) - 1, SIGN - (1 << mantissa)};
}

// Subnormal numbers have the scale of the smallest normal ones.
static LLVMValueRef at_least_one(struct rewriter *rewriter, LLVMValueRef exponent)
{
    return extreme(rewriter, LLVMIntSGT, exponent, ir_integer(rewriter->i64, 1));
}

// What an exponent adds to a significand, implicit bit included, to make the encoding.
static LLVMValueRef exponent_bits(struct rewriter *rewriter, LLVMValueRef exponent,
                                  struct format format)
{
    return ir_binary_constant(rewriter, LLVMShl, ir_binary_constant(rewriter, LLVMSub, exponent, 1),
                              format.mantissa);
}

static LLVMValueRef to_double(struct rewriter *rewriter, LLVMValueRef value)
{
    struct format format = format_of(LLVMTypeOf(value));
    LLVMValueRef bits = resize(rewriter, ir_to_bits(rewriter, value), rewriter->i64);
    LLVMValueRef size = ir_binary_constant(rewriter, LLVMAnd, bits, SIGN - 1);
    LLVMValueRef exponent =
        at_least_one(rewriter, ir_binary_constant(rewriter, LLVMLShr, size, format.mantissa));
    LLVMValueRef significand =
        binary(rewriter, LLVMSub, size, exponent_bits(rewriter, exponent, format));
    LLVMValueRef unit = ir_power_of_two(rewriter, exponent, -format.bias - format.mantissa);
    LLVMValueRef finite = binary(
        rewriter, LLVMFMul, cast(rewriter, LLVMSIToFP, significand, rewriter->double_type), unit);
    finite = ir_to_bits(rewriter, finite);

    LLVMValueRef special =
        ir_binary_constant(rewriter, LLVMShl, size, DOUBLE_MANTISSA - format.mantissa);
    special = ir_binary_constant(rewriter, LLVMOr, special, INT64_C(0x7ff) << DOUBLE_MANTISSA);
    LLVMValueRef result = choose(
        rewriter, compare_constant(rewriter, LLVMIntULT, size, format.infinity), finite, special);
    LLVMValueRef sign = ir_binary_constant(rewriter, LLVMAnd, bits, SIGN);
    sign = ir_binary_constant(rewriter, LLVMShl, sign, SIGN_DISTANCE);
    return ir_from_bits(rewriter, binary(rewriter, LLVMOr, result, sign), rewriter->double_type);
}

// Adding a power of two whose last place is the result's has the processor do the rounding.
static LLVMValueRef from_double(struct rewriter *rewriter, LLVMValueRef value, LLVMTypeRef type)
{
    struct format format = format_of(type);
    LLVMValueRef bits = ir_to_bits(rewriter, value);
    LLVMValueRef size = ir_binary_constant(rewriter, LLVMAnd, bits, INT64_MAX);
    LLVMValueRef exponent = ir_binary_constant(rewriter, LLVMLShr, size, DOUBLE_MANTISSA);
    exponent = at_least_one(
        rewriter, ir_binary_constant(rewriter, LLVMAdd, exponent, format.bias - DOUBLE_BIAS));
    LLVMValueRef big =
        ir_power_of_two(rewriter, exponent, DOUBLE_MANTISSA - format.bias - format.mantissa);
    LLVMValueRef sum =
        binary(rewriter, LLVMFAdd, ir_from_bits(rewriter, size, rewriter->double_type), big);
    sum = ir_to_bits(rewriter, sum);
    LLVMValueRef significand = binary(rewriter, LLVMSub, sum, ir_to_bits(rewriter, big));
    LLVMValueRef result =
        binary(rewriter, LLVMAdd, significand, exponent_bits(rewriter, exponent, format));

    result = choose(rewriter, compare_constant(rewriter, LLVMIntSGT, exponent, 2 * format.bias),
                    ir_integer(rewriter->i64, format.infinity), result);
    result =
        choose(rewriter, compare_floats(rewriter, LLVMRealUNO, value, value),
               ir_integer(rewriter->i64, format.infinity | 1 << (format.mantissa - 1)), result);
    LLVMValueRef sign = ir_binary_constant(rewriter, LLVMLShr, bits, SIGN_DISTANCE);
    result = binary(rewriter, LLVMOr, result, ir_binary_constant(rewriter, LLVMAnd, sign, SIGN));
    return ir_from_bits(rewriter, resize(rewriter, result, with_lane_bits(type, 16)), type);
}

// Afterwards a short float is only bitcast and moved.
static LLVMValueRef compute_in_double(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (!ir_is_binary(opcode) && opcode != LLVMFCmp && opcode != LLVMFNeg &&
        (!ir_is_cast(opcode) || opcode == LLVMBitCast))
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (!is_short_float(type) && !is_short_float(operand_type(instruction, 0)))
        return NULL;
    LLVMValueRef operands[2] = {0};
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        operands[i] = LLVMGetOperand(instruction, i);
        if (is_short_float(LLVMTypeOf(operands[i])))
            operands[i] = to_double(rewriter, operands[i]);
    }
    LLVMTypeRef wide = is_short_float(type) ? rewriter->double_type : type;
    LLVMValueRef result = opcode == LLVMFPExt || opcode == LLVMFPTrunc
                              ? resize_float(rewriter, operands[0], wide)
                              : ir_repeat(rewriter, instruction, operands[0], operands[1], wide);
    return is_short_float(type) ? from_double(rewriter, result, type) : result;
}

static LLVMTypeRef pass_as_integer(struct rewriter *rewriter, LLVMTypeRef type)
{
    return is_short_float(type) ? rewriter->i32 : type;
}

void promote_half(struct rewriter *rewriter)
{
    ir_rewrite_signatures(rewriter, pass_as_integer);
    ir_rewrite_all(rewriter, compute_in_double);
    split_into_bits(rewriter, is_short_float);
}
