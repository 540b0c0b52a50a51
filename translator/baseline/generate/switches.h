// A branch to one of many labels, by the value of an integer.
#pragma once

#include "translator/baseline/generate/generator.h"

struct switch_case {
    uint64_t value; // zero-extended
    struct label label;
};

// Sorts the cases, which must differ. Overwrites the scratch registers.
void put_switch(struct generator *generator, enum pexe_type type, struct operand value,
                struct switch_case *cases, size_t count, struct label otherwise);
