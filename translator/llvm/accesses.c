#include "translator/llvm/accesses.h"

#include "translator/llvm/integers.h"
#include "translator/llvm/lower/lower.h"

#include <assert.h>

struct accesses accesses_open(LLVMModuleRef module, const struct target *target)
{
    assert(target->address_bits == 64);
    LLVMContextRef context = LLVMGetModuleContext(module);
    return (struct accesses){
        .target = target,
        .builder = LLVMCreateBuilderInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .memory = LLVMGetNamedGlobal(module, SYMBOL_GUEST_MEMORY),
    };
}

void accesses_close(struct accesses *accesses)
{
    LLVMDisposeBuilder(accesses->builder);
}

static unsigned pointer_operand(LLVMValueRef access)
{
    return LLVMIsAStoreInst(access) ? 1 : 0;
}

// The pointer is a chain of byte offsets from the start of guest memory.
bool access_parse(const struct accesses *accesses, LLVMValueRef instruction,
                  struct address *address)
{
    if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction))
        return false;
    LLVMValueRef pointer = LLVMGetOperand(instruction, pointer_operand(instruction)), wide = NULL;
    uint64_t offset = 0, constant;
    for (; pointer != accesses->memory; pointer = LLVMGetOperand(pointer, 0)) {
        if (opcode_of(pointer) != LLVMGetElementPtr ||
            LLVMGetGEPSourceElementType(pointer) != accesses->i8 ||
            LLVMTypeOf(LLVMGetOperand(pointer, 1)) != accesses->i64)
            return false;
        if (has_constant_operand(pointer, &constant))
            offset += constant;
        else if (wide)
            return false;
        else
            wide = LLVMGetOperand(pointer, 1);
    }
    if (!wide || opcode_of(wide) != LLVMZExt ||
        LLVMTypeOf(LLVMGetOperand(wide, 0)) != accesses->i32)
        return false;
    *address = (struct address){.base = LLVMGetOperand(wide, 0), .offset = (int64_t)offset};
    return is_foldable_offset(accesses->target, address->offset);
}

static LLVMValueRef add_bytes(const struct accesses *accesses, LLVMValueRef pointer,
                              LLVMValueRef count)
{
    count = LLVMBuildZExtOrBitCast(accesses->builder, count, accesses->i64, "");
    return LLVMBuildGEP2(accesses->builder, accesses->i8, pointer, &count, 1, "");
}

void access_redirect(const struct accesses *accesses, LLVMValueRef access, struct address address)
{
    assert(is_foldable_offset(accesses->target, address.offset));
    LLVMPositionBuilderBefore(accesses->builder, access);
    LLVMValueRef pointer = add_bytes(accesses, accesses->memory, address.base);
    if (address.index)
        pointer = add_bytes(accesses, pointer, address.index);
    LLVMValueRef offset = LLVMConstInt(accesses->i64, (uint64_t)address.offset, true);
    LLVMSetOperand(access, pointer_operand(access), add_bytes(accesses, pointer, offset));
}
