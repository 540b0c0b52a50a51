// Runs pnacl-loader on one input. All that comes back from it is hostile.
#pragma once

#include "base/file.h"
#include "protocol/loader.h"
#include "runtime/api.h"
#include "runtime/process.h"

struct loader {
    struct process process;
    int channel;
    int output;     // the file that it writes its product to
    int complaints; // its standard error
    int lifeline;
    double seconds;       // that its work may take
    uint64_t cpu_seconds; // its RLIMIT_CPU
    char complaint[256];
    size_t complaint_size;
};

// Whether or not this succeeds, loader_stop must follow. The earlier image is the JIT's, or empty.
bool loader_start(struct loader *loader, const char *helpers, struct bytes input,
                  struct bytes earlier_image, const struct loader_request *request,
                  const pnacl_module_options *options, struct failure *failure);

// Reports progress until LOADER_DONE, or until its time is up.
bool loader_await(struct loader *loader, const pnacl_module_options *options,
                  struct failure *failure);

// For a channel that is readable. Fails if the loader has, or if it has ended.
bool loader_receive(struct loader *loader, const pnacl_module_options *options,
                    struct loader_message *message, struct failure *failure);

// For `complaints` when it is readable. Returns whether there may be more.
bool loader_read_complaint(struct loader *loader, const pnacl_module_options *options);

// Reads the output file. An image is checked to be whole.
bool loader_read_product(int output, enum loader_product kind, struct contents *product,
                         struct failure *failure);

void loader_stop(struct loader *loader);

// All three steps, for a loader that has one job.
bool loader_translate(const char *helpers, struct bytes input, const struct loader_request *request,
                      const pnacl_module_options *options, struct contents *product,
                      struct failure *failure);

bool loader_is_installed(const char *helpers);

// The level for a request.
bool loader_choose_level(pnacl_level level, uint32_t *number, struct failure *failure);
