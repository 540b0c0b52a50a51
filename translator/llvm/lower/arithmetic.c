// Arithmetic, with a meaning for each case that LLVM leaves undefined.
#include "pexe/llvm/formulas.h"
#include "translator/llvm/integers.h"
#include "translator/llvm/lower/lowering.h"

static LLVMValueRef equals(struct lowering *lowering, LLVMValueRef value, uint64_t constant)
{
    return LLVMBuildICmp(lowering->builder, LLVMIntEQ, value,
                         constant_splat(LLVMTypeOf(value), constant), "");
}

// Traps where the division must, and returns a divisor that LLVM may divide by. If both operands
// are constants that trap, the builder folds the division to poison, but nothing reaches it.
static LLVMValueRef check_divisor(struct lowering *lowering,
                                  const struct pexe_instruction *instruction, LLVMValueRef dividend,
                                  LLVMValueRef divisor)
{
    trap_if(lowering, equals(lowering, divisor, 0), TRAP_DIVISION_BY_ZERO);
    if (instruction->detail != PEXE_SDIV && instruction->detail != PEXE_SREM)
        return divisor;

    unsigned bits = pexe_types[instruction->type].element_bits;
    LLVMValueRef is_minus_one = equals(lowering, divisor, UINT64_MAX >> (64 - bits));
    if (LLVMIsNull(is_minus_one))
        return divisor;
    if (instruction->detail == PEXE_SREM)
        return LLVMBuildSelect(lowering->builder, is_minus_one,
                               constant_splat(LLVMTypeOf(divisor), 1), divisor, "");
    LLVMValueRef is_lowest = equals(lowering, dividend, UINT64_C(1) << (bits - 1));
    trap_if(lowering, LLVMBuildAnd(lowering->builder, is_minus_one, is_lowest, ""),
            TRAP_DIVISION_OVERFLOW);
    return divisor;
}

// If a divisor selects among vectors and one of them has a zero, even in a lane that is not chosen,
// LLVM 19 folds the quotient wrongly or to poison. No target divides vectors, so going lane by lane
// costs nothing. A constant divisor stays whole, because it becomes a vector multiplication.
static LLVMValueRef divide(struct lowering *lowering, const struct pexe_instruction *instruction,
                           LLVMValueRef dividend, LLVMValueRef divisor)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMOpcode opcode = llvm_binary_opcode(instruction->detail, false);
    unsigned lanes = pexe_types[instruction->type].lanes;
    divisor = check_divisor(lowering, instruction, dividend, divisor);
    if (lanes == 1 || LLVMIsConstant(divisor))
        return LLVMBuildBinOp(builder, opcode, dividend, divisor, "");

    LLVMValueRef result = LLVMConstNull(LLVMTypeOf(dividend));
    for (unsigned lane = 0; lane < lanes; lane++) {
        LLVMValueRef index = constant_i32(lowering->emit, lane);
        LLVMValueRef left = LLVMBuildExtractElement(builder, dividend, index, "");
        LLVMValueRef right = LLVMBuildExtractElement(builder, divisor, index, "");
        result = LLVMBuildInsertElement(
            builder, result, LLVMBuildBinOp(builder, opcode, left, right, ""), index, "");
    }
    return result;
}

// LLVM would make `frem` a call in the C convention, which on x86-32 returns on the x87's stack.
static LLVMValueRef float_remainder(struct emitter *emit, enum pexe_type type,
                                    LLVMValueRef dividend, LLVMValueRef divisor)
{
    if (pexe_types[type].lanes == 1)
        return emit_support_call(emit, type == PEXE_DOUBLE ? SUPPORT_FMOD : SUPPORT_FMODF,
                                 emit->types[type], (LLVMValueRef[]){dividend, divisor}, 2);
    LLVMValueRef result = dividend;
    for (unsigned lane = 0; lane < pexe_types[type].lanes; lane++) {
        LLVMValueRef index = constant_i32(emit, lane);
        LLVMValueRef left = LLVMBuildExtractElement(emit->builder, dividend, index, "");
        LLVMValueRef right = LLVMBuildExtractElement(emit->builder, divisor, index, "");
        result = LLVMBuildInsertElement(emit->builder, result,
                                        float_remainder(emit, PEXE_FLOAT, left, right), index, "");
    }
    return result;
}

static bool is_shift(LLVMValueRef value, LLVMOpcode direction, uint64_t *count)
{
    return opcode_of(value) == direction && has_constant_operand(value, count);
}

// LLVM finds rotations too, but only after it has merged the left shift into any multiplication
// before it. Hash functions are full of those. Returns null unless `left | right` is one.
static LLVMValueRef find_rotation(struct lowering *lowering, LLVMValueRef left, LLVMValueRef right)
{
    uint64_t up, down;
    if (!is_shift(left, LLVMShl, &up) || !is_shift(right, LLVMLShr, &down) ||
        LLVMGetOperand(left, 0) != LLVMGetOperand(right, 0) ||
        up + down != LLVMGetIntTypeWidth(LLVMTypeOf(left)))
        return NULL;
    LLVMValueRef value = LLVMGetOperand(left, 0);
    return emit_operation(lowering->emit, "llvm.fshl",
                          (LLVMValueRef[]){value, value, LLVMGetOperand(left, 1)}, 3);
}

