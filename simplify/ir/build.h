// Short ways to ask about types and to build instructions. Arithmetic works on vectors too.
//
// LLVM's builder folds constant operands, so a result may be a constant expression, and a shift by
// a constant that is too large is poison.
#pragma once

#include "simplify/ir/rewriter.h"

static inline bool is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

static inline bool is_integer(LLVMTypeRef type)
{
    return is_kind(type, LLVMIntegerTypeKind);
}

static inline bool is_large_integer(LLVMTypeRef type)
{
    return is_integer(type) && LLVMGetIntTypeWidth(type) > 64;
}

static inline bool is_vector(LLVMTypeRef type)
{
    return is_kind(type, LLVMVectorTypeKind);
}

static inline bool is_aggregate(LLVMTypeRef type)
{
    return is_kind(type, LLVMStructTypeKind) || is_kind(type, LLVMArrayTypeKind);
}

// Half or bfloat.
static inline bool is_short_float(LLVMTypeRef type)
{
    return is_kind(type, LLVMHalfTypeKind) || is_kind(type, LLVMBFloatTypeKind);
}

// A scalar counts as one lane.
static inline LLVMTypeRef lane_type(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

static inline unsigned lane_count(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

static inline LLVMTypeRef with_lane_type(LLVMTypeRef type, LLVMTypeRef lane)
{
    return is_vector(type) ? LLVMVectorType(lane, lane_count(type)) : lane;
}

static inline LLVMTypeRef with_lane_bits(LLVMTypeRef type, unsigned bits)
{
    return with_lane_type(type, LLVMIntTypeInContext(LLVMGetTypeContext(type), bits));
}

static inline LLVMTypeRef operand_type(LLVMValueRef user, unsigned index)
{
    return LLVMTypeOf(LLVMGetOperand(user, index));
}

unsigned ir_lane_bits(LLVMTypeRef type);
unsigned ir_mantissa_bits(LLVMTypeRef type); // those that are stored

// Of a struct or an array.
unsigned ir_field_count(LLVMTypeRef type);
LLVMTypeRef ir_field_type(LLVMTypeRef type, unsigned index);
uint64_t ir_field_offset(struct rewriter *rewriter, LLVMTypeRef type, unsigned index);

// These fill every lane.
LLVMValueRef ir_integer(LLVMTypeRef type, int64_t value);
LLVMValueRef ir_low_bits(LLVMTypeRef type, unsigned count);
LLVMValueRef ir_sign_bit(LLVMTypeRef type);
LLVMValueRef ir_real(LLVMTypeRef type, double value);

static inline LLVMValueRef binary(struct rewriter *rewriter, LLVMOpcode opcode, LLVMValueRef left,
                                  LLVMValueRef right)
{
    return LLVMBuildBinOp(rewriter->builder, opcode, left, right, "");
}

// These build nothing if the constant, or either operand, leaves the other unchanged.
LLVMValueRef ir_binary_constant(struct rewriter *rewriter, LLVMOpcode opcode, LLVMValueRef left,
                                int64_t right);
LLVMValueRef ir_combine(struct rewriter *rewriter, LLVMOpcode add_or_or, LLVMValueRef left,
                        LLVMValueRef right);

static inline LLVMValueRef compare(struct rewriter *rewriter, LLVMIntPredicate predicate,
                                   LLVMValueRef left, LLVMValueRef right)
{
    return LLVMBuildICmp(rewriter->builder, predicate, left, right, "");
}

static inline LLVMValueRef compare_constant(struct rewriter *rewriter, LLVMIntPredicate predicate,
                                            LLVMValueRef left, int64_t right)
{
    return compare(rewriter, predicate, left, ir_integer(LLVMTypeOf(left), right));
}

static inline LLVMValueRef compare_floats(struct rewriter *rewriter, LLVMRealPredicate predicate,
                                          LLVMValueRef left, LLVMValueRef right)
{
    return LLVMBuildFCmp(rewriter->builder, predicate, left, right, "");
}

static inline LLVMValueRef choose(struct rewriter *rewriter, LLVMValueRef condition,
                                  LLVMValueRef if_true, LLVMValueRef if_false)
{
    return LLVMBuildSelect(rewriter->builder, condition, if_true, if_false, "");
}

// The minimum or maximum: `left` if the predicate holds.
static inline LLVMValueRef extreme(struct rewriter *rewriter, LLVMIntPredicate predicate,
                                   LLVMValueRef left, LLVMValueRef right)
{
    return choose(rewriter, compare(rewriter, predicate, left, right), left, right);
}

static inline LLVMValueRef negate_if(struct rewriter *rewriter, LLVMValueRef condition,
                                     LLVMValueRef value)
{
    return choose(rewriter, condition, LLVMBuildNeg(rewriter->builder, value, ""), value);
}

static inline LLVMValueRef cast(struct rewriter *rewriter, LLVMOpcode opcode, LLVMValueRef value,
                                LLVMTypeRef type)
{
    return LLVMBuildCast(rewriter->builder, opcode, value, type, "");
}

// These truncate, extend or do nothing.
static inline LLVMValueRef resize_as(struct rewriter *rewriter, LLVMValueRef value,
                                     LLVMTypeRef type, bool is_signed)
{
    return LLVMBuildIntCast2(rewriter->builder, value, type, is_signed, "");
}

static inline LLVMValueRef resize(struct rewriter *rewriter, LLVMValueRef value, LLVMTypeRef type)
{
    return resize_as(rewriter, value, type, false);
}

static inline LLVMValueRef resize_float(struct rewriter *rewriter, LLVMValueRef value,
                                        LLVMTypeRef type)
{
    return LLVMBuildFPCast(rewriter->builder, value, type, "");
}

// Between a float or a pointer and the integer of its size. Integers pass unchanged.
LLVMValueRef ir_to_bits(struct rewriter *rewriter, LLVMValueRef value);
LLVMValueRef ir_from_bits(struct rewriter *rewriter, LLVMValueRef bits, LLVMTypeRef type);
// Between any two scalars: the bits are truncated, or extended with zeroes.
LLVMValueRef ir_reinterpret(struct rewriter *rewriter, LLVMValueRef value, LLVMTypeRef type);

enum {
    DOUBLE_MANTISSA = 52,
    DOUBLE_BIAS = 1023
};

// The double 2^(exponent + offset), which must be a normal number. The exponent is an i64.
LLVMValueRef ir_power_of_two(struct rewriter *rewriter, LLVMValueRef exponent, int64_t offset);

// A scalar stands for itself in every lane.
LLVMValueRef ir_get_lane(struct rewriter *rewriter, LLVMValueRef vector, unsigned lane);
LLVMValueRef ir_set_lane(struct rewriter *rewriter, LLVMValueRef vector, unsigned lane,
                         LLVMValueRef value);

// A struct of two fields.
LLVMValueRef ir_pair(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef first,
                     LLVMValueRef second);

bool ir_is_binary(LLVMOpcode opcode);
bool ir_is_cast(LLVMOpcode opcode);
bool ir_is_signed(LLVMValueRef instruction); // whether it reads its integer operands as signed

// Builds the operation of a cast, comparison or arithmetic instruction on other operands. Only a
// cast uses `type`. Returns null for any other instruction.
LLVMValueRef ir_repeat(struct rewriter *rewriter, LLVMValueRef instruction, LLVMValueRef left,
                       LLVMValueRef right, LLVMTypeRef type);

// An alloca in the entry block of the current function. The alignment is at least the type's.
LLVMValueRef ir_stack_slot(struct rewriter *rewriter, LLVMTypeRef type, unsigned alignment);
LLVMValueRef ir_offset_address(struct rewriter *rewriter, LLVMValueRef address, int64_t offset);

// These access a part of what a load or store did, as volatile or atomic as the original.
LLVMValueRef ir_load_part(struct rewriter *rewriter, LLVMValueRef load, uint64_t offset,
                          LLVMTypeRef type);
LLVMValueRef ir_store_part(struct rewriter *rewriter, LLVMValueRef store, uint64_t offset,
                           LLVMValueRef value);

// Calls a function by name, and declares it from the arguments' types if it is new.
LLVMValueRef ir_call(struct rewriter *rewriter, const char *name, LLVMTypeRef result,
                     LLVMValueRef *arguments, unsigned count);
// The leading null lets the list of arguments be empty.
#define IR_CALL(rewriter, name, result, ...)                                                       \
    ir_call(rewriter, name, result, (LLVMValueRef[]){NULL, __VA_ARGS__} + 1,                       \
            sizeof((LLVMValueRef[]){NULL, __VA_ARGS__}) / sizeof(LLVMValueRef) - 1)

// Splits the block before the instruction, and leaves the builder just before it.
void ir_trap_if(struct rewriter *rewriter, LLVMValueRef condition, LLVMValueRef instruction);

// The name of an overloaded intrinsic, as "llvm.sqrt.f32" for "llvm.sqrt" and float.
struct overload {
    char name[64];
};
struct overload ir_overload(const char *name, LLVMTypeRef type);

// An internal constant.
LLVMValueRef ir_add_constant(struct rewriter *rewriter, LLVMValueRef value, const char *name);
