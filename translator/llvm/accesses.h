// Reads and rewrites the address of a load or a store of guest memory, in optimised IR.
#pragma once

#include "translator/llvm/target.h"

struct accesses {
    const struct target *target;
    LLVMBuilderRef builder;
    LLVMTypeRef i8, i32, i64;
    LLVMValueRef memory;
};

// zext(base) + zext(index) + offset, where the index may be null. The sum of the last two must be
// small: see is_foldable_offset.
struct address {
    LLVMValueRef base, index;
    int64_t offset;
};

// For a 64-bit target.
struct accesses accesses_open(LLVMModuleRef module, const struct target *target);
void accesses_close(struct accesses *accesses);

// Fails for any instruction but an access whose address is a 32-bit base and an offset.
bool access_parse(const struct accesses *accesses, LLVMValueRef instruction,
                  struct address *address);

// The base and the index may have been widened already.
void access_redirect(const struct accesses *accesses, LLVMValueRef access, struct address address);
