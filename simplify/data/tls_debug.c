#include "simplify/data/tls_debug.h"

#include "pexe/llvm/metadata.h"
#include "simplify/ir/attributes.h"

#include <string.h>

// Its DIGlobalVariable, or null.
static LLVMMetadataRef find_description(LLVMValueRef global)
{
    LLVMMetadataRef description = NULL;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            description = LLVMDIGlobalVariableExpressionGetVariable(node);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return description;
}

void describe_thread_local(struct rewriter *rewriter, LLVMValueRef global, LLVMValueRef address,
                           struct pointer_map *described)
{
    LLVMContextRef context = rewriter->context;
    LLVMValueRef function = ir_function_of(address);
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    if (!scope || !ir_attribute(function, FUNCTION_ATTRIBUTES, "optnone") ||
        !pointer_map_add(described, function))
        return;
    LLVMMetadataRef description = find_description(global);
    if (!description)
        return;
    const char *name = metadata_text(context, description, METADATA_VARIABLE_NAME);
    unsigned line = LLVMDISubprogramGetLine(scope);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(rewriter->module);
    LLVMMetadataRef local = LLVMDIBuilderCreateAutoVariable(
        builder, scope, name, strlen(name), LLVMDIScopeGetFile(scope), line,
        metadata_operand(context, description, METADATA_VARIABLE_TYPE), false, LLVMDIFlagZero, 0);
    LLVMDIBuilderInsertDeclareRecordBefore(
        builder, address, local, LLVMDIBuilderCreateExpression(builder, NULL, 0),
        LLVMDIBuilderCreateDebugLocation(context, line, 0, scope, NULL),
        LLVMGetNextInstruction(address));
    LLVMDisposeDIBuilder(builder);
}
