#include "simplify/table.h"

#include "simplify/control/control.h"
#include "simplify/data/data.h"
#include "simplify/operations/operations.h"
#include "simplify/types/types.h"

#include <string.h>

// Before optimising: the passes whose result the optimiser can improve, such as ExpandVarArgs, and
// those that remove what it would mistreat, such as a memcpy that is still a function.
static const char *const preopt[] = {
    "StripDanglingDISubprograms",
    "LowerInvoke",
    "RewritePNaClLibraryCalls", // while the library's names are still external
    "KeepLibraryFunctions",
    "ExpandSections",
    "Internalize",
    "InternalizeUsedGlobals",
    "ResolveAliases", // it ends with GlobalDCE, so the passes below need not work on what is dead
    "ExpandIndirectBr",
    "LowerConstantIntrinsics", // __builtin_constant_p speaks of one file, not the whole program
    "LowerExpectIntrinsic",
    "RewriteLLVMIntrinsics",
    "ExpandVarArgs",
    "SimplifyStructRegSignatures",
    "ExpandStructRegs",
    "ExpandCtors",
    "ExpandTls",
    "GlobalCleanup",
    "GlobalDCE",
    NULL,
};

// After optimising. A pass may produce constructs that a later one removes, and must produce none
// that an earlier one has removed.
static const char *const lowering[] = {
    "StripDanglingDISubprograms",

    // Operations that the ABI lacks.
    "RewritePNaClLibraryCalls",
    "LowerConstantIntrinsics",
    "RewriteLLVMIntrinsics",
    "SwitchOnTableIndex",
    "KeepBranchHints",
    "RewriteAtomics",
    "RemoveAsmMemory", // after RewriteAtomics, which looks for it around a fence
    "ExpandIntrinsics",
    "ExpandArithWithOverflow",
    "ExpandFNeg",
    "RemoveFreeze",
    "CleanupUsedGlobalsMetadata", // the library's functions now have their callers
    "GlobalDCE",
    "ExpandByVal",

    // Types that the ABI lacks, from the outside in.
    "SimplifyStructRegSignatures",
    "ExpandStructRegs",
    "ExpandConstantExpr",
    "HoldVectors",
    "ExpandShuffleVector",
    "ConstantInsertExtractElementIndex",
    "ScalarizeVectors",
    "PromoteHalf",
    "ExpandGetElementPtr", // an index may have any width
    "SimplifyAllocas",     // and so may a count
    "CanonicalizeMemIntrinsics",
    "ExpandLargeIntegers",
    "PromoteIntegers",
    "PromoteI1Ops",
    "ExpandSmallArguments",
    "FixVectorLoadStoreAlignment",
    NULL,
};

static const char *const postopt[] = {
    "LowerToABI", // the rest is the normal form
    "StripMetadata",
    "StripAttributes",
    "ExpandConstantVectors",
    "ConstantMerge",
    "FlattenGlobals",
    "ExpandGetElementPtr",
    "SimplifyAllocas",
    "ReplacePtrsWithInts",
    "RemovePoison",
    "DeadCodeElimination",
    "NormalizeAlignment",
    "StripDeadPrototypes",
    NULL,
};

// The finalizer reads a pointer as an i32, and ignores attributes and alignments. So a module that
// goes straight to it can do without the slowest part of the normal form.
static const char *const prefinalize[] = {
    "LowerToABI",
    "RemoveMarkers",
    "ConstantMerge",
    "FlattenGlobals",
    "ExpandConstantVectors",
    "ExpandGetElementPtr",
    "SimplifyAllocas",
    "StripByVal",
    "DeadCodeElimination",
    "StripDeadPrototypes",
    NULL,
};

