// Guest functions as ordinary C function pointers.
#pragma once

#include "runtime/calls/function.h"

// Frees what pnacl_function_pointer has made for the function.
void thunks_free(pnacl_function *function);
