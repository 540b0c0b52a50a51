// The interfaces that a module requested and did not get, cut down to what its user should know.
#pragma once

#include <stdbool.h>

struct missing {
    char text[320]; // a clause that starts with "; ", or nothing
};

// The names are null-terminated, or null. If the run went well, this leaves out what modules often
// request without needing it.
struct missing describe_missing(const char *const *names, bool went_well);
