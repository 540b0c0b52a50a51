// An integer of an odd size is held in the next size up, with its extra bits always zero.
#include "simplify/ir/signatures.h"
#include "simplify/ir/split.h"
#include "simplify/types/types.h"

static LLVMTypeRef promoted_type(LLVMTypeRef type)
{
    if (!is_integer(type) || ir_lane_bits(type) == 1)
        return type;
    for (unsigned bits = 8; bits < 64; bits *= 2)
        if (ir_lane_bits(type) <= bits)
            return with_lane_bits(type, bits);
    return with_lane_bits(type, (unsigned)align_up(ir_lane_bits(type), 64));
}

static bool is_odd(LLVMTypeRef type)
{
    return promoted_type(type) != type;
}

static bool is_large_and_odd(LLVMTypeRef type)
{
    return is_large_integer(type) && is_odd(type);
}

static LLVMValueRef promote(struct rewriter *rewriter, LLVMValueRef value, unsigned part)
{
    (void)part;
    return resize(rewriter, value, promoted_type(LLVMTypeOf(value)));
}

static LLVMValueRef demote(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *parts)
{
    return resize(rewriter, *parts, type);
}

static LLVMValueRef clear_extra_bits(struct rewriter *rewriter, LLVMValueRef value,
                                     LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    return binary(rewriter, LLVMAnd, value, ir_low_bits(LLVMTypeOf(value), ir_lane_bits(type)));
}

static LLVMValueRef read_operand(struct rewriter *rewriter, struct splitter *splitter,
                                 LLVMValueRef instruction, unsigned index)
{
    LLVMValueRef value = *split_operand(splitter, instruction, index);
    bool is_count = index == 1 && LLVMGetInstructionOpcode(instruction) == LLVMAShr;
    if (!ir_is_signed(instruction) || is_count)
        return value;
    unsigned extra =
        ir_lane_bits(LLVMTypeOf(value)) - ir_lane_bits(operand_type(instruction, index));
    return ir_binary_constant(rewriter, LLVMAShr,
                              ir_binary_constant(rewriter, LLVMShl, value, extra), extra);
}

// Whether the operation leaves the extra bits zero, given operands whose extra bits are.
static bool keeps_extra_bits_clear(LLVMOpcode opcode)
{
    return opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMLShr ||
           opcode == LLVMUDiv || opcode == LLVMURem || opcode == LLVMZExt;
}

static LLVMValueRef promote_operation(struct rewriter *rewriter, struct splitter *splitter,
                                      LLVMValueRef instruction, LLVMTypeRef type)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef left = read_operand(rewriter, splitter, instruction, 0);
    LLVMValueRef right =
        ir_is_cast(opcode) ? NULL : read_operand(rewriter, splitter, instruction, 1);
    LLVMValueRef result = opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt
                              ? resize_as(rewriter, left, type, opcode == LLVMSExt)
                              : ir_repeat(rewriter, instruction, left, right, type);
    return keeps_extra_bits_clear(opcode)
               ? result
               : clear_extra_bits(rewriter, result, LLVMTypeOf(instruction));
}

// An access touches only its own bytes, in pieces of legal sizes, the largest first.
static LLVMTypeRef piece_at(struct rewriter *rewriter, LLVMTypeRef type, unsigned offset)
{
    unsigned size = (ir_lane_bits(type) + 7) / 8;
    if (offset == size)
        return NULL;
    unsigned bytes = 8;
    while (bytes > size - offset)
        bytes /= 2;
    return LLVMIntTypeInContext(rewriter->context, 8 * bytes);
}

static LLVMValueRef promote_load(struct rewriter *rewriter, LLVMValueRef load)
{
    LLVMTypeRef type = LLVMTypeOf(load);
    LLVMValueRef value = LLVMConstNull(promoted_type(type));
    LLVMTypeRef piece;
    for (unsigned at = 0; (piece = piece_at(rewriter, type, at)); at += ir_lane_bits(piece) / 8) {
        LLVMValueRef part =
            resize(rewriter, ir_load_part(rewriter, load, at, piece), LLVMTypeOf(value));
        value = ir_combine(rewriter, LLVMOr, value,
                           ir_binary_constant(rewriter, LLVMShl, part, INT64_C(8) * at));
    }
    return ir_lane_bits(type) % 8 ? clear_extra_bits(rewriter, value, type) : value;
}

