// Turns one LLVM instruction into the pexe's, dropping its flags and metadata.
#include "pexe/llvm/importer.h"

#include <string.h>

enum {
    MEMORY_ALIGNMENT_ARGUMENT = 3
};

static bool add_operands(struct body_importer *state, LLVMValueRef source)
{
    for (unsigned i = 0; i < ir_operand_count(source); i++)
        if (!add_operand(state, LLVMGetOperand(source, i)))
            return false;
    return true;
}

static enum pexe_type last_operand_type(const struct body_importer *state)
{
    return pexe_type_of(state->body, state->body->operands.items[state->body->operands.count - 1]);
}

static void add_edge(struct body_importer *state, LLVMBasicBlockRef block, uint64_t case_value)
{
    struct pexe_edge edge = {.case_value = case_value};
    pointer_map_get_number(&state->ids, block, &edge.block);
    ARRAY_PUSH(state->body->edges, edge);
}

// Between a pointer and an integer of another width.
static bool import_pointer_cast(struct body_importer *state, LLVMValueRef source)
{
    if (!add_operands(state, source))
        return false;
    bool narrows = pexe_types[last_operand_type(state)].element_bits >
                   pexe_types[state->instruction.type].element_bits;
    state->instruction.detail = narrows ? PEXE_TRUNC : PEXE_ZEXT;
    return true;
}

static bool import_compare(struct body_importer *state, LLVMValueRef source)
{
    state->instruction.detail = LLVMIsAICmpInst(source) ? (uint32_t)LLVMGetICmpPredicate(source)
                                                        : (uint32_t)LLVMGetFCmpPredicate(source);
    return add_operands(state, source);
}

// LLVM lets a lane index have any width.
static bool import_lane_access(struct body_importer *state, LLVMValueRef source)
{
    unsigned last = ir_operand_count(source) - 1;
    for (unsigned i = 0; i < last; i++)
        if (!add_operand(state, LLVMGetOperand(source, i)))
            return false;
    LLVMValueRef lane = LLVMGetOperand(source, last);
    if (!LLVMIsAConstantInt(lane) || LLVMGetIntTypeWidth(LLVMTypeOf(lane)) > 64 ||
        LLVMConstIntGetZExtValue(lane) > UINT32_MAX)
        return add_operand(state, lane);
    add_constant_operand(state, (uint32_t)LLVMConstIntGetZExtValue(lane));
    return true;
}

static bool import_phi(struct body_importer *state, LLVMValueRef source)
{
    for (unsigned i = 0; i < LLVMCountIncoming(source); i++)
        add_edge(state, LLVMGetIncomingBlock(source, i), 0);
    return add_operands(state, source);
}

static bool import_alloca(struct body_importer *state, LLVMValueRef source)
{
    uint64_t size = LLVMABISizeOfType(state->importer->layout, LLVMGetAllocatedType(source));
    LLVMValueRef count = LLVMGetOperand(source, 0);
    state->instruction.detail = LLVMGetAlignment(source);
    if (!LLVMIsAConstantInt(count) || LLVMGetIntTypeWidth(LLVMTypeOf(count)) > 64)
        return size == 1 ? add_operand(state, count)
                         : FAIL(state->error, "an alloca of variable size must count bytes");
    uint32_t total;
    if (__builtin_mul_overflow(size, LLVMConstIntGetZExtValue(count), &total))
        return FAIL(state->error, "an alloca is larger than the address space");
    add_constant_operand(state, total);
    return true;
}

// The ABI allows few alignments, and nothing may rely on them.
static bool import_access(struct body_importer *state, LLVMValueRef source)
{
    bool is_store = state->instruction.opcode == PEXE_STORE;
    if (LLVMGetVolatile(source) || LLVMGetOrdering(source) != LLVMAtomicOrderingNotAtomic)
        return FAIL(state->error, "a volatile or atomic access must use llvm.nacl.atomic");
    if (is_store && !add_operand(state, LLVMGetOperand(source, 1))) // a pexe has the address first
        return false;
    if (!add_operand(state, LLVMGetOperand(source, 0)))
        return false;
    const struct pexe_type_facts *type =
        &pexe_types[is_store ? last_operand_type(state) : state->instruction.type];
    uint32_t size = type->element_bits / 8;
    bool is_natural = type->lanes > 1 || (type->is_float && LLVMGetAlignment(source) >= size);
    state->instruction.detail = is_natural ? size : 1;
    return true;
}

static bool import_call(struct body_importer *state, LLVMValueRef source)
{
    const struct pexe_module *module = &state->importer->module;
    struct pexe_instruction *call = &state->instruction;
    LLVMValueRef callee = LLVMGetCalledValue(source);
    if (LLVMIsAInlineAsm(callee))
        return FAIL(state->error, "inline assembly is outside the ABI");
    if (!add_operand(state, callee))
        return false;
    call->is_tail_call = LLVMIsTailCall(source);

    uint32_t id = state->body->operands.items[call->first_operand];
    const struct pexe_function *function =
        id < module->functions.count && LLVMIsAGlobalValue(callee) ? &module->functions.items[id]
                                                                   : NULL;
    bool takes_alignment =
        function && function->intrinsic >= PEXE_MEMCPY && function->intrinsic <= PEXE_MEMSET;
    if (takes_alignment)
        call->detail = function->signature;
    else if (!import_signature(state->importer, LLVMGetCalledFunctionType(source), &call->detail))
        return false;
    if (function && function->signature == call->detail)
        call->opcode = PEXE_CALL;

    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(source); i++) {
        if (LLVMGetCallSiteEnumAttribute(source, i + 1, by_value))
            return FAIL(state->error, "a byval argument is outside the ABI");
        if (takes_alignment && i == MEMORY_ALIGNMENT_ARGUMENT)
            add_constant_operand(state, 1);
        if (!add_operand(state, LLVMGetOperand(source, i)))
            return false;
    }
    return true;
}

