// A pexe has no floating-point flags or rounding modes, so musl's means of raising and obeying them
// do nothing. They would otherwise be volatile stores, which become atomic ones.
#pragma once

#define fp_barrierf(x) ((float)(x))
#define fp_barrier(x) ((double)(x))
#define fp_barrierl(x) ((long double)(x))
#define fp_force_evalf(x) ((void)(x))
#define fp_force_eval(x) ((void)(x))
#define fp_force_evall(x) ((void)(x))
