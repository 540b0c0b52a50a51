// Floating-point intrinsics. A pexe always rounds to nearest, and has no exception flags.
#include "simplify/operations/intrinsics.h"
#include "simplify/operations/operations.h"
#include "simplify/operations/reserved.h"

// Applies and, or or xor to the bits of a float.
static LLVMValueRef change_bits(struct rewriter *rewriter, LLVMOpcode opcode, LLVMValueRef value,
                                LLVMValueRef mask)
{
    return ir_from_bits(rewriter, binary(rewriter, opcode, ir_to_bits(rewriter, value), mask),
                        LLVMTypeOf(value));
}

static LLVMValueRef sign_mask(LLVMValueRef value)
{
    return ir_sign_bit(with_lane_bits(LLVMTypeOf(value), ir_lane_bits(LLVMTypeOf(value))));
}

// Subtracting from -0.0 would differ for NaN.
static LLVMValueRef flip_sign(struct rewriter *rewriter, LLVMValueRef fneg)
{
    LLVMValueRef value = LLVMGetOperand(fneg, 0);
    return change_bits(rewriter, LLVMXor, value, sign_mask(value));
}

void expand_fneg(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMFNeg, flip_sign);
}

static LLVMValueRef magnitude(struct rewriter *rewriter, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_short_float(lane_type(type)) ||
        (is_vector(type) && (lane_count(type) != 4 || ir_lane_bits(type) != 32)))
        return change_bits(rewriter, LLVMAnd, value, LLVMConstNot(sign_mask(value)));
    return IR_CALL(rewriter, ir_overload("llvm.fabs", type).name, type, value);
}

static LLVMValueRef with_sign_of(struct rewriter *rewriter, LLVMValueRef value, LLVMValueRef model)
{
    LLVMValueRef sign = binary(rewriter, LLVMAnd, ir_to_bits(rewriter, model), sign_mask(model));
    return change_bits(rewriter, LLVMOr, magnitude(rewriter, value), sign);
}

static LLVMValueRef is_nan(struct rewriter *rewriter, LLVMValueRef value)
{
    return compare_floats(rewriter, LLVMRealUNO, value, value);
}

LLVMValueRef expand_fabs(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return magnitude(rewriter, call->arguments[0]);
}

LLVMValueRef expand_sqrt(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return IR_CALL(rewriter, ir_overload("llvm.sqrt", call->type).name, call->type,
                   call->arguments[0]);
}

LLVMValueRef expand_copysign(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return with_sign_of(rewriter, call->arguments[0], call->arguments[1]);
}

LLVMValueRef expand_fmuladd(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef product = binary(rewriter, LLVMFMul, call->arguments[0], call->arguments[1]);
    return binary(rewriter, LLVMFAdd, product, call->arguments[2]);
}

// The variant is the predicate that picks the first argument. A NaN loses.
LLVMValueRef expand_minnum(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef left = call->arguments[0];
    LLVMValueRef right = call->arguments[1];
    LLVMValueRef wins = compare_floats(rewriter, (LLVMRealPredicate)call->variant, left, right);
    LLVMValueRef best = choose(rewriter, wins, left, right);
    return choose(rewriter, is_nan(rewriter, right), left, best);
}

// Likewise, but a NaN wins, and -0.0 is less than 0.0.
LLVMValueRef expand_minimum(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef left = call->arguments[0];
    LLVMValueRef right = call->arguments[1];
    LLVMValueRef wins = compare_floats(rewriter, (LLVMRealPredicate)call->variant, left, right);
    LLVMValueRef best = choose(rewriter, wins, left, right);
    LLVMValueRef tied = change_bits(rewriter, call->variant == LLVMRealOLT ? LLVMOr : LLVMAnd, left,
                                    ir_to_bits(rewriter, right));
    best = choose(rewriter, compare_floats(rewriter, LLVMRealOEQ, left, right), tied, best);
    return choose(rewriter, is_nan(rewriter, left), left, best);
}

// Likewise, but a NaN loses again.
LLVMValueRef expand_minimumnum(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    struct intrinsic_call numbers = *call;
    LLVMValueRef left = call->arguments[0];
    LLVMValueRef right = call->arguments[1];
    numbers.arguments[0] = choose(rewriter, is_nan(rewriter, left), right, left);
    numbers.arguments[1] = choose(rewriter, is_nan(rewriter, right), left, right);
    return expand_minimum(rewriter, &numbers);
}

