#include "driver/symbols.h"

#include "simplify/ir/rewriter.h"

#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ library has no C header for it
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

LLVMValueRef next_symbol(LLVMModuleRef module, LLVMValueRef global)
{
    if (LLVMIsAGlobalAlias(global))
        return LLVMGetNextGlobalAlias(global);
    LLVMValueRef variable = LLVMGetFirstGlobal(module);
    if (LLVMIsAGlobalVariable(global)) {
        variable = LLVMGetNextGlobal(global);
    } else {
        LLVMValueRef function = global ? LLVMGetNextFunction(global) : LLVMGetFirstFunction(module);
        if (function)
            return function;
    }
    return variable ? variable : LLVMGetFirstGlobalAlias(module);
}

LLVMValueRef find_global(LLVMModuleRef module, const char *name)
{
    LLVMValueRef global = LLVMGetNamedFunction(module, name);
    if (!global)
        global = LLVMGetNamedGlobal(module, name);
    return global ? global : LLVMGetNamedGlobalAlias(module, name, strlen(name));
}

bool is_shared_symbol(LLVMValueRef global)
{
    return !ir_is_local(global) && !ir_is_reserved(global);
}

bool is_reference(LLVMValueRef global)
{
    return LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage;
}

bool has_section(LLVMValueRef global)
{
    const char *section = LLVMGetSection(global);
    return section && *section;
}

char *readable_name(const char *symbol)
{
    char *name = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return name ? name : allocate_text("%s", symbol);
}
