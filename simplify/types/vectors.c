// The ABI's vectors are 16 x i8, 8 x i16, 4 x i32 and 4 x float, and as many i1. It has no shuffle,
// and its lane indices are constant.
#include "simplify/ir/signatures.h"
#include "simplify/ir/split.h"
#include "simplify/types/types.h"

#include <string.h>

bool is_illegal_vector(LLVMTypeRef type)
{
    if (!is_vector(type))
        return false;
    unsigned lanes = lane_count(type);
    unsigned bits = ir_lane_bits(type);
    bool has_legal_lanes =
        is_integer(lane_type(type)) || is_kind(lane_type(type), LLVMFloatTypeKind);
    bool has_legal_count = lanes == 4 || lanes == 8 || lanes == 16;
    return !has_legal_lanes || !has_legal_count || (bits != 1 && bits * lanes != 128);
}

static LLVMValueRef expand_shuffle(struct rewriter *rewriter, LLVMValueRef shuffle)
{
    unsigned count = lane_count(operand_type(shuffle, 0));
    LLVMValueRef result = LLVMGetUndef(LLVMTypeOf(shuffle));
    for (unsigned lane = 0; lane < LLVMGetNumMaskElements(shuffle); lane++) {
        int source = LLVMGetMaskValue(shuffle, lane);
        if (source == LLVMGetUndefMaskElem())
            continue;
        LLVMValueRef vector = LLVMGetOperand(shuffle, (unsigned)source / count);
        result = ir_set_lane(rewriter, result, lane,
                             ir_get_lane(rewriter, vector, (unsigned)source % count));
    }
    return result;
}

void expand_shuffle_vector(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMShuffleVector, expand_shuffle);
}

// `element` is null for an extraction, here and below.
static LLVMValueRef index_through_memory(struct rewriter *rewriter, LLVMValueRef vector,
                                         LLVMValueRef index, LLVMValueRef element)
{
    LLVMBuilderRef builder = rewriter->builder;
    LLVMTypeRef type = LLVMTypeOf(vector);
    LLVMValueRef slot = ir_stack_slot(rewriter, type, 1);
    LLVMBuildStore(builder, vector, slot);
    LLVMValueRef address = LLVMBuildGEP2(builder, lane_type(type), slot, &index, 1, "");
    if (!element)
        return LLVMBuildLoad2(builder, lane_type(type), address, "");
    LLVMBuildStore(builder, element, address);
    return LLVMBuildLoad2(builder, type, slot, "");
}

static LLVMValueRef index_by_selects(struct rewriter *rewriter, LLVMValueRef vector,
                                     LLVMValueRef index, LLVMValueRef element)
{
    LLVMValueRef result = element ? vector : ir_get_lane(rewriter, vector, 0);
    for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(vector)); lane++) {
        LLVMValueRef is_this = compare_constant(rewriter, LLVMIntEQ, index, lane);
        LLVMValueRef old = ir_get_lane(rewriter, vector, lane);
        result = element
                     ? ir_set_lane(rewriter, result, lane, choose(rewriter, is_this, element, old))
                     : choose(rewriter, is_this, old, result);
    }
    return result;
}

LLVMValueRef fix_lane_index(struct rewriter *rewriter, LLVMValueRef instruction)
{
    if (!LLVMIsAExtractElementInst(instruction) && !LLVMIsAInsertElementInst(instruction))
        return NULL;
    LLVMValueRef vector = LLVMGetOperand(instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(vector);
    unsigned position = ir_operand_count(instruction) - 1;
    LLVMValueRef index = resize(rewriter, LLVMGetOperand(instruction, position), rewriter->i32);
    index = ir_binary_constant(rewriter, LLVMURem, index, lane_count(type));
    if (LLVMIsAConstantInt(index)) {
        LLVMSetOperand(instruction, position, index);
        return NULL;
    }
    LLVMValueRef element = position == 2 ? LLVMGetOperand(instruction, 1) : NULL;
    bool is_like_array =
        ir_lane_bits(type) == 8 * LLVMABISizeOfType(rewriter->layout, lane_type(type));
    return is_like_array ? index_through_memory(rewriter, vector, index, element)
                         : index_by_selects(rewriter, vector, index, element);
}

void constant_insert_extract_element_index(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, fix_lane_index);
}

