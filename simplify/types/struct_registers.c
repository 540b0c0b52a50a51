// A struct or array value is split into its leaves: the scalars and vectors in it, in order.
#include "simplify/ir/split.h"
#include "simplify/types/types.h"

#include <string.h>

static unsigned count_leaves(LLVMTypeRef type);

static unsigned leaves_before(LLVMTypeRef type, unsigned field)
{
    if (is_kind(type, LLVMArrayTypeKind))
        return field * count_leaves(LLVMGetElementType(type));
    unsigned count = 0;
    for (unsigned earlier = 0; earlier < field; earlier++)
        count += count_leaves(ir_field_type(type, earlier));
    return count;
}

static unsigned count_leaves(LLVMTypeRef type)
{
    return is_aggregate(type) ? leaves_before(type, ir_field_count(type)) : 1;
}

// Returns the field that holds a leaf, and renumbers the leaf within that field.
static unsigned find_field(LLVMTypeRef type, unsigned *leaf)
{
    for (unsigned field = 0;; field++) {
        unsigned count = count_leaves(ir_field_type(type, field));
        if (count && is_kind(type, LLVMArrayTypeKind)) {
            field = *leaf / count;
            *leaf %= count;
        }
        if (*leaf < count)
            return field;
        *leaf -= count;
    }
}

static LLVMValueRef extract_leaf(struct rewriter *rewriter, LLVMValueRef value, unsigned leaf)
{
    while (is_aggregate(LLVMTypeOf(value)))
        value = LLVMBuildExtractValue(rewriter->builder, value,
                                      find_field(LLVMTypeOf(value), &leaf), "");
    return value;
}

static LLVMValueRef assemble(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *leaves)
{
    if (!is_aggregate(type))
        return *leaves;
    LLVMValueRef whole = LLVMGetUndef(type);
    for (unsigned field = 0; field < ir_field_count(type); field++) {
        LLVMValueRef value =
            assemble(rewriter, ir_field_type(type, field), leaves + leaves_before(type, field));
        whole = LLVMBuildInsertValue(rewriter->builder, whole, value, field, "");
    }
    return whole;
}

static void split_access(struct rewriter *rewriter, LLVMValueRef access, LLVMTypeRef type,
                         uint64_t offset, LLVMValueRef *leaves)
{
    if (is_aggregate(type)) {
        for (unsigned field = 0; field < ir_field_count(type); field++)
            split_access(rewriter, access, ir_field_type(type, field),
                         offset + ir_field_offset(rewriter, type, field),
                         leaves + leaves_before(type, field));
    } else if (LLVMIsALoadInst(access)) {
        *leaves = ir_load_part(rewriter, access, offset, type);
    } else {
        ir_store_part(rewriter, access, offset, *leaves);
    }
}

// Returns the first leaf that an extractvalue or insertvalue names.
static unsigned indexed_leaf(LLVMValueRef instruction)
{
    LLVMTypeRef type = operand_type(instruction, 0);
    unsigned leaf = 0;
    for (unsigned depth = 0; depth < LLVMGetNumIndices(instruction); depth++) {
        unsigned field = LLVMGetIndices(instruction)[depth];
        leaf += leaves_before(type, field);
        type = ir_field_type(type, field);
    }
    return leaf;
}

static void copy_leaves(LLVMValueRef *to, const LLVMValueRef *from, LLVMTypeRef type)
{
    memcpy(to, from, count_leaves(type) * sizeof *to);
}

static void split_aggregate(struct rewriter *rewriter, struct splitter *splitter,
                            LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad: split_access(rewriter, instruction, type, 0, split_result(splitter)); break;
    case LLVMStore:
        split_access(rewriter, instruction, operand_type(instruction, 0), 0,
                     split_operand(splitter, instruction, 0));
        split_finish(splitter, NULL);
        break;
    case LLVMExtractValue:
        copy_leaves(split_result(splitter),
                    split_operand(splitter, instruction, 0) + indexed_leaf(instruction), type);
        break;
    case LLVMInsertValue:
        copy_leaves(split_result(splitter), split_operand(splitter, instruction, 0), type);
        copy_leaves(split_result(splitter) + indexed_leaf(instruction),
                    split_operand(splitter, instruction, 1), operand_type(instruction, 1));
        break;
    default: break;
    }
}

void expand_struct_regs(struct rewriter *rewriter)
{
    static const struct split_rules rules = {
        .is_unwanted = is_aggregate,
        .part_count = count_leaves,
        .take_apart = extract_leaf,
        .put_together = assemble,
        .split = split_aggregate,
    };
    split_values(rewriter, &rules);
}
