// The guest's calls to the application's C functions.
#pragma once

#include "runtime/calls/calls.h"

bool host_functions_import(struct calls *calls, const pnacl_instance_options *options,
                           struct failure *failure);
void host_functions_free(struct calls *calls);

// These turn a request into its answer.
void host_function_find(struct lane *lane, struct call_message *message);
bool host_function_invoke(struct lane *lane, struct call_message *message, struct failure *failure);
