// A guest computes an address in 32 bits, as in `base + index + 8`, and LLVM sees the access as
// `memory + zext(sum)`. Because the sum may wrap, LLVM cannot use the processor's addressing modes
// for it. And unless the sum is made in the same block, LLVM spends a move on clearing its upper
// half.
//
// This file rewrites such an address as `memory + zext(base) + zext(index) + 8` where the last two
// terms are known to be small (see is_foldable_offset). It also widens each value just where it is
// defined, which costs nothing, since a 32-bit instruction clears the upper half anyway.
//
// A 32-bit target has a mask in place of the zext. There, accesses with one base then share it.
#include "translator/llvm/addressing.h"

#include "base/common.h"
#include "base/memory.h"
#include "base/pointer_map.h"
#include "pexe/llvm/core.h"
#include "translator/llvm/accesses.h"
#include "translator/llvm/integers.h"

enum {
    DEPTH_LIMIT = 6
};

struct widening {
    LLVMValueRef narrow, wide;
};

struct rewriter {
    struct accesses accesses;
    LLVMBuilderRef builder;
    struct pointer_map wide_values; // by their narrow ones
    ARRAY(struct widening) widenings;
    ARRAY(struct widening) phis; // whose incoming values have yet to be widened
};

// Moves one term of a sum out of the base, if it is small enough to be added after widening.
static bool take_term(const struct rewriter *rewriter, struct address *address, LLVMValueRef term,
                      LLVMValueRef rest)
{
    struct address taken = {rest, address->index, address->offset};
    if (LLVMIsAConstantInt(term))
        taken.offset +=
            access_distance(&rewriter->accesses, (uint32_t)LLVMConstIntGetZExtValue(term));
    else if (!address->index)
        taken.index = term;
    else
        return false;
    int64_t reach = taken.index ? (int64_t)upper_bound(taken.index) : 0;
    if (!is_foldable_offset(rewriter->accesses.target, taken.offset) ||
        !is_foldable_offset(rewriter->accesses.target, taken.offset + reach))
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

static LLVMValueRef first_after_definition(LLVMValueRef value)
{
    if (LLVMIsAArgument(value))
        return LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetParamParent(value)));
    return LLVMGetNextInstruction(value);
}

// The old phi's users get a truncation of the new one. Its nuw flag lets `widen` see through it.
static LLVMValueRef widen_phi(struct rewriter *rewriter, LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(rewriter->builder, phi);
    LLVMValueRef wide = LLVMBuildPhi(rewriter->builder, rewriter->accesses.i64, "");
    LLVMPositionBuilderBefore(rewriter->builder, first_after_phis(phi));
    LLVMValueRef narrow = LLVMBuildTrunc(rewriter->builder, wide, rewriter->accesses.i32, "");
    LLVMSetNUW(narrow, true);
    LLVMReplaceAllUsesWith(phi, narrow);
    ARRAY_PUSH(rewriter->phis, (struct widening){phi, wide});
    ARRAY_PUSH(rewriter->widenings, (struct widening){narrow, wide});
    return wide;
}

static LLVMValueRef widen(struct rewriter *rewriter, LLVMValueRef value)
{
    if (LLVMIsAPHINode(value))
        return widen_phi(rewriter, value);
    if (LLVMIsATruncInst(value) && LLVMGetNUW(value) &&
        LLVMTypeOf(LLVMGetOperand(value, 0)) == rewriter->accesses.i64)
        return LLVMGetOperand(value, 0);
    if (LLVMIsAConstant(value))
        return LLVMConstInt(rewriter->accesses.i64,
                            LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0, false);

    LLVMValueRef wide = pointer_map_get(&rewriter->wide_values, value);
    if (wide)
        return wide;
    LLVMPositionBuilderBefore(rewriter->builder, first_after_definition(value));
    wide = LLVMBuildZExt(rewriter->builder, value, rewriter->accesses.i64, "");
    pointer_map_set(&rewriter->wide_values, value, wide);
    ARRAY_PUSH(rewriter->widenings, (struct widening){value, wide});
    return wide;
}