// For both, the variant is an enum rounding. The first returns null for a type with no reserved
// operation, which a float or a double never is.
LLVMValueRef expand_rounding(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    static const char *const names[] = {[ROUND_TO_EVEN] = "round_nearest",
                                        [ROUND_DOWN] = "round_down",
                                        [ROUND_UP] = "round_up",
                                        [ROUND_TOWARD_ZERO] = "round_truncated",
                                        [ROUND_HALF_AWAY] = "round_truncated"};
    LLVMValueRef value = call->arguments[0];
    LLVMTypeRef type = LLVMTypeOf(value);
    struct shape shape;
    if (!find_held_shape(type, &shape))
        return NULL;
    if (call->variant == ROUND_HALF_AWAY) { // adding exactly a half would round 0.49999... up to 1
        double precision = (double)(UINT64_C(1) << ir_mantissa_bits(type));
        LLVMValueRef half = with_sign_of(rewriter, ir_real(type, 0.5 - 0.25 / precision), value);
        value = binary(rewriter, LLVMFAdd, value, half);
    }
    return call_operation(
        rewriter,
        &(struct operation_call){.name = names[call->variant], .type = type, .operands = {value}});
}

LLVMValueRef expand_rounding_to_integer(struct rewriter *rewriter,
                                        const struct intrinsic_call *call)
{
    return cast(rewriter, LLVMFPToSI, expand_rounding(rewriter, call), call->type);
}

LLVMValueRef expand_fma(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    struct operation_call fma = {.name = "fma", .type = call->type};
    memcpy(fma.operands, call->arguments, sizeof call->arguments);
    return call_operation(rewriter, &fma);
}

// Each class is a range of bit patterns, and the mask lists them in order of value after the NaNs.
LLVMValueRef expand_is_fpclass(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMTypeRef type = LLVMTypeOf(call->arguments[0]);
    uint64_t sign = UINT64_C(1) << (ir_lane_bits(type) - 1);
    uint64_t normal = UINT64_C(1) << ir_mantissa_bits(type);
    uint64_t infinity = sign - normal;
    // Where zero, subnormal, normal, infinity, signalling NaN and quiet NaN start.
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
    static const unsigned positive_bits[] = {6, 7, 8, 9, 0, 1};
    static const unsigned negative_bits[] = {5, 4, 3, 2, 0, 1};

    uint64_t mask = LLVMConstIntGetZExtValue(call->arguments[1]);
    LLVMValueRef bits = ir_to_bits(rewriter, call->arguments[0]);
    LLVMValueRef size = ir_binary_constant(rewriter, LLVMAnd, bits, (int64_t)(sign - 1));
    LLVMValueRef result = LLVMConstNull(call->type);
    for (size_t class = 0; class < COUNT_OF(positive_bits); class ++) {
        bool positive = mask >> positive_bits[class] & 1;
        bool negative = mask >> negative_bits[class] & 1;
        if (!positive && !negative)
            continue;
        LLVMValueRef distance =
            ir_binary_constant(rewriter, LLVMSub, positive && negative ? size : bits,
                               (int64_t)(starts[class] + (positive ? 0 : sign)));
        result = ir_combine(rewriter, LLVMOr, result,
                            compare_constant(rewriter, LLVMIntULT, distance,
                                             (int64_t)(starts[class + 1] - starts[class])));
    }
    return result;
}

// The variant is the plain conversion.
LLVMValueRef expand_saturating_conversion(struct rewriter *rewriter,
                                          const struct intrinsic_call *call)
{
    bool is_signed = call->variant == LLVMFPToSI;
    LLVMValueRef value = call->arguments[0];
    LLVMTypeRef type = LLVMTypeOf(value);
    double limit = 1;
    for (unsigned bit = is_signed ? 1 : 0; bit < ir_lane_bits(call->type); bit++)
        limit *= 2;
    LLVMValueRef lowest = is_signed ? ir_sign_bit(call->type) : LLVMConstNull(call->type);
    LLVMValueRef result = cast(rewriter, (LLVMOpcode)call->variant, value, call->type);
    LLVMValueRef is_low =
        compare_floats(rewriter, LLVMRealOLE, value, ir_real(type, is_signed ? -limit : 0));
    result = choose(rewriter, is_low, lowest, result);
    LLVMValueRef is_high = compare_floats(rewriter, LLVMRealOGE, value, ir_real(type, limit));
    result = choose(rewriter, is_high, LLVMConstNot(lowest), result);
    return choose(rewriter, is_nan(rewriter, value), LLVMConstNull(call->type), result);
}

