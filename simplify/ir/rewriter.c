#include "simplify/ir/rewriter.h"
#include "simplify/ir/attributes.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rewriter_open(struct rewriter *rewriter, LLVMModuleRef module, struct error *error)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    *rewriter = (struct rewriter){
        .module = module,
        .context = context,
        .builder = LLVMCreateBuilderInContext(context),
        .layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(module)),
        .void_type = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
        .double_type = LLVMDoubleTypeInContext(context),
        .error = error,
    };
}

void rewriter_close(struct rewriter *rewriter)
{
    LLVMDisposeTargetData(rewriter->layout);
    LLVMDisposeBuilder(rewriter->builder);
    free(rewriter->plain_functions.entries);
}

static bool concerns_pass(const struct rewriter *rewriter, LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
    if (entry && rewriter->skips_plain_functions)
        return !pointer_map_has(&rewriter->plain_functions, entry);
    return entry;
}

LLVMValueRef ir_next_body(const struct rewriter *rewriter, LLVMValueRef previous)
{
    if (rewriter->only_function)
        return previous ? NULL : rewriter->only_function;
    LLVMValueRef function =
        previous ? LLVMGetNextFunction(previous) : LLVMGetFirstFunction(rewriter->module);
    while (function && !concerns_pass(rewriter, function))
        function = LLVMGetNextFunction(function);
    return function;
}

void ir_reject(struct rewriter *rewriter, LLVMValueRef where, const char *format, ...)
{
    if (rewriter->failed)
        return;
    rewriter->failed = true;
    char reason[sizeof rewriter->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    error_set(rewriter->error, "%s", reason);
    if (where && LLVMIsAInstruction(where))
        where = ir_function_of(where);
    if (where)
        error_add_context(rewriter->error, "%s %s",
                          LLVMIsAFunction(where) ? "function" : "variable", ir_name(where));
}

void ir_optimize(struct rewriter *rewriter, const char *pipeline)
{
    free(rewriter->plain_functions.entries); // LLVM's passes may bring in any type
    rewriter->plain_functions = (struct pointer_map){0};
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    LLVMErrorRef failure = LLVMRunPasses(rewriter->module, pipeline, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (failure) {
        char *message = LLVMGetErrorMessage(failure);
        ir_reject(rewriter, NULL, "%s", message);
        LLVMDisposeErrorMessage(message);
    }
}

void ir_run_stock(struct rewriter *rewriter, const char *pipeline)
{
    // Each optnone is swapped for a mark. A list of them would dangle if the pipeline deleted one.
    static const char mark[] = "pnacl-optnone";
    FOR_EACH_FUNCTION (function, rewriter->module) {
        if (ir_attribute(function, FUNCTION_ATTRIBUTES, "optnone")) {
            ir_remove_attribute(function, FUNCTION_ATTRIBUTES, "optnone");
            LLVMAddTargetDependentFunctionAttr(function, mark, "");
        }
    }
    ir_optimize(rewriter, pipeline);
    FOR_EACH_FUNCTION (function, rewriter->module) {
        if (LLVMGetStringAttributeAtIndex(function, FUNCTION_ATTRIBUTES, mark, sizeof mark - 1)) {
            LLVMRemoveStringAttributeAtIndex(function, FUNCTION_ATTRIBUTES, mark, sizeof mark - 1);
            ir_add_attribute(function, FUNCTION_ATTRIBUTES, "optnone", 0);
        }
    }
}

static void apply(struct rewriter *rewriter, LLVMValueRef instruction, instruction_rule *rule)
{
    LLVMPositionBuilderBefore(rewriter->builder, instruction);
    LLVMValueRef replacement = rule(rewriter, instruction);
    if (replacement)
        ir_replace(instruction, replacement);
}

void ir_rewrite_function(struct rewriter *rewriter, LLVMValueRef function, instruction_rule *rule)
{
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            apply(rewriter, instruction, rule);
}

void ir_rewrite(struct rewriter *rewriter, LLVMOpcode opcode, instruction_rule *rule)
{
    FOR_EACH_BODY (function, rewriter)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (LLVMGetInstructionOpcode(instruction) == opcode)
                    apply(rewriter, instruction, rule);
}

void ir_rewrite_all(struct rewriter *rewriter, instruction_rule *rule)
{
    FOR_EACH_BODY (function, rewriter)
        ir_rewrite_function(rewriter, function, rule);
}

void ir_rewrite_calls_to(struct rewriter *rewriter, LLVMValueRef function, instruction_rule *rule)
{
    value_list calls = {0};
    FOR_EACH_USE (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) && LLVMGetOperandUse(user, ir_operand_count(user) - 1) == use)
            ARRAY_PUSH(calls, user);
    }
    ARRAY_FOR_EACH (call, calls)
        apply(rewriter, *call, rule);
    free(calls.items);
}

