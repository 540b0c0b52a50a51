// Options such as -msse2. For a pexe they choose no instructions, and only define macros.
#pragma once

#include "driver/response_files.h"

// Appends the options, with definitions in place of those that name an extension.
void add_clang_options(word_list *command, const word_list *options);
