// Conversions between i64 and floating point, for a processor that converts only 32-bit integers.
// A double holds either half of an i64 exactly, so each result is rounded just once.
#include "translator/llvm/lower/lowering.h"

#define HALF_BITS 32
#define HIGH_HALF_WEIGHT 0x1p32

static LLVMValueRef constant_i64(const struct emitter *emit, uint64_t value)
{
    return LLVMConstInt(emit->i64, value, false);
}

static LLVMValueRef scale(const struct emitter *emit, LLVMValueRef value, double factor)
{
    return LLVMBuildFMul(emit->builder, value, LLVMConstReal(LLVMTypeOf(value), factor), "");
}

// Rounding to a double and then to a float could turn a value just off a tie into a tie. So if the
// integer is too long for a double, its lowest bits give way to one that says whether any was set.
static LLVMValueRef fit_in_double(const struct emitter *emit, LLVMValueRef value, bool is_signed)
{
    const uint64_t exact_limit = UINT64_C(1) << 53, lowest_bits = (1 << 11) - 1;
    LLVMBuilderRef builder = emit->builder;
    LLVMValueRef mask = constant_i64(emit, lowest_bits);
    LLVMValueRef carry = LLVMBuildAdd(builder, LLVMBuildAnd(builder, value, mask, ""), mask, "");
    LLVMValueRef shortened = LLVMBuildAnd(builder, LLVMBuildOr(builder, value, carry, ""),
                                          constant_i64(emit, ~lowest_bits), "");
    uint64_t negatives = is_signed ? exact_limit : 0;
    LLVMValueRef fits = LLVMBuildICmp(
        builder, LLVMIntULT, LLVMBuildAdd(builder, value, constant_i64(emit, negatives), ""),
        constant_i64(emit, negatives + exact_limit), "");
    return LLVMBuildSelect(builder, fits, value, shortened, "");
}

LLVMValueRef emit_float_from_halves(const struct emitter *emit, LLVMValueRef value,
                                    enum pexe_type type, bool is_signed)
{
    LLVMBuilderRef builder = emit->builder;
    LLVMTypeRef f64 = emit->types[PEXE_DOUBLE];
    if (type == PEXE_FLOAT)
        value = fit_in_double(emit, value, is_signed);
    LLVMValueRef high = LLVMBuildLShr(builder, value, constant_i64(emit, HALF_BITS), "");
    high = LLVMBuildCast(builder, is_signed ? LLVMSIToFP : LLVMUIToFP,
                         LLVMBuildTrunc(builder, high, emit->i32, ""), f64, "");
    LLVMValueRef low =
        LLVMBuildUIToFP(builder, LLVMBuildTrunc(builder, value, emit->i32, ""), f64, "");
    LLVMValueRef sum = LLVMBuildFAdd(builder, scale(emit, high, HIGH_HALF_WEIGHT), low, "");
    return LLVMBuildFPCast(builder, sum, emit->types[type], "");
}

static LLVMValueRef saturate_half(struct emitter *emit, LLVMValueRef value)
{
    LLVMTypeRef overloads[] = {emit->i32, LLVMTypeOf(value)};
    return emit_intrinsic(emit, "llvm.fptoui.sat", overloads, 2, &value, 1);
}

// If the high half saturates, what is left over makes the low half do the same.
static LLVMValueRef saturate_unsigned(struct emitter *emit, LLVMValueRef value)
{
    LLVMBuilderRef builder = emit->builder;
    LLVMValueRef high = saturate_half(emit, scale(emit, value, 1 / HIGH_HALF_WEIGHT));
    LLVMValueRef taken =
        scale(emit, LLVMBuildUIToFP(builder, high, LLVMTypeOf(value), ""), HIGH_HALF_WEIGHT);
    LLVMValueRef low = saturate_half(emit, LLVMBuildFSub(builder, value, taken, ""));
    high = LLVMBuildShl(builder, LLVMBuildZExt(builder, high, emit->i64, ""),
                        constant_i64(emit, HALF_BITS), "");
    return LLVMBuildOr(builder, high, LLVMBuildZExt(builder, low, emit->i64, ""), "");
}

LLVMValueRef emit_halves_from_float(struct emitter *emit, LLVMValueRef value, bool is_signed)
{
    LLVMBuilderRef builder = emit->builder;
    value = LLVMBuildFPCast(builder, value, emit->types[PEXE_DOUBLE], "");
    if (!is_signed)
        return saturate_unsigned(emit, value);

    LLVMValueRef is_negative =
        LLVMBuildFCmp(builder, LLVMRealOLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
    LLVMValueRef candidates[] = {
        saturate_unsigned(emit, emit_operation(emit, "llvm.fabs", &value, 1)),
        LLVMBuildSelect(builder, is_negative, constant_i64(emit, (uint64_t)INT64_MIN),
                        constant_i64(emit, INT64_MAX), "")};
    LLVMValueRef magnitude = emit_operation(emit, "llvm.umin", candidates, 2);
    return LLVMBuildSelect(builder, is_negative, LLVMBuildNeg(builder, magnitude, ""), magnitude,
                           "");
}
