// Turns routines of a verified pexe into LLVM IR in which nothing is undefined.
#pragma once

#include "translator/llvm/machine.h"
#include "translator/program.h"

// The symbols that lowered code imports besides routines.
#define SYMBOL_IMAGE "image"
extern const struct support_symbol support_symbols[]; // ends with a null name

// Stands for address zero while the optimiser runs, which sees guest memory as this one array.
#define SYMBOL_GUEST_MEMORY "guest_memory"

// Ends the symbol of code that belongs to a routine but is not its entry.
#define BODY_SUFFIX "$body"

// What is compiled together, into one object.
struct unit {
    uint32_t first_routine, routine_count;
    const uint32_t *routines; // if this is not null, it lists them instead
    unsigned level;
    uint32_t loop_block; // if not zero, the one function is entered at the top of this loop
    bool is_for_gdb;     // the object describes the source, from the program's tail
};

void lower_unit(const struct program *program, const struct machine *machine,
                const struct unit *unit, LLVMModuleRef module);
