#include "simplify/ir/census.h"

static bool is_plain_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
    case LLVMLabelTypeKind:
    case LLVMMetadataTypeKind:
    case LLVMPointerTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind: return true;
    case LLVMIntegerTypeKind: {
        unsigned bits = LLVMGetIntTypeWidth(type);
        return bits == 32 || bits == 1 || bits == 8 || bits == 16 || bits == 64;
    }
    default: return false;
    }
}

// A constant expression will become instructions, so its operands count too.
static bool has_plain_types(LLVMValueRef user)
{
    for (unsigned index = 0, count = ir_operand_count(user); index < count; index++) {
        LLVMValueRef operand = LLVMGetOperand(user, index);
        if (!is_plain_type(LLVMTypeOf(operand)) ||
            (LLVMIsAConstantExpr(operand) && !has_plain_types(operand)))
            return false;
    }
    return is_plain_type(LLVMTypeOf(user));
}

static bool is_plain_function(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (!is_plain_type(LLVMTypeOf(LLVMGetParam(function, i))))
            return false;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (!has_plain_types(instruction))
                return false;
    return is_plain_type(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
}

void find_plain_functions(LLVMModuleRef module, struct pointer_map *entries)
{
    FOR_EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function) && is_plain_function(function))
            pointer_map_add(entries, LLVMGetFirstBasicBlock(function));
}