static LLVMValueRef fix_variable_index(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMValueRef index = LLVMGetOperand(instruction, ir_operand_count(instruction) - 1);
    return LLVMIsAConstantInt(index) ? NULL : fix_lane_index(rewriter, instruction);
}

void expand_insert_extract_element(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMExtractElement, fix_variable_index);
    ir_rewrite(rewriter, LLVMInsertElement, fix_variable_index);
}

// A bitcast, built from the lanes that overlap each lane of the result.
static LLVMValueRef regroup(struct rewriter *rewriter, LLVMValueRef value, LLVMTypeRef type)
{
    int64_t from = ir_lane_bits(LLVMTypeOf(value));
    int64_t to = ir_lane_bits(type);
    LLVMTypeRef integer = with_lane_bits(lane_type(type), (unsigned)to);
    LLVMValueRef result = LLVMGetUndef(type);
    for (unsigned lane = 0; lane < lane_count(type); lane++) {
        LLVMValueRef bits = LLVMConstNull(integer);
        for (int64_t source = lane * to / from; source * from < (lane + 1) * to; source++) {
            int64_t offset = source * from - lane * to;
            LLVMValueRef part =
                ir_to_bits(rewriter, ir_get_lane(rewriter, value, (unsigned)source));
            part = ir_binary_constant(rewriter, LLVMLShr, part, offset < 0 ? -offset : 0);
            part = resize(rewriter, part, integer);
            part = ir_binary_constant(rewriter, LLVMShl, part, offset > 0 ? offset : 0);
            bits = ir_combine(rewriter, LLVMOr, bits, part);
        }
        result = ir_set_lane(rewriter, result, lane, ir_from_bits(rewriter, bits, lane_type(type)));
    }
    return result;
}

static LLVMTypeRef accessed_type(LLVMValueRef access)
{
    return LLVMIsAStoreInst(access) ? operand_type(access, 0) : LLVMTypeOf(access);
}

static LLVMValueRef access_by_lanes(struct rewriter *rewriter, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    LLVMValueRef stored = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : NULL;
    unsigned bits = ir_lane_bits(type);
    if (bits % 8) { // the lanes share bytes
        LLVMTypeRef packed = LLVMIntTypeInContext(rewriter->context, bits * lane_count(type));
        return stored ? ir_store_part(rewriter, access, 0, regroup(rewriter, stored, packed))
                      : regroup(rewriter, ir_load_part(rewriter, access, 0, packed), type);
    }
    LLVMValueRef result = stored ? access : LLVMGetUndef(type);
    for (unsigned lane = 0; lane < lane_count(type); lane++) {
        unsigned offset = lane * bits / 8;
        if (stored)
            ir_store_part(rewriter, access, offset, ir_get_lane(rewriter, stored, lane));
        else
            result = ir_set_lane(rewriter, result, lane,
                                 ir_load_part(rewriter, access, offset, lane_type(type)));
    }
    return result;
}

static LLVMValueRef compute_by_lanes(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned count = ir_operand_count(instruction);
    AUTO_FREE LLVMValueRef *operands = allocate(count + 2, sizeof *operands);
    LLVMValueRef result = LLVMGetUndef(type);
    for (unsigned lane = 0; lane < lane_count(type); lane++) {
        for (unsigned i = 0; i < count; i++)
            operands[i] = ir_get_lane(rewriter, LLVMGetOperand(instruction, i), lane);
        LLVMValueRef value;
        if (LLVMIsASelectInst(instruction))
            value = choose(rewriter, operands[0], operands[1], operands[2]);
        else if (LLVMIsAGetElementPtrInst(instruction))
            value = LLVMBuildGEP2(rewriter->builder, LLVMGetGEPSourceElementType(instruction),
                                  operands[0], operands + 1, count - 1, "");
        else
            value = ir_repeat(rewriter, instruction, operands[0], operands[1], lane_type(type));
        result = ir_set_lane(rewriter, result, lane, value);
    }
    return result;
}

