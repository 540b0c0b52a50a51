// Questions about types, and the module's set of signatures.
#pragma once

#include "pexe/module.h"

// Returns the scalar or vector with that many lanes, or PEXE_VOID if the ABI has none.
enum pexe_type pexe_vector_type(enum pexe_type element, uint64_t lanes);
enum pexe_type pexe_integer_type(uint64_t bits);

static inline bool pexe_is_vector(enum pexe_type type)
{
    return pexe_types[type].lanes > 1;
}

// Whether it is i1, or a vector of that.
static inline bool pexe_is_boolean(enum pexe_type type)
{
    return pexe_types[type].element == PEXE_I1;
}

static inline unsigned pexe_bits_of(enum pexe_type type)
{
    return pexe_types[type].lanes * pexe_types[type].element_bits;
}

// Both take a scalar type other than void.
uint64_t pexe_truncate(enum pexe_type type, uint64_t bits);
int64_t pexe_sign_extend(enum pexe_type type, uint64_t bits);

// Finds the signature's index, and changes the module only if the signature is new to it.
bool pexe_intern_signature(struct pexe_module *module, const struct pexe_signature *signature,
                           uint32_t *index, struct error *error);

static inline const struct pexe_signature *pexe_signature_of(const struct pexe_module *module,
                                                             uint32_t function)
{
    return &module->signatures.items[module->functions.items[function].signature];
}
