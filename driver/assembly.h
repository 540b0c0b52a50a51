// A pexe cannot hold machine code. But a portable project often builds its assembly files for every
// target, and leaves it to the preprocessor to empty them.
#pragma once

#include "base/file.h"

// Gives an empty object for preprocessed assembly that defines nothing, and fails for any other.
// It changes the text.
bool assemble_nothing(char *text, struct contents *object, struct error *error);
