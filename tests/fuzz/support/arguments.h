// Makes the arguments that prototypes.h describes, in guest memory where they need to be.
#pragma once

#include "sandbox/calls.h"

// The function stands for all of the guest's own.
void arguments_start(irt_function *guest_function);

// Now and then it is of another type than was asked for, or is no good at all.
union guest_slot make_argument(char type, uint8_t choice);

// Remembers a resource for later arguments.
void keep_resource(char kind, uint32_t resource);

// The last number that a call has stored through a `p`.
uint32_t last_stored_number(void);
