// Replaces every value of an unwanted type by a fixed list of parts: a struct by its fields, a
// vector by its lanes, an i128 by two words, an i24 or a pointer by one i32.
//
// Phis, selects and freezes are handled here, and the rules handle the rest. An instruction that
// they do not know stays, with its operands put together and its result taken apart. Signatures
// are left to signatures.h.
#pragma once

#include "simplify/ir/build.h"

struct splitter;

struct split_rules {
    bool (*is_unwanted)(LLVMTypeRef type);
    unsigned (*part_count)(LLVMTypeRef type); // null for always one
    LLVMValueRef (*take_apart)(struct rewriter *rewriter, LLVMValueRef whole, unsigned part);
    LLVMValueRef (*put_together)(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *parts);
    // Is given each instruction that makes or uses an unwanted value, after those that dominate it.
    // It calls split_result or split_finish to replace it; otherwise the instruction stays.
    void (*split)(struct rewriter *rewriter, struct splitter *splitter, LLVMValueRef instruction);
};

void split_values(struct rewriter *rewriter, const struct split_rules *rules);

bool split_is_unwanted(const struct splitter *splitter, LLVMTypeRef type);

// The parts of a value of an unwanted type, ending with null.
LLVMValueRef *split_parts(struct splitter *splitter, LLVMValueRef value);
// Likewise, but an operand of any other type is its own single part.
LLVMValueRef *split_operand(struct splitter *splitter, LLVMValueRef instruction, unsigned index);

// Returns the parts of the current instruction's result, to be filled in. If it has no result, or
// one of another type, that is the single part; leave it null for none.
LLVMValueRef *split_result(struct splitter *splitter);

static inline void split_finish(struct splitter *splitter, LLVMValueRef only_part)
{
    *split_result(splitter) = only_part;
}

// Replaces pointers or floats by integers of their size, where they are only moved, cast without
// a change of bits, or compared as integers.
void split_into_bits(struct rewriter *rewriter, bool (*is_unwanted)(LLVMTypeRef type));
