// Runs a loader on one input. All that comes back from it is hostile.
#pragma once

#include "base/file.h"
#include "protocol/image.h"
#include "protocol/loader.h"
#include "runtime/api.h"
#include "runtime/process.h"

enum loader_kind {
    LOADER_BASELINE, // pnacl-baseline, which comes with the runtime
    LOADER_LLVM,     // pnacl-loader, which comes with the translator
};

// A zeroed one has not been started.
struct loader {
    bool is_started;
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

// Whether or not this succeeds, loader_stop must follow.
bool loader_start(struct loader *loader, enum loader_kind kind, const char *helpers,
                  struct bytes input, const struct loader_request *request,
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

// False if the loader has too many to get through already, or has ended.
bool loader_send_order(const struct loader *loader, const struct jit_order *order);

// Either does nothing to a loader that is not started. Stopping waits for the end, too.
void loader_kill(const struct loader *loader);
void loader_stop(struct loader *loader);

// All the steps, for a loader that has one job.
bool loader_translate(enum loader_kind kind, const char *helpers, struct bytes input,
                      const struct loader_request *request, const pnacl_module_options *options,
                      struct contents *product, struct failure *failure);

bool loader_is_installed(enum loader_kind kind, const char *helpers);

// The level for a request.
bool loader_choose_level(pnacl_level level, uint32_t *number, struct failure *failure);
