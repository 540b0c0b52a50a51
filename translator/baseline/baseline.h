// The baseline compiler: from a pexe's own form straight to machine code, with no LLVM. A guest
// waits for it, so it takes time linear in the size of a function, and little of that.
// docs/internals/baseline.md describes it.
#pragma once

#include "image/piece.h"
#include "translator/program.h"

// The program's target must be one that has a JIT.
// With `counts_heat`, functions report to the JIT: see protocol/heat.h.
struct baseline_compiler *baseline_create(const struct program *program, bool counts_heat);
void baseline_free(struct baseline_compiler *compiler);

// Compiles any routine that has code. The piece lasts until the next call. It is null only if the
// routine is too large: its code for the target's branches, or its frame for any stack.
const struct piece *baseline_compile(struct baseline_compiler *compiler, uint32_t routine);

// Where a loop entry finds a value of the call that it takes over. The value is the addend, plus
// what is in the struct hand_over if `is_stored`. Only an i32 has an addend. An i1 is stored as an
// i32, and a vector of booleans as a mask.
struct handed_value {
    bool is_stored;
    uint32_t offset;
    uint32_t addend;
};

// Takes values that are live at the top of a loop, by their indices in the function's body. Returns
// an array for free(), with one more at its end: the guest stack pointer to put back on return.
struct handed_value *baseline_locate_values(const struct program *program, uint32_t function,
                                            const uint32_t *values, size_t count);
