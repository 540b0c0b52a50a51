// The shading language as Chrome had it, in terms that Mesa accepts. Each function returns a new
// source, for free().
#pragma once

// Makes the version 1.00, and every precision high. The lines keep their numbers.
char *language_adapt(const char *source);

// Chrome let a global variable start from a uniform or another variable, which the specification
// and Mesa forbid. This has main assign the globals' first values instead. It knows too little of
// macros to be always right, so it is only for a source that does not compile as it is. Null if
// there is nothing to move.
char *language_move_initialisers(const char *source);
