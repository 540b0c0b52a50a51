#include "translator/llvm/optimise.h"

#include "translator/llvm/addressing.h"
#include "translator/llvm/anchors.h"
#include "translator/llvm/conversions.h"
#include "translator/llvm/dispatch.h"
#include "translator/llvm/llvm_error.h"
#include "translator/llvm/lower/lower.h"
#include "translator/llvm/reshape.h"
#include "translator/llvm/shuffles.h"

#include <assert.h>
#include <llvm-c/Transforms/PassBuilder.h>

// A pexe has been through link-time optimisation, so each function is taken by itself. What is
// left to do is to clean up after the lowering, and to fit loops to the real processor. LLVM's
// tail call elimination stays out: it would turn runaway recursion into a loop that never traps.
//
// Without no-verify-fixpoint, instcombine ends the process if one round of it leaves work undone.
#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "always-inline,function(sroa,early-cse,simplifycfg," COMBINE ")"
#define LOOPS                                                                                      \
    "loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),simplifycfg,loop(loop-idiom,indvars,"   \
    "loop-deletion)"
#define VECTORISE                                                                                  \
    "loop-vectorize," COMBINE                                                                      \
    ",simplifycfg<switch-range-to-icmp;no-keep-loops>,slp-vectorizer,vector-combine"
#define FINISH                                                                                     \
    "loop-mssa(licm),div-rem-pairs,simplifycfg<switch-range-to-icmp;no-keep-loops>,loop(loop-"     \
    "reduce)"

// From -O2, these follow TIDY.
static const char *const pipelines[] = {
    NULL,
    "function(sroa)",
    "function(" LOOPS ",early-cse," VECTORISE ",loop-unroll<O2>,instsimplify," FINISH ")",
    "function(aggressive-instcombine,jump-threading,correlated-propagation," LOOPS
    ",gvn,dse," VECTORISE ",loop-unroll<O3>," COMBINE "," FINISH ")",
};

static bool run_pipeline(LLVMModuleRef module, LLVMTargetMachineRef generator, const char *passes,
                         struct error *error)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, passes, generator, options);
    LLVMDisposePassBuilderOptions(options);
    return check_llvm(failure, "optimising", error);
}

// Guest memory starts at address zero. While it optimises, LLVM must see a symbol there instead, or
// it would take an access through a null pointer for one that cannot happen, and delete it.
static void place_guest_memory(LLVMModuleRef module)
{
    LLVMValueRef memory = LLVMGetNamedGlobal(module, SYMBOL_GUEST_MEMORY);
    LLVMReplaceAllUsesWith(memory, LLVMConstNull(LLVMTypeOf(memory)));
    LLVMDeleteGlobal(memory);
}

static bool optimise_fully(LLVMModuleRef module, const struct target *target,
                           LLVMTargetMachineRef generator, unsigned level, struct error *error)
{
    if (!run_pipeline(module, generator, TIDY, error))
        return false;
    anchor_addresses(module, target);
    if (!run_pipeline(module, generator, pipelines[level], error))
        return false;
    streamline_switches(module);
    protect_shuffles(module, target);
    return true;
}

static bool fit_addresses(LLVMModuleRef module, const struct target *target,
                          LLVMTargetMachineRef generator, struct error *error)
{
    anchor_addresses(module, target); // again, for the loops that have been unrolled
    fold_addresses(module, target);
    // Each access that has been changed has its own copy of a mask.
    const char *passes = target->address_mask ? "function(early-cse,adce)" : "function(adce)";
    return run_pipeline(module, generator, passes, error);
}

bool optimise_module(LLVMModuleRef module, const struct target *target,
                     LLVMTargetMachineRef generator, unsigned level, struct error *error)
{
    assert(level < COUNT_OF(pipelines));
    if (level > 0) {
        reshape_for_optimiser(module);
        bool is_optimised = level == 1 ? run_pipeline(module, generator, pipelines[level], error)
                                       : optimise_fully(module, target, generator, level, error);
        if (!is_optimised || !fit_addresses(module, target, generator, error))
            return false;
        reshape_for_code_generator(module);
    }
    split_wide_conversions(module, target);
    place_guest_memory(module);
    return true;
}

void optimise_describe(unsigned level, FILE *stream)
{
    fprintf(
        stream,
        "Translator passes at -O%u:\n  Read and verify the pexe\n  Lower with defined behaviour\n",
        level);
    if (level > 1)
        fputs("  Tidy: " TIDY "\n", stream);
    if (pipelines[level])
        fprintf(stream, "  Optimise: %s\n", pipelines[level]);
    fputs("  Place guest memory at address zero\n", stream);
}