void ir_rewrite_intrinsic(struct rewriter *rewriter, const char *name, instruction_rule *rule)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    FOR_EACH_FUNCTION (function, rewriter->module) {
        // LLVM's number tells llvm.memcpy from llvm.memcpy.inline. It has none for llvm.nacl.*.
        bool matches = id ? LLVMGetIntrinsicID(function) == id : ir_is_intrinsic(function, name);
        if (!matches)
            continue;
        ir_rewrite_calls_to(rewriter, function, rule);
        if (!LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    }
}

LLVMValueRef ir_delete(struct rewriter *rewriter, LLVMValueRef instruction)
{
    (void)rewriter;
    return instruction;
}

LLVMValueRef ir_first_operand(struct rewriter *rewriter, LLVMValueRef instruction)
{
    (void)rewriter;
    return LLVMGetOperand(instruction, 0);
}

void ir_take_name(LLVMValueRef to, LLVMValueRef from)
{
    if (!*ir_name(from))
        return;
    AUTO_FREE char *name = allocate_text("%s", ir_name(from));
    LLVMSetValueName2(from, "", 0);
    LLVMSetValueName2(to, name, strlen(name));
}

void ir_copy_metadata(LLVMValueRef to, LLVMValueRef from)
{
    size_t count;
    LLVMValueMetadataEntry *metadata = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned i = 0; i < count; i++)
        LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(metadata, i),
                              LLVMValueMetadataEntriesGetMetadata(metadata, i));
    LLVMDisposeValueMetadataEntries(metadata);
}

void ir_add_list(LLVMModuleRef module, const char *name, const value_list *entries)
{
    if (!entries->count)
        return;
    LLVMValueRef array =
        LLVMConstArray2(LLVMTypeOf(entries->items[0]), entries->items, entries->count);
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(array), name);
    LLVMSetInitializer(global, array);
    LLVMSetLinkage(global, LLVMAppendingLinkage);
    if (strstr(name, "used"))
        LLVMSetSection(global, "llvm.metadata");
}

void ir_move_blocks(LLVMValueRef to, LLVMValueRef from)
{
    FOR_EACH_BLOCK (block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

void ir_rename_static(LLVMValueRef global)
{
    AUTO_FREE char *name = allocate_text("%s.static", ir_name(global));
    LLVMSetValueName2(global, name, strlen(name));
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef replacement)
{
    if (LLVMGetFirstUse(instruction)) {
        assert(LLVMTypeOf(replacement) == LLVMTypeOf(instruction));
        if (replacement == instruction)
            replacement = LLVMGetUndef(LLVMTypeOf(instruction));
        LLVMReplaceAllUsesWith(instruction, replacement);
    }
    if (LLVMIsAInstruction(replacement) && !*ir_name(replacement) &&
        LLVMTypeOf(replacement) == LLVMTypeOf(instruction))
        ir_take_name(replacement, instruction);
    LLVMInstructionEraseFromParent(instruction);
}

void ir_replace_global(LLVMValueRef global, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(global, LLVMConstPointerCast(replacement, LLVMTypeOf(global)));
    if (LLVMIsAFunction(global))
        LLVMDeleteFunction(global);
    else
        LLVMDeleteGlobal(global);
}

void ir_position_for_operand(struct rewriter *rewriter, LLVMValueRef user, unsigned index)
{
    if (LLVMIsAPHINode(user))
        user = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, index));
    LLVMPositionBuilderBefore(rewriter->builder, user);
}

void ir_set_operand(LLVMValueRef user, unsigned index, LLVMValueRef value)
{
    LLVMSetOperand(user, index, value);
    if (!LLVMIsAPHINode(user))
        return;
    LLVMBasicBlockRef predecessor = LLVMGetIncomingBlock(user, index);
    for (unsigned edge = 0; edge < LLVMCountIncoming(user); edge++)
        if (LLVMGetIncomingBlock(user, edge) == predecessor)
            LLVMSetOperand(user, edge, value);
}

