// LLVM writes `try` as an invoke, which is a call with a second successor for exceptions, the
// landing pad. A pexe has neither. Here an invoke becomes a call and a test of the flag; a pad
// clears the flag, and loads the exception; and a resume, which passes an exception on, raises it
// again. A search of the call graph first finds the functions that can throw, so that other calls
// cost nothing.
#include "simplify/control/exceptions.h"
#include "simplify/control/control.h"
#include "simplify/ir/attributes.h"

#include <math.h>

// What sdk/libcxx/exceptions.cc expects in a table of clauses, and gives for `catch (...)`.
enum {
    CLAUSE_CATCH = -1,
    CLAUSE_END = -2,
    SELECTS_ANYTHING = 1
};

static const char flag_name[] = "__pnacl_eh_flag";

// A known callee is judged by its body, not by `nounwind`: as on a native target, an exception
// passes through code that was compiled without exceptions.
bool call_can_throw(const struct exceptions *exceptions, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    while (LLVMIsAGlobalAlias(callee))
        callee = LLVMAliasGetAliasee(callee);
    if (LLVMIsAFunction(callee))
        return pointer_map_has(&exceptions->throwers, callee);
    return !LLVMIsAInlineAsm(callee) && !ir_attribute(call, FUNCTION_ATTRIBUTES, "nounwind");
}

struct search {
    struct exceptions *exceptions;
    struct pointer_map resumers; // the functions that have a resume
    value_list pending;          // throwers, and their aliases, whose callers are still to be seen
};

static void consider_call(struct search *search, LLVMValueRef call)
{
    LLVMValueRef function = ir_function_of(call);
    bool is_always_caught =
        LLVMIsAInvokeInst(call) && !pointer_map_has(&search->resumers, function);
    if (is_always_caught || !call_can_throw(search->exceptions, call))
        return;
    if (pointer_map_add(&search->exceptions->throwers, function))
        ARRAY_PUSH(search->pending, function);
}

static void find_throwers(struct exceptions *exceptions)
{
    struct search search = {.exceptions = exceptions};
    pointer_map_add(&exceptions->throwers, exceptions->raise);
    FOR_EACH_FUNCTION (function, exceptions->rewriter->module) {
        FOR_EACH_BLOCK (block, function)
            if (LLVMIsAResumeInst(LLVMGetLastInstruction(block)))
                pointer_map_add(&search.resumers, function);
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (ir_is_call(instruction))
                    consider_call(&search, instruction);
    }
    while (search.pending.count) {
        LLVMValueRef thrower = search.pending.items[--search.pending.count];
        FOR_EACH_USE (use, thrower) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAGlobalAlias(user))
                ARRAY_PUSH(search.pending, user);
            else if (ir_is_call(user))
                consider_call(&search, user);
        }
    }
    free(search.pending.items);
    free(search.resumers.entries);
}

// The flag is a float that is set by being NaN. A pexe cannot hold branch weights, but LLVM takes
// a test for NaN to be almost never true. With an integer, it would mix unwinding into the hot
// code.
static void set_flag(struct exceptions *exceptions, bool is_set)
{
    LLVMValueRef value = LLVMConstReal(LLVMGlobalGetValueType(exceptions->flag), is_set ? NAN : 0);
    LLVMBuildStore(exceptions->rewriter->builder, value, exceptions->flag);
}

void branch_on_flag(struct exceptions *exceptions, LLVMBasicBlockRef unwinding,
                    LLVMBasicBlockRef normal)
{
    struct rewriter *rewriter = exceptions->rewriter;
    LLVMValueRef flag = load_variable(rewriter, exceptions->flag);
    LLVMValueRef is_set =
        compare_floats(rewriter, LLVMRealUNO, flag, LLVMConstNull(LLVMTypeOf(flag)));
    LLVMBuildCondBr(rewriter->builder, is_set, unwinding, normal);
}

