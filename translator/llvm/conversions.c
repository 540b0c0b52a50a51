// NEON cannot convert a vector of i64 to floats. LLVM 19 goes by way of doubles, which rounds twice
// and can turn a value just off a tie into a tie. The scalar instruction rounds once.
#include "translator/llvm/conversions.h"

#include "pexe/llvm/core.h"

static bool is_wide_conversion(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if ((!LLVMIsASIToFPInst(instruction) && !LLVMIsAUIToFPInst(instruction)) ||
        LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return false;
    LLVMTypeRef source = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    return LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMFloatTypeKind &&
           LLVMGetIntTypeWidth(LLVMGetElementType(source)) > 32;
}

static void convert_by_lanes(LLVMBuilderRef builder, LLVMValueRef conversion)
{
    LLVMTypeRef type = LLVMTypeOf(conversion);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMPositionBuilderBefore(builder, conversion);
    LLVMValueRef result = LLVMConstNull(type);
    for (unsigned lane = 0; lane < LLVMGetVectorSize(type); lane++) {
        LLVMValueRef index = LLVMConstInt(i32, lane, false);
        LLVMValueRef value =
            LLVMBuildExtractElement(builder, LLVMGetOperand(conversion, 0), index, "");
        value = LLVMBuildCast(builder, LLVMGetInstructionOpcode(conversion), value,
                              LLVMGetElementType(type), "");
        result = LLVMBuildInsertElement(builder, result, value, index, "");
    }
    LLVMReplaceAllUsesWith(conversion, result); // the code generator drops what has no use
}

void split_wide_conversions(LLVMModuleRef module, const struct target *target)
{
    if (!target->rounds_vectors_twice)
        return;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (is_wide_conversion(instruction))
                    convert_by_lanes(builder, instruction);
    LLVMDisposeBuilder(builder);
}
