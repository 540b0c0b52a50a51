// What both loaders do for the JIT. See protocol/jit.h.
#pragma once

#include "protocol/loader.h"
#include "translator/program.h"

// Writes the empty image if the host needs one, and says that the program is sound.
void orders_begin(const struct program *program, const struct loader_request *request);

// Waits for an order. All of its routines can have code.
struct jit_order orders_take(const struct program *program);
