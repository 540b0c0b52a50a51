// Compiles routines as guests first need them, and hot functions again on other threads.
#pragma once

#include "protocol/loader.h"
#include "translator/llvm/machine.h"
#include "translator/program.h"

_Noreturn void jit_serve(const struct program *program, const struct machine *machine,
                         const struct loader_request *request);
