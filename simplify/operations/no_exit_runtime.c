// NoExitRuntime: nothing is registered to run at exit, so the handlers and the destructors of
// static objects become dead code.
#include "simplify/operations/operations.h"

static LLVMValueRef drop_registration(struct rewriter *rewriter, LLVMValueRef call)
{
    return LLVMTypeOf(call) == rewriter->void_type ? call : LLVMConstNull(LLVMTypeOf(call));
}

void no_exit_runtime(struct rewriter *rewriter)
{
    static const char *const names[] = {"atexit", "__cxa_atexit"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(rewriter->module, names[i]);
        if (function && !ir_is_local(function))
            ir_rewrite_calls_to(rewriter, function, drop_registration);
    }
}
