#include "translator/llvm/accesses.h"

#include "translator/llvm/integers.h"
#include "translator/llvm/lower/lower.h"

#include <assert.h>

struct accesses accesses_open(LLVMModuleRef module, const struct target *target)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    return (struct accesses){
        .target = target,
        .builder = LLVMCreateBuilderInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .address = LLVMIntTypeInContext(context, target->address_bits),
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

// Whether it makes an offset in guest memory of its first operand, as the lowering does.
static bool is_confined(const struct accesses *accesses, LLVMValueRef value)
{
    uint64_t mask;
    if (accesses->target->address_mask)
        return opcode_of(value) == LLVMAnd && has_constant_operand(value, &mask) &&
               mask == accesses->target->address_mask;
    return opcode_of(value) == LLVMZExt && LLVMTypeOf(LLVMGetOperand(value, 0)) == accesses->i32;
}

// The pointer is a chain of byte offsets from the start of guest memory.
bool access_parse(const struct accesses *accesses, LLVMValueRef instruction,
                  struct address *address)
{
    if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction))
        return false;
    LLVMValueRef pointer = LLVMGetOperand(instruction, pointer_operand(instruction)), wide = NULL;
    uint64_t offset = 0;
    for (; pointer != accesses->memory; pointer = LLVMGetOperand(pointer, 0)) {
        if (opcode_of(pointer) != LLVMGetElementPtr ||
            LLVMGetGEPSourceElementType(pointer) != accesses->i8 ||
            LLVMTypeOf(LLVMGetOperand(pointer, 1)) != accesses->address)
            return false;
        if (LLVMIsAConstantInt(LLVMGetOperand(pointer, 1)))
            offset += (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(pointer, 1));
        else if (wide)
            return false;
        else
            wide = LLVMGetOperand(pointer, 1);
    }
    if (!wide || !is_confined(accesses, wide))
        return false;
    *address = (struct address){.base = LLVMGetOperand(wide, 0), .offset = (int64_t)offset};
    return is_foldable_offset(accesses->target, address->offset);
}

int64_t access_distance(const struct accesses *accesses, uint32_t distance)
{
    uint32_t mask = accesses->target->address_mask ? accesses->target->address_mask : UINT32_MAX;
    int64_t forwards = distance & mask;
    return forwards > mask / 2 ? forwards - mask - 1 : forwards;
}

static LLVMValueRef add_bytes(const struct accesses *accesses, LLVMValueRef pointer,
                              LLVMValueRef count)
{
    count = LLVMBuildZExtOrBitCast(accesses->builder, count, accesses->address, "");
    return LLVMBuildGEP2(accesses->builder, accesses->i8, pointer, &count, 1, "");
}

void access_redirect(const struct accesses *accesses, LLVMValueRef access, struct address address)
{
    assert(is_foldable_offset(accesses->target, address.offset));
    LLVMPositionBuilderBefore(accesses->builder, access);
    if (accesses->target->address_mask) {
        LLVMValueRef mask = LLVMConstInt(accesses->i32, accesses->target->address_mask, false);
        address.base = LLVMBuildAnd(accesses->builder, address.base, mask, "");
    }
    LLVMValueRef pointer = add_bytes(accesses, accesses->memory, address.base);
    if (address.index)
        pointer = add_bytes(accesses, pointer, address.index);
    LLVMValueRef offset = LLVMConstInt(accesses->address, (uint64_t)address.offset, true);
    LLVMSetOperand(access, pointer_operand(access), add_bytes(accesses, pointer, offset));
}
