// Divides a program into units. The division depends on the pexe alone, never on a clock or on the
// number of threads, so the same input gives the same image.
#pragma once

#include "translator/llvm/lower/lower.h"

typedef ARRAY(struct unit) unit_list;

// With `is_whole`, each stretch of functions of one level is a single unit, however large, and the
// glue joins the last. So the text of a program with no tangled function is one valid module.
unit_list plan_units(const struct program *program, unsigned level, bool is_whole);

// The highest level, up to `wanted`, that LLVM can reach for this routine in reasonable time.
unsigned plan_level(const struct program *program, uint32_t routine, unsigned wanted);

// Whether a unit can be a loop entry at this block, which may be any number. A function that calls
// setjmp has frames that longjmp looks for, so nothing can take them over.
bool plan_can_enter_loop(const struct program *program, uint32_t function, uint32_t block);

// In instructions.
uint32_t plan_size(const struct program *program, const struct unit *unit);

// Padding branches takes quadratic time in the size of a function, and is chosen for all or none.
bool plan_allows_padding(const struct program *program);
