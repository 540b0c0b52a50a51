// Only the calls that an unwinding can come out of need a test after them, and this finds them in
// two walks of the call graph. The first goes down from the places where an unwinding may end, and
// marks what they can call as exposed. The second goes up from the source, through exposed callers
// only.
#include "simplify/control/unwinding.h"
#include "simplify/ir/attributes.h"
#include "simplify/ir/signatures.h"

#include <string.h>

bool is_outermost(LLVMValueRef function)
{
    return strcmp(ir_name(function), "__call_outermost") == 0;
}

static LLVMValueRef reject_invoke(struct rewriter *rewriter, LLVMValueRef invoke)
{
    ir_reject(rewriter, invoke, "invokes must be lowered before this pass");
    return NULL;
}

bool ir_require_no_invokes(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMInvoke, reject_invoke);
    return !rewriter->failed;
}

value_list ir_ordinary_calls(LLVMValueRef function)
{
    value_list calls = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (ir_is_ordinary_call(instruction))
                ARRAY_PUSH(calls, instruction);
    return calls;
}

struct search {
    struct unwinding *unwinding;
    value_list pending;
    value_list indirect_calls; // in exposed functions
};

static void visit(struct search *search, struct pointer_map *set, LLVMValueRef function)
{
    if (!search->unwinding->is_barrier(function) && pointer_map_add(set, function))
        ARRAY_PUSH(search->pending, function);
}

// A call through an alias counts as indirect, and the alias as taking the address.
static void find_exposed(struct search *search, LLVMModuleRef module)
{
    struct unwinding *unwinding = search->unwinding;
    FOR_EACH_FUNCTION (function, module)
        if (ir_has_address_taken(function) || unwinding->is_target(function))
            visit(search, &unwinding->exposed, function);
    while (search->pending.count) {
        value_list calls = ir_ordinary_calls(search->pending.items[--search->pending.count]);
        ARRAY_FOR_EACH (call, calls) {
            if (LLVMIsAFunction(LLVMGetCalledValue(*call)))
                visit(search, &unwinding->exposed, LLVMGetCalledValue(*call));
            else
                ARRAY_PUSH(search->indirect_calls, *call);
        }
        free(calls.items);
    }
}

static bool can_unwind_indirectly(const struct unwinding *unwinding, LLVMTypeRef type)
{
    ARRAY_FOR_EACH (known, unwinding->indirect_types)
        if (*known == type || !unwinding->trusts_types)
            return true;
    return false;
}

bool call_can_unwind(const struct unwinding *unwinding, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    return LLVMIsAFunction(callee)
               ? pointer_map_has(&unwinding->unwinders, callee)
               : can_unwind_indirectly(unwinding, LLVMGetCalledFunctionType(call));
}

static void consider_call(struct search *search, LLVMValueRef call)
{
    struct unwinding *unwinding = search->unwinding;
    LLVMValueRef caller = ir_function_of(call);
    if (pointer_map_has(&unwinding->exposed, caller) && call_can_unwind(unwinding, call))
        visit(search, &unwinding->unwinders, caller);
}

static void consider_callers(struct search *search, LLVMValueRef function)
{
    FOR_EACH_USE (use, function)
        if (ir_is_ordinary_call(LLVMGetUser(use)))
            consider_call(search, LLVMGetUser(use));
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    if (!ir_has_address_taken(function) || can_unwind_indirectly(search->unwinding, type))
        return;
    ARRAY_PUSH(search->unwinding->indirect_types, type);
    ARRAY_FOR_EACH (call, search->indirect_calls)
        consider_call(search, *call);
}

void unwinding_search(struct rewriter *rewriter, struct unwinding *unwinding)
{
    struct search search = {.unwinding = unwinding};
    find_exposed(&search, rewriter->module);
    pointer_map_add(&unwinding->unwinders, unwinding->source);
    consider_callers(&search, unwinding->source);
    while (search.pending.count)
        consider_callers(&search, search.pending.items[--search.pending.count]);
    free(search.pending.items);
    free(search.indirect_calls.items);
}

void unwinding_free(struct unwinding *unwinding)
{
    free(unwinding->exposed.entries);
    free(unwinding->unwinders.entries);
    free(unwinding->indirect_types.items);
}

void withdraw_promises(LLVMValueRef function_or_call)
{
    static const char *const of_function[] = {"noreturn", "memory", "speculatable"};
    static const char *const of_result[] = {"noundef", "dereferenceable",
                                            "dereferenceable_or_null"};
    for (size_t i = 0; i < COUNT_OF(of_function); i++)
        ir_remove_attribute(function_or_call, FUNCTION_ATTRIBUTES, of_function[i]);
    for (size_t i = 0; i < COUNT_OF(of_result); i++)
        ir_remove_attribute(function_or_call, RESULT_ATTRIBUTES, of_result[i]);
    // With this one, LLVM would delete a store before the call, which a handler may still read.
    for (unsigned i = 0; i < ir_parameter_count(function_or_call); i++)
        ir_remove_attribute(function_or_call, PARAMETER_ATTRIBUTES(i), "initializes");
}

LLVMValueRef branch_rarely(struct rewriter *rewriter, LLVMValueRef condition,
                           LLVMBasicBlockRef rare, LLVMBasicBlockRef usual)
{
    static const char kind[] = "prof", label[] = "branch_weights";
    LLVMContextRef context = rewriter->context;
    LLVMMetadataRef fields[] = {
        LLVMMDStringInContext2(context, label, strlen(label)),
        LLVMValueAsMetadata(ir_integer(rewriter->i32, 1)),
        LLVMValueAsMetadata(ir_integer(rewriter->i32, 2000)), // as for __builtin_expect
    };
    LLVMMetadataRef weights = LLVMMDNodeInContext2(context, fields, COUNT_OF(fields));
    LLVMValueRef branch = LLVMBuildCondBr(rewriter->builder, condition, rare, usual);
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(context, kind, sizeof kind - 1),
                    LLVMMetadataAsValue(context, weights));
    return branch;
}

void return_nothing(struct rewriter *rewriter)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(ir_current_function(rewriter)));
    if (type == rewriter->void_type)
        LLVMBuildRetVoid(rewriter->builder);
    else
        LLVMBuildRet(rewriter->builder, LLVMGetPoison(type));
}

LLVMValueRef add_thread_local(struct rewriter *rewriter, LLVMTypeRef type, const char *name)
{
    LLVMValueRef variable = LLVMAddGlobal(rewriter->module, type, name);
    LLVMSetInitializer(variable, LLVMConstNull(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetThreadLocal(variable, true);
    return variable;
}

LLVMValueRef load_variable(struct rewriter *rewriter, LLVMValueRef variable)
{
    return LLVMBuildLoad2(rewriter->builder, LLVMGlobalGetValueType(variable), variable, "");
}
