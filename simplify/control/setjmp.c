// LowerEmSetjmp: longjmp leaves its value in a thread-local variable and returns, and so does every
// caller that finds one there, up to the activation that called setjmp.
//
// A jump buffer holds a ticket that is unique to that activation, and the number of the setjmp.
#include "simplify/control/control.h"
#include "simplify/control/reentry.h"
#include "simplify/control/unwinding.h"
#include "simplify/operations/operations.h"

#include <string.h>

enum {
    TICKET_OFFSET = 0,
    SITE_OFFSET = 4
};

static const char setjmp_name[] = "llvm.nacl.setjmp";

struct jumps {
    struct rewriter *rewriter;
    struct unwinding unwinding;
    LLVMValueRef value, ticket, site; // of the jump under way; the value is zero if there is none
    LLVMValueRef last_ticket;         // shared, since a coroutine can move between threads
};

// A jump that gets to the bottom of a thread or a coroutine has no target.
static bool is_barrier(LLVMValueRef function)
{
    return is_outermost(function) || strcmp(ir_name(function), "pnacl_coroutine_resume") == 0;
}

static value_list find_setjmps(LLVMValueRef function)
{
    value_list calls = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (ir_is_call(call) && ir_is_intrinsic(LLVMGetCalledValue(call), setjmp_name))
                ARRAY_PUSH(calls, call);
    return calls;
}

static bool calls_setjmp(LLVMValueRef function)
{
    value_list calls = find_setjmps(function);
    free(calls.items);
    return calls.count > 0;
}

static void copy_from_buffer(struct rewriter *rewriter, LLVMValueRef variable, LLVMValueRef buffer,
                             int offset)
{
    LLVMValueRef address = ir_offset_address(rewriter, buffer, offset);
    LLVMBuildStore(rewriter->builder, LLVMBuildLoad2(rewriter->builder, rewriter->i32, address, ""),
                   variable);
}

static LLVMValueRef define_longjmp(struct jumps *jumps)
{
    struct rewriter *rewriter = jumps->rewriter;
    LLVMTypeRef parameters[] = {rewriter->pointer, rewriter->i32};
    LLVMValueRef function =
        ir_begin_function(rewriter, "__pnacl_longjmp", rewriter->void_type, parameters, 2);
    copy_from_buffer(rewriter, jumps->ticket, LLVMGetParam(function, 0), TICKET_OFFSET);
    copy_from_buffer(rewriter, jumps->site, LLVMGetParam(function, 0), SITE_OFFSET);
    LLVMValueRef one = ir_integer(rewriter->i32, 1); // C turns a value of 0 into 1
    LLVMBuildStore(rewriter->builder, extreme(rewriter, LLVMIntUGT, LLVMGetParam(function, 1), one),
                   jumps->value);
    return_nothing(rewriter);

    LLVMValueRef intrinsic = LLVMGetNamedFunction(rewriter->module, "llvm.nacl.longjmp");
    if (intrinsic)
        ir_replace_global(intrinsic, function);
    return function;
}

static LLVMBasicBlockRef build_trap(struct rewriter *rewriter)
{
    LLVMBasicBlockRef block = ir_begin_block(rewriter, "no_target");
    IR_CALL(rewriter, "llvm.trap", rewriter->void_type);
    LLVMBuildUnreachable(rewriter->builder);
    return block;
}

static LLVMBasicBlockRef build_exit(struct rewriter *rewriter)
{
    if (is_outermost(ir_current_function(rewriter)))
        return build_trap(rewriter);
    LLVMBasicBlockRef block = ir_begin_block(rewriter, "unwind");
    return_nothing(rewriter);
    return block;
}

// A jump also frees the variable-length arrays made since the setjmp.
static void restore_stack_after(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMPositionBuilderBefore(rewriter->builder, call);
    LLVMValueRef stack = IR_CALL(rewriter, "llvm.stacksave.p0", rewriter->pointer);
    LLVMPositionBuilderBefore(rewriter->builder, LLVMGetNextInstruction(call));
    IR_CALL(rewriter, "llvm.stackrestore.p0", rewriter->void_type, stack);
}

// Returns the block by which a jump arrives.
static LLVMBasicBlockRef lower_setjmp(struct jumps *jumps, const struct reentry *site,
                                      LLVMValueRef ticket, LLVMValueRef number)
{
    struct rewriter *rewriter = jumps->rewriter;
    LLVMBuilderRef builder = rewriter->builder;
    LLVMValueRef zero = LLVMConstNull(rewriter->i32);
    LLVMBasicBlockRef arrival = ir_begin_block(rewriter, "jumped");
    if (ir_result_slot(site))
        LLVMBuildStore(builder, load_variable(rewriter, jumps->value), ir_result_slot(site));
    LLVMBuildStore(builder, zero, jumps->value);
    LLVMBuildBr(builder, site->after);

    LLVMPositionBuilderBefore(builder, site->call);
    LLVMValueRef buffer = LLVMGetOperand(site->call, 0);
    LLVMBuildStore(builder, ticket, ir_offset_address(rewriter, buffer, TICKET_OFFSET));
    LLVMBuildStore(builder, number, ir_offset_address(rewriter, buffer, SITE_OFFSET));
    ir_replace(site->call, zero);
    return arrival;
}

