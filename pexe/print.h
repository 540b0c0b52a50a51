// Prints a module as LLVM assembly that pexe_finalize takes back. It does not use LLVM.
#pragma once

#include "pexe/module.h"

#include <stdio.h>

// Takes a module that pexe_read accepted. The caller checks the stream for errors.
void pexe_print(const struct pexe_module *module, FILE *out);
