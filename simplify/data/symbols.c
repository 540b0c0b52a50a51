// The work that a native linker would do: resolving aliases and weak symbols, and gathering
// constructors into the arrays that the C library runs. LLVM keeps its lists of constructors, and
// of symbols that must survive, in variables with reserved names such as llvm.used.
#include "simplify/data/data.h"

#include <llvm-c/Comdat.h>
#include <string.h>

static LLVMValueRef find_declaration(struct rewriter *rewriter, const char *name)
{
    LLVMValueRef global = LLVMGetNamedGlobal(rewriter->module, name);
    if (!global)
        global = LLVMGetNamedFunction(rewriter->module, name);
    return global && LLVMIsDeclaration(global) ? global : NULL;
}

bool is_symbol_wanted(struct rewriter *rewriter, const char *name)
{
    return find_declaration(rewriter, name);
}

void provide_symbol(struct rewriter *rewriter, const char *name, LLVMValueRef address)
{
    LLVMValueRef declaration = find_declaration(rewriter, name);
    if (!declaration)
        return;
    if (LLVMIsAGlobalValue(address) && !*ir_name(address))
        ir_take_name(address, declaration);
    ir_replace_global(declaration, address);
}

// Appends the elements of an array such as llvm.used.
static void read_list(struct rewriter *rewriter, const char *name, value_list *elements)
{
    LLVMValueRef global = LLVMGetNamedGlobal(rewriter->module, name);
    LLVMValueRef array = global ? LLVMGetInitializer(global) : NULL;
    if (array && LLVMIsAConstantArray(array))
        for (unsigned i = 0; i < ir_operand_count(array); i++)
            ARRAY_PUSH(*elements, LLVMGetOperand(array, i));
}

static void delete_list(struct rewriter *rewriter, const char *name)
{
    LLVMValueRef global = LLVMGetNamedGlobal(rewriter->module, name);
    if (global)
        ir_replace_global(global, LLVMConstNull(rewriter->pointer));
}

void prepend_to_list(struct rewriter *rewriter, const char *name, const value_list *entries)
{
    if (!entries->count)
        return;
    value_list all = {0};
    ARRAY_FOR_EACH (entry, *entries)
        ARRAY_PUSH(all, *entry);
    read_list(rewriter, name, &all);
    delete_list(rewriter, name);
    ir_add_list(rewriter->module, name, &all);
    free(all.items);
}

void keep_symbols_alive(struct rewriter *rewriter, const value_list *globals)
{
    prepend_to_list(rewriter, "llvm.used", globals);
}

void stop_keeping_alive(struct rewriter *rewriter, const value_list *globals)
{
    static const char *const names[] = {"llvm.used", "llvm.compiler.used"};
    struct pointer_map dropped = {0};
    ARRAY_FOR_EACH (global, *globals)
        pointer_map_add(&dropped, *global);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        value_list members = {0}, kept = {0};
        read_list(rewriter, names[i], &members);
        delete_list(rewriter, names[i]);
        ARRAY_FOR_EACH (member, members)
            if (!pointer_map_has(&dropped, *member))
                ARRAY_PUSH(kept, *member);
        ir_add_list(rewriter->module, names[i], &kept);
        free(members.items);
        free(kept.items);
    }
    free(dropped.entries);
}