static LLVMValueRef lower_or(struct lowering *lowering, LLVMValueRef left, LLVMValueRef right)
{
    LLVMValueRef rotation = find_rotation(lowering, left, right);
    if (!rotation)
        rotation = find_rotation(lowering, right, left);
    return rotation ? rotation : LLVMBuildOr(lowering->builder, left, right, "");
}

LLVMValueRef lower_binary(struct lowering *lowering, const struct pexe_instruction *instruction)
{
    const struct pexe_type_facts *type = &pexe_types[instruction->type];
    LLVMValueRef left = use_operand(lowering, instruction, 0),
                 right = use_operand(lowering, instruction, 1);
    enum pexe_binary_operation operation = instruction->detail;
    if (pexe_hint_of(&lowering->body, instruction) != PEXE_NO_HINT)
        return left;
    if (type->is_float && operation == PEXE_SREM)
        return float_remainder(lowering->emit, instruction->type, left, right);
    if (type->is_float)
        return LLVMBuildBinOp(lowering->builder, llvm_binary_opcode(operation, true), left, right,
                              "");
    if (operation >= PEXE_UDIV && operation <= PEXE_SREM)
        return divide(lowering, instruction, left, right);
    if (operation == PEXE_OR && type->lanes == 1 && lowering->emit->unit->level > 1)
        return lower_or(lowering, left, right);
    if (operation >= PEXE_SHL && operation <= PEXE_ASHR)
        right = LLVMBuildAnd(lowering->builder, right,
                             constant_splat(LLVMTypeOf(right), type->element_bits - 1), "");
    return LLVMBuildBinOp(lowering->builder, llvm_binary_opcode(operation, false), left, right, "");
}

// LLVM's saturating conversions go lane by lane, so vectors select among the plain one's results.
// A lane that is poison there is never selected.
static LLVMValueRef saturate_lanes(struct lowering *lowering, LLVMValueRef value,
                                   enum pexe_type type, bool is_signed)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef integers = lowering->emit->types[type];
    uint64_t end = UINT64_C(1) << (pexe_types[type].element_bits - is_signed);
    LLVMValueRef bound = LLVMConstReal(LLVMGetElementType(LLVMTypeOf(value)), (double)end);
    LLVMValueRef high = LLVMConstVector((LLVMValueRef[]){bound, bound, bound, bound}, 4);
    LLVMValueRef low =
        is_signed ? LLVMBuildFNeg(builder, high, "") : LLVMConstNull(LLVMTypeOf(value));

    LLVMValueRef result =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, value, integers, "");
    LLVMValueRef is_high = LLVMBuildFCmp(builder, LLVMRealOGE, value, high, "");
    LLVMValueRef is_low = LLVMBuildFCmp(builder, LLVMRealOLT, value, low, "");
    LLVMValueRef is_nan = LLVMBuildFCmp(builder, LLVMRealUNO, value, value, "");
    result = LLVMBuildSelect(builder, is_high, constant_splat(integers, end - 1), result, "");
    result =
        LLVMBuildSelect(builder, is_low, constant_splat(integers, is_signed ? end : 0), result, "");
    return LLVMBuildSelect(builder, is_nan, LLVMConstNull(integers), result, "");
}

LLVMValueRef lower_cast(struct lowering *lowering, const struct pexe_instruction *instruction)
{
    LLVMValueRef value = use_operand(lowering, instruction, 0);
    LLVMTypeRef type = lowering->emit->types[instruction->type];
    bool is_signed = instruction->detail == PEXE_FPTOSI || instruction->detail == PEXE_SITOFP;
    bool is_by_halves = lowering->emit->target->converts_by_halves;
    if (is_by_halves && LLVMTypeOf(value) == lowering->emit->i64 &&
        (instruction->detail == PEXE_SITOFP || instruction->detail == PEXE_UITOFP))
        return emit_float_from_halves(lowering->emit, value, instruction->type, is_signed);
    if (instruction->detail != PEXE_FPTOSI && instruction->detail != PEXE_FPTOUI)
        return LLVMBuildCast(lowering->builder, llvm_cast_opcode(instruction->detail), value, type,
                             "");

    if (is_by_halves && instruction->type == PEXE_I64)
        return emit_halves_from_float(lowering->emit, value, is_signed);
    if (pexe_types[instruction->type].lanes > 1)
        return saturate_lanes(lowering, value, instruction->type, is_signed);
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(value)};
    return emit_intrinsic(lowering->emit, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                          overloads, 2, &value, 1);
}

LLVMValueRef lower_compare(struct lowering *lowering, const struct pexe_instruction *instruction)
{
    LLVMValueRef left = use_operand(lowering, instruction, 0),
                 right = use_operand(lowering, instruction, 1);
    if (instruction->detail <= PEXE_LAST_FLOAT_PREDICATE)
        return LLVMBuildFCmp(lowering->builder, instruction->detail, left, right, "");
    return LLVMBuildICmp(lowering->builder, instruction->detail, left, right, "");
}
