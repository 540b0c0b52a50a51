// Runs clang. `sysroot` is the folder with the SDK's headers and libraries.
#pragma once

#include "base/file.h"
#include "driver/command_line.h"

// For a command that does not link. Unless it has only assembly, clang replaces this process.
bool run_clang(const struct command_line *line, const char *sysroot, struct error *error);

// Compiles one source of a command that links. If clang has said why it failed, the message is
// empty.
bool compile_source(const struct command_line *line, const char *sysroot,
                    const struct input *source, struct contents *object, struct error *error);
