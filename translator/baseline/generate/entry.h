// Making and removing a routine's native frame, and describing it to the unwinder. Nothing here
// touches a register that holds an argument, a result or a callee.
#pragma once

#include "translator/baseline/arguments.h"
#include "translator/baseline/generate/generator.h"

void put_entry(struct generator *generator, struct native_frame frame);

// Where the routine's next argument is, once the frame has been made.
struct operand incoming_argument(const struct generator *generator, struct argument_cursor *cursor,
                                 enum pexe_type type);

// A return or a jump out of the routine goes between these two.
void begin_exit(struct generator *generator);
void end_exit(struct generator *generator);

// The result is ignored if the type is void.
void put_return(struct generator *generator, enum pexe_type type, struct operand result);
