// LowerEmAsyncify: lets the functions that can reach pnacl_coroutine_yield stop there and go on
// later. Its support code is sdk/libc/coroutine.c.
//
// In a coroutine, such a function keeps its allocas in a frame on the coroutine's stack. After a
// call that has yielded, it saves its live values there too, parks the frame, and returns. The
// support code continues only the innermost parked frame, and its parent once that has returned, so
// a switch costs the same at any depth.
#include "simplify/control/control.h"
#include "simplify/control/reentry.h"
#include "simplify/control/unwinding.h"
#include "simplify/ir/attributes.h"
#include "simplify/types/types.h"

#include <string.h>

#define SUPPORT(name) "__pnacl_async_" name

// A frame holds the support code's header, the function's result, its allocas, and the saved
// values.
enum {
    HEADER_SIZE = 16,
    HEADER_ALIGNMENT = 4
};

struct frame {
    struct rewriter *rewriter;
    LLVMValueRef function;
    LLVMValueRef own;     // the frame's address in a coroutine, and otherwise null
    LLVMValueRef restart; // the function that continues a parked frame
    uint64_t size;
    unsigned alignment;
};

static bool is_support(LLVMValueRef function)
{
    return strcmp(ir_name(function), "pnacl_coroutine_resume") == 0 ||
           strncmp(ir_name(function), SUPPORT(""), strlen(SUPPORT(""))) == 0;
}

// A function is continued by a call whose arguments are undefined, and it stores its pointers in
// the frame. Attributes such as noundef and nocapture would let LLVM assume that neither happens.
static void withdraw_all_promises(LLVMValueRef holder)
{
    withdraw_promises(holder);
    for (unsigned i = 0; i < ir_parameter_count(holder); i++) {
        bool is_signed = ir_attribute(holder, PARAMETER_ATTRIBUTES(i), "signext");
        ir_clear_attributes(holder, PARAMETER_ATTRIBUTES(i));
        if (is_signed)
            ir_add_attribute(holder, PARAMETER_ATTRIBUTES(i), "signext", 0);
    }
    ir_remove_attribute(holder, RESULT_ATTRIBUTES, "noalias");
    ir_remove_attribute(holder, FUNCTION_ATTRIBUTES, "alwaysinline");
}

static uint64_t size_of(struct rewriter *rewriter, LLVMTypeRef type)
{
    return type == rewriter->void_type ? 0 : LLVMABISizeOfType(rewriter->layout, type);
}

// Returns the address of room for what an alloca holds.
static LLVMValueRef reserve(struct frame *frame, LLVMValueRef base, LLVMValueRef alloca)
{
    unsigned alignment = LLVMGetAlignment(alloca);
    if (alignment > frame->alignment)
        frame->alignment = alignment;
    uint64_t offset = align_up(frame->size, alignment);
    frame->size = offset + size_of(frame->rewriter, LLVMGetAllocatedType(alloca)) *
                               LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
    return ir_offset_address(frame->rewriter, base, (int64_t)offset);
}

static LLVMValueRef is_present(struct rewriter *rewriter, LLVMValueRef pointer)
{
    return LLVMBuildIsNotNull(rewriter->builder, pointer, "");
}

// Outside a coroutine the support code gives no memory, and the thread's stack serves.
static LLVMValueRef or_thread_stack(struct rewriter *rewriter, LLVMValueRef own, LLVMValueRef size,
                                    unsigned alignment)
{
    LLVMValueRef has_own = is_present(rewriter, own);
    LLVMValueRef needed = choose(rewriter, has_own, LLVMConstNull(rewriter->i32), size);
    LLVMValueRef memory = LLVMBuildArrayAlloca(rewriter->builder, rewriter->i8, needed, "");
    LLVMSetAlignment(memory, alignment);
    return choose(rewriter, has_own, own, memory);
}

static LLVMValueRef move_dynamic_alloca(struct rewriter *rewriter, LLVMValueRef alloca)
{
    LLVMValueRef count = resize(rewriter, LLVMGetOperand(alloca, 0), rewriter->i32);
    LLVMValueRef size = ir_binary_constant(
        rewriter, LLVMMul, count, (int64_t)size_of(rewriter, LLVMGetAllocatedType(alloca)));
    unsigned alignment = LLVMGetAlignment(alloca);
    LLVMValueRef own = IR_CALL(rewriter, SUPPORT("allocate"), rewriter->pointer, size,
                               ir_integer(rewriter->i32, alignment));
    return or_thread_stack(rewriter, own, size, alignment);
}

static LLVMValueRef save_thread_stack(struct rewriter *rewriter)
{
    return IR_CALL(rewriter, "llvm.stacksave.p0", rewriter->pointer);
}

