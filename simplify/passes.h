// Turns a whole program in ordinary LLVM IR into IR that has the shape of the PNaCl ABI.
//
// Every function here takes a module that LLVM's verifier accepts. After a failure the module is
// only fit to be disposed of.
#pragma once

#include "base/error.h"

#include <llvm-c/Types.h>
#include <stddef.h>

// Null, or all zeroes, is the default.
struct pass_options {
    // Called after each pass, those inside a list too. Returning false ends the run.
    bool (*after_pass)(LLVMModuleRef module, const char *name, void *data, struct error *error);
    void *data;
    bool keeps_debug_information; // by leaving StripDanglingDISubprograms out
    bool has_no_dead_code;        // so ResolveAliases need not look for any
    bool skips_tidying;           // by leaving out the passes that only make a module smaller
};

// Runs the pre-opt list. Only what _start can reach is left, so a declaration that remains and is
// not named llvm.* is an undefined symbol.
bool passes_run_preopt(LLVMModuleRef module, const struct pass_options *options,
                       struct error *error);

// Optimises between the lists, at a level from 0 to 3. It adds no call to a library function, and
// leaves vectorising and run-time unrolling to the translator, which knows the processor.
bool passes_optimize(LLVMModuleRef module, unsigned level, struct error *error);

// For code whose files were each optimised already: inlines, and tidies each function once. It
// takes two thirds of the time of level 2.
bool passes_optimize_across_files(LLVMModuleRef module, struct error *error);

// Runs as much of the post-opt list as the finalizer needs.
bool passes_prefinalize(LLVMModuleRef module, const struct pass_options *options,
                        struct error *error);

// Makes unfinalized bitcode ready to be finalized, whichever of the lists it has been through.
bool passes_simplify_program(LLVMModuleRef module, struct error *error);

// Refuses any data layout but ours and the old SDK's. A module that has none is given ours.
bool passes_check_data_layout(LLVMModuleRef module, struct error *error);

// The post-opt list turns intrinsics such as llvm.sin into calls to libm. This names the functions
// that one may come to need, for free(), and returns null past the last. A linker takes them from
// its archives, and the pre-opt list then keeps them alive.
char *passes_library_function(LLVMValueRef intrinsic, unsigned index);

struct pass_description {
    const char *name;       // on the command line, as in "expand-varargs"
    const char *class_name; // as in "ExpandVarArgs"
    const char *summary;
};

// Describes the passes, the two lists among them. Returns null past the last one.
const struct pass_description *passes_describe(size_t index);

// Takes either name of a pass; any other is tried as a pipeline of LLVM's own passes. The module
// may be replaced by another in the same context.
bool passes_run_named(LLVMModuleRef *module, const char *name, const struct pass_options *options,
                      struct error *error);
