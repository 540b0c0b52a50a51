// Calls between the guest and the IRT.
#pragma once

#include "sandbox/irt_function.h"

#include <stddef.h>

// The guest's pointer to the function, which is the same each time. There is room for 8,192.
uint32_t irt_function_pointer(irt_function *function);

// The same for a function that needs a context. Each pair has a pointer of its own.
typedef union guest_slot irt_closure(const union guest_slot *arguments, const void *context);
uint32_t irt_closure_pointer(irt_closure *closure, const void *context);

bool guest_is_function(uint32_t pointer);

// The rest is for guest threads only.

// Calls a guest function pointer, and traps if it is none. A longjmp out of the call traps too. The
// guest may end the thread in it, so hold no lock.
union guest_slot guest_call(uint32_t pointer, const union guest_slot *arguments, uint32_t count);

// GUEST_CALL(pointer, slot_i32(1), slot_f64(2)), with at least one argument.
#define GUEST_CALL(pointer, ...)                                                                   \
    guest_call(pointer, (const union guest_slot[]){__VA_ARGS__},                                   \
               sizeof((const union guest_slot[]){__VA_ARGS__}) / sizeof(union guest_slot))

// Copies bytes, or zeros if `data` is null, to the guest stack and returns their address, for an
// argument that is passed by pointer. It traps if there is no room. They last until the running
// irt_function returns, or until an earlier mark is released.
uint32_t guest_stack_push(const void *data, size_t size);
uint32_t guest_stack_mark(void);
void guest_stack_release(uint32_t mark);

// Fills in what translated code calls.
void calls_prepare(struct guest_thread_state *state);