static void promote_store(struct rewriter *rewriter, LLVMValueRef store, LLVMValueRef value)
{
    LLVMTypeRef type = operand_type(store, 0);
    LLVMTypeRef piece;
    for (unsigned at = 0; (piece = piece_at(rewriter, type, at)); at += ir_lane_bits(piece) / 8) {
        LLVMValueRef part = ir_binary_constant(rewriter, LLVMLShr, value, INT64_C(8) * at);
        ir_store_part(rewriter, store, at, resize(rewriter, part, piece));
    }
}

static void widen_switch(struct rewriter *rewriter, LLVMValueRef instruction,
                         LLVMValueRef condition)
{
    LLVMSetOperand(instruction, 0, condition);
    for (unsigned edge = 1; edge < LLVMGetNumSuccessors(instruction); edge++) {
        LLVMValueRef value = LLVMGetSwitchCaseValue(instruction, edge);
        LLVMSetSwitchCaseValue(instruction, edge, resize(rewriter, value, LLVMTypeOf(condition)));
    }
}

static void promote_instruction(struct rewriter *rewriter, struct splitter *splitter,
                                LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMLoad) {
        split_finish(splitter, promote_load(rewriter, instruction));
    } else if (opcode == LLVMStore) {
        promote_store(rewriter, instruction, *split_operand(splitter, instruction, 0));
        split_finish(splitter, NULL);
    } else if (opcode == LLVMSwitch) {
        widen_switch(rewriter, instruction, *split_operand(splitter, instruction, 0));
    } else if (ir_is_binary(opcode) || opcode == LLVMICmp ||
               (ir_is_cast(opcode) && opcode != LLVMBitCast)) {
        LLVMTypeRef type = LLVMTypeOf(instruction);
        if (split_is_unwanted(splitter, type))
            type = promoted_type(type);
        split_finish(splitter, promote_operation(rewriter, splitter, instruction, type));
    }
}

static void promote_where(struct rewriter *rewriter, bool (*is_unwanted)(LLVMTypeRef))
{
    const struct split_rules rules = {
        .is_unwanted = is_unwanted,
        .take_apart = promote,
        .put_together = demote,
        .split = promote_instruction,
    };
    split_values(rewriter, &rules);
}

void promote_to_whole_words(struct rewriter *rewriter)
{
    promote_where(rewriter, is_large_and_odd);
}

static LLVMTypeRef pass_promoted(struct rewriter *rewriter, LLVMTypeRef type)
{
    // Going straight to i32 extends the value as its attributes ask.
    return is_odd(type) && ir_lane_bits(type) < 32 ? rewriter->i32 : promoted_type(type);
}

void promote_integers(struct rewriter *rewriter)
{
    ir_rewrite_signatures(rewriter, pass_promoted);
    promote_where(rewriter, is_odd);
}

static bool has_i1_lanes(LLVMTypeRef type)
{
    return is_integer(lane_type(type)) && ir_lane_bits(type) == 1;
}

static LLVMValueRef promote_i1_operation(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMTypeRef type = operand_type(instruction, 0);
    unsigned lanes = lane_count(type);
    LLVMTypeRef wide = with_lane_bits(type, lanes == 4 || lanes == 8 ? 128 / lanes : 8);
    bool is_signed = ir_is_signed(instruction);
    LLVMValueRef left = resize_as(rewriter, LLVMGetOperand(instruction, 0), wide, is_signed);
    LLVMValueRef right = resize_as(rewriter, LLVMGetOperand(instruction, 1), wide, is_signed);
    return resize(rewriter, ir_repeat(rewriter, instruction, left, right, NULL), type);
}

// ScalarizeVectors deals with vectors of i1 in memory.
static LLVMValueRef promote_i1(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMLoad && LLVMTypeOf(instruction) == rewriter->i1)
        return resize(rewriter, ir_load_part(rewriter, instruction, 0, rewriter->i8), rewriter->i1);
    if (!ir_operand_count(instruction) || !has_i1_lanes(operand_type(instruction, 0)))
        return NULL;
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    if (opcode == LLVMStore && LLVMTypeOf(first) == rewriter->i1)
        LLVMSetOperand(instruction, 0, resize(rewriter, first, rewriter->i8));
    else if (opcode == LLVMSwitch)
        widen_switch(rewriter, instruction, resize(rewriter, first, rewriter->i8));
    else if (opcode == LLVMICmp || (ir_is_binary(opcode) && opcode < LLVMAnd))
        return promote_i1_operation(rewriter, instruction);
    return NULL;
}

void promote_i1_ops(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, promote_i1);
}
