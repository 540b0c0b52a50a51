// Reads and rewrites the address of a load or a store of guest memory, in optimised IR.
#pragma once

#include "translator/llvm/target.h"

struct accesses {
    const struct target *target;
    LLVMBuilderRef builder;
    LLVMTypeRef i8, i32, i64, address; // the last is an integer as wide as a pointer
    LLVMValueRef memory;
};

// zext(base) + zext(index) + offset, where the index may be null. The sum of the last two must be
// small: see is_foldable_offset. A 32-bit target masks the base instead of widening it.
struct address {
    LLVMValueRef base, index;
    int64_t offset;
};

struct accesses accesses_open(LLVMModuleRef module, const struct target *target);
void accesses_close(struct accesses *accesses);

// Fails for any instruction but an access whose address is a 32-bit base and an offset.
bool access_parse(const struct accesses *accesses, LLVMValueRef instruction,
                  struct address *address);

// The least number that moves an address as far as `distance` does. Where addresses are masked,
// LLVM clears the upper bits of a negative one.
int64_t access_distance(const struct accesses *accesses, uint32_t distance);

// The base and the index may have been widened already.
void access_redirect(const struct accesses *accesses, LLVMValueRef access, struct address address);
