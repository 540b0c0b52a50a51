#pragma once

// Runs all of a thread's code. The C++ library has its own, which catches what nothing else has.
int __call_outermost(int (*function)(void *), void *argument);
