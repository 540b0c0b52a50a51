// Runs the part of a tool that parses its input in a confined child process.
#pragma once

#include "base/file.h"

struct job {
    const char *input_path;  // "-" is standard input
    const char *output_path; // "-" is standard output; null if the job has no output
    // Called in the child, which can compute and write to stderr, and nothing else. The input is
    // followed by a zero byte. The output is bytes for free().
    bool (*run)(const void *options, struct bytes input, struct contents *output,
                struct error *error);
    const void *options;
};

// Returns the tool's exit status, having printed "TOOL: PATH: reason" unless that is 0. A job that
// fails or crashes gives STATUS_REFUSED, and leaves the output file as it was.
int run_job(const struct job *job);