// An instruction_rule for dynamic allocas, and whatever else uses the stack after the prologue.
static LLVMValueRef move_stack_use(struct rewriter *rewriter, LLVMValueRef instruction)
{
    if (LLVMIsAAllocaInst(instruction) && !ir_is_static_alloca(instruction))
        return move_dynamic_alloca(rewriter, instruction);
    if (!ir_is_call(instruction))
        return NULL;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    if (ir_is_intrinsic(callee, "llvm.lifetime"))
        return instruction;
    if (ir_is_intrinsic(callee, "llvm.stacksave"))
        return IR_CALL(rewriter, SUPPORT("save_stack"), rewriter->pointer,
                       save_thread_stack(rewriter));
    if (ir_is_intrinsic(callee, "llvm.stackrestore"))
        LLVMSetOperand(instruction, 0,
                       IR_CALL(rewriter, SUPPORT("restore_stack"), rewriter->pointer,
                               LLVMGetOperand(instruction, 0), save_thread_stack(rewriter)));
    else if (ir_attribute(instruction, FUNCTION_ATTRIBUTES, "returns_twice"))
        ir_reject(rewriter, instruction,
                  "it can yield and calls setjmp, so LowerEmSetjmp must run first");
    return NULL;
}

// The support code calls this with a parked frame, which the function's prologue then takes back.
static LLVMValueRef define_restart(struct rewriter *rewriter, LLVMValueRef function)
{
    AUTO_FREE char *name = allocate_text("%s.restart", ir_name(function));
    LLVMValueRef restart =
        ir_begin_function(rewriter, name, rewriter->void_type, &rewriter->pointer, 1);

    unsigned count = LLVMCountParams(function);
    AUTO_FREE LLVMValueRef *arguments = allocate(count + 1, sizeof *arguments);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetUndef(LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMValueRef call = LLVMBuildCall2(rewriter->builder, LLVMGlobalGetValueType(function),
                                       function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    if (LLVMTypeOf(call) != rewriter->void_type) {
        LLVMValueRef address = ir_offset_address(rewriter, LLVMGetParam(restart, 0), HEADER_SIZE);
        LLVMSetAlignment(LLVMBuildStore(rewriter->builder, call, address), 1);
    }
    return_nothing(rewriter);
    return restart;
}

// Returns the size that the frame needs for them. Those of different calls share their room.
static uint64_t copy_live_values(struct frame *frame, const struct reentry *point, bool is_saving)
{
    LLVMBuilderRef builder = frame->rewriter->builder;
    uint64_t start = frame->size;
    ARRAY_FOR_EACH (slot, point->slots) {
        if (*slot == ir_result_slot(point))
            continue;
        LLVMValueRef saved = reserve(frame, frame->own, *slot);
        LLVMValueRef value =
            LLVMBuildLoad2(builder, LLVMGetAllocatedType(*slot), is_saving ? *slot : saved, "");
        LLVMBuildStore(builder, value, is_saving ? saved : *slot);
    }
    uint64_t end = frame->size;
    frame->size = start;
    return end;
}

static LLVMValueRef is_unwinding(struct rewriter *rewriter)
{
    return compare_constant(rewriter, LLVMIntNE,
                            IR_CALL(rewriter, SUPPORT("is_unwinding"), rewriter->i32), 0);
}

// Returns the size that the frame needs for it.
static uint64_t build_parking(struct frame *frame, const struct reentry *point, LLVMValueRef number)
{
    struct rewriter *rewriter = frame->rewriter;
    LLVMBasicBlockRef park = ir_begin_block(rewriter, "park");
    uint64_t size = copy_live_values(frame, point, true);
    IR_CALL(rewriter, SUPPORT("park"), rewriter->void_type, frame->own, frame->restart, number);
    return_nothing(rewriter);

    LLVMValueRef branch = LLVMGetLastInstruction(LLVMGetInstructionParent(point->call));
    LLVMPositionBuilderBefore(rewriter->builder, branch);
    ir_replace(branch, branch_rarely(rewriter, is_unwinding(rewriter), park, point->after));
    return size;
}

static LLVMBasicBlockRef build_continuation(struct frame *frame, const struct reentry *point)
{
    struct rewriter *rewriter = frame->rewriter;
    LLVMBasicBlockRef block = ir_begin_block(rewriter, "continue");
    copy_live_values(frame, point, false);
    if (ir_result_slot(point)) {
        LLVMValueRef address = IR_CALL(rewriter, SUPPORT("result"), rewriter->pointer);
        LLVMValueRef result =
            LLVMBuildLoad2(rewriter->builder, LLVMTypeOf(point->call), address, "");
        LLVMSetAlignment(result, 1);
        LLVMBuildStore(rewriter->builder, result, ir_result_slot(point));
    }
    LLVMBuildBr(rewriter->builder, point->after);
    return block;
}

static void leave_at_returns(struct frame *frame)
{
    struct rewriter *rewriter = frame->rewriter;
    FOR_EACH_BLOCK (block, frame->function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (!end || !LLVMIsAReturnInst(end))
            continue;
        LLVMPositionBuilderBefore(rewriter->builder, end);
        IR_CALL(rewriter, SUPPORT("leave"), rewriter->void_type, frame->own);
    }
}

// Ends the prologue. Saved values need no room outside a coroutine.
static void move_static_allocas(struct frame *frame, const value_list *allocas)
{
    struct rewriter *rewriter = frame->rewriter;
    if (!allocas->count)
        return;
    struct frame measured = *frame;
    ARRAY_FOR_EACH (alloca, *allocas)
        reserve(&measured, LLVMConstNull(rewriter->pointer), *alloca);
    LLVMValueRef base =
        or_thread_stack(rewriter, frame->own, ir_integer(rewriter->i32, (int64_t)measured.size),
                        measured.alignment);
    ARRAY_FOR_EACH (alloca, *allocas)
        ir_replace(*alloca, reserve(frame, base, *alloca));
}

static void build_frame(struct frame *frame, const value_list *allocas, const reentry_list *points)
{
    struct rewriter *rewriter = frame->rewriter;
    LLVMValueRef branch = LLVMGetLastInstruction(LLVMGetEntryBasicBlock(frame->function));
    LLVMPositionBuilderBefore(rewriter->builder, branch);
    LLVMValueRef unknown = LLVMGetUndef(rewriter->i32);
    frame->own = IR_CALL(rewriter, SUPPORT("enter"), rewriter->pointer, unknown, unknown);
    move_static_allocas(frame, allocas);
    LLVMValueRef choice = LLVMBuildSwitch(
        rewriter->builder, IR_CALL(rewriter, SUPPORT("point"), rewriter->i32, frame->own),
        LLVMGetSuccessor(branch, 0), (unsigned)points->count);
    LLVMInstructionEraseFromParent(branch);
    leave_at_returns(frame);

    uint64_t size = frame->size;
    ARRAY_FOR_EACH (point, *points) {
        LLVMValueRef number = ir_integer(rewriter->i32, point - points->items + 1);
        uint64_t needed = build_parking(frame, point, number);
        size = needed > size ? needed : size;
        LLVMAddCase(choice, number, build_continuation(frame, point));
    }
    if (size > INT32_MAX)
        ir_reject(rewriter, frame->function, "its variables take more than 2 GiB");
    LLVMSetOperand(frame->own, 0, ir_integer(rewriter->i32, (int64_t)size));
    LLVMSetOperand(frame->own, 1, ir_integer(rewriter->i32, frame->alignment));
}

static void make_resumable(struct rewriter *rewriter, LLVMValueRef function,
                           const value_list *calls)
{
    // Frames reuse memory with other types. Once inlined, LLVM could reorder those accesses.
    ir_add_attribute(function, FUNCTION_ATTRIBUTES, "noinline", 0);
    withdraw_all_promises(function);
    ARRAY_FOR_EACH (call, *calls)
        withdraw_all_promises(*call);
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    struct frame frame = {
        .rewriter = rewriter,
        .function = function,
        .restart = define_restart(rewriter, function),
        .size = HEADER_SIZE + size_of(rewriter, result),
        .alignment = HEADER_ALIGNMENT,
    };
    LLVMBuildBr(rewriter->builder, ir_open_prologue(rewriter, function));
    ir_rewrite_function(rewriter, function, move_stack_use);
    value_list allocas = {0};
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(instruction))
            ARRAY_PUSH(allocas, instruction);
    reentry_list points = ir_prepare_reentries(rewriter, function, calls);
    build_frame(&frame, &allocas, &points);
    ir_free_reentries(&points);
    free(allocas.items);
}

static void lower_function(struct rewriter *rewriter, const struct unwinding *unwinding,
                           LLVMValueRef function)
{
    value_list calls = ir_ordinary_calls(function);
    value_list yielding = {0};
    ARRAY_FOR_EACH (call, calls) {
        if (call_can_unwind(unwinding, *call)) {
            ARRAY_PUSH(yielding, *call);
        } else if (!LLVMIsAFunction(LLVMGetCalledValue(*call))) {
            // Its type says that it cannot yield, but the program may have cast the pointer.
            LLVMPositionBuilderBefore(rewriter->builder, LLVMGetNextInstruction(*call));
            IR_CALL(rewriter, SUPPORT("expect_no_yield"), rewriter->void_type);
        }
    }
    if (yielding.count)
        make_resumable(rewriter, function, &yielding);
    free(yielding.items);
    free(calls.items);
}

void lower_em_asyncify(struct rewriter *rewriter)
{
    struct unwinding unwinding = {
        .source = LLVMGetNamedFunction(rewriter->module, "pnacl_coroutine_yield"),
        .is_barrier = is_support,
        .is_target = is_outermost,
        .trusts_types = true,
    };
    if (!unwinding.source || !LLVMGetFirstUse(unwinding.source) || !ir_require_no_invokes(rewriter))
        return;
    // These put in allocas what would otherwise be on the thread's stack.
    expand_var_args(rewriter);
    expand_by_val(rewriter);
    ir_run_stock(rewriter, "mem2reg");

    unwinding_search(rewriter, &unwinding);
    FOR_EACH_FUNCTION (function, rewriter->module)
        if (pointer_map_has(&unwinding.exposed, function) && function != unwinding.source)
            lower_function(rewriter, &unwinding, function);
    unwinding_free(&unwinding);
    if (!rewriter->failed)
        ir_run_stock(rewriter, "mem2reg");
}
