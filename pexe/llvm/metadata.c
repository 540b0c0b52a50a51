#include "pexe/llvm/metadata.h"

#include "base/common.h"
#include "base/memory.h"

static LLVMValueRef operand_as_value(LLVMValueRef node, unsigned index)
{
    unsigned count = LLVMGetMDNodeNumOperands(node);
    if (index >= count)
        return NULL;
    AUTO_FREE LLVMValueRef *operands = allocate(count, sizeof *operands);
    LLVMGetMDNodeOperands(node, operands);
    return operands[index];
}

LLVMMetadataRef metadata_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index)
{
    LLVMValueRef operand = operand_as_value(LLVMMetadataAsValue(context, node), index);
    return operand ? LLVMValueAsMetadata(operand) : NULL;
}

const char *metadata_text(LLVMContextRef context, LLVMMetadataRef node, unsigned index)
{
    LLVMValueRef operand = operand_as_value(LLVMMetadataAsValue(context, node), index);
    unsigned length;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return text ? text : "";
}

LLVMMetadataRef metadata_subprogram(LLVMContextRef context, LLVMMetadataRef scope)
{
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = metadata_operand(context, scope, METADATA_PARENT_SCOPE);
    return scope;
}

void metadata_copy_named(LLVMModuleRef from, const char *from_name, LLVMModuleRef to,
                         const char *to_name)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(from, from_name);
    AUTO_FREE LLVMValueRef *operands = allocate(count + 1, sizeof *operands);
    LLVMGetNamedMetadataOperands(from, from_name, operands);
    for (unsigned i = 0; i < count; i++)
        LLVMAddNamedMetadataOperand(to, to_name, operands[i]);
}

typedef void declaration_visitor(void *context, struct declaration_record record);

#if LLVM_VERSION_MAJOR < 22

static void visit_instruction(LLVMValueRef call, declaration_visitor *visit, void *context)
{
    if (!LLVMIsADbgDeclareInst(call))
        return;
    visit(context, (struct declaration_record){
                       .address = operand_as_value(LLVMGetOperand(call, 0), 0),
                       .variable = LLVMValueAsMetadata(LLVMGetOperand(call, 1)),
                       .expression = LLVMValueAsMetadata(LLVMGetOperand(call, 2)),
                       .location = LLVMInstructionGetDebugLoc(call),
                   });
}

#else

static void visit_instruction(LLVMValueRef instruction, declaration_visitor *visit, void *context)
{
    FOR_EACH_LINKED (record, LLVMGetFirstDbgRecord(instruction), LLVMGetNextDbgRecord)
        if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare)
            visit(context, (struct declaration_record){
                               .address = LLVMDbgVariableRecordGetValue(record, 0),
                               .variable = LLVMDbgVariableRecordGetVariable(record),
                               .expression = LLVMDbgVariableRecordGetExpression(record),
                               .location = LLVMDbgRecordGetDebugLoc(record),
                           });
}

#endif

void metadata_visit_declarations(LLVMValueRef function, declaration_visitor *visit, void *context)
{
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            visit_instruction(instruction, visit, context);
}
