// LLVM's own linker reads every function and copies it, and through the C API it also walks the
// whole destination for each module that it adds. But modules of one context already share their
// types and constants, so only the symbols need to change.
//
// This first marks what the roots can reach, and reads only those functions from their bitcode. It
// then gives each marked symbol a twin in the new module, moves the blocks or the initializer
// across, and points every use at the twin.
#include "driver/join.h"

#include "driver/symbols.h"
#include "simplify/ir/attributes.h"

#include <llvm-c/BitReader.h>
#include <string.h>

// LLVM's arrays that a link concatenates. An entry for a constructor or destructor has a priority,
// a function, and the variable that it serves, or null.
static const char *const lists[] = {"llvm.global_ctors", "llvm.global_dtors", "llvm.used",
                                    "llvm.compiler.used"};
enum {
    SERVED_VARIABLE = 2
};

struct joiner {
    const struct join *join;
    LLVMModuleRef program;
    struct pointer_map twins; // has every constant that is marked; a symbol's value is its twin
    value_list pending;       // marked, but not yet searched
    value_list entries[COUNT_OF(lists)];
};

bool parse_lazily(LLVMContextRef context, struct bytes bitcode, LLVMModuleRef *module)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange((const char *)bitcode.data, bitcode.size, "", false);
    return !LLVMGetBitcodeModuleInContext2(context, buffer, module);
}

// The C API has no call for this, but a pass manager does it before it runs its passes.
static void load_function(LLVMPassManagerRef no_passes, LLVMValueRef function)
{
    if (!LLVMIsDeclaration(function) && !LLVMGetFirstBasicBlock(function))
        LLVMRunFunctionPassManager(no_passes, function);
}

static LLVMValueRef chosen_for(const struct joiner *joiner, LLVMValueRef global)
{
    LLVMValueRef chosen = pointer_map_get(&joiner->join->chosen, global);
    return chosen ? chosen : global;
}

static void mark(struct joiner *joiner, LLVMValueRef value)
{
    switch (LLVMGetValueKind(value)) {
    case LLVMFunctionValueKind:
    case LLVMGlobalAliasValueKind:
    case LLVMGlobalVariableValueKind: value = chosen_for(joiner, value); break;
    case LLVMConstantExprValueKind:
    case LLVMConstantArrayValueKind:
    case LLVMConstantStructValueKind:
    case LLVMConstantVectorValueKind: break;
    default: return;
    }
    if (pointer_map_add(&joiner->twins, value))
        ARRAY_PUSH(joiner->pending, value);
}

static void mark_operands(struct joiner *joiner, LLVMValueRef user)
{
    for (unsigned index = 0, count = ir_operand_count(user); index < count; index++)
        mark(joiner, LLVMGetOperand(user, index));
}

static void mark_reachable(struct joiner *joiner)
{
    LLVMPassManagerRef no_passes = LLVMCreateFunctionPassManagerForModule(joiner->program);
    while (joiner->pending.count) {
        LLVMValueRef value = joiner->pending.items[--joiner->pending.count];
        if (pointer_map_has(&joiner->join->only_declared, value))
            continue;
        if (LLVMIsAFunction(value)) {
            load_function(no_passes, value);
            FOR_EACH_BLOCK (block, value)
                FOR_EACH_INSTRUCTION (instruction, block)
                    mark_operands(joiner, instruction);
        }
        mark_operands(joiner, value);
    }
    LLVMDisposePassManager(no_passes);
}

// Each object that uses an inline variable has a constructor for it, and only one may run.
static bool serves_a_duplicate(const struct joiner *joiner, LLVMValueRef entry)
{
    if (!LLVMIsAConstantStruct(entry))
        return false;
    LLVMValueRef variable = LLVMGetAggregateElement(entry, SERVED_VARIABLE);
    return chosen_for(joiner, variable) != variable;
}

static void mark_lists(struct joiner *joiner, LLVMModuleRef module)
{
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        LLVMValueRef global = LLVMGetNamedGlobal(module, lists[list]);
        LLVMValueRef array = global ? LLVMGetInitializer(global) : NULL;
        for (unsigned i = 0; array && i < ir_operand_count(array); i++) {
            LLVMValueRef entry = LLVMGetOperand(array, i);
            if (serves_a_duplicate(joiner, entry))
                continue;
            ARRAY_PUSH(joiner->entries[list], entry);
            mark(joiner, entry);
        }
    }
}

static LLVMValueRef declare_twin(LLVMModuleRef program, LLVMValueRef global)
{
    const char *name = ir_name(global);
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    if (LLVMIsAGlobalAlias(global))
        return LLVMAddAlias2(program, type, 0, LLVMAliasGetAliasee(global), name);
    LLVMValueRef twin;
    if (LLVMIsAFunction(global)) {
        twin = LLVMAddFunction(program, name, type);
        LLVMSetFunctionCallConv(twin, LLVMGetFunctionCallConv(global));
        ir_copy_all_attributes(twin, global);
    } else {
        twin = LLVMAddGlobal(program, type, name);
        LLVMSetGlobalConstant(twin, LLVMIsGlobalConstant(global));
        LLVMSetThreadLocalMode(twin, LLVMGetThreadLocalMode(global));
    }
    LLVMSetAlignment(twin, LLVMGetAlignment(global));
    if (has_section(global))
        LLVMSetSection(twin, LLVMGetSection(global));
    return twin;
}