static bool import_branch(struct body_importer *state, LLVMValueRef source)
{
    for (unsigned i = 0; i < LLVMGetNumSuccessors(source); i++)
        add_edge(state, LLVMGetSuccessor(source, i), 0);
    return !LLVMIsConditional(source) || add_operand(state, LLVMGetCondition(source));
}

static bool import_switch(struct body_importer *state, LLVMValueRef source)
{
    if (!add_operand(state, LLVMGetOperand(source, 0)))
        return false;
    add_edge(state, LLVMGetSwitchDefaultDest(source), 0);
    for (unsigned i = 1; i < LLVMGetNumSuccessors(source); i++)
        add_edge(state, LLVMGetSuccessor(source, i),
                 LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(source, i)));
    return true;
}

static const struct translation {
    enum pexe_opcode opcode;
    uint32_t detail;
    bool (*import)(struct body_importer *state, LLVMValueRef source);
} translations[] = {
    [LLVMAdd] = {PEXE_BINARY, PEXE_ADD, add_operands},
    [LLVMFAdd] = {PEXE_BINARY, PEXE_ADD, add_operands},
    [LLVMSub] = {PEXE_BINARY, PEXE_SUB, add_operands},
    [LLVMFSub] = {PEXE_BINARY, PEXE_SUB, add_operands},
    [LLVMMul] = {PEXE_BINARY, PEXE_MUL, add_operands},
    [LLVMFMul] = {PEXE_BINARY, PEXE_MUL, add_operands},
    [LLVMUDiv] = {PEXE_BINARY, PEXE_UDIV, add_operands},
    [LLVMSDiv] = {PEXE_BINARY, PEXE_SDIV, add_operands},
    [LLVMFDiv] = {PEXE_BINARY, PEXE_SDIV, add_operands},
    [LLVMURem] = {PEXE_BINARY, PEXE_UREM, add_operands},
    [LLVMSRem] = {PEXE_BINARY, PEXE_SREM, add_operands},
    [LLVMFRem] = {PEXE_BINARY, PEXE_SREM, add_operands},
    [LLVMShl] = {PEXE_BINARY, PEXE_SHL, add_operands},
    [LLVMLShr] = {PEXE_BINARY, PEXE_LSHR, add_operands},
    [LLVMAShr] = {PEXE_BINARY, PEXE_ASHR, add_operands},
    [LLVMAnd] = {PEXE_BINARY, PEXE_AND, add_operands},
    [LLVMOr] = {PEXE_BINARY, PEXE_OR, add_operands},
    [LLVMXor] = {PEXE_BINARY, PEXE_XOR, add_operands},
    [LLVMTrunc] = {PEXE_CAST, PEXE_TRUNC, add_operands},
    [LLVMZExt] = {PEXE_CAST, PEXE_ZEXT, add_operands},
    [LLVMSExt] = {PEXE_CAST, PEXE_SEXT, add_operands},
    [LLVMFPToUI] = {PEXE_CAST, PEXE_FPTOUI, add_operands},
    [LLVMFPToSI] = {PEXE_CAST, PEXE_FPTOSI, add_operands},
    [LLVMUIToFP] = {PEXE_CAST, PEXE_UITOFP, add_operands},
    [LLVMSIToFP] = {PEXE_CAST, PEXE_SITOFP, add_operands},
    [LLVMFPTrunc] = {PEXE_CAST, PEXE_FPTRUNC, add_operands},
    [LLVMFPExt] = {PEXE_CAST, PEXE_FPEXT, add_operands},
    [LLVMBitCast] = {PEXE_CAST, PEXE_BITCAST, add_operands},
    [LLVMPtrToInt] = {PEXE_CAST, 0, import_pointer_cast},
    [LLVMIntToPtr] = {PEXE_CAST, 0, import_pointer_cast},
    [LLVMICmp] = {PEXE_COMPARE, 0, import_compare},
    [LLVMFCmp] = {PEXE_COMPARE, 0, import_compare},
    [LLVMSelect] = {PEXE_SELECT, 0, add_operands},
    [LLVMExtractElement] = {PEXE_EXTRACT, 0, import_lane_access},
    [LLVMInsertElement] = {PEXE_INSERT, 0, import_lane_access},
    [LLVMPHI] = {PEXE_PHI, 0, import_phi},
    [LLVMAlloca] = {PEXE_ALLOCA, 0, import_alloca},
    [LLVMLoad] = {PEXE_LOAD, 0, import_access},
    [LLVMStore] = {PEXE_STORE, 0, import_access},
    [LLVMCall] = {PEXE_CALL_INDIRECT, 0, import_call},
    [LLVMRet] = {PEXE_RETURN, 0, add_operands},
    [LLVMBr] = {PEXE_BRANCH, 0, import_branch},
    [LLVMSwitch] = {PEXE_SWITCH, 0, import_switch},
    [LLVMUnreachable] = {PEXE_UNREACHABLE, 0, add_operands},
};

bool import_instruction(struct body_importer *state, LLVMValueRef source)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(source);
    if (opcode >= COUNT_OF(translations) || !translations[opcode].import)
        return FAIL(state->error, "this instruction is outside the ABI");
    state->instruction.opcode = translations[opcode].opcode;
    state->instruction.detail = translations[opcode].detail;
    return translations[opcode].import(state, source);
}
