// Joins modules of one context into a new module, which gets only what some roots can reach.
#pragma once

#include "base/pointer_map.h"
#include "simplify/ir/rewriter.h"

typedef ARRAY(LLVMModuleRef) module_list;

struct join {
    module_list modules; // their functions need not have been read yet
    // For each symbol that modules share: the definition, or else one declaration, that stands for
    // it in all of them.
    struct pointer_map chosen;
    struct pointer_map only_declared; // the symbols whose definitions are to be left behind
    value_list roots;
};

// Parses bitcode, but for the bodies of its functions. The bytes must outlive the module.
bool parse_lazily(LLVMContextRef context, struct bytes bitcode, LLVMModuleRef *module);

// Disposes of the modules, and frees what `join` holds. Variables and functions keep their order.
LLVMModuleRef join_modules(struct join *join);
