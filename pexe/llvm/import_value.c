// Types and scalar constants. A pointer is an i32 wherever it occurs.
#include "base/text.h"
#include "pexe/limits.h"
#include "pexe/llvm/importer.h"
#include "pexe/types.h"
#include "pexe/verify.h"

#include <string.h>

enum {
    MAX_EXPRESSION_TERMS = 256
};

bool fail_at(struct error *error, LLVMValueRef value)
{
    char *text = LLVMPrintValueToString(value);
    error_add_context(error, "`%s`", text_excerpt(text + strspn(text, " ")).text);
    LLVMDisposeMessage(text);
    return false;
}

static enum pexe_type scalar_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return pexe_integer_type(LLVMGetIntTypeWidth(type));
    case LLVMPointerTypeKind: return PEXE_I32;
    case LLVMFloatTypeKind: return PEXE_FLOAT;
    case LLVMDoubleTypeKind: return PEXE_DOUBLE;
    default: return PEXE_VOID;
    }
}

bool import_type(LLVMTypeRef llvm_type, enum pexe_type *type, struct error *error)
{
    LLVMTypeKind kind = LLVMGetTypeKind(llvm_type);
    *type = scalar_type(llvm_type);
    if (kind == LLVMVectorTypeKind && LLVMGetVectorSize(llvm_type) > 1)
        *type = pexe_vector_type(scalar_type(LLVMGetElementType(llvm_type)),
                                 LLVMGetVectorSize(llvm_type));
    if (*type != PEXE_VOID || kind == LLVMVoidTypeKind)
        return true;
    char *text = LLVMPrintTypeToString(llvm_type);
    error_set(error, "the type %s is outside the ABI", text_excerpt(text).text);
    LLVMDisposeMessage(text);
    return false;
}

bool import_signature(struct importer *importer, LLVMTypeRef llvm_type, uint32_t *index)
{
    LLVMTypeRef llvm_parameters[PEXE_MAX_PARAMETERS];
    enum pexe_type parameters[PEXE_MAX_PARAMETERS];
    struct pexe_signature signature = {PEXE_VOID, LLVMCountParamTypes(llvm_type), parameters};
    if (LLVMIsFunctionVarArg(llvm_type))
        return FAIL(importer->error, "a function cannot be variadic");
    if (signature.parameter_count > PEXE_MAX_PARAMETERS)
        return FAIL(importer->error, "a function has more than %d parameters", PEXE_MAX_PARAMETERS);
    LLVMGetParamTypes(llvm_type, llvm_parameters);
    for (uint32_t i = 0; i < signature.parameter_count; i++)
        if (!import_type(llvm_parameters[i], &parameters[i], importer->error))
            return false;
    return import_type(LLVMGetReturnType(llvm_type), &signature.result, importer->error) &&
           pexe_intern_signature(&importer->module, &signature, index, importer->error);
}

struct evaluator {
    const struct importer *importer;
    unsigned terms_left; // bounds the recursion, and the time that shared terms take
};

static bool fold(struct evaluator *evaluator, LLVMValueRef constant, struct folded *folded);

static bool refuse_expression(const struct evaluator *evaluator)
{
    return FAIL(evaluator->importer->error, "a constant must be a number, or an address plus one");
}

static bool fold_element_address(struct evaluator *evaluator, LLVMValueRef constant,
                                 struct folded *folded)
{
    LLVMTargetDataRef layout = evaluator->importer->layout;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(constant);
    for (unsigned i = 1; i < ir_operand_count(constant); i++) {
        LLVMValueRef operand = LLVMGetOperand(constant, i);
        if (!LLVMIsAConstantInt(operand) || LLVMGetIntTypeWidth(LLVMTypeOf(operand)) > 64)
            return refuse_expression(evaluator);
        uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(operand);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            folded->bits += LLVMOffsetOfElement(layout, type, (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            folded->bits += index * LLVMABISizeOfType(layout, type);
        }
    }
    return true;
}

static bool fold_sum(struct evaluator *evaluator, LLVMValueRef constant, struct folded *folded)
{
    bool subtracts = LLVMGetConstOpcode(constant) == LLVMSub;
    struct folded right;
    if (!fold(evaluator, LLVMGetOperand(constant, 1), &right))
        return false;
    folded->bits += subtracts ? -right.bits : right.bits;
    if (!right.has_base)
        return true;
    // An address may be added to a number, or subtracted from an address with the same base.
    bool has_same_base = folded->has_base && folded->base == right.base;
    if (subtracts ? !has_same_base : folded->has_base)
        return refuse_expression(evaluator);
    folded->has_base = !subtracts;
    folded->base = right.base;
    return true;
}

static bool fold_expression(struct evaluator *evaluator, LLVMValueRef constant,
                            struct folded *folded)
{
    if (!fold(evaluator, LLVMGetOperand(constant, 0), folded))
        return false;
    switch (LLVMGetConstOpcode(constant)) {
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
    case LLVMTrunc: return true;
    case LLVMAdd:
    case LLVMSub: return fold_sum(evaluator, constant, folded);
    case LLVMGetElementPtr: return fold_element_address(evaluator, constant, folded);
    default: return refuse_expression(evaluator);
    }
}

static bool fold_term(struct evaluator *evaluator, LLVMValueRef constant, enum pexe_type type,
                      struct folded *folded)
{
    const struct importer *importer = evaluator->importer;
    switch (LLVMGetValueKind(constant)) {
    case LLVMConstantIntValueKind: folded->bits = LLVMConstIntGetZExtValue(constant); return true;
    case LLVMConstantFPValueKind: // a conversion to double would change a signalling NaN
        folded->bits = LLVMConstIntGetZExtValue(LLVMConstBitCast(
            constant, LLVMIntTypeInContext(importer->context, pexe_types[type].element_bits)));
        return true;
    case LLVMConstantPointerNullValueKind:
    case LLVMUndefValueValueKind:
    case LLVMPoisonValueValueKind: return true;
    case LLVMGlobalAliasValueKind: return fold(evaluator, LLVMAliasGetAliasee(constant), folded);
    case LLVMConstantExprValueKind: return fold_expression(evaluator, constant, folded);
    case LLVMFunctionValueKind:
    case LLVMGlobalVariableValueKind:
        folded->has_base = true;
        return pointer_map_get_number(&importer->ids, constant, &folded->base) ||
               FAIL(importer->error, "%s %s",
                    pexe_is_reserved_name(ir_name(constant)) ? "the ABI has no"
                                                             : "undefined symbol",
                    text_excerpt(ir_name(constant)).text);
    default: return refuse_expression(evaluator);
    }
}

static bool fold(struct evaluator *evaluator, LLVMValueRef constant, struct folded *folded)
{
    struct error *error = evaluator->importer->error;
    enum pexe_type type;
    *folded = (struct folded){0};
    if (evaluator->terms_left == 0)
        return FAIL(error, "a constant has more than %d terms", MAX_EXPRESSION_TERMS);
    evaluator->terms_left--;
    if (!import_type(LLVMTypeOf(constant), &type, error))
        return false;
    if (pexe_types[type].lanes > 1)
        return FAIL(error, "the only vector constant in the ABI is undef");
    if (!fold_term(evaluator, constant, type, folded))
        return false;
    if (folded->has_base && type != PEXE_I32)
        return FAIL(error, "a constant address must be a pointer or an i32");
    folded->bits = pexe_truncate(type, folded->bits);
    return true;
}

bool fold_constant(const struct importer *importer, LLVMValueRef constant, struct folded *folded)
{
    return fold(&(struct evaluator){importer, MAX_EXPRESSION_TERMS}, constant, folded);
}
