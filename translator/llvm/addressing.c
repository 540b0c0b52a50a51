// LLVM sees a guest address as `memory + zext(sum)`. It must compute the sum apart from the access,
// and, unless the sum is made in the same block, spend a move on clearing its upper half. This
// moves what it safely can out of the sum, and widens the rest where it is defined, which is free.
#include "translator/llvm/addressing.h"

#include "base/memory.h"
#include "translator/llvm/lower/lower.h"

enum {
    DEPTH_LIMIT = 6
};

struct widened_phi {
    LLVMValueRef narrow, wide;
};

struct folder {
    const struct target *target;
    LLVMBuilderRef builder;
    LLVMTypeRef i8, i32, i64;
    LLVMValueRef memory;
    ARRAY(struct widened_phi) phis; // whose incoming values have yet to be widened
};

// zext(base) + zext(index) + offset, where the index may be null.
struct address {
    LLVMValueRef base, index;
    int64_t offset;
};

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAInstruction(value)    ? LLVMGetInstructionOpcode(value)
           : LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value)
                                        : 0;
}

static bool has_constant_operand(LLVMValueRef instruction, uint64_t *constant)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, 1);
    if (!LLVMIsAConstantInt(operand))
        return false;
    *constant = LLVMConstIntGetZExtValue(operand);
    return true;
}

static bool is_sum(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && (opcode_of(value) == LLVMAdd ||
                                         (opcode_of(value) == LLVMOr && LLVMGetIsDisjoint(value)));
}

// No less than the greatest value that an integer of at most 32 bits can have.
static uint64_t bound_of(LLVMValueRef value, unsigned depth)
{
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(value));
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

// Finds `memory + zext(base) + offset` in a chain of byte offsets.
static bool parse_pointer(const struct folder *folder, LLVMValueRef pointer,
                          struct address *address)
{
    LLVMValueRef wide = NULL;
    uint64_t offset = 0, constant;
    for (; pointer != folder->memory; pointer = LLVMGetOperand(pointer, 0)) {
        if (opcode_of(pointer) != LLVMGetElementPtr ||
            LLVMGetGEPSourceElementType(pointer) != folder->i8 ||
            LLVMTypeOf(LLVMGetOperand(pointer, 1)) != folder->i64)
            return false;
        if (has_constant_operand(pointer, &constant))
            offset += constant;
        else if (wide)
            return false;
        else
            wide = LLVMGetOperand(pointer, 1);
    }
    if (!wide || opcode_of(wide) != LLVMZExt || LLVMTypeOf(LLVMGetOperand(wide, 0)) != folder->i32)
        return false;
    *address = (struct address){.base = LLVMGetOperand(wide, 0), .offset = (int64_t)offset};
    return is_foldable_offset(folder->target, address->offset);
}

static bool take_term(const struct folder *folder, struct address *address, LLVMValueRef term,
                      LLVMValueRef rest)
{
    struct address taken = {rest, address->index, address->offset};
    if (LLVMIsAConstantInt(term))
        taken.offset += LLVMConstIntGetSExtValue(term);
    else if (!address->index)
        taken.index = term;
    else
        return false;
    int64_t reach = taken.index ? (int64_t)bound_of(taken.index, 0) : 0;
    if (!is_foldable_offset(folder->target, taken.offset) ||
        !is_foldable_offset(folder->target, taken.offset + reach))
        return false;
    *address = taken;
    return true;
}

static void take_small_terms(const struct folder *folder, struct address *address)
{
    for (unsigned depth = 0; depth < DEPTH_LIMIT && is_sum(address->base); depth++) {
        LLVMValueRef left = LLVMGetOperand(address->base, 0),
                     right = LLVMGetOperand(address->base, 1);
        if (!take_term(folder, address, right, left) && !take_term(folder, address, left, right))
            return;
    }
}

