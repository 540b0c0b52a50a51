// Runs the baseline compiler: on all of a program at once, or on what the JIT orders.
#pragma once

#include "protocol/loader.h"
#include "translator/program.h"

// Writes a complete image to the output file.
bool baseline_translate(const struct program *program, struct error *error);

_Noreturn void baseline_serve(const struct program *program, const struct loader_request *request);
