// Integer intrinsics, at any width.
#include "simplify/operations/intrinsics.h"
#include "simplify/operations/operations.h"

#include <string.h>

static unsigned width_of(LLVMValueRef value)
{
    return ir_lane_bits(LLVMTypeOf(value));
}

static LLVMValueRef to_width(struct rewriter *rewriter, LLVMValueRef value, unsigned bits)
{
    return resize(rewriter, value, with_lane_bits(LLVMTypeOf(value), bits));
}

static LLVMValueRef is_negative(struct rewriter *rewriter, LLVMValueRef value)
{
    return compare_constant(rewriter, LLVMIntSLT, value, 0);
}

// As in llvm.sadd.sat and llvm.smul.with.overflow.
static bool is_named_signed(LLVMValueRef intrinsic)
{
    return ir_name(intrinsic)[sizeof "llvm." - 1] == 's';
}

LLVMValueRef expand_abs(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return negate_if(rewriter, is_negative(rewriter, call->arguments[0]), call->arguments[0]);
}

// The variant is the predicate that picks the first argument.
LLVMValueRef expand_extreme(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return extreme(rewriter, (LLVMIntPredicate)call->variant, call->arguments[0],
                   call->arguments[1]);
}

// The variant is the predicate for "less".
LLVMValueRef expand_three_way_compare(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMIntPredicate less = (LLVMIntPredicate)call->variant;
    LLVMValueRef above = compare(rewriter, less, call->arguments[1], call->arguments[0]);
    LLVMValueRef below = compare(rewriter, less, call->arguments[0], call->arguments[1]);
    return choose(rewriter, below, ir_integer(call->type, -1), resize(rewriter, above, call->type));
}

// Shifts one value, and fills the gap with bits from the other. The variant is the direction.
LLVMValueRef expand_funnel_shift(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    bool is_left = call->variant == LLVMShl;
    LLVMValueRef kept = call->arguments[is_left ? 0 : 1];
    LLVMValueRef other = call->arguments[is_left ? 1 : 0];
    unsigned width = width_of(kept);
    bool can_mask = (width & (width - 1)) == 0;
    LLVMValueRef count = can_mask
                             ? ir_binary_constant(rewriter, LLVMAnd, call->arguments[2], width - 1)
                             : ir_binary_constant(rewriter, LLVMURem, call->arguments[2], width);
    if (LLVMIsNull(count))
        return kept;
    bool is_rotate = can_mask && kept == other;
    LLVMValueRef rest =
        is_rotate
            ? ir_binary_constant(rewriter, LLVMAnd,
                                 LLVMBuildNeg(rewriter->builder, call->arguments[2], ""), width - 1)
            : binary(rewriter, LLVMSub, ir_integer(call->type, width), count);
    LLVMValueRef near = binary(rewriter, is_left ? LLVMShl : LLVMLShr, kept, count);
    LLVMValueRef far = binary(rewriter, is_left ? LLVMLShr : LLVMShl, other, rest);
    LLVMValueRef joined = binary(rewriter, LLVMOr, near, far);
    if (is_rotate || LLVMIsAConstantInt(count))
        return joined;
    return choose(rewriter, compare_constant(rewriter, LLVMIntEQ, count, 0), kept, joined);
}

struct checked {
    LLVMValueRef value, overflowed;
};

static struct checked multiply_checked(struct rewriter *rewriter, bool is_signed, LLVMValueRef left,
                                       LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMTypeRef wide = with_lane_bits(type, 2 * ir_lane_bits(type));
    left = resize_as(rewriter, left, wide, is_signed);
    right = resize_as(rewriter, right, wide, is_signed);
    LLVMValueRef product = binary(rewriter, LLVMMul, left, right);
    LLVMValueRef value = resize(rewriter, product, type);
    return (struct checked){
        value, is_signed
                   ? compare(rewriter, LLVMIntNE, product, resize_as(rewriter, value, wide, true))
                   : compare(rewriter, LLVMIntUGT, product, ir_low_bits(wide, ir_lane_bits(type)))};
}

static struct checked compute_checked(struct rewriter *rewriter, LLVMOpcode opcode, bool is_signed,
                                      LLVMValueRef left, LLVMValueRef right)
{
    if (opcode == LLVMMul)
        return multiply_checked(rewriter, is_signed, left, right);
    LLVMValueRef value = binary(rewriter, opcode, left, right);
    if (!is_signed)
        return (struct checked){value, opcode == LLVMAdd
                                           ? compare(rewriter, LLVMIntULT, value, left)
                                           : compare(rewriter, LLVMIntULT, left, right)};
    // A sum overflows if its sign differs from both operands'. A difference is that, rearranged.
    LLVMValueRef first = binary(rewriter, LLVMXor, value, left);
    LLVMValueRef second = binary(rewriter, LLVMXor, opcode == LLVMAdd ? value : left, right);
    return (struct checked){value, is_negative(rewriter, binary(rewriter, LLVMAnd, first, second))};
}

