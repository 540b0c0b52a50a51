// What the few instructions that compute an integer tell about it.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

// Of an instruction or a constant expression; zero for anything else.
LLVMOpcode opcode_of(LLVMValueRef value);

// Whether the second operand is a constant.
bool has_constant_operand(LLVMValueRef instruction, uint64_t *constant);

// An `add`, or an `or` of operands that have no bit in common.
bool is_sum(LLVMValueRef value);

// For an unsigned integer of up to 32 bits. The sandbox depends on this being right: code that
// trusts it has no check.
uint64_t upper_bound(LLVMValueRef value);

#define TERM_LIMIT 4

// constant + factor * value + ..., modulo 2^32. No two terms have the same value.
struct linear_form {
    uint32_t constant;
    unsigned count;
    struct term {
        LLVMValueRef value;
        uint32_t factor;
    } terms[TERM_LIMIT];
};

// For a 32-bit integer. Fails if it has too many terms.
bool find_linear_form(LLVMValueRef value, struct linear_form *form);
bool has_same_terms(const struct linear_form *left, const struct linear_form *right);
