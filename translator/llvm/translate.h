// Translates a whole program ahead of time, on several threads.
#pragma once

#include "translator/llvm/compile.h"

struct translation_options {
    const struct machine *machine;
    enum compile_output output; // objects are linked into an image
    unsigned level;
    unsigned threads;
    bool shows_passes;
    // Called from any of the threads, with counts of instructions.
    void (*report_progress)(uint32_t done, uint32_t total);
};

// Writes the image or the text to a descriptor.
bool translate_program(const struct program *program, struct translation_options options,
                       int output, struct error *error);
