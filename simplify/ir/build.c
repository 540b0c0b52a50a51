#include "simplify/ir/build.h"

#include <stdio.h>

unsigned ir_lane_bits(LLVMTypeRef type)
{
    type = lane_type(type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type);
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind: return 16;
    case LLVMFloatTypeKind:
    case LLVMPointerTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    case LLVMX86_FP80TypeKind: return 80;
    default: return 128;
    }
}

unsigned ir_mantissa_bits(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(lane_type(type))) {
    case LLVMBFloatTypeKind: return 7;
    case LLVMHalfTypeKind: return 10;
    case LLVMFloatTypeKind: return 23;
    default: return DOUBLE_MANTISSA;
    }
}

unsigned ir_field_count(LLVMTypeRef type)
{
    return is_kind(type, LLVMStructTypeKind) ? LLVMCountStructElementTypes(type)
                                             : LLVMGetArrayLength(type);
}

LLVMTypeRef ir_field_type(LLVMTypeRef type, unsigned index)
{
    return is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, index)
                                             : LLVMGetElementType(type);
}

uint64_t ir_field_offset(struct rewriter *rewriter, LLVMTypeRef type, unsigned index)
{
    if (is_kind(type, LLVMStructTypeKind))
        return LLVMOffsetOfElement(rewriter->layout, type, index);
    return index * LLVMABISizeOfType(rewriter->layout, LLVMGetElementType(type));
}

static LLVMValueRef splat(LLVMTypeRef type, LLVMValueRef scalar)
{
    if (!is_vector(type))
        return scalar;
    AUTO_FREE LLVMValueRef *lanes = allocate(lane_count(type), sizeof *lanes);
    for (unsigned lane = 0; lane < lane_count(type); lane++)
        lanes[lane] = scalar;
    return LLVMConstVector(lanes, lane_count(type));
}

LLVMValueRef ir_integer(LLVMTypeRef type, int64_t value)
{
    return splat(type, LLVMConstInt(lane_type(type), (uint64_t)value, true));
}

LLVMValueRef ir_low_bits(LLVMTypeRef type, unsigned count)
{
    assert(count <= ir_lane_bits(type));
    unsigned word_count = count / 64 + 1;
    AUTO_FREE uint64_t *words = allocate(word_count, sizeof *words);
    for (unsigned word = 0; word < count / 64; word++)
        words[word] = UINT64_MAX;
    words[count / 64] = (UINT64_C(1) << count % 64) - 1;
    return splat(type, LLVMConstIntOfArbitraryPrecision(lane_type(type), word_count, words));
}

LLVMValueRef ir_sign_bit(LLVMTypeRef type)
{
    return LLVMConstNot(ir_low_bits(type, ir_lane_bits(type) - 1));
}

LLVMValueRef ir_real(LLVMTypeRef type, double value)
{
    return splat(type, LLVMConstReal(lane_type(type), value));
}

static bool is_identity(LLVMOpcode opcode, int64_t right)
{
    switch (opcode) {
    case LLVMURem:
    case LLVMSRem: return false;
    case LLVMMul:
    case LLVMUDiv:
    case LLVMSDiv: return right == 1;
    case LLVMAnd: return right == -1;
    default: return right == 0;
    }
}

LLVMValueRef ir_binary_constant(struct rewriter *rewriter, LLVMOpcode opcode, LLVMValueRef left,
                                int64_t right)
{
    if (is_identity(opcode, right))
        return left;
    return binary(rewriter, opcode, left, ir_integer(LLVMTypeOf(left), right));
}

LLVMValueRef ir_combine(struct rewriter *rewriter, LLVMOpcode add_or_or, LLVMValueRef left,
                        LLVMValueRef right)
{
    assert(add_or_or == LLVMAdd || add_or_or == LLVMOr);
    if (LLVMIsNull(left))
        return right;
    return LLVMIsNull(right) ? left : binary(rewriter, add_or_or, left, right);
}

static bool has_pointers(LLVMTypeRef type)
{
    return is_kind(lane_type(type), LLVMPointerTypeKind);
}

LLVMValueRef ir_to_bits(struct rewriter *rewriter, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return cast(rewriter, has_pointers(type) ? LLVMPtrToInt : LLVMBitCast, value,
                with_lane_bits(type, ir_lane_bits(type)));
}

LLVMValueRef ir_from_bits(struct rewriter *rewriter, LLVMValueRef bits, LLVMTypeRef type)
{
    return cast(rewriter, has_pointers(type) ? LLVMIntToPtr : LLVMBitCast, bits, type);
}

LLVMValueRef ir_reinterpret(struct rewriter *rewriter, LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    LLVMTypeRef bits = with_lane_bits(type, ir_lane_bits(type));
    return ir_from_bits(rewriter, resize(rewriter, ir_to_bits(rewriter, value), bits), type);
}

LLVMValueRef ir_power_of_two(struct rewriter *rewriter, LLVMValueRef exponent, int64_t offset)
{
    LLVMValueRef biased = ir_binary_constant(rewriter, LLVMAdd, exponent, offset + DOUBLE_BIAS);
    return ir_from_bits(rewriter, ir_binary_constant(rewriter, LLVMShl, biased, DOUBLE_MANTISSA),
                        rewriter->double_type);
}

LLVMValueRef ir_get_lane(struct rewriter *rewriter, LLVMValueRef vector, unsigned lane)
{
    if (!is_vector(LLVMTypeOf(vector)))
        return vector;
    return LLVMBuildExtractElement(rewriter->builder, vector, ir_integer(rewriter->i32, lane), "");
}

