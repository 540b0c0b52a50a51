// Several of LLVM's passes take more than linear time in one measure of a function:
//
// - The vectoriser and both instruction schedulers compare the instructions of a block in pairs.
// - Branch folding searches the successors of a switch once for each of its cases.
// - Block placement examines all predecessors of a block once for each of them, and each time
//   searches that predecessor's successors. So a switch whose cases meet again takes cubic time:
//   45 times as long for 4,000 cases as for 1,000.
//
// This file puts a bound on each measure, so that the cost becomes linear in the function's size.
// A function within the bounds is not changed at all. Interpreters are well within them: SQLite's
// has a switch with under 300 targets.
#include "translator/llvm/reshape.h"

#include "base/common.h"
#include "base/memory.h"
#include "base/pointer_map.h"
#include "pexe/llvm/core.h"
#include "translator/llvm/edges.h"

enum {
    LONGEST_BLOCK = 2048, // in instructions; a longer one is cut into pieces of
    PIECE_LENGTH = 512,
    MOST_NEIGHBOURS = 1024, // different successors of a block, or different predecessors
};

struct reshaper {
    LLVMContextRef context;
    LLVMBuilderRef builder;
};

// A branch that LLVM will not remove. After a plain one, it would merge the two blocks again, or
// copy a short block into its predecessors. This is an `asm goto` with no code and no labels.
static void build_lasting_branch(const struct reshaper *reshaper, LLVMBasicBlockRef target)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(reshaper->context), NULL, 0, false);
    LLVMValueRef nothing =
        LLVMGetInlineAsm(type, "", 0, "", 0, true, false, LLVMInlineAsmDialectATT, false);
    LLVMBuildCallBr(reshaper->builder, type, nothing, target, NULL, 0, NULL, 0, NULL, 0, "");
}

static LLVMBasicBlockRef begin_block_before(const struct reshaper *reshaper, LLVMBasicBlockRef next)
{
    LLVMBasicBlockRef block = LLVMInsertBasicBlockInContext(reshaper->context, next, "");
    LLVMPositionBuilderAtEnd(reshaper->builder, block);
    return block;
}

// Long blocks.

static bool is_too_long(LLVMBasicBlockRef block)
{
    unsigned length = 0;
    FOR_EACH_INSTRUCTION (instruction, block)
        length++;
    return length > LONGEST_BLOCK;
}

// Moves the first instructions of a block to a new one before it. The old block keeps its
// terminator, so the phis of its successors stay right. Returns false if too few are left.
static bool cut_off_piece(const struct reshaper *reshaper, LLVMBasicBlockRef block)
{
    LLVMValueRef rest = NULL;
    unsigned length = 0;
    for (LLVMValueRef next = LLVMGetFirstInstruction(block); next && !rest;
         next = LLVMGetNextInstruction(next)) {
        // Phis must stay together, and so must allocas, which are static only in the first block.
        if (LLVMIsAPHINode(next) || LLVMIsAAllocaInst(next))
            length = 0;
        else if (++length > PIECE_LENGTH)
            rest = next;
    }
    // A tail call must stay next to its return.
    if (!rest || LLVMIsATerminatorInst(rest))
        return false;

    block_list sources = predecessors_of(block);
    LLVMBasicBlockRef piece = begin_block_before(reshaper, block);
    ARRAY_FOR_EACH (source, sources)
        redirect(*source, block, piece);
    free(sources.items);
    while (LLVMGetFirstInstruction(block) != rest)
        ir_move_to_builder(reshaper->builder, LLVMGetFirstInstruction(block));
    build_lasting_branch(reshaper, block);
    return true;
}

static void cut_long_block(const struct reshaper *reshaper, LLVMBasicBlockRef block)
{
    bool may_cut = is_too_long(block);
    while (may_cut)
        may_cut = cut_off_piece(reshaper, block);
}

// Wide switches.

struct switch_case {
    LLVMValueRef value;
    LLVMBasicBlockRef target;
};

static int compare_cases(const void *left, const void *right)
{
    uint64_t first = LLVMConstIntGetZExtValue(((const struct switch_case *)left)->value);
    uint64_t second = LLVMConstIntGetZExtValue(((const struct switch_case *)right)->value);
    return (first > second) - (first < second);
}

static block_list targets_of(const struct switch_case *cases, size_t count)
{
    block_list targets = {0};
    struct pointer_map seen = {0};
    for (size_t i = 0; i < count; i++)
        if (pointer_map_add(&seen, cases[i].target))
            ARRAY_PUSH(targets, cases[i].target);
    free(seen.entries);
    return targets;
}