LLVMValueRef call_like(struct rewriter *rewriter, LLVMValueRef invoke, LLVMValueRef *operands)
{
    unsigned count = LLVMGetNumArgOperands(invoke);
    LLVMValueRef call = LLVMBuildCall2(rewriter->builder, LLVMGetCalledFunctionType(invoke),
                                       operands[count], operands, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetInstructionCallConv(invoke));
    ir_copy_attributes(call, FUNCTION_ATTRIBUTES, invoke, FUNCTION_ATTRIBUTES);
    for (unsigned index = RESULT_ATTRIBUTES; index <= count; index++)
        ir_copy_attributes(call, index, invoke, index);
    return call;
}

static void lower_one_invoke(struct exceptions *exceptions, const struct exception_scheme *scheme,
                             LLVMValueRef invoke)
{
    struct rewriter *rewriter = exceptions->rewriter;
    LLVMPositionBuilderBefore(rewriter->builder, invoke);
    AUTO_FREE LLVMValueRef *operands = ir_operands(invoke);
    operands[LLVMGetNumArgOperands(invoke)] = LLVMGetCalledValue(invoke);
    LLVMValueRef result;
    if (call_can_throw(exceptions, invoke)) {
        result = scheme->build_invoke(exceptions, invoke, operands);
        branch_on_flag(exceptions, LLVMGetUnwindDest(invoke), LLVMGetNormalDest(invoke));
    } else { // the edge stays, for the sake of the pad's phis, until the optimiser removes it
        result = call_like(rewriter, invoke, operands);
        LLVMBuildCondBr(rewriter->builder, LLVMConstNull(rewriter->i1), LLVMGetUnwindDest(invoke),
                        LLVMGetNormalDest(invoke));
    }
    ir_replace(invoke, result);
}

static LLVMValueRef add_clause_table(struct rewriter *rewriter, LLVMValueRef pad)
{
    value_list words = {0};
    for (unsigned i = 0; i < LLVMGetNumClauses(pad); i++) {
        LLVMValueRef clause = LLVMGetClause(pad, i);
        bool is_filter = is_aggregate(LLVMTypeOf(clause));
        unsigned count = is_filter ? ir_field_count(LLVMTypeOf(clause)) : 1;
        ARRAY_PUSH(words, ir_integer(rewriter->i32, is_filter ? (int64_t)count : CLAUSE_CATCH));
        for (unsigned type = 0; type < count; type++)
            ARRAY_PUSH(words, is_filter ? LLVMGetAggregateElement(clause, type) : clause);
    }
    ARRAY_PUSH(words, ir_integer(rewriter->i32, CLAUSE_END));
    LLVMValueRef table =
        LLVMConstStructInContext(rewriter->context, words.items, (unsigned)words.count, false);
    free(words.items);
    return ir_add_constant(rewriter, table, "clauses");
}

// A pad is entered even if no clause matches. Its own code then comes to a resume.
static LLVMValueRef build_selector(struct rewriter *rewriter, LLVMValueRef pad,
                                   LLVMValueRef exception)
{
    if (!LLVMGetNumClauses(pad))
        return ir_integer(rewriter->i32, 0);
    if (LLVMIsAConstantPointerNull(LLVMGetClause(pad, 0)))
        return ir_integer(rewriter->i32, SELECTS_ANYTHING);
    return IR_CALL(rewriter, "__pnacl_eh_select", rewriter->i32, exception,
                   add_clause_table(rewriter, pad));
}

static void lower_landing_pad(struct exceptions *exceptions, LLVMValueRef pad)
{
    struct rewriter *rewriter = exceptions->rewriter;
    LLVMPositionBuilderBefore(rewriter->builder, pad);
    set_flag(exceptions, false);
    LLVMValueRef exception = load_variable(rewriter, exceptions->exception);
    LLVMValueRef selector = build_selector(rewriter, pad, exception);
    ir_replace(pad, ir_pair(rewriter, LLVMTypeOf(pad), exception, selector));
}