LLVMValueRef ir_set_lane(struct rewriter *rewriter, LLVMValueRef vector, unsigned lane,
                         LLVMValueRef value)
{
    if (!is_vector(LLVMTypeOf(vector)))
        return value;
    return LLVMBuildInsertElement(rewriter->builder, vector, value, ir_integer(rewriter->i32, lane),
                                  "");
}

LLVMValueRef ir_pair(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef first,
                     LLVMValueRef second)
{
    LLVMValueRef half = LLVMBuildInsertValue(rewriter->builder, LLVMGetUndef(type), first, 0, "");
    return LLVMBuildInsertValue(rewriter->builder, half, second, 1, "");
}

bool ir_is_binary(LLVMOpcode opcode)
{
    return opcode >= LLVMAdd && opcode <= LLVMXor;
}

bool ir_is_cast(LLVMOpcode opcode)
{
    return (opcode >= LLVMTrunc && opcode <= LLVMBitCast) || opcode == LLVMAddrSpaceCast;
}

bool ir_is_signed(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMSDiv:
    case LLVMSRem:
    case LLVMAShr:
    case LLVMSExt:
    case LLVMSIToFP: return true;
    case LLVMICmp: return LLVMGetICmpPredicate(instruction) >= LLVMIntSGT;
    default: return false;
    }
}

LLVMValueRef ir_repeat(struct rewriter *rewriter, LLVMValueRef instruction, LLVMValueRef left,
                       LLVMValueRef right, LLVMTypeRef type)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (ir_is_binary(opcode))
        return binary(rewriter, opcode, left, right);
    if (ir_is_cast(opcode))
        return cast(rewriter, opcode, left, type);
    switch (opcode) {
    case LLVMICmp: return compare(rewriter, LLVMGetICmpPredicate(instruction), left, right);
    case LLVMFCmp: return compare_floats(rewriter, LLVMGetFCmpPredicate(instruction), left, right);
    case LLVMFNeg: return LLVMBuildFNeg(rewriter->builder, left, "");
    default: return NULL;
    }
}

LLVMValueRef ir_stack_slot(struct rewriter *rewriter, LLVMTypeRef type, unsigned alignment)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(ir_current_function(rewriter));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(rewriter->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    if (alignment > LLVMGetAlignment(slot))
        LLVMSetAlignment(slot, alignment);
    return slot;
}

LLVMValueRef ir_offset_address(struct rewriter *rewriter, LLVMValueRef address, int64_t offset)
{
    LLVMValueRef index = ir_integer(rewriter->i32, offset);
    return offset ? LLVMBuildGEP2(rewriter->builder, rewriter->i8, address, &index, 1, "")
                  : address;
}

static LLVMValueRef make_like(LLVMValueRef access, LLVMValueRef original, uint64_t offset)
{
    unsigned alignment = LLVMGetAlignment(original);
    while (offset % alignment != 0)
        alignment /= 2;
    LLVMSetAlignment(access, alignment);
    LLVMSetVolatile(access, LLVMGetVolatile(original));
    LLVMSetOrdering(access, LLVMGetOrdering(original));
    return access;
}

LLVMValueRef ir_load_part(struct rewriter *rewriter, LLVMValueRef load, uint64_t offset,
                          LLVMTypeRef type)
{
    LLVMValueRef address = ir_offset_address(rewriter, LLVMGetOperand(load, 0), (int64_t)offset);
    return make_like(LLVMBuildLoad2(rewriter->builder, type, address, ""), load, offset);
}

LLVMValueRef ir_store_part(struct rewriter *rewriter, LLVMValueRef store, uint64_t offset,
                           LLVMValueRef value)
{
    LLVMValueRef address = ir_offset_address(rewriter, LLVMGetOperand(store, 1), (int64_t)offset);
    return make_like(LLVMBuildStore(rewriter->builder, value, address), store, offset);
}

LLVMValueRef ir_call(struct rewriter *rewriter, const char *name, LLVMTypeRef result,
                     LLVMValueRef *arguments, unsigned count)
{
    AUTO_FREE LLVMTypeRef *parameters = allocate(count + 1, sizeof *parameters);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(rewriter->module, name);
    if (!function)
        function = LLVMAddFunction(rewriter->module, name, type);
    LLVMValueRef call = LLVMBuildCall2(rewriter->builder, type, function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

void ir_trap_if(struct rewriter *rewriter, LLVMValueRef condition, LLVMValueRef instruction)
{
    LLVMBasicBlockRef rest = LLVMGetInstructionParent(instruction);
    ir_split_before(rewriter, instruction);
    LLVMBasicBlockRef trap = LLVMInsertBasicBlockInContext(rewriter->context, rest, "trap");
    LLVMBuildCondBr(rewriter->builder, condition, trap, rest);
    LLVMPositionBuilderAtEnd(rewriter->builder, trap);
    IR_CALL(rewriter, "llvm.trap", rewriter->void_type);
    LLVMBuildUnreachable(rewriter->builder);
    LLVMPositionBuilderBefore(rewriter->builder, instruction);
}

struct overload ir_overload(const char *name, LLVMTypeRef type)
{
    char lanes[16] = "";
    if (is_vector(type))
        snprintf(lanes, sizeof lanes, "v%u", lane_count(type));
    struct overload overload;
    snprintf(overload.name, sizeof overload.name, "%s.%s%c%u", name, lanes,
             is_integer(lane_type(type)) ? 'i' : 'f', ir_lane_bits(type));
    return overload;
}

LLVMValueRef ir_add_constant(struct rewriter *rewriter, LLVMValueRef value, const char *name)
{
    LLVMValueRef global = LLVMAddGlobal(rewriter->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetAlignment(global, LLVMABIAlignmentOfType(rewriter->layout, LLVMTypeOf(value)));
    return global;
}
