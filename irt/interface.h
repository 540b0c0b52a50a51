// How a guest finds the runtime's functions. To add an interface, define its versions in a file of
// their own and list that array in irt/query.c.
#pragma once

#include "base/common.h"
#include "sandbox/calls.h"

// A guest sees a table of pointers to the first `count` functions.
struct irt_interface {
    const char *name; // null at the end of an array
    runtime_function *const *functions;
    size_t count;
};

// The function that a guest gets as AT_SYSINFO.
runtime_function irt_query;

// Most functions give 0 or a positive errno.
static inline union guest_slot irt_result(int error)
{
    return slot_i32((uint32_t)error);
}

extern const struct irt_interface irt_basic[], irt_clock[], irt_fdio[], irt_filename[],
    irt_memory[], irt_thread[];
