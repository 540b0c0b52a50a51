// The settings that make a machine refuse memory that it has: `ulimit -v`, `ulimit -d` and strict
// overcommit. A confined process cannot ask about them, but its parent has the same ones.
#pragma once

#include <stdbool.h>

// Names those that are in force, as in "ulimit -v is 500000". Empty if none is.
struct memory_restrictions {
    char text[128];
};

struct memory_restrictions memory_restrictions(void);

static inline bool memory_is_restricted(void)
{
    return memory_restrictions().text[0] != 0;
}
