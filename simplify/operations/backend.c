// The passes that prepare a pexe's IR for an ordinary LLVM back end, such as llc. Our translator
// has a lowering of its own.
#include "pexe/intrinsics.h"
#include "simplify/ir/attributes.h"
#include "simplify/operations/operations.h"

#include <string.h>

static LLVMValueRef check_divisor(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMUDiv && opcode != LLVMSDiv && opcode != LLVMURem && opcode != LLVMSRem)
        return NULL;
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    LLVMValueRef any_zero = LLVMConstNull(rewriter->i1);
    for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(divisor)); lane++)
        any_zero = ir_combine(
            rewriter, LLVMOr, any_zero,
            compare_constant(rewriter, LLVMIntEQ, ir_get_lane(rewriter, divisor, lane), 0));
    if (!LLVMIsNull(any_zero))
        ir_trap_if(rewriter, any_zero, instruction);
    return NULL;
}

void insert_divide_check(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, check_divisor);
}

// Renames a static function of the program's, so that its name can mean the native C library's.
static void claim_name(struct rewriter *rewriter, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(rewriter->module, name);
    if (function && ir_is_local(function))
        ir_rename_static(function);
}

static LLVMTypeRef letter_type(struct rewriter *rewriter, char letter)
{
    if (letter == 'v')
        return rewriter->void_type;
    if (letter == 'p')
        return rewriter->pointer;
    return LLVMIntTypeInContext(rewriter->context,
                                pexe_types[pexe_letter_type(letter)].element_bits);
}

// The signature is spelt as in pexe/intrinsics.h, and has no floats.
static void declare(struct rewriter *rewriter, const char *name, const char *signature)
{
    LLVMTypeRef types[8] = {0};
    unsigned count = (unsigned)strlen(signature);
    assert(count <= COUNT_OF(types));
    for (unsigned i = 0; i < count; i++)
        types[i] = letter_type(rewriter, signature[i]);
    claim_name(rewriter, name);
    if (!LLVMGetNamedFunction(rewriter->module, name))
        LLVMAddFunction(rewriter->module, name,
                        LLVMFunctionType(types[0], types + 1, count - 1, false));
}

void add_pnacl_external_decls(struct rewriter *rewriter)
{
    declare(rewriter, "setjmp", "ip");
    declare(rewriter, "longjmp", "vpi");
    const struct pexe_intrinsic_facts *facts;
    for (size_t i = 0; (facts = pexe_intrinsic_at(i)); i++)
        if (strstr(facts->name, "llvm.nacl."))
            declare(rewriter, facts->name, facts->signature);
}

// Returns a constant argument, or 0, which is neither an order nor an operation.
static uint64_t constant_argument(LLVMValueRef call, unsigned index)
{
    LLVMValueRef argument = LLVMGetOperand(call, index);
    return LLVMIsAConstantInt(argument) ? LLVMConstIntGetZExtValue(argument) : 0;
}

static LLVMAtomicOrdering order_argument(LLVMValueRef call, unsigned index)
{
    switch (constant_argument(call, index)) {
    case PEXE_ACQUIRE: return LLVMAtomicOrderingAcquire;
    case PEXE_RELEASE: return LLVMAtomicOrderingRelease;
    case PEXE_ACQUIRE_RELEASE: return LLVMAtomicOrderingAcquireRelease;
    default: return LLVMAtomicOrderingSequentiallyConsistent;
    }
}

static LLVMValueRef address_argument(struct rewriter *rewriter, LLVMValueRef call, unsigned index)
{
    LLVMValueRef address = LLVMGetOperand(call, index);
    return is_integer(LLVMTypeOf(address)) ? ir_from_bits(rewriter, address, rewriter->pointer)
                                           : address;
}

static LLVMValueRef make_atomic(LLVMValueRef access, LLVMTypeRef type, LLVMAtomicOrdering order)
{
    LLVMSetOrdering(access, order);
    LLVMSetAlignment(access, ir_lane_bits(type) / 8);
    return access;
}

static LLVMValueRef resolve_load(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef address = address_argument(rewriter, call, 0);
    return make_atomic(LLVMBuildLoad2(rewriter->builder, type, address, ""), type,
                       order_argument(call, 1));
}

static LLVMValueRef resolve_store(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef address = address_argument(rewriter, call, 1);
    return make_atomic(LLVMBuildStore(rewriter->builder, LLVMGetOperand(call, 0), address),
                       operand_type(call, 0), order_argument(call, 2));
}

