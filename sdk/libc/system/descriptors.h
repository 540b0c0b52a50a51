#pragma once

#include <stdbool.h>

// Records a descriptor that has just been made, and returns its number.
long __new_descriptor(int number, bool closes_on_exec);
