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
    char complaint[256];
    size_t complaint_size;
};

// Whether or not this succeeds, loader_stop must follow. The earlier image is the JIT's, or empty.
bool loader_start(struct loader *loader, const char *helpers, struct bytes input,
                  struct bytes earlier_image, const struct loader_request *request,
                  struct failure *failure);

// Reports progress until LOADER_DONE, for as long as an input of that size may take.
bool loader_await(struct loader *loader, const pnacl_module_options *options, size_t input_size,
                  struct failure *failure);

// For a channel that is readable. Fails if the loader has, or if it has ended.
bool loader_receive(struct loader *loader, const pnacl_module_options *options,
                    struct loader_message *message, struct failure *failure);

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
