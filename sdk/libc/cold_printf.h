// Included before musl's vfprintf.c. The JIT compiles a function when it is first entered, so a
// program that prints no float should not pay for that code.
#pragma once

#include <stdio.h>

__attribute__((noinline)) static int fmt_fp(FILE *, long double, int, int, int, int);
