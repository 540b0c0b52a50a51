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
};

// Takes either name. Returns null if there is no such pass.
const struct pass *pass_named(const char *name);
