// The functions that a pexe may declare.
#pragma once

#include "pexe/module.h"

struct pexe_intrinsic_facts {
    const char *name;
    enum pexe_intrinsic intrinsic;
    // A letter for the result, then one for each parameter: v void, 1 i1, b i8, h i16, i i32,
    // l i64, f float, d double, F <4 x float>, p a pointer, a an alignment. The last two are i32.
    // Only a pexe has the alignment as a parameter; LLVM has since made it an attribute.
    const char *signature;
    const char *llvm_name; // null unless LLVM has renamed it
};

// Takes the name in a pexe or the one in LLVM. Returns null for any other.
const struct pexe_intrinsic_facts *pexe_find_intrinsic(const char *name);

enum pexe_type pexe_letter_type(char letter);
const struct pexe_intrinsic_facts *pexe_intrinsic_at(size_t index); // null past the last
