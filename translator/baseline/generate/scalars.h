// Operations on scalars of every type, with the meaning that docs/reference/semantics.md gives
// them. They may overwrite the scratch registers, but a left operand may be in the one for results
// and a right one in the one for addresses.
#pragma once

#include "translator/baseline/generate/generator.h"

// The remainder of floats is a call.
void put_scalar_binary(struct generator *generator, enum pexe_binary_operation operation,
                       enum pexe_type type, unsigned result, struct operand left,
                       struct operand right);

void put_scalar_cast(struct generator *generator, enum pexe_cast cast, enum pexe_type from,
                     enum pexe_type to, unsigned result, struct operand source);

// bswap, ctpop, ctlz, cttz, sqrt or fabs.
void put_scalar_unary(struct generator *generator, enum pexe_intrinsic intrinsic,
                      enum pexe_type type, unsigned result, struct operand source);