static LLVMValueRef expand_with_overflow(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMOpcode opcode = LLVMMul;
    if (strstr(ir_name(callee), "add."))
        opcode = LLVMAdd;
    else if (strstr(ir_name(callee), "sub."))
        opcode = LLVMSub;
    struct checked result = compute_checked(rewriter, opcode, is_named_signed(callee),
                                            LLVMGetOperand(call, 0), LLVMGetOperand(call, 1));
    return ir_pair(rewriter, LLVMTypeOf(call), result.value, result.overflowed);
}

void expand_arith_with_overflow(struct rewriter *rewriter)
{
    static const char *const names[] = {
        "llvm.sadd.with.overflow", "llvm.ssub.with.overflow", "llvm.smul.with.overflow",
        "llvm.uadd.with.overflow", "llvm.usub.with.overflow", "llvm.umul.with.overflow",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ir_rewrite_intrinsic(rewriter, names[i], expand_with_overflow);
}

// The signed limit on the same side of zero as the value.
static LLVMValueRef signed_limit(struct rewriter *rewriter, LLVMValueRef value)
{
    LLVMValueRef lowest = ir_sign_bit(LLVMTypeOf(value));
    return choose(rewriter, is_negative(rewriter, value), lowest, LLVMConstNot(lowest));
}

// The variant is the opcode.
LLVMValueRef expand_saturating(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    bool is_signed = is_named_signed(call->callee);
    struct checked result = compute_checked(rewriter, (LLVMOpcode)call->variant, is_signed,
                                            call->arguments[0], call->arguments[1]);
    LLVMValueRef limit = is_signed ? signed_limit(rewriter, call->arguments[0])
                                   : ir_integer(call->type, call->variant == LLVMAdd ? -1 : 0);
    return choose(rewriter, result.overflowed, limit, result.value);
}

// The variant is the shift that undoes this one.
LLVMValueRef expand_saturating_shift(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef value = call->arguments[0];
    LLVMValueRef shifted = binary(rewriter, LLVMShl, value, call->arguments[1]);
    LLVMValueRef back = binary(rewriter, (LLVMOpcode)call->variant, shifted, call->arguments[1]);
    LLVMValueRef limit =
        call->variant == LLVMAShr ? signed_limit(rewriter, value) : ir_integer(call->type, -1);
    return choose(rewriter, compare(rewriter, LLVMIntEQ, back, value), shifted, limit);
}

// A product without carries: long multiplication with xor in place of addition.
LLVMValueRef expand_clmul(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef product = LLVMConstNull(call->type);
    for (unsigned bit = 0; bit < ir_lane_bits(call->type); bit++) {
        LLVMValueRef mask = ir_binary_constant(rewriter, LLVMShl, ir_integer(call->type, 1), bit);
        LLVMValueRef digit = binary(rewriter, LLVMAnd, call->arguments[1], mask);
        product = binary(rewriter, LLVMXor, product,
                         binary(rewriter, LLVMMul, call->arguments[0], digit));
    }
    return product;
}

LLVMValueRef expand_ptrmask(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef address = ir_to_bits(rewriter, call->arguments[0]);
    return ir_from_bits(rewriter, binary(rewriter, LLVMAnd, address, call->arguments[1]),
                        call->type);
}

// The ABI has the bit intrinsics for i32 and i64. A narrower value is widened, and a wider one is
// cut into its low word and the rest.
static LLVMValueRef widen(struct rewriter *rewriter, LLVMValueRef value)
{
    return to_width(rewriter, value, width_of(value) <= 32 ? 32 : 64);
}

static LLVMValueRef above_low_word(struct rewriter *rewriter, LLVMValueRef value)
{
    return to_width(rewriter, ir_binary_constant(rewriter, LLVMLShr, value, 64),
                    width_of(value) - 64);
}

static LLVMValueRef call_unary(struct rewriter *rewriter, const char *name, LLVMValueRef value)
{
    return IR_CALL(rewriter, ir_overload(name, LLVMTypeOf(value)).name, LLVMTypeOf(value), value);
}

static LLVMValueRef call_count(struct rewriter *rewriter, const char *name, LLVMValueRef value)
{
    return IR_CALL(rewriter, ir_overload(name, LLVMTypeOf(value)).name, LLVMTypeOf(value), value,
                   LLVMConstNull(rewriter->i1));
}

typedef LLVMValueRef bit_function(struct rewriter *rewriter, LLVMValueRef value);

// Reverses a value of any width with a function that reverses i32 and i64.
static LLVMValueRef reverse(struct rewriter *rewriter, LLVMValueRef value, bit_function *function)
{
    unsigned width = width_of(value);
    if (width <= 64) {
        LLVMValueRef wide = function(rewriter, widen(rewriter, value));
        return to_width(
            rewriter, ir_binary_constant(rewriter, LLVMLShr, wide, width_of(wide) - width), width);
    }
    LLVMValueRef high =
        to_width(rewriter, function(rewriter, to_width(rewriter, value, 64)), width);
    LLVMValueRef low = reverse(rewriter, above_low_word(rewriter, value), function);
    high = ir_binary_constant(rewriter, LLVMShl, high, width - 64);
    return binary(rewriter, LLVMOr, high, to_width(rewriter, low, width));
}

static LLVMValueRef reverse_bytes(struct rewriter *rewriter, LLVMValueRef value)
{
    return call_unary(rewriter, "llvm.bswap", value);
}

static LLVMValueRef reverse_bits(struct rewriter *rewriter, LLVMValueRef value)
{
    // Within each byte, swap the halves, then the pairs, then the single bits.
    static const int64_t masks[] = {0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555};
    value = reverse_bytes(rewriter, value);
    for (unsigned step = 0; step < COUNT_OF(masks); step++) {
        int64_t mask = masks[step], distance = 4 >> step;
        LLVMValueRef low = ir_binary_constant(rewriter, LLVMAnd, value, mask);
        LLVMValueRef high = ir_binary_constant(rewriter, LLVMLShr, value, distance);
        low = ir_binary_constant(rewriter, LLVMShl, low, distance);
        value = binary(rewriter, LLVMOr, low, ir_binary_constant(rewriter, LLVMAnd, high, mask));
    }
    return value;
}

LLVMValueRef expand_bswap(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    LLVMValueRef value = call->arguments[0];
    return width_of(value) == 16 ? reverse_bytes(rewriter, value)
                                 : reverse(rewriter, value, reverse_bytes);
}

LLVMValueRef shuffle_bytes_of_lanes(struct rewriter *rewriter, LLVMValueRef vector)
{
    unsigned size = width_of(vector) / 8, count = size * lane_count(LLVMTypeOf(vector));
    AUTO_FREE LLVMValueRef *choices = allocate(count, sizeof *choices);
    for (unsigned byte = 0; byte < count; byte++)
        choices[byte] = ir_integer(rewriter->i32, byte - byte % size + (size - 1 - byte % size));
    LLVMValueRef bytes = cast(rewriter, LLVMBitCast, vector, LLVMVectorType(rewriter->i8, count));
    bytes = LLVMBuildShuffleVector(rewriter->builder, bytes, bytes, LLVMConstVector(choices, count),
                                   "");
    return cast(rewriter, LLVMBitCast, bytes, LLVMTypeOf(vector));
}

LLVMValueRef expand_bitreverse(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return reverse(rewriter, call->arguments[0], reverse_bits);
}

static LLVMValueRef count_ones(struct rewriter *rewriter, LLVMValueRef value)
{
    unsigned width = width_of(value);
    if (width <= 64)
        return to_width(rewriter, call_unary(rewriter, "llvm.ctpop", widen(rewriter, value)),
                        width);
    LLVMValueRef low = count_ones(rewriter, to_width(rewriter, value, 64));
    LLVMValueRef high = count_ones(rewriter, above_low_word(rewriter, value));
    return to_width(rewriter, binary(rewriter, LLVMAdd, low, to_width(rewriter, high, 64)), width);
}

// Counts in the first piece, and on into the second if the first is all zeroes.
static LLVMValueRef count_across(struct rewriter *rewriter, bit_function *count, LLVMValueRef first,
                                 LLVMValueRef second)
{
    LLVMValueRef in_first = to_width(rewriter, count(rewriter, first), 32);
    LLVMValueRef in_second = to_width(rewriter, count(rewriter, second), 32);
    LLVMValueRef in_both = ir_binary_constant(rewriter, LLVMAdd, in_second, width_of(first));
    LLVMValueRef total =
        choose(rewriter, compare_constant(rewriter, LLVMIntEQ, first, 0), in_both, in_first);
    return to_width(rewriter, total, width_of(first) + width_of(second));
}

LLVMValueRef count_leading_zeros(struct rewriter *rewriter, LLVMValueRef value)
{
    unsigned width = width_of(value);
    if (width > 64)
        return count_across(rewriter, count_leading_zeros, above_low_word(rewriter, value),
                            to_width(rewriter, value, 64));
    LLVMValueRef count = call_count(rewriter, "llvm.ctlz", widen(rewriter, value));
    return to_width(rewriter, ir_binary_constant(rewriter, LLVMSub, count, width_of(count) - width),
                    width);
}

static LLVMValueRef count_trailing_zeros(struct rewriter *rewriter, LLVMValueRef value)
{
    unsigned width = width_of(value);
    if (width > 64)
        return count_across(rewriter, count_trailing_zeros, to_width(rewriter, value, 64),
                            above_low_word(rewriter, value));
    LLVMValueRef wide = widen(rewriter, value);
    wide = ir_combine(rewriter, LLVMOr, wide, LLVMConstNot(ir_low_bits(LLVMTypeOf(wide), width)));
    return to_width(rewriter, call_count(rewriter, "llvm.cttz", wide), width);
}

LLVMValueRef expand_ctpop(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return count_ones(rewriter, call->arguments[0]);
}

LLVMValueRef expand_ctlz(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return count_leading_zeros(rewriter, call->arguments[0]);
}

LLVMValueRef expand_cttz(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return count_trailing_zeros(rewriter, call->arguments[0]);
}