LLVMValueRef expand_library_call(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef arguments[] = {call->arguments[0], call->arguments[1], call->arguments[2]};
    if (call->argument_count > 1 && is_integer(LLVMTypeOf(arguments[1]))) // ldexp's exponent
        arguments[1] = resize_as(rewriter, arguments[1], rewriter->i32, true);
    return call_math_library(rewriter, call->callee, arguments, call->argument_count);
}

LLVMValueRef expand_powi(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef base = call->arguments[0];
    if (!LLVMIsAConstantInt(call->arguments[1])) {
        LLVMValueRef arguments[] = {base,
                                    cast(rewriter, LLVMSIToFP, call->arguments[1], call->type)};
        return call_math_library(rewriter, call->callee, arguments, COUNT_OF(arguments));
    }
    int64_t exponent = LLVMConstIntGetSExtValue(call->arguments[1]);
    LLVMValueRef one = ir_real(call->type, 1);
    LLVMValueRef result = one;
    for (int64_t rest = exponent; rest != 0; rest /= 2) { // by repeated squaring
        if (rest % 2 != 0)
            result = result == one ? base : binary(rewriter, LLVMFMul, result, base);
        base = binary(rewriter, LLVMFMul, base, base);
    }
    return exponent < 0 ? binary(rewriter, LLVMFDiv, one, result) : result;
}

// For frexp, modf and sincos, whose intrinsics return a pair. The C function stores the second
// result through a pointer. The variant is 1 if it stores the first too, and 0 if it returns it.
LLVMValueRef expand_pair_call(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef firsts = LLVMGetUndef(ir_field_type(call->type, 0));
    LLVMValueRef seconds = LLVMGetUndef(ir_field_type(call->type, 1));
    LLVMTypeRef first_type = lane_type(LLVMTypeOf(firsts));
    LLVMTypeRef second_type = lane_type(LLVMTypeOf(seconds));
    LLVMTypeRef real = is_short_float(first_type) ? rewriter->double_type : first_type;
    LLVMTypeRef stored = is_integer(second_type) ? rewriter->i32 : real;
    bool stores_both = call->variant == 1;
    unsigned count = stores_both ? 3 : 2;
    LLVMValueRef arguments[3];
    for (unsigned i = 1; i < count; i++)
        arguments[i] = ir_stack_slot(rewriter, stored, 1);
    for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(firsts)); lane++) {
        arguments[0] =
            resize_float(rewriter, ir_get_lane(rewriter, call->arguments[0], lane), real);
        LLVMValueRef first = call_math_library(rewriter, call->callee, arguments, count);
        if (stores_both)
            first = LLVMBuildLoad2(rewriter->builder, stored, arguments[1], "");
        firsts = ir_set_lane(rewriter, firsts, lane, resize_float(rewriter, first, first_type));
        LLVMValueRef second = LLVMBuildLoad2(rewriter->builder, stored, arguments[count - 1], "");
        second = is_integer(stored) ? resize_as(rewriter, second, second_type, true)
                                    : resize_float(rewriter, second, second_type);
        seconds = ir_set_lane(rewriter, seconds, lane, second);
    }
    return ir_pair(rewriter, call->type, firsts, seconds);
}

LLVMValueRef expand_from_fp16(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMTypeRef half = LLVMHalfTypeInContext(rewriter->context);
    return resize_float(rewriter, ir_from_bits(rewriter, call->arguments[0], half), call->type);
}

LLVMValueRef expand_to_fp16(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMTypeRef half = LLVMHalfTypeInContext(rewriter->context);
    return ir_to_bits(rewriter, resize_float(rewriter, call->arguments[0], half));
}
