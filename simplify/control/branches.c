// Keeps branches as fast in a pexe as they are in native code.
#include "base/pointer_map.h"
#include "simplify/control/control.h"

enum {
    DECISIVE_RATIO = 100, // of the weights of a branch's two edges
    TABLE_LIMIT = 4096    // entries
};

// A pexe has no metadata, so a condition that is almost always true becomes `c & c`, and one that
// is almost always false `c | c`. Our translator reads that as a hint; others compute the same.
static LLVMValueRef keep_hint(struct rewriter *rewriter, LLVMValueRef branch)
{
    LLVMValueRef profile =
        LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(rewriter->context, "prof", 4));
    LLVMValueRef fields[4];
    unsigned count = profile ? LLVMGetMDNodeNumOperands(profile) : 0;
    if (!LLVMIsConditional(branch) || count < 3 || count > COUNT_OF(fields))
        return NULL;
    LLVMGetMDNodeOperands(profile, fields);
    if (!LLVMIsAConstantInt(fields[count - 2]) || !LLVMIsAConstantInt(fields[count - 1]))
        return NULL;
    uint64_t taken = LLVMConstIntGetZExtValue(fields[count - 2]),
             passed = LLVMConstIntGetZExtValue(fields[count - 1]);
    LLVMValueRef condition = LLVMGetCondition(branch);
    if (taken / DECISIVE_RATIO > passed || passed / DECISIVE_RATIO > taken)
        LLVMSetCondition(branch,
                         binary(rewriter, taken > passed ? LLVMAnd : LLVMOr, condition, condition));
    return NULL;
}

void keep_branch_hints(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMBr, keep_hint);
}

// If the value is `table[index]`, for a constant table of words, returns the table's contents.
static LLVMValueRef find_table(struct rewriter *rewriter, LLVMValueRef value, LLVMValueRef *index)
{
    if (LLVMTypeOf(value) != rewriter->i32)
        return NULL;
    LLVMValueRef load = LLVMIsAPtrToIntInst(value) ? LLVMGetOperand(value, 0) : value;
    if (!LLVMIsALoadInst(load) || LLVMGetVolatile(load) ||
        !LLVMIsAGetElementPtrInst(LLVMGetOperand(load, 0)))
        return NULL;
    LLVMValueRef address = LLVMGetOperand(load, 0), table = LLVMGetOperand(address, 0);
    if (!LLVMIsAGlobalVariable(table) || !LLVMIsGlobalConstant(table) || !ir_is_local(table))
        return NULL;
    LLVMTypeRef type = LLVMGlobalGetValueType(table),
                stepped = LLVMGetGEPSourceElementType(address);
    unsigned count = ir_operand_count(address);
    *index = LLVMGetOperand(address, count - 1);
    if (!is_kind(type, LLVMArrayTypeKind) || LLVMGetElementType(type) != LLVMTypeOf(load) ||
        LLVMGetArrayLength2(type) > TABLE_LIMIT || LLVMTypeOf(*index) != rewriter->i32)
        return NULL;
    bool steps_by_words = count == 2 && LLVMABISizeOfType(rewriter->layout, stepped) == 4;
    bool indexes_array = count == 3 && stepped == type && LLVMIsNull(LLVMGetOperand(address, 1));
    return steps_by_words || indexes_array ? LLVMGetInitializer(table) : NULL;
}

// Returns null unless the entry is a plain number.
static LLVMValueRef number_at(struct rewriter *rewriter, LLVMValueRef table, unsigned position)
{
    LLVMValueRef entry = LLVMGetAggregateElement(table, position);
    if (LLVMIsNull(entry))
        return LLVMConstNull(rewriter->i32);
    if (LLVMIsAConstantExpr(entry) && LLVMGetConstOpcode(entry) == LLVMIntToPtr)
        entry = LLVMGetOperand(entry, 0);
    return LLVMIsAConstantInt(entry) && LLVMTypeOf(entry) == rewriter->i32 ? entry : NULL;
}

static void add_case_like(LLVMValueRef dispatch, LLVMValueRef value, LLVMBasicBlockRef target)
{
    LLVMBasicBlockRef source = LLVMGetInstructionParent(dispatch);
    LLVMAddCase(dispatch, value, target);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(target); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != source)
            edge++;
        LLVMValueRef incoming = LLVMGetIncomingValue(phi, edge);
        LLVMAddIncoming(phi, &incoming, &source, 1);
    }
}

static bool holds_only_numbers(struct rewriter *rewriter, LLVMValueRef table)
{
    for (unsigned position = 0; position < ir_field_count(LLVMTypeOf(table)); position++)
        if (!number_at(rewriter, table, position))
            return false;
    return true;
}

// An interpreter's `goto *labels[opcode]` has become a switch on a number from a table, and would
// look up a second table to jump. It can switch on the opcode itself.
static LLVMValueRef skip_table(struct rewriter *rewriter, LLVMValueRef dispatch)
{
    LLVMValueRef index, table = find_table(rewriter, LLVMGetOperand(dispatch, 0), &index);
    if (!table || !holds_only_numbers(rewriter, table))
        return NULL;
    unsigned length = ir_field_count(LLVMTypeOf(table));

    // Every case keeps its edge, so that the phis stay right. Until a position in the table claims
    // it, its value is past the table's end.
    struct pointer_map edges = {0};
    for (unsigned edge = 1; edge < LLVMGetNumSuccessors(dispatch); edge++) {
        pointer_map_set_number(&edges, LLVMGetSwitchCaseValue(dispatch, edge), edge);
        LLVMSetSwitchCaseValue(dispatch, edge, ir_integer(rewriter->i32, (int64_t)length + edge));
    }
    for (unsigned position = 0; position < length; position++) {
        uint32_t edge;
        if (!pointer_map_get_number(&edges, number_at(rewriter, table, position), &edge))
            continue;
        LLVMValueRef value = ir_integer(rewriter->i32, position);
        if (LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(dispatch, edge)) >= length)
            LLVMSetSwitchCaseValue(dispatch, edge, value);
        else
            add_case_like(dispatch, value, LLVMGetSuccessor(dispatch, edge));
    }
    free(edges.entries);
    LLVMSetOperand(dispatch, 0, index);
    LLVMSetMetadata(dispatch, LLVMGetMDKindIDInContext(rewriter->context, "prof", 4), NULL);
    return NULL;
}

void switch_on_table_index(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMSwitch, skip_table);
}