void ir_position_at_entry(struct rewriter *rewriter, LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMSetCurrentDebugLocation2(rewriter->builder, NULL);
    LLVMPositionBuilder(rewriter->builder, entry, LLVMGetFirstInstruction(entry));
}

LLVMValueRef ir_begin_function(struct rewriter *rewriter, const char *name, LLVMTypeRef result,
                               LLVMTypeRef *parameters, unsigned count)
{
    LLVMValueRef function =
        LLVMAddFunction(rewriter->module, name, LLVMFunctionType(result, parameters, count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMAppendBasicBlockInContext(rewriter->context, function, "");
    ir_position_at_entry(rewriter, function);
    return function;
}

LLVMValueRef ir_current_function(struct rewriter *rewriter)
{
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(rewriter->builder));
}

static void redirect_predecessors(LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    FOR_EACH_USE (use, LLVMBasicBlockAsValue(from)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsABlockAddress(user)) {
            LLVMReplaceAllUsesWith(user, LLVMBlockAddress(LLVMGetBasicBlockParent(to), to));
            continue;
        }
        for (unsigned index = 0; index < ir_operand_count(user); index++)
            if (LLVMGetOperandUse(user, index) == use)
                LLVMSetOperand(user, index, LLVMBasicBlockAsValue(to));
    }
}

LLVMBasicBlockRef ir_split_before(struct rewriter *rewriter, LLVMValueRef instruction)
{
    assert(!LLVMIsAPHINode(instruction));
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(rewriter->context, tail, "");
    ir_take_name(LLVMBasicBlockAsValue(head), LLVMBasicBlockAsValue(tail));
    redirect_predecessors(tail, head);
    LLVMPositionBuilderAtEnd(rewriter->builder, head);
    FOR_EACH_INSTRUCTION (moved, tail) {
        if (moved == instruction)
            break;
        ir_move_to_builder(rewriter->builder, moved);
    }
    return head;
}

struct ir_loop ir_begin_loop(struct rewriter *rewriter, LLVMValueRef instruction)
{
    struct ir_loop loop = {.before = ir_split_before(rewriter, instruction), .after = instruction};
    loop.body = LLVMInsertBasicBlockInContext(rewriter->context,
                                              LLVMGetInstructionParent(instruction), "loop");
    LLVMBuildBr(rewriter->builder, loop.body);
    LLVMPositionBuilderAtEnd(rewriter->builder, loop.body);
    return loop;
}

LLVMValueRef ir_loop_variable(struct rewriter *rewriter, struct ir_loop *loop, LLVMValueRef first)
{
    LLVMValueRef phi = LLVMBuildPhi(rewriter->builder, LLVMTypeOf(first), "");
    LLVMAddIncoming(phi, &first, &loop->before, 1);
    return phi;
}

void ir_end_loop(struct rewriter *rewriter, const struct ir_loop *loop, LLVMValueRef is_done)
{
    LLVMBuildCondBr(rewriter->builder, is_done, LLVMGetInstructionParent(loop->after), loop->body);
    LLVMPositionBuilderBefore(rewriter->builder, loop->after);
}

LLVMValueRef *ir_operands(LLVMValueRef user)
{
    LLVMValueRef *operands = allocate(ir_operand_count(user) + 2, sizeof *operands);
    for (unsigned i = 0; i < ir_operand_count(user); i++)
        operands[i] = LLVMGetOperand(user, i);
    return operands;
}

bool ir_is_reserved(LLVMValueRef value)
{
    if (LLVMIsAFunction(value) && LLVMGetFirstBasicBlock(value))
        return false; // LLVM is slow to find a name
    return LLVMIsAGlobalValue(value) && strncmp(ir_name(value), "llvm.", strlen("llvm.")) == 0;
}

bool ir_is_intrinsic(LLVMValueRef function, const char *name)
{
    const char *actual = ir_name(function);
    size_t length = strlen(name);
    return strncmp(actual, name, length) == 0 && (!actual[length] || actual[length] == '.');
}

bool ir_is_local(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool ir_is_call(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
}

bool ir_is_ordinary_call(LLVMValueRef instruction)
{
    if (!ir_is_call(instruction))
        return false;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    return !LLVMIsAInlineAsm(callee) && !ir_is_reserved(callee);
}
