// What the programs say about their command lines.
#pragma once

#include "base/error.h"

// Each of these prints, and returns the exit status for `return` in main.
int print_help(const char *text);
int print_version(void);
PRINTF_LIKE(1) int usage_error(const char *format, ...);

// For an option that getopt has already complained about.
int suggest_help(void);
