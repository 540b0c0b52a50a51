// The options that have clang add checks or counters to a program.
#pragma once

#include "base/error.h"

// Fails for an option that needs a sanitizer or a profiler which the SDK lacks. clang would take
// some of those, and the link would fail much later, on a symbol that says nothing to the user.
bool check_instrumentation(const char *option, struct error *error);