static void internalize(LLVMValueRef global)
{
    if (strcmp(ir_name(global), "_start") == 0)
        return;
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetDLLStorageClass(global, LLVMDefaultStorageClass);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

void internalize_used_globals(struct rewriter *rewriter)
{
    value_list members = {0};
    read_list(rewriter, "llvm.used", &members);
    read_list(rewriter, "llvm.compiler.used", &members);
    ARRAY_FOR_EACH (member, members)
        if (LLVMIsAGlobalValue(*member) && !LLVMIsDeclaration(*member))
            internalize(*member);
    free(members.items);
}

void cleanup_used_globals_metadata(struct rewriter *rewriter)
{
    delete_list(rewriter, "llvm.used");
}

static void clean_up(struct rewriter *rewriter, LLVMValueRef global)
{
    LLVMSetComdat(global, NULL);
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (linkage == LLVMExternalWeakLinkage)
        ir_replace_global(global, LLVMConstNull(rewriter->pointer));
    else if (strcmp(ir_name(global), "_start") == 0)
        LLVMSetLinkage(global, LLVMExternalLinkage);
    else if (linkage != LLVMExternalLinkage && linkage != LLVMAppendingLinkage &&
             !ir_is_local(global))
        internalize(global);
}

void global_cleanup(struct rewriter *rewriter)
{
    delete_list(rewriter, "llvm.compiler.used");
    delete_list(rewriter, "llvm.global.annotations");
    FOR_EACH_GLOBAL (global, rewriter->module)
        clean_up(rewriter, global);
    FOR_EACH_FUNCTION (function, rewriter->module)
        clean_up(rewriter, function);
}

void bypass_aliases(struct rewriter *rewriter)
{
    FOR_EACH_LINKED (alias, LLVMGetFirstGlobalAlias(rewriter->module), LLVMGetNextGlobalAlias) {
        LLVMValueRef target = LLVMAliasGetAliasee(alias);
        LLVMReplaceAllUsesWith(alias, target);
        if (strcmp(ir_name(alias), "_start") == 0 && LLVMIsAFunction(target)) {
            ir_take_name(target, alias);
            LLVMSetLinkage(target, LLVMExternalLinkage);
        }
        internalize(alias);
    }
}

void resolve_aliases(struct rewriter *rewriter)
{
    bypass_aliases(rewriter);
    ir_run_stock(rewriter, "globaldce"); // deletes the aliases, which the C API cannot
}

struct constructor {
    uint64_t priority;
    size_t position;
    LLVMValueRef function;
};

static int compare_constructors(const void *left_pointer, const void *right_pointer)
{
    const struct constructor *left = left_pointer;
    const struct constructor *right = right_pointer;
    if (left->priority != right->priority)
        return left->priority < right->priority ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

static LLVMValueRef sort_constructors(struct rewriter *rewriter, const char *list)
{
    value_list entries = {0};
    read_list(rewriter, list, &entries);
    AUTO_FREE struct constructor *sorted = allocate(entries.count + 1, sizeof *sorted);
    size_t count = 0;
    ARRAY_FOR_EACH (entry, entries) {
        LLVMValueRef priority = LLVMGetAggregateElement(*entry, 0);
        LLVMValueRef function = LLVMGetAggregateElement(*entry, 1);
        if (!LLVMIsAConstantInt(priority) || LLVMIsNull(function))
            continue;
        sorted[count] = (struct constructor){LLVMConstIntGetZExtValue(priority), count, function};
        count++;
    }
    qsort(sorted, count, sizeof *sorted, compare_constructors);
    for (size_t i = 0; i < count; i++)
        entries.items[i] = sorted[i].function;
    LLVMValueRef array = LLVMConstArray2(rewriter->pointer, entries.items, count);
    free(entries.items);
    return array;
}

static void expand_list(struct rewriter *rewriter, const char *list, const char *start,
                        const char *end)
{
    if (!LLVMGetNamedGlobal(rewriter->module, list) && !is_symbol_wanted(rewriter, start) &&
        !is_symbol_wanted(rewriter, end))
        return;
    LLVMValueRef functions = sort_constructors(rewriter, list);
    delete_list(rewriter, list);
    LLVMValueRef array = ir_add_constant(rewriter, functions, "");
    LLVMValueRef one = ir_integer(rewriter->i32, 1);
    provide_symbol(rewriter, start, array);
    provide_symbol(rewriter, end, LLVMConstGEP2(LLVMTypeOf(functions), array, &one, 1));
}

void expand_ctors(struct rewriter *rewriter)
{
    expand_list(rewriter, "llvm.global_ctors", "__init_array_start", "__init_array_end");
    expand_list(rewriter, "llvm.global_dtors", "__fini_array_start", "__fini_array_end");
}
