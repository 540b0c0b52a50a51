// How a guest finds the IRT's functions. To add an interface, define its versions in a file of
// their own and list that array in irt/query.c.
#pragma once

#include "base/common.h"
#include "sandbox/calls.h"
#include "sandbox/memory.h"

// A guest sees a table of pointers to the first `count` functions.
struct irt_interface {
    const char *name; // null at the end of an array
    irt_function *const *functions;
    size_t count;
};

// Null if none of the arrays has it.
const struct irt_interface *irt_find_interface(const struct irt_interface *const *arrays,
                                               size_t count, const char *name);
void irt_write_table(const struct irt_interface *interface, guest_address table);

// For a table's entry that has nothing to do, or whose answer is always 0, false or null.
irt_function always_zero;

// The function that a guest gets as AT_SYSINFO.
irt_function irt_query;

// Stores a function's result in guest memory. Returns 0 or EFAULT, as most functions do.
static inline int irt_store(guest_address address, const void *value, size_t size)
{
    return guest_write(address, value, size) ? 0 : EFAULT;
}

static inline int irt_store_u32(guest_address address, uint32_t value)
{
    return irt_store(address, &value, sizeof value);
}

// Has the guest's exit call this first, on the guest thread that exits.
void irt_before_exit(void (*hook)(void));

// Calls the guest's _start, and ends the run if that returns.
_Noreturn void irt_start_guest(void);

extern const struct irt_interface irt_basic[], irt_calls[], irt_fdio[], irt_filename[],
    irt_memory[], irt_pepper[], irt_posix[], irt_thread[], irt_throws[];