static void finish_phis(struct rewriter *rewriter)
{
    while (rewriter->phis.count > 0) {
        struct widening phi = rewriter->phis.items[--rewriter->phis.count];
        for (unsigned i = 0; i < LLVMCountIncoming(phi.narrow); i++) {
            LLVMValueRef value = widen(rewriter, LLVMGetIncomingValue(phi.narrow, i));
            LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi.narrow, i);
            LLVMAddIncoming(phi.wide, &value, &block, 1);
        }
    }
}

static void fold_access(struct rewriter *rewriter, LLVMValueRef access)
{
    struct address address;
    if (!access_parse(&rewriter->accesses, access, &address))
        return;
    LLVMValueRef old_base = address.base;
    take_small_terms(rewriter, &address);
    if (rewriter->accesses.target->address_mask) {
        if (address.base != old_base)
            access_redirect(&rewriter->accesses, access, address);
        return;
    }
    if (address.index == address.base) // widening a phi replaces it
        return;
    address.base = widen(rewriter, address.base);
    if (address.index)
        address.index = widen(rewriter, address.index);
    access_redirect(&rewriter->accesses, access, address);
    finish_phis(rewriter);
}

// Has one operand of an instruction in another block take its value from the wide one.
static void narrow_at_use(const struct rewriter *rewriter, LLVMValueRef wide, LLVMValueRef user,
                          unsigned operand)
{
    LLVMValueRef place = LLVMIsAPHINode(user)
                             ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, operand))
                             : user;
    if (LLVMGetInstructionParent(place) == LLVMGetInstructionParent(wide))
        return;
    // Two edges from one block must bring a phi the very same value.
    LLVMValueRef narrow = LLVMGetPreviousInstruction(place);
    for (; narrow && LLVMIsATruncInst(narrow); narrow = LLVMGetPreviousInstruction(narrow))
        if (LLVMGetOperand(narrow, 0) == wide && LLVMTypeOf(narrow) == rewriter->accesses.i32)
            break;
    if (!narrow || !LLVMIsATruncInst(narrow)) {
        LLVMPositionBuilderBefore(rewriter->builder, place);
        narrow = LLVMBuildTrunc(rewriter->builder, wide, rewriter->accesses.i32, "");
    }
    LLVMSetOperand(user, operand, narrow);
}

// If both forms of a value left its block, each would take a register.
static void retire_narrow_value(const struct rewriter *rewriter, struct widening widening)
{
    ARRAY(LLVMValueRef) users = {0};
    struct pointer_map seen = {0};
    FOR_EACH_USE (use, widening.narrow)
        if (LLVMGetUser(use) != widening.wide && pointer_map_add(&seen, LLVMGetUser(use)))
            ARRAY_PUSH(users, LLVMGetUser(use));
    ARRAY_FOR_EACH (user, users) {
        if (LLVMIsAZExtInst(*user) && LLVMTypeOf(*user) == rewriter->accesses.i64) {
            LLVMReplaceAllUsesWith(*user, widening.wide);
            continue;
        }
        for (unsigned operand = 0; operand < ir_operand_count(*user); operand++)
            if (LLVMGetOperand(*user, operand) == widening.narrow)
                narrow_at_use(rewriter, widening.wide, *user, operand);
    }
    free(seen.entries);
    free(users.items);
}

void fold_addresses(LLVMModuleRef module, const struct target *target)
{
    struct rewriter rewriter = {.accesses = accesses_open(module, target)};
    rewriter.builder = rewriter.accesses.builder;
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                fold_access(&rewriter, instruction);
    ARRAY_FOR_EACH (widening, rewriter.widenings)
        retire_narrow_value(&rewriter, *widening);
    free(rewriter.wide_values.entries);
    free(rewriter.widenings.items);
    free(rewriter.phis.items);
    accesses_close(&rewriter.accesses);
}
