// Every pass, and the lists that order them.
#pragma once

#include "simplify/ir/rewriter.h"
#include "simplify/passes.h"

// A pass is one of three things: a function of ours, a pipeline of LLVM's, or a list of others.
struct pass {
    struct pass_description description;
    pass_function *function;
    const char *stock;
    const char *const *list; // ends with null
    bool only_tidies;

    // What a pass is concerned with, so that it can be spared the rest.
    bool skips_plain_functions; // only the types that census.h looks for
    bool is_local;              // only one function at a time, which it finds by FOR_EACH_BODY
    const char *intrinsics[3];  // only these, and others whose names go on after a dot
};

// Takes either name. Returns null if there is no such pass.
const struct pass *pass_named(const char *name);
