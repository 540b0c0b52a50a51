// Atomic and volatile accesses become calls to the llvm.nacl.atomic intrinsics. Those work only on
// aligned integers of 1, 2, 4 or 8 bytes, so floats and pointers go through them as bits. An update
// that they lack, such as a minimum, becomes a loop around a compare-exchange.
#include "pexe/module.h"
#include "simplify/operations/operations.h"

// The ABI has no relaxed order, so that and volatile accesses get the strongest.
static enum pexe_memory_order stable_order(LLVMAtomicOrdering ordering)
{
    switch (ordering) {
    case LLVMAtomicOrderingAcquire: return PEXE_ACQUIRE;
    case LLVMAtomicOrderingRelease: return PEXE_RELEASE;
    case LLVMAtomicOrderingAcquireRelease: return PEXE_ACQUIRE_RELEASE;
    default: return PEXE_SEQUENTIAL;
    }
}

static LLVMValueRef order_of(struct rewriter *rewriter, LLVMValueRef instruction)
{
    return ir_integer(rewriter->i32, stable_order(LLVMGetOrdering(instruction)));
}

static LLVMValueRef atomic_load(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef address,
                                LLVMValueRef order)
{
    return IR_CALL(rewriter, ir_overload("llvm.nacl.atomic.load", type).name, type, address, order);
}

static LLVMValueRef atomic_store(struct rewriter *rewriter, LLVMValueRef bits, LLVMValueRef address,
                                 LLVMValueRef order)
{
    return IR_CALL(rewriter, ir_overload("llvm.nacl.atomic.store", LLVMTypeOf(bits)).name,
                   rewriter->void_type, bits, address, order);
}

// Returns the old value. The ABI allows four pairs of orders, so this may strengthen either.
static LLVMValueRef compare_exchange(struct rewriter *rewriter, LLVMValueRef address,
                                     LLVMValueRef expected, LLVMValueRef desired,
                                     enum pexe_memory_order success, enum pexe_memory_order failure)
{
    if (failure == PEXE_SEQUENTIAL)
        success = PEXE_SEQUENTIAL;
    else if (success == PEXE_RELEASE)
        success = PEXE_ACQUIRE_RELEASE;
    LLVMTypeRef type = LLVMTypeOf(expected);
    return IR_CALL(rewriter, ir_overload("llvm.nacl.atomic.cmpxchg", type).name, type, address,
                   expected, desired, ir_integer(rewriter->i32, success),
                   ir_integer(rewriter->i32, failure));
}

// Returns the integer type that one intrinsic can access in place of this type, or null.
static LLVMTypeRef atomic_type(struct rewriter *rewriter, LLVMValueRef access, LLVMTypeRef type)
{
    if (is_aggregate(type) || (is_vector(type) && is_kind(lane_type(type), LLVMPointerTypeKind)))
        return NULL;
    unsigned bits = ir_lane_bits(type) * lane_count(type);
    if ((bits != 8 && bits != 16 && bits != 32 && bits != 64) ||
        LLVMGetAlignment(access) < bits / 8)
        return NULL;
    return LLVMIntTypeInContext(rewriter->context, bits);
}

static LLVMValueRef to_integer(struct rewriter *rewriter, LLVMValueRef value, LLVMTypeRef type)
{
    return cast(rewriter, LLVMBitCast, ir_to_bits(rewriter, value), type);
}

static LLVMValueRef reject_access(struct rewriter *rewriter, LLVMValueRef access)
{
    ir_reject(rewriter, access, "an atomic access must be of 1, 2, 4 or 8 bytes, and aligned");
    return NULL;
}

// A volatile access that is misaligned or of another size is made in pieces, through the stack.
static LLVMValueRef access_in_pieces(struct rewriter *rewriter, LLVMValueRef access,
                                     LLVMTypeRef type, LLVMValueRef address)
{
    if (LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic)
        return reject_access(rewriter, access);
    LLVMBuilderRef builder = rewriter->builder;
    bool is_store = LLVMIsAStoreInst(access);
    LLVMValueRef order = order_of(rewriter, access);
    unsigned step = LLVMGetAlignment(access) < 8 ? LLVMGetAlignment(access) : 8;
    LLVMValueRef slot = ir_stack_slot(rewriter, type, step);
    if (is_store)
        LLVMBuildStore(builder, LLVMGetOperand(access, 0), slot);
    int64_t size = (int64_t)LLVMStoreSizeOfType(rewriter->layout, type);
    for (int64_t offset = 0; offset < size; offset += step) {
        while (step > size - offset)
            step /= 2;
        LLVMTypeRef piece = LLVMIntTypeInContext(rewriter->context, 8 * step);
        LLVMValueRef shared = ir_offset_address(rewriter, address, offset);
        LLVMValueRef local = ir_offset_address(rewriter, slot, offset);
        if (is_store)
            atomic_store(rewriter, LLVMBuildLoad2(builder, piece, local, ""), shared, order);
        else
            LLVMBuildStore(builder, atomic_load(rewriter, piece, shared, order), local);
    }
    return is_store ? access : LLVMBuildLoad2(builder, type, slot, "");
}