static LLVMValueRef lower_resume(struct exceptions *exceptions, LLVMValueRef resume)
{
    LLVMBuilderRef builder = exceptions->rewriter->builder;
    LLVMPositionBuilderBefore(builder, resume);
    LLVMValueRef exception = LLVMBuildExtractValue(builder, LLVMGetOperand(resume, 0), 0, "");
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(exceptions->raise),
                                       exceptions->raise, &exception, 1, "");
    LLVMBuildUnreachable(builder);
    LLVMInstructionEraseFromParent(resume);
    return call;
}

static LLVMValueRef lower_type_id(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef type = LLVMGetOperand(call, 0);
    return LLVMIsNull(type) ? ir_integer(rewriter->i32, SELECTS_ANYTHING)
                            : ir_to_bits(rewriter, type);
}

static void lower_function(struct exceptions *exceptions, const struct exception_scheme *scheme,
                           LLVMValueRef function)
{
    value_list calls = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            switch (LLVMGetInstructionOpcode(instruction)) {
            case LLVMCall: ARRAY_PUSH(calls, instruction); break;
            case LLVMInvoke: lower_one_invoke(exceptions, scheme, instruction); break;
            case LLVMLandingPad: lower_landing_pad(exceptions, instruction); break;
            case LLVMResume: ARRAY_PUSH(calls, lower_resume(exceptions, instruction)); break;
            default: break;
            }
        }
    }
    if (LLVMHasPersonalityFn(function))
        LLVMSetPersonalityFn(function, NULL);
    scheme->adjust_function(exceptions, function, &calls);
    free(calls.items);
}

static void define_raise(struct exceptions *exceptions, LLVMValueRef library_raise)
{
    struct rewriter *rewriter = exceptions->rewriter;
    exceptions->flag =
        add_thread_local(rewriter, LLVMFloatTypeInContext(rewriter->context), flag_name);
    exceptions->exception = add_thread_local(rewriter, rewriter->pointer, "__pnacl_eh_exception");
    exceptions->raise =
        ir_begin_function(rewriter, "__pnacl_eh_raise", rewriter->i32, &rewriter->pointer, 1);
    LLVMReplaceAllUsesWith(library_raise, exceptions->raise);
    LLVMBuildStore(rewriter->builder, LLVMGetParam(exceptions->raise, 0), exceptions->exception);
    set_flag(exceptions, true);
}

// Where nothing is thrown, LowerInvoke is all that is needed.
void lower_exceptions(struct rewriter *rewriter, const struct exception_scheme *scheme)
{
    LLVMValueRef library_raise = LLVMGetNamedFunction(rewriter->module, "_Unwind_RaiseException");
    if (!library_raise || !LLVMGetFirstUse(library_raise))
        return;
    struct exceptions exceptions = {.rewriter = rewriter};
    define_raise(&exceptions, library_raise);
    scheme->finish_raise(&exceptions);
    find_throwers(&exceptions);
    ir_rewrite_intrinsic(rewriter, "llvm.eh.typeid.for", lower_type_id);
    FOR_EACH_FUNCTION (function, rewriter->module) {
        if (function == exceptions.raise)
            break; // the functions from here on were added by this pass
        lower_function(&exceptions, scheme, function);
    }
    free(exceptions.throwers.entries);
}

void lower_invoke(struct rewriter *rewriter)
{
    bool has_handlers = LLVMGetNamedGlobal(rewriter->module, flag_name); // lowered, but not tidied
    FOR_EACH_FUNCTION (function, rewriter->module)
        has_handlers |= LLVMHasPersonalityFn(function);
    if (!has_handlers)
        return;
    ir_run_stock(rewriter, "lower-invoke,simplifycfg");
    FOR_EACH_FUNCTION (function, rewriter->module)
        if (LLVMHasPersonalityFn(function))
            LLVMSetPersonalityFn(function, NULL);
}
