// Compiles the sources of a link, finds its libraries, and gives them all to the linker in order.
#pragma once

#include "driver/linker.h"
#include "driver/shared_library.h"

struct inputs {
    const struct command_line *line;
    const char *sysroot;
    struct linker *linker;
    library_names shared; // the libraries that were met; under -shared, they were only noted
};

// Adds what the command line names, and what its shared libraries need.
bool add_inputs(struct inputs *inputs, struct error *error);

bool add_sdk_library(struct inputs *inputs, const char *name, struct error *error);
