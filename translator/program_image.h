// Makes a program's image (see protocol/image.h). The results are for free().
#pragma once

#include "base/file.h"
#include "translator/program.h"

// An image with no code yet, for the JIT to add to.
bool program_begin_image(const struct program *program, struct contents *image,
                         struct error *error);

// A complete image, from units that hold all of the program's routines between them.
bool program_link_image(const struct program *program, const struct contents *units, size_t count,
                        struct contents *image, struct error *error);
