// A guest computes an address in 32 bits, as in `base + index + 8`, and LLVM sees the access as
// `memory + zext(sum)`. Because the sum may wrap, LLVM cannot use the processor's addressing modes
// for it. And unless the sum is made in the same block, LLVM spends a move on clearing its upper
// half.
//
// This file rewrites such an address as `memory + zext(base) + zext(index) + 8` where the last two
// terms are known to be small (see is_foldable_offset). It also widens each value just where it is
// defined, which costs nothing, since a 32-bit instruction clears the upper half anyway.
#include "translator/llvm/addressing.h"

#include "base/memory.h"
#include "pexe/llvm/core.h"
#include "translator/llvm/lower/lower.h"

#include <assert.h>

enum {
    DEPTH_LIMIT = 6
};

struct widened_phi {
    LLVMValueRef narrow, wide;
};

struct rewriter {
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
    if (LLVMIsAConstantExpr(value))
        return LLVMGetConstOpcode(value);
    return LLVMGetInstructionOpcode(value); // zero for anything else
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

// An upper bound of an integer, from the few instructions that compute it.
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

// Finds `memory + zext(base) + offset` in a chain of byte offsets.
static bool parse_pointer(const struct rewriter *rewriter, LLVMValueRef pointer,
                          struct address *address)
{
    LLVMValueRef wide = NULL;
    uint64_t offset = 0, constant;
    for (; pointer != rewriter->memory; pointer = LLVMGetOperand(pointer, 0)) {
        if (opcode_of(pointer) != LLVMGetElementPtr ||
            LLVMGetGEPSourceElementType(pointer) != rewriter->i8 ||
            LLVMTypeOf(LLVMGetOperand(pointer, 1)) != rewriter->i64)
            return false;
        if (has_constant_operand(pointer, &constant))
            offset += constant;
        else if (wide)
            return false;
        else
            wide = LLVMGetOperand(pointer, 1);
    }
    if (!wide || opcode_of(wide) != LLVMZExt ||
        LLVMTypeOf(LLVMGetOperand(wide, 0)) != rewriter->i32)
        return false;
    *address = (struct address){.base = LLVMGetOperand(wide, 0), .offset = (int64_t)offset};
    return is_foldable_offset(rewriter->target, address->offset);
}

// Moves one term of a sum out of the base, if it is small enough to be added after widening.
static bool take_term(const struct rewriter *rewriter, struct address *address, LLVMValueRef term,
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
    if (!is_foldable_offset(rewriter->target, taken.offset) ||
        !is_foldable_offset(rewriter->target, taken.offset + reach))
        return false;
    *address = taken;
    return true;
}

static void take_small_terms(const struct rewriter *rewriter, struct address *address)
{
    for (unsigned depth = 0; depth < DEPTH_LIMIT && is_sum(address->base); depth++) {
        LLVMValueRef left = LLVMGetOperand(address->base, 0),
                     right = LLVMGetOperand(address->base, 1);
        if (!take_term(rewriter, address, right, left) &&
            !take_term(rewriter, address, left, right))
            return;
    }
}

static LLVMValueRef first_after_phis(LLVMValueRef instruction)
{
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

// The old phi's users get a truncation of the new one. Its nuw flag lets `widen` see through it.
static LLVMValueRef widen_phi(struct rewriter *rewriter, LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(rewriter->builder, phi);
    LLVMValueRef wide = LLVMBuildPhi(rewriter->builder, rewriter->i64, "");
    LLVMPositionBuilderBefore(rewriter->builder, first_after_phis(phi));
    LLVMValueRef narrow = LLVMBuildTrunc(rewriter->builder, wide, rewriter->i32, "");
    LLVMSetNUW(narrow, true);
    LLVMReplaceAllUsesWith(phi, narrow);
    ARRAY_PUSH(rewriter->phis, (struct widened_phi){phi, wide});
    return wide;
}

static LLVMValueRef widen(struct rewriter *rewriter, LLVMValueRef value)
{
    if (LLVMIsAPHINode(value))
        return widen_phi(rewriter, value);
    if (LLVMIsATruncInst(value) && LLVMGetNUW(value) &&
        LLVMTypeOf(LLVMGetOperand(value, 0)) == rewriter->i64)
        return LLVMGetOperand(value, 0);
    if (LLVMIsAConstant(value))
        return LLVMConstInt(rewriter->i64,
                            LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0, false);

    LLVMValueRef next =
        LLVMIsAArgument(value)
            ? LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetParamParent(value)))
            : LLVMGetNextInstruction(value);
    for (LLVMValueRef other = next; LLVMIsAZExtInst(other); other = LLVMGetNextInstruction(other)) {
        if (LLVMGetOperand(other, 0) == value && LLVMTypeOf(other) == rewriter->i64) {
            LLVMSetNNeg(other, false);
            return other;
        }
    }
    LLVMPositionBuilderBefore(rewriter->builder, next);
    return LLVMBuildZExt(rewriter->builder, value, rewriter->i64, "");
}

static void finish_phis(struct rewriter *rewriter)
{
    while (rewriter->phis.count > 0) {
        struct widened_phi phi = rewriter->phis.items[--rewriter->phis.count];
        for (unsigned i = 0; i < LLVMCountIncoming(phi.narrow); i++) {
            LLVMValueRef value = widen(rewriter, LLVMGetIncomingValue(phi.narrow, i));
            LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi.narrow, i);
            LLVMAddIncoming(phi.wide, &value, &block, 1);
        }
    }
}

static LLVMValueRef add_bytes(const struct rewriter *rewriter, LLVMValueRef pointer,
                              LLVMValueRef count)
{
    return LLVMBuildGEP2(rewriter->builder, rewriter->i8, pointer, &count, 1, "");
}

static void fold_access(struct rewriter *rewriter, LLVMValueRef access, unsigned operand)
{
    struct address address;
    if (!parse_pointer(rewriter, LLVMGetOperand(access, operand), &address))
        return;
    take_small_terms(rewriter, &address);
    if (address.index == address.base) // widening a phi replaces it
        return;
    LLVMValueRef base = widen(rewriter, address.base);
    LLVMValueRef index = address.index ? widen(rewriter, address.index) : NULL;
    LLVMPositionBuilderBefore(rewriter->builder, access);
    LLVMValueRef pointer = add_bytes(rewriter, rewriter->memory, base);
    if (index)
        pointer = add_bytes(rewriter, pointer, index);
    LLVMSetOperand(
        access, operand,
        add_bytes(rewriter, pointer, LLVMConstInt(rewriter->i64, (uint64_t)address.offset, true)));
    finish_phis(rewriter);
}

void fold_addresses(LLVMModuleRef module, const struct target *target)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct rewriter rewriter = {
        .target = target,
        .builder = LLVMCreateBuilderInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .memory = LLVMGetNamedGlobal(module, SYMBOL_GUEST_MEMORY),
    };
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (access, block)
                if (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access))
                    fold_access(&rewriter, access, LLVMIsAStoreInst(access) ? 1 : 0);
    free(rewriter.phis.items);
    LLVMDisposeBuilder(rewriter.builder);
}