// Whether the ABI can load, store and bitcast a value of this type as a vector.
static bool is_whole_vector(LLVMTypeRef type)
{
    return is_vector(type) && !is_illegal_vector(type) && ir_lane_bits(type) > 1;
}

// Afterwards an illegal vector is only built, read and moved, which is all that is left to split.
static LLVMValueRef expand_operation(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMStore) {
        LLVMTypeRef type = accessed_type(instruction);
        return is_vector(type) && !is_whole_vector(type) ? access_by_lanes(rewriter, instruction)
                                                         : NULL;
    }
    if (!ir_is_binary(opcode) && !ir_is_cast(opcode) && opcode != LLVMICmp && opcode != LLVMFCmp &&
        opcode != LLVMFNeg && opcode != LLVMSelect && opcode != LLVMGetElementPtr)
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMTypeRef first = operand_type(instruction, 0);
    if (opcode == LLVMBitCast && (is_vector(type) || is_vector(first)))
        return is_whole_vector(type) && is_whole_vector(first)
                   ? NULL
                   : regroup(rewriter, LLVMGetOperand(instruction, 0), type);
    return is_illegal_vector(type) || is_illegal_vector(first)
               ? compute_by_lanes(rewriter, instruction)
               : NULL;
}

static LLVMValueRef gather_lanes(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *lanes)
{
    LLVMValueRef vector = LLVMGetUndef(type);
    for (unsigned lane = 0; lane < lane_count(type); lane++)
        vector = ir_set_lane(rewriter, vector, lane, lanes[lane]);
    return vector;
}

static void split_lane_operation(struct rewriter *rewriter, struct splitter *splitter,
                                 LLVMValueRef instruction)
{
    (void)rewriter;
    if (!LLVMIsAExtractElementInst(instruction) && !LLVMIsAInsertElementInst(instruction))
        return;
    LLVMValueRef *lanes = split_operand(splitter, instruction, 0);
    uint64_t lane =
        LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, ir_operand_count(instruction) - 1));
    assert(lane < lane_count(operand_type(instruction, 0))); // fix_lane_index has seen to it
    if (LLVMIsAExtractElementInst(instruction)) {
        split_finish(splitter, lanes[lane]);
        return;
    }
    LLVMValueRef *result = split_result(splitter);
    memcpy(result, lanes, lane_count(LLVMTypeOf(instruction)) * sizeof *lanes);
    result[lane] = LLVMGetOperand(instruction, 1);
}

static LLVMTypeRef illegal_in_memory(struct rewriter *rewriter, LLVMTypeRef type)
{
    (void)rewriter;
    return is_illegal_vector(type) ? NULL : type;
}

void scalarize_vectors(struct rewriter *rewriter)
{
    static const struct split_rules rules = {
        .is_unwanted = is_illegal_vector,
        .part_count = lane_count,
        .take_apart = ir_get_lane,
        .put_together = gather_lanes,
        .split = split_lane_operation,
    };
    constant_insert_extract_element_index(rewriter);
    ir_rewrite_signatures(rewriter, illegal_in_memory);
    ir_rewrite_all(rewriter, expand_operation);
    split_values(rewriter, &rules);
}

// An access that is less aligned than its element becomes one of bytes, so that it stays whole.
static LLVMValueRef fix_alignment(struct rewriter *rewriter, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    if (!is_vector(type) || ir_lane_bits(type) % 8)
        return NULL;
    unsigned element = LLVMABIAlignmentOfType(rewriter->layout, lane_type(type));
    if (LLVMGetAlignment(access) >= element) {
        LLVMSetAlignment(access, element);
        return NULL;
    }
    if (is_illegal_vector(type))
        return access_by_lanes(rewriter, access);
    LLVMSetAlignment(access, 1);
    LLVMTypeRef bytes = LLVMVectorType(rewriter->i8, 16);
    if (LLVMIsALoadInst(access))
        return cast(rewriter, LLVMBitCast, ir_load_part(rewriter, access, 0, bytes), type);
    LLVMSetOperand(access, 0, cast(rewriter, LLVMBitCast, LLVMGetOperand(access, 0), bytes));
    return NULL;
}

void fix_vector_load_store_alignment(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMLoad, fix_alignment);
    ir_rewrite(rewriter, LLVMStore, fix_alignment);
}