static LLVMValueRef resolve_update(struct rewriter *rewriter, LLVMValueRef call)
{
    static const LLVMAtomicRMWBinOp operations[] = {
        [PEXE_ATOMIC_ADD] = LLVMAtomicRMWBinOpAdd, [PEXE_ATOMIC_SUB] = LLVMAtomicRMWBinOpSub,
        [PEXE_ATOMIC_OR] = LLVMAtomicRMWBinOpOr,   [PEXE_ATOMIC_AND] = LLVMAtomicRMWBinOpAnd,
        [PEXE_ATOMIC_XOR] = LLVMAtomicRMWBinOpXor, [PEXE_ATOMIC_EXCHANGE] = LLVMAtomicRMWBinOpXchg,
    };
    uint64_t operation = constant_argument(call, 0);
    if (operation < PEXE_ATOMIC_ADD || operation > PEXE_ATOMIC_EXCHANGE) {
        ir_reject(rewriter, call, "an atomic operation is not a constant from 1 to 6");
        return NULL;
    }
    return LLVMBuildAtomicRMW(rewriter->builder, operations[operation],
                              address_argument(rewriter, call, 1), LLVMGetOperand(call, 2),
                              order_argument(call, 3), false);
}

static LLVMValueRef resolve_compare_exchange(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef pair = LLVMBuildAtomicCmpXchg(
        rewriter->builder, address_argument(rewriter, call, 0), LLVMGetOperand(call, 1),
        LLVMGetOperand(call, 2), order_argument(call, 3), order_argument(call, 4), false);
    return LLVMBuildExtractValue(rewriter->builder, pair, 0, "");
}

static LLVMValueRef resolve_fence(struct rewriter *rewriter, LLVMValueRef call)
{
    return LLVMBuildFence(rewriter->builder, order_argument(call, 0), false, "");
}

static LLVMValueRef resolve_fence_all(struct rewriter *rewriter, LLVMValueRef call)
{
    static const char clobber[] = "~{memory}";
    LLVMTypeRef type = LLVMFunctionType(rewriter->void_type, NULL, 0, false);
    LLVMValueRef barrier = LLVMGetInlineAsm(type, "", 0, clobber, sizeof clobber - 1, true, false,
                                            LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(rewriter->builder, type, barrier, NULL, 0, "");
    LLVMBuildFence(rewriter->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    LLVMBuildCall2(rewriter->builder, type, barrier, NULL, 0, "");
    return call;
}

// Every size that the ABI allows is lock-free on all our targets.
static LLVMValueRef resolve_is_lock_free(struct rewriter *rewriter, LLVMValueRef call)
{
    (void)rewriter;
    uint64_t size = constant_argument(call, 0);
    return ir_integer(LLVMTypeOf(call), size == 1 || size == 2 || size == 4 || size == 8);
}

static LLVMValueRef resolve_setjmp(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef native =
        IR_CALL(rewriter, "setjmp", rewriter->i32, address_argument(rewriter, call, 0));
    ir_add_attribute(LLVMGetCalledValue(native), FUNCTION_ATTRIBUTES, "returns_twice", 0);
    return native;
}

static LLVMValueRef resolve_longjmp(struct rewriter *rewriter, LLVMValueRef call)
{
    return IR_CALL(rewriter, "longjmp", rewriter->void_type, address_argument(rewriter, call, 0),
                   LLVMGetOperand(call, 1));
}

static LLVMValueRef resolve_read_tp(struct rewriter *rewriter, LLVMValueRef call)
{
    return IR_CALL(rewriter, "__nacl_read_tp", LLVMTypeOf(call));
}

void resolve_pnacl_intrinsics(struct rewriter *rewriter)
{
    static const struct {
        const char *name;
        instruction_rule *rule;
    } intrinsics[] = {
        {"llvm.nacl.atomic.load", resolve_load},
        {"llvm.nacl.atomic.store", resolve_store},
        {"llvm.nacl.atomic.rmw", resolve_update},
        {"llvm.nacl.atomic.cmpxchg", resolve_compare_exchange},
        {"llvm.nacl.atomic.fence.all", resolve_fence_all}, // before the name that starts it
        {"llvm.nacl.atomic.fence", resolve_fence},
        {"llvm.nacl.atomic.is.lock.free", resolve_is_lock_free},
        {"llvm.nacl.setjmp", resolve_setjmp},
        {"llvm.nacl.longjmp", resolve_longjmp},
        {"llvm.nacl.read.tp", resolve_read_tp},
    };
    claim_name(rewriter, "setjmp");
    claim_name(rewriter, "longjmp");
    claim_name(rewriter, "__nacl_read_tp");
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        ir_rewrite_intrinsic(rewriter, intrinsics[i].name, intrinsics[i].rule);
}