static void move_body(LLVMValueRef twin, LLVMValueRef function)
{
    ir_copy_metadata(twin, function);
    if (LLVMHasPersonalityFn(function))
        LLVMSetPersonalityFn(twin, LLVMGetPersonalityFn(function));
    ir_move_blocks(twin, function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        ir_take_name(LLVMGetParam(twin, i), LLVMGetParam(function, i));
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(twin, i));
    }
}

static LLVMValueRef make_twin(const struct joiner *joiner, LLVMValueRef global)
{
    LLVMValueRef namesake = find_global(joiner->program, ir_name(global));
    if (namesake && !ir_is_local(global))
        ir_rename_static(namesake);
    LLVMValueRef twin = declare_twin(joiner->program, global);
    LLVMSetUnnamedAddress(twin, LLVMGetUnnamedAddress(global));
    if (pointer_map_has(&joiner->join->only_declared, global))
        return twin;
    LLVMSetLinkage(twin, LLVMGetLinkage(global));
    LLVMSetVisibility(twin, LLVMGetVisibility(global));
    if (LLVMIsAFunction(global)) {
        move_body(twin, global);
    } else if (LLVMIsAGlobalVariable(global)) {
        ir_copy_metadata(twin, global);
        LLVMSetInitializer(twin, LLVMGetInitializer(global));
    }
    return twin;
}

static void redirect_uses(const struct joiner *joiner, LLVMValueRef global)
{
    LLVMValueRef twin = pointer_map_get(&joiner->twins, chosen_for(joiner, global));
    if (!twin)
        return;
    // The address matters if it does to any module.
    if (LLVMGetUnnamedAddress(global) < LLVMGetUnnamedAddress(twin))
        LLVMSetUnnamedAddress(twin, LLVMGetUnnamedAddress(global));
    LLVMReplaceAllUsesWith(global, LLVMConstPointerCast(twin, LLVMTypeOf(global)));
}

// A flag is a rule for merging, a key and a value. The first module's value will do for a pexe.
static bool has_flag(LLVMModuleRef program, LLVMValueRef flag)
{
    unsigned length;
    const char *key = LLVMGetMDString(LLVMGetOperand(flag, 1), &length);
    return LLVMGetModuleFlag(program, key, length);
}

static void append_metadata(LLVMModuleRef program, LLVMModuleRef module, const char *name)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(module, name);
    AUTO_FREE LLVMValueRef *nodes = allocate(count + 1, sizeof *nodes);
    LLVMGetNamedMetadataOperands(module, name, nodes);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(name, "llvm.module.flags") != 0 || !has_flag(program, nodes[i]))
            LLVMAddNamedMetadataOperand(program, name, nodes[i]);
}

static void append_module_properties(LLVMModuleRef program, LLVMModuleRef module)
{
    if (!*LLVMGetDataLayoutStr(program) && next_symbol(module, NULL)) {
        LLVMSetDataLayout(program, LLVMGetDataLayoutStr(module));
        LLVMSetTarget(program, LLVMGetTarget(module));
    }
    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(module, &length);
    LLVMAppendModuleInlineAsm(program, assembly, length);
    append_metadata(program, module, "llvm.module.flags");
    append_metadata(program, module, "llvm.dbg.cu");
}

LLVMModuleRef join_modules(struct join *join)
{
    LLVMContextRef context = LLVMGetModuleContext(join->modules.items[0]);
    struct joiner joiner = {join, .program = LLVMModuleCreateWithNameInContext("", context)};
    ARRAY_FOR_EACH (root, join->roots)
        mark(&joiner, *root);
    ARRAY_FOR_EACH (module, join->modules)
        mark_lists(&joiner, *module);
    mark_reachable(&joiner);

    ARRAY_FOR_EACH (module, join->modules) {
        append_module_properties(joiner.program, *module);
        FOR_EACH_SYMBOL (global, *module)
            if (pointer_map_has(&joiner.twins, global))
                pointer_map_set(&joiner.twins, global, make_twin(&joiner, global));
    }
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        ir_add_list(joiner.program, lists[list], &joiner.entries[list]);
        free(joiner.entries[list].items);
    }
    ARRAY_FOR_EACH (module, join->modules) {
        FOR_EACH_SYMBOL (global, *module)
            redirect_uses(&joiner, global);
        LLVMDisposeModule(*module);
    }

    free(joiner.twins.entries);
    free(joiner.pending.items);
    free(join->modules.items);
    free(join->chosen.entries);
    free(join->only_declared.entries);
    free(join->roots.items);
    return joiner.program;
}