static LLVMValueRef rewrite_access(struct rewriter *rewriter, LLVMValueRef access)
{
    if (!LLVMGetVolatile(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic)
        return NULL;
    bool is_store = LLVMIsAStoreInst(access);
    LLVMTypeRef type = is_store ? operand_type(access, 0) : LLVMTypeOf(access);
    LLVMValueRef address = LLVMGetOperand(access, is_store ? 1 : 0);
    LLVMTypeRef bits = atomic_type(rewriter, access, type);
    if (!bits)
        return access_in_pieces(rewriter, access, type, address);
    LLVMValueRef order = order_of(rewriter, access);
    if (is_store)
        return atomic_store(rewriter, to_integer(rewriter, LLVMGetOperand(access, 0), bits),
                            address, order);
    return ir_from_bits(rewriter, atomic_load(rewriter, bits, address, order), type);
}

static LLVMValueRef rewrite_compare_exchange(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMTypeRef type = operand_type(instruction, 1);
    if (!atomic_type(rewriter, instruction, type))
        return reject_access(rewriter, instruction);
    LLVMValueRef expected = ir_to_bits(rewriter, LLVMGetOperand(instruction, 1));
    LLVMValueRef desired = ir_to_bits(rewriter, LLVMGetOperand(instruction, 2));
    LLVMValueRef old = compare_exchange(rewriter, LLVMGetOperand(instruction, 0), expected, desired,
                                        stable_order(LLVMGetCmpXchgSuccessOrdering(instruction)),
                                        stable_order(LLVMGetCmpXchgFailureOrdering(instruction)));
    LLVMValueRef succeeded = compare(rewriter, LLVMIntEQ, old, expected);
    return ir_pair(rewriter, LLVMTypeOf(instruction), ir_from_bits(rewriter, old, type), succeeded);
}

static LLVMValueRef call_binary(struct rewriter *rewriter, const char *name, LLVMValueRef left,
                                LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    return IR_CALL(rewriter, ir_overload(name, type).name, type, left, right);
}

static LLVMValueRef updated_value(struct rewriter *rewriter, LLVMAtomicRMWBinOp operation,
                                  LLVMValueRef old, LLVMValueRef operand)
{
    switch (operation) {
    case LLVMAtomicRMWBinOpMax: return extreme(rewriter, LLVMIntSGT, old, operand);
    case LLVMAtomicRMWBinOpMin: return extreme(rewriter, LLVMIntSLT, old, operand);
    case LLVMAtomicRMWBinOpUMax: return extreme(rewriter, LLVMIntUGT, old, operand);
    case LLVMAtomicRMWBinOpUMin: return extreme(rewriter, LLVMIntULT, old, operand);
    case LLVMAtomicRMWBinOpFAdd: return binary(rewriter, LLVMFAdd, old, operand);
    case LLVMAtomicRMWBinOpFSub: return binary(rewriter, LLVMFSub, old, operand);
    case LLVMAtomicRMWBinOpFMax: return call_binary(rewriter, "llvm.maxnum", old, operand);
    case LLVMAtomicRMWBinOpFMin: return call_binary(rewriter, "llvm.minnum", old, operand);
    case LLVMAtomicRMWBinOpUIncWrap: {
        LLVMValueRef wraps = compare(rewriter, LLVMIntUGE, old, operand);
        return choose(rewriter, wraps, LLVMConstNull(LLVMTypeOf(old)),
                      ir_binary_constant(rewriter, LLVMAdd, old, 1));
    }
    case LLVMAtomicRMWBinOpUDecWrap: // one less than 0 is above any operand too
        return extreme(rewriter, LLVMIntULT, ir_binary_constant(rewriter, LLVMSub, old, 1),
                       operand);
#if LLVM_VERSION_MAJOR >= 22
    case LLVMAtomicRMWBinOpFMaximum: return call_binary(rewriter, "llvm.maximum", old, operand);
    case LLVMAtomicRMWBinOpFMinimum: return call_binary(rewriter, "llvm.minimum", old, operand);
    case LLVMAtomicRMWBinOpUSubSat: return call_binary(rewriter, "llvm.usub.sat", old, operand);
    case LLVMAtomicRMWBinOpUSubCond: // a difference that wraps is above the old value
        return extreme(rewriter, LLVMIntULT, binary(rewriter, LLVMSub, old, operand), old);
#endif
    default:
        assert(operation == LLVMAtomicRMWBinOpNand);
        return LLVMBuildNot(rewriter->builder, binary(rewriter, LLVMAnd, old, operand), "");
    }
}

// The loop compares bits, so that it ends for NaN and tells the two zeroes apart.
static LLVMValueRef update_in_loop(struct rewriter *rewriter, LLVMValueRef instruction,
                                   LLVMTypeRef bits)
{
    LLVMValueRef address = LLVMGetOperand(instruction, 0);
    LLVMValueRef first =
        atomic_load(rewriter, bits, address, ir_integer(rewriter->i32, PEXE_ACQUIRE));
    struct ir_loop loop = ir_begin_loop(rewriter, instruction);
    LLVMValueRef expected = ir_loop_variable(rewriter, &loop, first);
    LLVMValueRef old = ir_from_bits(rewriter, expected, LLVMTypeOf(instruction));
    LLVMValueRef updated = updated_value(rewriter, LLVMGetAtomicRMWBinOp(instruction), old,
                                         LLVMGetOperand(instruction, 1));
    LLVMValueRef found =
        compare_exchange(rewriter, address, expected, to_integer(rewriter, updated, bits),
                         stable_order(LLVMGetOrdering(instruction)), PEXE_ACQUIRE);
    LLVMAddIncoming(expected, &found, &loop.body, 1);
    ir_end_loop(rewriter, &loop, compare(rewriter, LLVMIntEQ, found, expected));
    return old;
}

static LLVMValueRef rewrite_update(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMTypeRef bits = atomic_type(rewriter, instruction, LLVMTypeOf(instruction));
    if (!bits)
        return reject_access(rewriter, instruction);
    enum pexe_atomic_operation operation;
    switch (LLVMGetAtomicRMWBinOp(instruction)) {
    case LLVMAtomicRMWBinOpAdd: operation = PEXE_ATOMIC_ADD; break;
    case LLVMAtomicRMWBinOpSub: operation = PEXE_ATOMIC_SUB; break;
    case LLVMAtomicRMWBinOpOr: operation = PEXE_ATOMIC_OR; break;
    case LLVMAtomicRMWBinOpAnd: operation = PEXE_ATOMIC_AND; break;
    case LLVMAtomicRMWBinOpXor: operation = PEXE_ATOMIC_XOR; break;
    case LLVMAtomicRMWBinOpXchg: operation = PEXE_ATOMIC_EXCHANGE; break;
    default: return update_in_loop(rewriter, instruction, bits);
    }
    LLVMValueRef operand = to_integer(rewriter, LLVMGetOperand(instruction, 1), bits);
    LLVMValueRef old = IR_CALL(rewriter, ir_overload("llvm.nacl.atomic.rmw", bits).name, bits,
                               ir_integer(rewriter->i32, operation), LLVMGetOperand(instruction, 0),
                               operand, order_of(rewriter, instruction));
    return ir_from_bits(rewriter, old, LLVMTypeOf(instruction));
}

static LLVMValueRef rewrite_fence(struct rewriter *rewriter, LLVMValueRef fence)
{
    if (LLVMGetOrdering(fence) == LLVMAtomicOrderingSequentiallyConsistent &&
        is_memory_barrier(LLVMGetPreviousInstruction(fence)) &&
        is_memory_barrier(LLVMGetNextInstruction(fence)))
        return IR_CALL(rewriter, "llvm.nacl.atomic.fence.all", rewriter->void_type);
    return IR_CALL(rewriter, "llvm.nacl.atomic.fence", rewriter->void_type,
                   order_of(rewriter, fence));
}

static LLVMValueRef rewrite_atomic(struct rewriter *rewriter, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
    case LLVMStore: return rewrite_access(rewriter, instruction);
    case LLVMAtomicCmpXchg: return rewrite_compare_exchange(rewriter, instruction);
    case LLVMAtomicRMW: return rewrite_update(rewriter, instruction);
    case LLVMFence: return rewrite_fence(rewriter, instruction);
    default: return NULL;
    }
}

void rewrite_atomics(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, rewrite_atomic);
}
