// LLVM's x86 code generator turns `shuffle(a ^ shuffle(b))` into `shuffle(a) ^ shuffle(shuffle(b))`
// (canonicalizeShuffleWithOp), in the hope that the last two will merge. They seldom do, and the
// rotations of BLAKE2 and ChaCha then take twice the instructions that the source asked for.
#include "translator/llvm/shuffles.h"

#include "pexe/llvm/core.h"

#include <string.h>

static LLVMValueRef before_bitcasts(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_full_integer_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
           LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMIntegerTypeKind &&
           LLVMGetVectorSize(type) * LLVMGetIntTypeWidth(LLVMGetElementType(type)) == 128;
}

static bool would_be_split(LLVMValueRef shuffle)
{
    LLVMValueRef source = LLVMGetOperand(shuffle, 0), operation = before_bitcasts(source);
    return is_full_integer_vector(LLVMTypeOf(shuffle)) &&
           LLVMTypeOf(source) == LLVMTypeOf(shuffle) && LLVMIsUndef(LLVMGetOperand(shuffle, 1)) &&
           LLVMIsABinaryOperator(operation) &&
           (LLVMIsAShuffleVectorInst(before_bitcasts(LLVMGetOperand(operation, 0))) ||
            LLVMIsAShuffleVectorInst(before_bitcasts(LLVMGetOperand(operation, 1))));
}

// llvm.arithmetic.fence makes no code, and no pass looks through it. It takes only floats.
LLVMValueRef hide_vector(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef vector)
{
    static const char name[] = "llvm.arithmetic.fence";
    LLVMTypeRef floats = LLVMVectorType(LLVMFloatTypeInContext(LLVMGetModuleContext(module)), 4);
    LLVMValueRef fence =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), &floats, 1);
    LLVMValueRef value = LLVMBuildBitCast(builder, vector, floats, "");
    value = LLVMBuildCall2(builder, LLVMGlobalGetValueType(fence), fence, &value, 1, "");
    return LLVMBuildBitCast(builder, value, LLVMTypeOf(vector), "");
}

static void hide_operand(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef shuffle)
{
    LLVMPositionBuilderBefore(builder, shuffle);
    LLVMSetOperand(shuffle, 0, hide_vector(module, builder, LLVMGetOperand(shuffle, 0)));
}

void protect_shuffles(LLVMModuleRef module, const struct target *target)
{
    if (target->id != IMAGE_X86_64 && target->id != IMAGE_X86_32)
        return;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (LLVMIsAShuffleVectorInst(instruction) && would_be_split(instruction))
                    hide_operand(module, builder, instruction);
    LLVMDisposeBuilder(builder);
}