static LLVMValueRef first_after_phis(LLVMValueRef instruction)
{
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

// The old phi's users get a truncation, whose mark says that it loses nothing.
static LLVMValueRef widen_phi(struct folder *folder, LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(folder->builder, phi);
    LLVMValueRef wide = LLVMBuildPhi(folder->builder, folder->i64, "");
    LLVMPositionBuilderBefore(folder->builder, first_after_phis(phi));
    LLVMValueRef narrow = LLVMBuildTrunc(folder->builder, wide, folder->i32, "");
    LLVMSetNUW(narrow, true);
    LLVMReplaceAllUsesWith(phi, narrow);
    ARRAY_PUSH(folder->phis, (struct widened_phi){phi, wide});
    return wide;
}

static LLVMValueRef widen(struct folder *folder, LLVMValueRef value)
{
    if (LLVMIsAPHINode(value))
        return widen_phi(folder, value);
    if (LLVMIsATruncInst(value) && LLVMGetNUW(value) &&
        LLVMTypeOf(LLVMGetOperand(value, 0)) == folder->i64)
        return LLVMGetOperand(value, 0);
    if (LLVMIsAConstant(value))
        return LLVMConstInt(folder->i64,
                            LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0, false);

    LLVMValueRef next =
        LLVMIsAArgument(value)
            ? LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetParamParent(value)))
            : LLVMGetNextInstruction(value);
    for (LLVMValueRef other = next; LLVMIsAZExtInst(other); other = LLVMGetNextInstruction(other)) {
        if (LLVMGetOperand(other, 0) == value && LLVMTypeOf(other) == folder->i64) {
            LLVMSetNNeg(other, false);
            return other;
        }
    }
    LLVMPositionBuilderBefore(folder->builder, next);
    return LLVMBuildZExt(folder->builder, value, folder->i64, "");
}

static void finish_phis(struct folder *folder)
{
    while (folder->phis.count > 0) {
        struct widened_phi phi = folder->phis.items[--folder->phis.count];
        for (unsigned i = 0; i < LLVMCountIncoming(phi.narrow); i++) {
            LLVMValueRef value = widen(folder, LLVMGetIncomingValue(phi.narrow, i));
            LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi.narrow, i);
            LLVMAddIncoming(phi.wide, &value, &block, 1);
        }
    }
}

static LLVMValueRef add_bytes(const struct folder *folder, LLVMValueRef pointer, LLVMValueRef count)
{
    return LLVMBuildGEP2(folder->builder, folder->i8, pointer, &count, 1, "");
}

static void fold_access(struct folder *folder, LLVMValueRef access, unsigned operand)
{
    struct address address;
    if (!parse_pointer(folder, LLVMGetOperand(access, operand), &address))
        return;
    take_small_terms(folder, &address);
    if (address.index == address.base) // widening a phi replaces it
        return;
    LLVMValueRef base = widen(folder, address.base);
    LLVMValueRef index = address.index ? widen(folder, address.index) : NULL;
    LLVMPositionBuilderBefore(folder->builder, access);
    LLVMValueRef pointer = add_bytes(folder, folder->memory, base);
    if (index)
        pointer = add_bytes(folder, pointer, index);
    LLVMSetOperand(
        access, operand,
        add_bytes(folder, pointer, LLVMConstInt(folder->i64, (uint64_t)address.offset, true)));
    finish_phis(folder);
}

void fold_addresses(LLVMModuleRef module, const struct target *target)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct folder folder = {
        .target = target,
        .builder = LLVMCreateBuilderInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .memory = LLVMGetNamedGlobal(module, SYMBOL_GUEST_MEMORY),
    };
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;
                 next = LLVMGetNextInstruction(next))
                if (LLVMIsALoadInst(next) || LLVMIsAStoreInst(next))
                    fold_access(&folder, next, LLVMIsAStoreInst(next) ? 1 : 0);
    free(folder.phis.items);
    LLVMDisposeBuilder(folder.builder);
}
