// The rules of the stable ABI. The reader applies them all; the finalizer applies them early, while
// it can still quote the LLVM instruction at fault.
#pragma once

#include "pexe/module.h"

// Checks a function's name, linkage and signature. Sets its `intrinsic`, and the module's `start`.
bool pexe_verify_function(struct pexe_module *module, uint32_t function, bool has_body,
                          struct error *error);

// Takes a body as read_body leaves it. After a failure, *culprit is the instruction at fault.
bool pexe_verify_body(const struct pexe_module *module, uint32_t function,
                      const struct pexe_body *body, uint32_t *culprit, struct error *error);

// Its parts.
bool pexe_verify_instruction(const struct pexe_module *module, uint32_t function,
                             const struct pexe_body *body,
                             const struct pexe_instruction *instruction, struct error *error);
bool pexe_verify_call(const struct pexe_module *module, const struct pexe_body *body,
                      const struct pexe_instruction *call, struct error *error);
bool pexe_verify_signature(const struct pexe_signature *signature, struct error *error);
bool pexe_verify_flow(const struct pexe_body *body, uint32_t *culprit, struct error *error);

// Whether an operand is a constant, and which.
bool pexe_get_constant(const struct pexe_body *body, uint32_t id, uint64_t *bits);

bool pexe_is_reserved_name(const char *name);
