// The two routines that carry a call between signatures that differ, or to and from the IRT.
#pragma once

#include "translator/baseline/generate/generator.h"

void put_adapter(struct generator *generator, const struct pexe_signature *signature);
void put_packer(struct generator *generator, const struct pexe_signature *signature);
