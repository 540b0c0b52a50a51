// An empty asm statement only restrains the optimiser, so it can go once that has run. It may still
// have outputs. Its constraints are a list such as "=r,=*m,0,~{memory}": the outputs start with
// "=", those with "*" are in memory, a digit ties an input to an output, and "~" marks a clobber.
#include "simplify/operations/operations.h"

#include <ctype.h>
#include <string.h>

static LLVMValueRef empty_assembly(LLVMValueRef instruction)
{
    if (!instruction || !LLVMIsACallInst(instruction))
        return NULL;
    LLVMValueRef assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
    size_t length;
    const char *text = assembly ? LLVMGetInlineAsmAsmString(assembly, &length) : NULL;
    return text && strspn(text, " \t\n") == length ? assembly : NULL;
}

static const char *constraints_of(LLVMValueRef assembly)
{
    size_t length;
    return LLVMGetInlineAsmConstraintString(assembly, &length);
}

bool is_memory_barrier(LLVMValueRef instruction)
{
    LLVMValueRef assembly = empty_assembly(instruction);
    return assembly && strstr(constraints_of(assembly), "~{memory}");
}

static const char *next_constraint(const char *constraint)
{
    constraint += strcspn(constraint, ",");
    return *constraint ? constraint + 1 : constraint;
}

static bool is_result(const char *constraint)
{
    return constraint[0] == '=' && constraint[1] != '*';
}

// An output has the value of the input that is tied to its position, as in "=r,0".
static LLVMValueRef output_value(struct rewriter *rewriter, LLVMValueRef call, unsigned position,
                                 LLVMTypeRef type)
{
    unsigned argument = 0;
    for (const char *constraint = constraints_of(LLVMGetCalledValue(call)); *constraint;
         constraint = next_constraint(constraint)) {
        if (is_result(constraint) || *constraint == '~')
            continue;
        LLVMValueRef input = LLVMGetOperand(call, argument++);
        if (!isdigit((unsigned char)*constraint) || strtoul(constraint, NULL, 10) != position)
            continue;
        if (LLVMTypeOf(input) == type)
            return input;
        if (is_aggregate(type) || is_vector(type) || is_aggregate(LLVMTypeOf(input)) ||
            is_vector(LLVMTypeOf(input)))
            break;
        return ir_reinterpret(rewriter, input, type);
    }
    return LLVMConstNull(type);
}

static LLVMValueRef remove_if_empty(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef assembly = empty_assembly(call);
    if (!assembly)
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef result = call;
    unsigned position = 0;
    unsigned field = 0;
    for (const char *constraint = constraints_of(assembly); *constraint == '=';
         constraint = next_constraint(constraint), position++) {
        if (!is_result(constraint))
            continue;
        if (!is_kind(type, LLVMStructTypeKind))
            return output_value(rewriter, call, position, type);
        LLVMValueRef value = output_value(rewriter, call, position, ir_field_type(type, field));
        result = LLVMBuildInsertValue(rewriter->builder, field ? result : LLVMGetUndef(type), value,
                                      field, "");
        field++;
    }
    return result;
}

void remove_asm_memory(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMCall, remove_if_empty);
}
