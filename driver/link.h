#pragma once

#include "driver/command_line.h"

// Carries out a command that links, from compiling its sources to writing its output. The message
// is empty if the failure has been reported already.
bool link_program(const struct command_line *line, const char *sysroot, struct error *error);