// Ends the builder's block with a binary search for a range of the cases, and a switch on that.
static void build_search(const struct reshaper *reshaper, LLVMValueRef value,
                         LLVMBasicBlockRef fallback, const struct switch_case *cases, size_t count)
{
    LLVMBuilderRef builder = reshaper->builder;
    block_list targets = targets_of(cases, count);
    free(targets.items);
    if (targets.count <= MOST_NEIGHBOURS) {
        LLVMValueRef choice = LLVMBuildSwitch(builder, value, fallback, (unsigned)count);
        for (size_t i = 0; i < count; i++)
            LLVMAddCase(choice, cases[i].value, cases[i].target);
        return;
    }
    size_t half = count / 2;
    LLVMBasicBlockRef low = LLVMCreateBasicBlockInContext(reshaper->context, "");
    LLVMBasicBlockRef high = LLVMCreateBasicBlockInContext(reshaper->context, "");
    LLVMInsertExistingBasicBlockAfterInsertBlock(builder, high);
    LLVMInsertExistingBasicBlockAfterInsertBlock(builder, low);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, value, cases[half].value, ""), low,
                    high);
    LLVMPositionBuilderAtEnd(builder, low);
    build_search(reshaper, value, fallback, cases, half);
    LLVMPositionBuilderAtEnd(builder, high);
    build_search(reshaper, value, fallback, cases + half, count - half);
}

static void cut_wide_switch(const struct reshaper *reshaper, LLVMBasicBlockRef block)
{
    LLVMValueRef choice = LLVMGetBasicBlockTerminator(block);
    unsigned count = LLVMGetNumSuccessors(choice);
    if (!LLVMIsASwitchInst(choice) || count <= MOST_NEIGHBOURS)
        return;
    // The first edge is the default, and has no value.
    AUTO_FREE struct switch_case *edges = allocate(count, sizeof *edges);
    edges[0].target = LLVMGetSwitchDefaultDest(choice);
    for (unsigned i = 1; i < count; i++)
        edges[i] =
            (struct switch_case){LLVMGetSwitchCaseValue(choice, i), LLVMGetSuccessor(choice, i)};
    block_list targets = targets_of(edges, count);
    if (targets.count > MOST_NEIGHBOURS) {
        qsort(edges + 1, count - 1, sizeof *edges, compare_cases);
        LLVMValueRef value = LLVMGetOperand(choice, 0);
        LLVMInstructionEraseFromParent(choice);
        LLVMPositionBuilderAtEnd(reshaper->builder, block);
        build_search(reshaper, value, edges[0].target, edges + 1, count - 1);
        ARRAY_FOR_EACH (target, targets)
            follow_edges(reshaper->builder, block, *target);
    }
    free(targets.items);
}

// Crowded joins. The predecessors go in groups through new blocks, the funnels.

static void follow_funnels(const struct reshaper *reshaper, LLVMBasicBlockRef join,
                           const block_list *funnels)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(join); LLVMIsAPHINode(phi);) {
        struct pointer_map values = incoming_values(phi);
        ARRAY_FOR_EACH (funnel, *funnels)
            pointer_map_set(&values, *funnel,
                            build_phi(reshaper->builder, *funnel, LLVMTypeOf(phi), &values, NULL));
        phi = replace_phi(phi, build_phi(reshaper->builder, join, LLVMTypeOf(phi), &values, NULL));
        free(values.entries);
    }
}

static void thin_crowded_join(const struct reshaper *reshaper, LLVMBasicBlockRef join)
{
    const size_t group_size = MOST_NEIGHBOURS / 4;
    block_list sources = predecessors_of(join);
    if (sources.count > MOST_NEIGHBOURS) {
        block_list funnels = {0};
        for (size_t i = 0; i < sources.count; i++) {
            if (i % group_size == 0) {
                ARRAY_PUSH(funnels, begin_block_before(reshaper, join));
                build_lasting_branch(reshaper, join);
            }
            redirect(sources.items[i], join, funnels.items[i / group_size]);
        }
        follow_funnels(reshaper, join, &funnels);
        free(funnels.items);
    }
    free(sources.items);
}

static void for_each_block(LLVMModuleRef module,
                           void (*reshape)(const struct reshaper *, LLVMBasicBlockRef))
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct reshaper reshaper = {context, LLVMCreateBuilderInContext(context)};
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            reshape(&reshaper, block);
    LLVMDisposeBuilder(reshaper.builder);
}

void reshape_for_optimiser(LLVMModuleRef module)
{
    for_each_block(module, cut_long_block);
}

void reshape_for_code_generator(LLVMModuleRef module)
{
    for_each_block(module, cut_long_block);
    for_each_block(module, cut_wide_switch);
    for_each_block(module, thin_crowded_join);
}
