// Removes what a pexe cannot express: attributes, flags on instructions, and metadata.
#include "simplify/ir/attributes.h"
#include "simplify/operations/operations.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <string.h>

static void strip_signature(LLVMValueRef holder)
{
    ir_clear_attributes(holder, FUNCTION_ATTRIBUTES);
    for (unsigned index = RESULT_ATTRIBUTES; index <= ir_parameter_count(holder); index++)
        ir_clear_attributes(holder, index);
}

static void strip_call(LLVMValueRef call)
{
    // LLVM's verifier refuses an asm statement whose operands in memory have no elementtype.
    if (!LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        strip_signature(call);
    LLVMSetInstructionCallConv(call, LLVMCCallConv);
    if (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) != LLVMTailCallKindNone)
        LLVMSetTailCall(call, LLVMIsTailCall(call)); // musttail and notail have no encoding
}

// LLVMSetFastMathFlags only adds flags, so the instruction is made afresh.
static LLVMValueRef without_fast_math(struct rewriter *rewriter, LLVMValueRef instruction)
{
    unsigned count = ir_operand_count(instruction);
    AUTO_FREE LLVMValueRef *operands = ir_operands(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMSelect: return choose(rewriter, operands[0], operands[1], operands[2]);
    case LLVMCall:
        return LLVMBuildCall2(rewriter->builder, LLVMGetCalledFunctionType(instruction),
                              operands[count - 1], operands, LLVMGetNumArgOperands(instruction),
                              "");
    case LLVMPHI: {
        LLVMValueRef phi = LLVMBuildPhi(rewriter->builder, LLVMTypeOf(instruction), "");
        for (unsigned edge = 0; edge < count; edge++) {
            LLVMBasicBlockRef block = LLVMGetIncomingBlock(instruction, edge);
            LLVMAddIncoming(phi, &operands[edge], &block, 1);
        }
        return phi;
    }
    default:
        return ir_repeat(rewriter, instruction, operands[0], operands[1], LLVMTypeOf(instruction));
    }
}

static LLVMValueRef strip_instruction(struct rewriter *rewriter, LLVMValueRef instruction)
{
    if (LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction))
        return without_fast_math(rewriter, instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNSW(instruction, false);
        LLVMSetNUW(instruction, false);
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr: LLVMSetExact(instruction, false); break;
#if LLVM_VERSION_MAJOR >= 22
    case LLVMICmp: LLVMSetICmpSameSign(instruction, false); break;
#endif
    case LLVMOr: LLVMSetIsDisjoint(instruction, false); break;
    case LLVMZExt:
    case LLVMUIToFP: LLVMSetNNeg(instruction, false); break;
    case LLVMCall:
    case LLVMInvoke: strip_call(instruction); break;
    default: break;
    }
    return NULL;
}

static void strip_global(LLVMValueRef global)
{
    LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetSection(global, "");
    if (LLVMGetLinkage(global) == LLVMPrivateLinkage)
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

void strip_attributes(struct rewriter *rewriter)
{
    FOR_EACH_GLOBAL (global, rewriter->module)
        if (!ir_is_reserved(global))
            strip_global(global);
    FOR_EACH_FUNCTION (function, rewriter->module) {
        if (LLVMGetIntrinsicID(function)) // LLVM decides what these have
            continue;
        strip_global(function);
        strip_signature(function);
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        LLVMSetAlignment(function, 0);
    }
    ir_rewrite_all(rewriter, strip_instruction);
}

void strip_debug_info(struct rewriter *rewriter)
{
    LLVMStripModuleDebugInfo(rewriter->module);
}

static LLVMValueRef strip_attachments(struct rewriter *rewriter, LLVMValueRef instruction)
{
    (void)rewriter;
    if (!LLVMHasMetadata(instruction))
        return NULL;
    size_t count;
    LLVMValueMetadataEntry *entries =
        LLVMInstructionGetAllMetadataOtherThanDebugLoc(instruction, &count);
    // For all its name, that function lists the debug location too.
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetMetadata(entries, i) != location)
            LLVMSetMetadata(instruction, LLVMValueMetadataEntriesGetKind(entries, i), NULL);
    LLVMDisposeValueMetadataEntries(entries);
    return NULL;
}

static void strip_global_attachments(struct rewriter *rewriter, LLVMValueRef global)
{
    unsigned debug = LLVMGetMDKindIDInContext(rewriter->context, "dbg", strlen("dbg"));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) != debug)
            LLVMGlobalEraseMetadata(global, LLVMValueMetadataEntriesGetKind(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
}

void strip_metadata(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, strip_attachments);
    FOR_EACH_GLOBAL (global, rewriter->module)
        strip_global_attachments(rewriter, global);
    FOR_EACH_FUNCTION (function, rewriter->module)
        strip_global_attachments(rewriter, function);
}

// The C API cannot erase named metadata, so the module is printed, and read back without it.
void strip_module_flags(struct rewriter *rewriter)
{
    strip_debug_info(rewriter);
    strip_metadata(rewriter);
    char *text = LLVMPrintModuleToString(rewriter->module);
    for (char *line = text; (line = strstr(line, "\n!")); line++)
        if (!isdigit((unsigned char)line[2]))
            line[1] = ';';
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", true);
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext(rewriter->context, buffer, &module, &message)) {
        ir_reject(rewriter, NULL, "the module cannot be read back: %s", message);
        LLVMDisposeMessage(message);
    } else {
        LLVMDisposeModule(rewriter->module);
        rewriter->module = module;
    }
    LLVMDisposeMessage(text);
}
