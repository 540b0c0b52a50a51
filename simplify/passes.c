#include "simplify/passes.h"

#include "pexe/finalize.h"
#include "simplify/ir/attributes.h"
#include "simplify/operations/operations.h"
#include "simplify/table.h"

#include <string.h>

static void run(struct rewriter *rewriter, const char *name, const struct pass_options *options)
{
    const struct pass *pass = pass_named(name);
    if (pass && pass->list) {
        for (const char *const *member = pass->list; *member && !rewriter->failed; member++)
            run(rewriter, *member, options);
        return;
    }
    if (pass && pass->function == strip_debug_info && options && options->keeps_debug_information)
        return;
    if (pass && pass->function)
        pass->function(rewriter);
    else
        ir_run_stock(rewriter, pass ? pass->stock : name);

    if (!rewriter->failed && options && options->after_pass)
        rewriter->failed =
            !options->after_pass(rewriter->module, name, options->data, rewriter->error);
}

bool passes_run_named(LLVMModuleRef *module, const char *name, const struct pass_options *options,
                      struct error *error)
{
    if (!passes_check_data_layout(*module, error))
        return false;
    struct rewriter rewriter;
    rewriter_open(&rewriter, *module, error);
    run(&rewriter, name, options);
    *module = rewriter.module;
    rewriter_close(&rewriter);
    return !rewriter.failed;
}

bool passes_run_preopt(LLVMModuleRef module, const struct pass_options *options,
                       struct error *error)
{
    return passes_run_named(&module, "pnacl-abi-simplify-preopt", options, error);
}

bool passes_run_postopt(LLVMModuleRef module, const struct pass_options *options,
                        struct error *error)
{
    return passes_run_named(&module, "pnacl-abi-simplify-postopt", options, error);
}

bool passes_simplify_program(LLVMModuleRef module, struct error *error)
{
    // The pre-opt list changes little in a module that has had it already.
    return passes_run_preopt(module, NULL, error) && passes_run_postopt(module, NULL, error);
}

bool passes_declare_library_functions(LLVMModuleRef module)
{
    return declare_library_functions(module);
}

bool passes_check_data_layout(LLVMModuleRef module, struct error *error)
{
    static const char *const layouts[] = {
        // Our front end, which is clang for wasm32: versions 19 and 22
        "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-n32:64-S128-ni:1:10:20",
        "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20",
        // The old SDK, as it changed over the years
        PEXE_DATA_LAYOUT,
        "e-p:32:32-i64:64-n32",
        "e-p:32:32-i64:64",
        ("e-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-p:32:32:32-v128:32:32"),
    };
    const char *layout = LLVMGetDataLayoutStr(module);
    if (!*layout) {
        LLVMSetDataLayout(module, PEXE_DATA_LAYOUT);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (strcmp(layout, layouts[i]) == 0)
            return true;
    return FAIL(error, "the data layout \"%.200s\" (target \"%.100s\") is not PNaCl's", layout,
                LLVMGetTarget(module));
}

// Without no-builtins, the optimiser could turn printf into a call to puts, which was never linked.
// It also refuses to inline between functions that differ in these attributes, and would then keep
// the C library, which is built freestanding, out of the program's functions.
static void unify_function_attributes(LLVMModuleRef module)
{
    static const char *const targets[] = {"target-cpu", "target-features"};
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        LLVMAddTargetDependentFunctionAttr(function, "no-builtins", "");
        for (size_t i = 0; i < COUNT_OF(targets); i++)
            LLVMRemoveStringAttributeAtIndex(function, FUNCTION_ATTRIBUTES, targets[i],
                                             (unsigned)strlen(targets[i]));
    }
}

// ThinLTO's first half is clang's pipeline up to the end of inlining, with nothing that depends on
// the processor.
#define PIPELINE(level)                                                                            \
    "thinlto-pre-link<" level ">,globalopt,globaldce,"                                             \
    "function(float2int,lower-constant-intrinsics,instsimplify,simplifycfg)"

bool passes_optimize(LLVMModuleRef module, unsigned level, struct error *error)
{
    static const char *const pipelines[] = {"always-inline,globaldce", PIPELINE("O1"),
                                            PIPELINE("O2"), PIPELINE("O3")};
    if (level >= COUNT_OF(pipelines))
        return FAIL(error, "there is no optimisation level %u", level);
    if (!passes_check_data_layout(module, error))
        return false;
    unify_function_attributes(module);
    struct rewriter rewriter;
    rewriter_open(&rewriter, module, error);
    ir_optimize(&rewriter, pipelines[level]);
    rewriter_close(&rewriter);
    return !rewriter.failed;
}
