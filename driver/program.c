#include "driver/program.h"

#include "base/common.h"
#include "driver/symbols.h"
#include "simplify/ir/attributes.h"

#include <err.h>
#include <string.h>

enum {
    MAIN_PARAMETER_COUNT = 3,
    MOST_ERRORS = 20
};

// Returns `value` if it has the type, and otherwise zero.
static LLVMValueRef or_zero(LLVMValueRef value, LLVMTypeRef type)
{
    return value && LLVMTypeOf(value) == type ? value : LLVMConstNull(type);
}

void define_main_caller(LLVMModuleRef program)
{
    LLVMValueRef caller = LLVMGetNamedFunction(program, "__call_main");
    if (!caller || !LLVMIsDeclaration(caller))
        return;
    LLVMTypeRef caller_type = LLVMGlobalGetValueType(caller);
    LLVMValueRef main_function = find_global(program, "main");
    if (!main_function)
        main_function = LLVMAddFunction(program, "main", caller_type);
    LLVMTypeRef type = LLVMGlobalGetValueType(main_function);
    if (LLVMGetTypeKind(type) != LLVMFunctionTypeKind ||
        LLVMCountParamTypes(type) > MAIN_PARAMETER_COUNT)
        type = caller_type;

    LLVMTypeRef parameters[MAIN_PARAMETER_COUNT];
    LLVMValueRef arguments[MAIN_PARAMETER_COUNT];
    unsigned count = LLVMCountParamTypes(type);
    LLVMGetParamTypes(type, parameters);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = or_zero(LLVMGetParam(caller, i), parameters[i]);

    LLVMContextRef context = LLVMGetModuleContext(program);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, caller, ""));
    LLVMValueRef status = LLVMBuildCall2(builder, type, main_function, arguments, count, "");
    // Inlined, main would go by this function's name in profiles, and gdb could not find it.
    ir_add_attribute(status, FUNCTION_ATTRIBUTES, "noinline", 0);
    LLVMBuildRet(builder, or_zero(status, LLVMGetReturnType(caller_type)));
    LLVMDisposeBuilder(builder);
}

// Returns a function or variable that mentions the value, or null.
static LLVMValueRef find_user(LLVMValueRef value)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            return LLVMGetBasicBlockParent(LLVMGetInstructionParent(user));
        LLVMValueRef found = LLVMIsAGlobalValue(user) ? user : find_user(user);
        if (found)
            return found;
    }
    return NULL;
}

static bool report_undefined(LLVMValueRef global)
{
    LLVMValueRef user = is_shared_symbol(global) ? find_user(global) : NULL;
    if (!user)
        return false;
    AUTO_FREE char *name = readable_name(ir_name(global));
    AUTO_FREE char *user_name = readable_name(ir_name(user));
    if (strcmp(user_name, "__call_main") == 0)
        warnx("error: undefined symbol 'main'");
    else
        warnx("error: undefined symbol '%s', used by '%s'", name, user_name);
    return true;
}

// Assembly with no instruction in it is only a barrier to the optimiser.
static const char *assembly_in(LLVMValueRef instruction)
{
    bool is_call = LLVMIsACallInst(instruction) || LLVMIsACallBrInst(instruction) ||
                   LLVMIsAInvokeInst(instruction);
    if (!is_call || !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return NULL;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
    text += strspn(text, " \t\n");
    return *text ? text : NULL;
}

static int first_line_length(const char *text)
{
    return (int)strcspn(text, "\n");
}

static bool report_assembly(LLVMValueRef function)
{
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            const char *text = assembly_in(instruction);
            if (!text)
                continue;
            AUTO_FREE char *name = readable_name(ir_name(function));
            warnx("error: inline assembly \"%.*s\" in '%s' cannot be part of a pexe",
                  first_line_length(text), text, name);
            return true;
        }
    }
    return false;
}

bool check_portable(LLVMModuleRef program, struct error *error)
{
    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(program, &length);
    assembly += strspn(assembly, " \t\n");
    if (*assembly)
        return FAIL(error, "assembly \"%.*s\" outside any function cannot be part of a pexe",
                    first_line_length(assembly), assembly);
    unsigned count = 0;
    FOR_EACH_SYMBOL (global, program) {
        if (LLVMIsDeclaration(global) && report_undefined(global))
            count++;
        if (LLVMIsAFunction(global) && report_assembly(global))
            count++;
        if (count == MOST_ERRORS)
            return FAIL(error, "stopping after %d errors", MOST_ERRORS);
    }
    return !count || FAIL(error, "%s", "");
}