// clang-format off
static const struct pass passes[] = {
    {{"pnacl-abi-simplify-preopt", "PNaClABISimplifyPreOpt",
      "the list to run before optimising"}, .list = preopt},
    {{"pnacl-abi-simplify-postopt", "PNaClABISimplifyPostOpt",
      "the list to run after optimising"}, .list = postopt},
    {{"pnacl-abi-prefinalize", "PNaClABIPreFinalize",
      "as much of the second list as pnacl-finalize needs"}, .list = prefinalize},
    {{"lower-to-abi", "LowerToABI",
      "the part of the second list that removes operations and types"}, .list = lowering},

    // PNaCl's passes.
    {{"add-pnacl-external-decls", "AddPNaClExternalDecls",
      "declare setjmp, longjmp and the NaCl intrinsics"}, .function = add_pnacl_external_decls},
    {{"backend-canonicalize", "BackendCanonicalize",
      "rebuild shuffles and fold loads of constant vectors (LLVM's instcombine)"},
     .stock = "instcombine<no-verify-fixpoint>"},
    {{"canonicalize-mem-intrinsics", "CanonicalizeMemIntrinsics",
      "give memcpy, memmove and memset an i32 length"}, .function = canonicalize_mem_intrinsics},
    {{"cleanup-used-globals-metadata", "CleanupUsedGlobalsMetadata",
      "delete llvm.used"}, .function = cleanup_used_globals_metadata},
    {{"constant-insert-extract-element-index", "ConstantInsertExtractElementIndex",
      "make lane indices constant and in range"},
     .function = constant_insert_extract_element_index,
     .skips_plain_functions = true},
    {{"expand-arith-with-overflow", "ExpandArithWithOverflow",
      "expand the *.with.overflow intrinsics"}, .function = expand_arith_with_overflow},
    {{"expand-byval", "ExpandByVal",
      "have the caller copy byval arguments"}, .function = expand_by_val},
    {{"expand-constant-expr", "ExpandConstantExpr",
      "turn constant expressions into instructions"}, .function = expand_constant_expr},
    {{"nacl-expand-ctors", "ExpandCtors",
      "turn constructors and destructors into arrays"}, .function = expand_ctors},
    {{"expand-getelementptr", "ExpandGetElementPtr",
      "turn getelementptr into arithmetic"}, .function = expand_get_element_ptr,
     .is_local = true},
    {{"expand-indirectbr", "ExpandIndirectBr",
      "turn computed gotos into switches"}, .function = expand_indirect_br},
    {{"nacl-expand-ints", "ExpandLargeIntegers",
      "split integers wider than 64 bits"}, .function = expand_large_integers,
     .skips_plain_functions = true},
    {{"expand-shufflevector", "ExpandShuffleVector",
      "turn shuffles into lane operations"}, .function = expand_shuffle_vector,
     .skips_plain_functions = true},
    {{"expand-small-arguments", "ExpandSmallArguments",
      "widen narrow parameters and results to i32"}, .function = expand_small_arguments},
    {{"expand-struct-regs", "ExpandStructRegs",
      "split struct and array values into their fields"}, .function = expand_struct_regs,
     .skips_plain_functions = true},
    {{"nacl-expand-tls", "ExpandTls",
      "put thread-locals below the thread pointer"}, .function = expand_tls},
    {{"nacl-expand-tls-constant-expr", "ExpandTlsConstantExpr",
      "ExpandConstantExpr, for constants that mention a thread-local"},
     .function = expand_tls_constant_expr},
    {{"expand-varargs", "ExpandVarArgs",
      "pass variadic arguments in a buffer"}, .function = expand_var_args},
    {{"fix-vector-load-store-alignment", "FixVectorLoadStoreAlignment",
      "align vector accesses to their element"}, .function = fix_vector_load_store_alignment,
     .skips_plain_functions = true},
    {{"flatten-globals", "FlattenGlobals",
      "reduce initializers to bytes and addresses"}, .function = flatten_globals},
    {{"nacl-global-cleanup", "GlobalCleanup",
      "resolve weak symbols and drop comdats"}, .function = global_cleanup},
    {{"globalize-constant-vectors", "GlobalizeConstantVectors",
      "load constant vectors from globals"}, .function = globalize_constant_vectors},
    {{"insert-divide-check", "InsertDivideCheck",
      "trap before dividing by zero"}, .function = insert_divide_check},
    {{"internalize-used-globals", "InternalizeUsedGlobals",
      "make the members of llvm.used internal"}, .function = internalize_used_globals},
    {{"normalize-alignment", "NormalizeAlignment",
      "give accesses the alignments that the ABI allows"}, .function = normalize_alignment},
    {{"pnacl-sjlj-eh", "PNaClSjLjEH",
      "implement C++ exceptions with setjmp and longjmp"}, .function = pnacl_sjlj_eh},
    {{"nacl-promote-i1-ops", "PromoteI1Ops",
      "widen arithmetic, comparisons and accesses on i1"}, .function = promote_i1_ops},
    {{"nacl-promote-ints", "PromoteIntegers",
      "widen integers of odd sizes"}, .function = promote_integers,
     .skips_plain_functions = true},
    {{"remove-asm-memory", "RemoveAsmMemory",
      "delete empty asm statements"}, .function = remove_asm_memory,
     .is_local = true},
    {{"replace-ptrs-with-ints", "ReplacePtrsWithInts",
      "make pointers i32 except where they are used"}, .function = replace_ptrs_with_ints},
    {{"resolve-aliases", "ResolveAliases",
      "replace aliases by their targets"}, .function = resolve_aliases},
    {{"resolve-pnacl-intrinsics", "ResolvePNaClIntrinsics",
      "turn NaCl intrinsics back into instructions and calls"},
     .function = resolve_pnacl_intrinsics},
    {{"nacl-rewrite-atomics", "RewriteAtomics",
      "turn atomics, volatile accesses and fences into NaCl intrinsics"},
     .function = rewrite_atomics,
     .is_local = true},
    {{"rewrite-llvm-intrinsic-calls", "RewriteLLVMIntrinsics",
      "replace intrinsics that ask about the machine or only give hints"},
     .function = rewrite_llvm_intrinsics},
    {{"rewrite-pnacl-library-calls", "RewritePNaClLibraryCalls",
      "turn setjmp, longjmp, memcpy, memmove and memset into intrinsics"},
     .function = rewrite_pnacl_library_calls},
    {{"simplify-allocas", "SimplifyAllocas",
      "make every alloca a count of bytes"}, .function = simplify_allocas,
     .is_local = true},
    {{"simplify-struct-reg-signatures", "SimplifyStructRegSignatures",
      "pass struct and array values in memory"}, .function = simplify_struct_reg_signatures,
     .skips_plain_functions = true},
    {{"nacl-strip-attributes", "StripAttributes",
      "remove attributes, conventions, sections and flags"}, .function = strip_attributes},
    {{"strip-dangling-disubprograms", "StripDanglingDISubprograms",
      "remove all debug information (LLVM's StripDebugInfo)"}, .function = strip_debug_info},
    {{"strip-metadata", "StripMetadata",
      "remove metadata from instructions and globals"}, .function = strip_metadata},
    {{"strip-module-flags", "StripModuleFlags",
      "remove all metadata, module flags included"}, .function = strip_module_flags},

    // Emscripten's.
    {{"expand-illegal-ints", "ExpandI64",
      "split i64 and wider integers into i32 words"}, .function = expand_i64},
    {{"expand-insert-extract-elements", "ExpandInsertExtractElement",
      "send variable lane indices through a stack slot"},
     .function = expand_insert_extract_element},
    {{"loweremasyncify", "LowerEmAsyncify",
      "let functions stop at a coroutine's yield and go on later"}, .function = lower_em_asyncify},
    {{"loweremexceptions", "LowerEmExceptions",
      "implement C++ exceptions with a flag that callers test"}, .function = lower_em_exceptions},
    {{"loweremsetjmp", "LowerEmSetjmp",
      "implement longjmp with a flag that callers test"}, .function = lower_em_setjmp},
    {{"emscripten-no-exit-runtime", "NoExitRuntime",
      "delete the calls to atexit and __cxa_atexit"}, .function = no_exit_runtime},

    // Ours, for what today's LLVM makes.
    {{"expand-constant-vectors", "ExpandConstantVectors",
      "build constant vectors lane by lane"}, .function = expand_constant_vectors,
     .is_local = true},
    {{"expand-fneg", "ExpandFNeg",
      "negate floats by their sign bit"}, .function = expand_fneg,
     .is_local = true},
    {{"expand-intrinsics", "ExpandIntrinsics",
      "compute the intrinsics that the ABI lacks"}, .function = expand_intrinsics},
    {{"expand-sections", "ExpandSections",
      "gather the variables of named sections, and the entries of .init_array"},
     .function = expand_sections},
    {{"hold-vectors", "HoldVectors",
      "turn shuffles, and the vectors that the ABI lacks, into reserved operations"},
     .function = hold_vectors, .skips_plain_functions = true},
    {{"keep-branch-hints", "KeepBranchHints",
      "mark the conditions that __builtin_expect has decided"}, .function = keep_branch_hints,
     .is_local = true},
    {{"keep-library-functions", "KeepLibraryFunctions",
      "add what ExpandIntrinsics may call to llvm.used"}, .function = keep_library_functions},
    {{"promote-half", "PromoteHalf",
      "keep half and bfloat as i16, and compute in double"}, .function = promote_half,
     .skips_plain_functions = true},
    {{"remove-freeze", "RemoveFreeze",
      "replace freeze by its operand"}, .function = remove_freeze,
     .is_local = true},
    {{"remove-markers", "RemoveMarkers",
      "delete the intrinsics that mark lifetimes and scopes"}, .function = remove_markers},
    {{"remove-poison", "RemovePoison",
      "replace poison by undef"}, .function = remove_poison},
    {{"scalarize-vectors", "ScalarizeVectors",
      "split the vectors that the ABI lacks into lanes"}, .function = scalarize_vectors,
     .skips_plain_functions = true},
    {{"strip-byval", "StripByVal",
      "remove the byval and sret that passes over types have added"}, .function = strip_by_val,
     .is_local = true},
    {{"switch-on-table-index", "SwitchOnTableIndex",
      "switch on an index, not on its entry in a constant table"},
     .function = switch_on_table_index,
     .is_local = true},

    // LLVM's, as the lists use them.
    {{"constmerge", "ConstantMerge",
      "merge equal constants (LLVM's)"}, .stock = "constmerge", .only_tidies = true},
    {{"dce", "DeadCodeElimination",
      "delete unused instructions (LLVM's)"}, .stock = "dce"},
    {{"globaldce", "GlobalDCE",
      "delete unused functions and variables (LLVM's)"}, .stock = "globaldce",
     .only_tidies = true},
    {{"internalize", "Internalize",
      "make all but _start internal (LLVM's)"}, .stock = "internalize<preserve-gv=_start>"},
    {{"lower-constant-intrinsics", "LowerConstantIntrinsics",
      "fold objectsize and is.constant, and split masked accesses (LLVM's)"},
     .stock = "lower-constant-intrinsics,scalarize-masked-mem-intrin",
     .intrinsics = {"llvm.objectsize", "llvm.is.constant", "llvm.masked"}},
    {{"lower-expect", "LowerExpectIntrinsic",
      "turn llvm.expect into branch weights (LLVM's)"}, .stock = "lower-expect",
     .intrinsics = {"llvm.expect"}},
    {{"lower-invoke", "LowerInvoke",
      "turn invokes into calls, and delete their landing pads (LLVM's, and simplifycfg)"},
     .function = lower_invoke},
    {{"strip-dead-prototypes", "StripDeadPrototypes",
      "delete unused declarations (LLVM's)"}, .stock = "strip-dead-prototypes"},
};
// clang-format on

const struct pass_description *passes_describe(size_t index)
{
    return index < COUNT_OF(passes) ? &passes[index].description : NULL;
}

const struct pass *pass_named(const char *name)
{
    for (const struct pass *pass = passes; pass < passes + COUNT_OF(passes); pass++)
        if (strcmp(name, pass->description.name) == 0 ||
            strcmp(name, pass->description.class_name) == 0)
            return pass;
    return NULL;
}
