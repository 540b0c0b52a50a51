// Parameters and results that the ABI does not allow.
#include "simplify/ir/attributes.h"
#include "simplify/ir/signatures.h"
#include "simplify/types/types.h"

static LLVMTypeRef widen_small(struct rewriter *rewriter, LLVMTypeRef type)
{
    return is_integer(type) && ir_lane_bits(type) < 32 ? rewriter->i32 : type;
}

void expand_small_arguments(struct rewriter *rewriter)
{
    ir_rewrite_signatures(rewriter, widen_small);
}

static LLVMTypeRef aggregate_in_memory(struct rewriter *rewriter, LLVMTypeRef type)
{
    (void)rewriter;
    return is_aggregate(type) ? NULL : type;
}

void simplify_struct_reg_signatures(struct rewriter *rewriter)
{
    ir_rewrite_signatures(rewriter, aggregate_in_memory);
}

static void remove_passing_attributes(LLVMValueRef holder)
{
    for (unsigned i = 0; i < ir_parameter_count(holder); i++) {
        ir_remove_attribute(holder, PARAMETER_ATTRIBUTES(i), "byval");
        ir_remove_attribute(holder, PARAMETER_ATTRIBUTES(i), "sret");
    }
}

static bool only_reads(LLVMValueRef callee, unsigned index)
{
    if (!LLVMIsAFunction(callee) || index >= ir_parameter_count(callee))
        return false;
#if LLVM_VERSION_MAJOR < 22
    bool forgets = ir_attribute(callee, PARAMETER_ATTRIBUTES(index), "nocapture");
#else
    LLVMAttributeRef captures = ir_attribute(callee, PARAMETER_ATTRIBUTES(index), "captures");
    bool forgets = captures && LLVMGetEnumAttributeValue(captures) == 0;
#endif
    return forgets && ir_attribute(callee, PARAMETER_ATTRIBUTES(index), "readonly");
}

static bool is_lifetime_marker(LLVMValueRef callee)
{
    return ir_is_intrinsic(callee, "llvm.lifetime.start") ||
           ir_is_intrinsic(callee, "llvm.lifetime.end");
}

static bool is_passed_only_by_value(LLVMValueRef address, LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetOperand(call, i) == address && !ir_byval_type(call, i))
            return false;
    return LLVMGetCalledValue(call) != address;
}

// Whether no other function can come to know the address. It gives up on a long chain of fields.
static bool is_private(LLVMValueRef address, unsigned depth) // NOLINT(misc-no-recursion)
{
    FOR_EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        bool keeps_it_private =
            LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) ||
            (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address) ||
            (LLVMIsAGetElementPtrInst(user) && depth > 0 && is_private(user, depth - 1)) ||
            (LLVMIsACallInst(user) && (is_lifetime_marker(LLVMGetCalledValue(user)) ||
                                       is_passed_only_by_value(address, user)));
        if (!keeps_it_private)
            return false;
    }
    return true;
}

// A copy of what has just been stored field by field would wait for each of those stores.
static bool needs_copy(LLVMValueRef call, unsigned index)
{
    LLVMValueRef source = LLVMGetOperand(call, index);
    return !LLVMIsAAllocaInst(source) || !only_reads(LLVMGetCalledValue(call), index) ||
           !is_private(source, 4);
}

static LLVMValueRef copy_byval_arguments(struct rewriter *rewriter, LLVMValueRef call)
{
    if (!ir_is_ordinary_call(call))
        return NULL;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (!ir_byval_type(call, i))
            continue;
        if (needs_copy(call, i))
            LLVMSetOperand(call, i, ir_copy_byval(rewriter, call, i, NULL));
        if (LLVMIsACallInst(call))
            LLVMSetTailCall(call, false); // the callee now reads our frame
    }
    remove_passing_attributes(call);
    return NULL;
}

void expand_by_val(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, copy_byval_arguments);
    FOR_EACH_FUNCTION (function, rewriter->module)
        remove_passing_attributes(function);
}

static LLVMValueRef strip_call(struct rewriter *rewriter, LLVMValueRef call)
{
    (void)rewriter;
    remove_passing_attributes(call);
    return NULL;
}

// A pass that sends a value through memory marks the address byval, but has made the copy itself.
void strip_by_val(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMCall, strip_call);
    FOR_EACH_BODY (function, rewriter)
        remove_passing_attributes(function);
}
