#include "simplify/passes.h"

#include "pexe/finalize.h"
#include "simplify/data/data.h"
#include "simplify/ir/attributes.h"
#include "simplify/ir/census.h"
#include "simplify/operations/operations.h"
#include "simplify/table.h"

#include <string.h>

static bool has_work(const struct rewriter *rewriter, const struct pass *pass)
{
    if (!pass || !pass->intrinsics[0])
        return true;
    FOR_EACH_FUNCTION (function, rewriter->module)
        for (size_t i = 0; i < COUNT_OF(pass->intrinsics) && pass->intrinsics[i]; i++)
            if (ir_is_intrinsic(function, pass->intrinsics[i]))
                return true;
    return false;
}

// A walk over a large program mostly waits for memory. So each function goes through a whole run
// of local passes while it is in the processor's cache. Returns the length of the run.
static size_t run_local_passes(struct rewriter *rewriter, const char *const *names)
{
    ARRAY(pass_function *) run = {0};
    while (names[run.count] && pass_named(names[run.count])->is_local)
        ARRAY_PUSH(run, pass_named(names[run.count])->function);
    FOR_EACH_FUNCTION (function, rewriter->module) {
        rewriter->only_function = function;
        ARRAY_FOR_EACH (pass, run)
            if (!rewriter->failed)
                (*pass)(rewriter);
    }
    rewriter->only_function = NULL;
    free(run.items);
    return run.count;
}

static void run(struct rewriter *rewriter, const char *name, const struct pass_options *options);

static void run_list(struct rewriter *rewriter, const char *const *names,
                     const struct pass_options *options)
{
    bool is_watched = options && options->after_pass;
    while (*names && !rewriter->failed) {
        if (pass_named(*names)->is_local && !is_watched)
            names += run_local_passes(rewriter, names);
        else
            run(rewriter, *names++, options);
    }
}

static bool is_left_out(const struct pass *pass, const struct pass_options *options)
{
    return (pass->function == strip_debug_info && options->keeps_debug_information) ||
           (pass->only_tidies && options->skips_tidying);
}

static void run(struct rewriter *rewriter, const char *name, const struct pass_options *options)
{
    const struct pass *pass = pass_named(name);
    if (pass && pass->list) {
        run_list(rewriter, pass->list, options);
        return;
    }
    if (pass && options && is_left_out(pass, options))
        return;
    rewriter->skips_plain_functions = pass && pass->skips_plain_functions;
    if (rewriter->skips_plain_functions && !rewriter->plain_functions.count)
        find_plain_functions(rewriter->module, &rewriter->plain_functions);
    if (pass && pass->function == resolve_aliases && options && options->has_no_dead_code)
        bypass_aliases(rewriter);
    else if (pass && pass->function)
        pass->function(rewriter);
    else if (has_work(rewriter, pass))
        ir_run_stock(rewriter, pass ? pass->stock : name);
    rewriter->skips_plain_functions = false;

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

bool passes_prefinalize(LLVMModuleRef module, const struct pass_options *options,
                        struct error *error)
{
    return passes_run_named(&module, "pnacl-abi-prefinalize", options, error);
}

bool passes_simplify_program(LLVMModuleRef module, struct error *error)
{
    // The pre-opt list changes little in a module that has had it already.
    return passes_run_preopt(module, NULL, error) &&
           passes_run_named(&module, "pnacl-abi-simplify-postopt", NULL, error);
}

char *passes_library_function(LLVMValueRef intrinsic, unsigned index)
{
    return library_function_for(intrinsic, index);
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

static bool must_inline_any(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module)
        if (ir_attribute(function, FUNCTION_ATTRIBUTES, "alwaysinline"))
            FOR_EACH_USE (use, function)
                if (ir_is_call(LLVMGetUser(use)))
                    return true;
    return false;
}

static bool optimize_with(LLVMModuleRef module, const char *pipeline, struct error *error)
{
    unify_function_attributes(module);
    struct rewriter rewriter;
    rewriter_open(&rewriter, module, error);
    ir_optimize(&rewriter, pipeline);
    rewriter_close(&rewriter);
    return !rewriter.failed;
}

#define LAST_PASSES                                                                                \
    "globalopt,globaldce,function(float2int,lower-constant-intrinsics,instsimplify,simplifycfg)"

// ThinLTO's first half is clang's pipeline up to the end of inlining, with nothing that depends on
// the processor.
#define PIPELINE(level) "thinlto-pre-link<" level ">," LAST_PASSES

bool passes_optimize(LLVMModuleRef module, unsigned level, struct error *error)
{
    static const char *const pipelines[] = {"always-inline", PIPELINE("O1"), PIPELINE("O2"),
                                            PIPELINE("O3")};
    if (level >= COUNT_OF(pipelines))
        return FAIL(error, "there is no optimisation level %u", level);
    if (!passes_check_data_layout(module, error))
        return false;
    return (level == 0 && !must_inline_any(module)) ||
           optimize_with(module, pipelines[level], error);
}

bool passes_optimize_across_files(LLVMModuleRef module, struct error *error)
{
    static const char pipeline[] =
        "ipsccp,globalopt,deadargelim,require<globals-aa>,"
        "cgscc(inline,function-attrs,function<eager-inv>("
        "sroa<modify-cfg>,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,"
        "instcombine<no-verify-fixpoint>,tailcallelim,loop-mssa(licm),gvn,dse,adce,simplifycfg,"
        "instcombine<no-verify-fixpoint>))," LAST_PASSES;
    return optimize_with(module, pipeline, error);
}
