#include "translator/llvm/edges.h"

#include "base/common.h"
#include "pexe/llvm/core.h"

#include <assert.h>

void redirect(LLVMBasicBlockRef source, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(source);
    for (unsigned edge = 0; edge < LLVMGetNumSuccessors(end); edge++)
        if (LLVMGetSuccessor(end, edge) == from)
            LLVMSetSuccessor(end, edge, to);
}

// Has a predecessor once for each edge from it, as a phi must.
static block_list edges_into(LLVMBasicBlockRef block)
{
    block_list sources = {0};
    FOR_EACH_USE (use, LLVMBasicBlockAsValue(block)) {
        assert(LLVMIsAInstruction(LLVMGetUser(use))); // the lowering takes no block's address
        ARRAY_PUSH(sources, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
    return sources;
}

block_list predecessors_of(LLVMBasicBlockRef block)
{
    block_list sources = edges_into(block);
    struct pointer_map seen = {0};
    size_t count = 0;
    ARRAY_FOR_EACH (source, sources)
        if (pointer_map_add(&seen, *source))
            sources.items[count++] = *source;
    sources.count = count;
    free(seen.entries);
    return sources;
}

struct pointer_map incoming_values(LLVMValueRef phi)
{
    struct pointer_map values = {0};
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++)
        pointer_map_set(&values, LLVMGetIncomingBlock(phi, edge), LLVMGetIncomingValue(phi, edge));
    return values;
}

LLVMValueRef build_phi(LLVMBuilderRef builder, LLVMBasicBlockRef block, LLVMTypeRef type,
                       const struct pointer_map *values, LLVMValueRef otherwise)
{
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(block));
    LLVMValueRef phi = LLVMBuildPhi(builder, type, "");
    block_list sources = edges_into(block);
    ARRAY_FOR_EACH (source, sources) {
        LLVMValueRef value =
            pointer_map_has(values, *source) ? pointer_map_get(values, *source) : otherwise;
        assert(value);
        LLVMAddIncoming(phi, &value, source, 1);
    }
    free(sources.items);
    return phi;
}

LLVMValueRef replace_phi(LLVMValueRef old, LLVMValueRef new)
{
    LLVMValueRef next = LLVMGetNextInstruction(old);
    LLVMReplaceAllUsesWith(old, new);
    LLVMInstructionEraseFromParent(old);
    return next;
}

void follow_edges(LLVMBuilderRef builder, LLVMBasicBlockRef source, LLVMBasicBlockRef target)
{
    for (LLVMValueRef phi = LLVMGetFirstInstruction(target); LLVMIsAPHINode(phi);) {
        struct pointer_map values = incoming_values(phi);
        phi = replace_phi(phi, build_phi(builder, target, LLVMTypeOf(phi), &values,
                                         pointer_map_get(&values, source)));
        free(values.entries);
    }
}