// Returns the block that takes a jump to one of the setjmps, or else to the exit.
static LLVMBasicBlockRef lower_setjmps(struct jumps *jumps, LLVMValueRef function,
                                       const value_list *calls, LLVMBasicBlockRef exit)
{
    struct rewriter *rewriter = jumps->rewriter;
    LLVMBuilderRef builder = rewriter->builder;
    LLVMBuildBr(builder, ir_open_prologue(rewriter, function));
    ARRAY_FOR_EACH (call, *calls)
        restore_stack_after(rewriter, *call);
    reentry_list sites = ir_prepare_reentries(rewriter, function, calls);

    LLVMPositionBuilderBefore(builder, LLVMGetLastInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef ticket =
        LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd, jumps->last_ticket,
                           ir_integer(rewriter->i32, 1), LLVMAtomicOrderingMonotonic, false);
    ticket = ir_binary_constant(rewriter, LLVMAdd, ticket, 1); // a buffer of zeroes has no target

    LLVMBasicBlockRef trap = build_trap(rewriter);
    LLVMBasicBlockRef ours = ir_begin_block(rewriter, "ours");
    LLVMValueRef choice =
        LLVMBuildSwitch(builder, load_variable(rewriter, jumps->site), trap, (unsigned)sites.count);
    ARRAY_FOR_EACH (site, sites) {
        LLVMValueRef number = ir_integer(rewriter->i32, site - sites.items);
        LLVMAddCase(choice, number, lower_setjmp(jumps, site, ticket, number));
    }
    ir_free_reentries(&sites);

    LLVMBasicBlockRef dispatch = ir_begin_block(rewriter, "dispatch");
    LLVMValueRef wanted = load_variable(rewriter, jumps->ticket);
    LLVMBuildCondBr(builder, compare(rewriter, LLVMIntEQ, wanted, ticket), ours, exit);
    return dispatch;
}

static LLVMBasicBlockRef build_handler(struct jumps *jumps, LLVMValueRef function,
                                       const value_list *setjmps)
{
    ir_position_at_entry(jumps->rewriter, function);
    LLVMBasicBlockRef exit = build_exit(jumps->rewriter);
    return setjmps->count ? lower_setjmps(jumps, function, setjmps, exit) : exit;
}

static void lower_function(struct jumps *jumps, LLVMValueRef function)
{
    struct rewriter *rewriter = jumps->rewriter;
    value_list setjmps = find_setjmps(function);
    if (setjmps.count || is_outermost(function) ||
        pointer_map_has(&jumps->unwinding.unwinders, function)) {
        withdraw_promises(function);
        LLVMBasicBlockRef handler = build_handler(jumps, function, &setjmps);
        value_list calls = ir_ordinary_calls(function);
        ARRAY_FOR_EACH (call, calls) {
            if (!call_can_unwind(&jumps->unwinding, *call))
                continue;
            withdraw_promises(*call);
            LLVMValueRef next = LLVMGetNextInstruction(*call);
            ir_split_before(rewriter, next);
            LLVMValueRef is_jumping =
                compare_constant(rewriter, LLVMIntNE, load_variable(rewriter, jumps->value), 0);
            branch_rarely(rewriter, is_jumping, handler, LLVMGetInstructionParent(next));
        }
        free(calls.items);
    }
    free(setjmps.items);
}

void lower_em_setjmp(struct rewriter *rewriter)
{
    rewrite_pnacl_library_calls(rewriter);
    LLVMValueRef intrinsic = LLVMGetNamedFunction(rewriter->module, setjmp_name);
    if (!intrinsic || !LLVMGetFirstUse(intrinsic) || !ir_require_no_invokes(rewriter))
        return;
    struct jumps jumps = {
        .rewriter = rewriter,
        .unwinding = {.is_barrier = is_barrier, .is_target = calls_setjmp},
        .value = add_thread_local(rewriter, rewriter->i32, "__pnacl_longjmp_value"),
        .ticket = add_thread_local(rewriter, rewriter->i32, "__pnacl_longjmp_ticket"),
        .site = add_thread_local(rewriter, rewriter->i32, "__pnacl_longjmp_site"),
        .last_ticket = add_thread_local(rewriter, rewriter->i32, "__pnacl_setjmp_last_ticket"),
    };
    LLVMSetThreadLocal(jumps.last_ticket, false);
    jumps.unwinding.source = define_longjmp(&jumps);
    unwinding_search(rewriter, &jumps.unwinding);
    FOR_EACH_FUNCTION (function, rewriter->module)
        if (!LLVMIsDeclaration(function) && function != jumps.unwinding.source)
            lower_function(&jumps, function);
    unwinding_free(&jumps.unwinding);
    LLVMDeleteFunction(intrinsic);
    ir_run_stock(rewriter, "mem2reg");
}
