#include "translator/llvm/integers.h"

#include <assert.h>

enum {
    DEPTH_LIMIT = 6
};

LLVMOpcode opcode_of(LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value))
        return LLVMGetConstOpcode(value);
    return LLVMGetInstructionOpcode(value); // zero for anything else
}

bool has_constant_operand(LLVMValueRef instruction, uint64_t *constant)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, 1);
    if (!LLVMIsAConstantInt(operand))
        return false;
    *constant = LLVMConstIntGetZExtValue(operand);
    return true;
}

bool is_sum(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && (opcode_of(value) == LLVMAdd ||
                                         (opcode_of(value) == LLVMOr && LLVMGetIsDisjoint(value)));
}

static uint64_t bound_of(LLVMValueRef value, unsigned depth)
{
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    assert(width <= 32);
    uint64_t all = UINT32_MAX >> (32 - width), constant, bound = all;
    if (LLVMIsAConstantInt(value))
        return LLVMConstIntGetZExtValue(value);
    if (!LLVMIsAInstruction(value) || depth == DEPTH_LIMIT)
        return all;
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMZExt)
        return bound_of(LLVMGetOperand(value, 0), depth + 1);
    if (is_sum(value))
        bound = bound_of(LLVMGetOperand(value, 0), depth + 1) +
                bound_of(LLVMGetOperand(value, 1), depth + 1);
    if (!LLVMIsABinaryOperator(value) || !has_constant_operand(value, &constant))
        return bound < all ? bound : all;
    uint64_t left = bound_of(LLVMGetOperand(value, 0), depth + 1);
    switch (opcode) {
    case LLVMAnd: bound = left < constant ? left : constant; break;
    case LLVMMul: bound = left * constant; break;
    case LLVMShl: bound = left << (constant % width); break;
    case LLVMLShr: bound = left >> (constant % width); break;
    default: break;
    }
    return bound < all ? bound : all;
}

uint64_t upper_bound(LLVMValueRef value)
{
    return bound_of(value, 0);
}

static bool add_term(struct linear_form *form, LLVMValueRef value, uint32_t factor)
{
    for (unsigned i = 0; i < form->count; i++) {
        if (form->terms[i].value == value) {
            form->terms[i].factor += factor;
            return true;
        }
    }
    if (form->count == TERM_LIMIT)
        return false;
    form->terms[form->count++] = (struct term){value, factor};
    return true;
}

// Whether its low 32 bits are those of its first operand.
static bool keeps_low_word(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    uint64_t mask;
    if (opcode == LLVMAnd)
        return has_constant_operand(value, &mask) && (uint32_t)mask == UINT32_MAX;
    if (opcode != LLVMTrunc && opcode != LLVMZExt && opcode != LLVMSExt)
        return false;
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0)));
    return width == 32 || width == 64;
}

// The value has 32 or 64 bits, of which only the low 32 count.
static bool add_multiple(struct linear_form *form, LLVMValueRef value, uint32_t factor,
                         unsigned depth)
{
    if (LLVMIsAConstantInt(value)) {
        form->constant += factor * (uint32_t)LLVMConstIntGetZExtValue(value);
        return true;
    }
    if (!LLVMIsAInstruction(value) || depth++ == DEPTH_LIMIT)
        return add_term(form, value, factor);
    LLVMOpcode opcode = opcode_of(value);
    uint64_t constant;
    if (keeps_low_word(value))
        return add_multiple(form, LLVMGetOperand(value, 0), factor, depth);
    if (is_sum(value) || opcode == LLVMSub)
        return add_multiple(form, LLVMGetOperand(value, 0), factor, depth) &&
               add_multiple(form, LLVMGetOperand(value, 1), opcode == LLVMSub ? -factor : factor,
                            depth);
    if (opcode == LLVMMul && has_constant_operand(value, &constant))
        return add_multiple(form, LLVMGetOperand(value, 0), factor * (uint32_t)constant, depth);
    if (opcode == LLVMShl && has_constant_operand(value, &constant) && constant < 32)
        return add_multiple(form, LLVMGetOperand(value, 0), factor << constant, depth);
    return add_term(form, value, factor);
}

bool find_linear_form(LLVMValueRef value, struct linear_form *form)
{
    assert(LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 32);
    *form = (struct linear_form){0};
    return add_multiple(form, value, 1, 0);
}

bool has_same_terms(const struct linear_form *left, const struct linear_form *right)
{
    unsigned matches = 0;
    for (unsigned i = 0; i < left->count; i++)
        for (unsigned j = 0; j < right->count; j++)
            if (left->terms[i].value == right->terms[j].value &&
                left->terms[i].factor == right->terms[j].factor)
                matches++;
    return matches == left->count && matches == right->count;
}
