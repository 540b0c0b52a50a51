// Fills the JIT's orders with LLVM's code, on as many threads as the request says.
#pragma once

#include "protocol/loader.h"
#include "translator/llvm/machine.h"
#include "translator/program.h"

_Noreturn void optimiser_serve(const struct program *program, const struct machine *machine,
                               const struct loader_request *request);
