// A target, narrowed to one processor.
#pragma once

#include "base/error.h"
#include "translator/llvm/target.h"

#include <llvm-c/TargetMachine.h>

// Code is generated for the target's minimum plus the features in the mask, and the processor's
// name only tunes it. So the mask in an image is all that its code can need.
struct machine {
    const struct target *target;
    uint64_t features;
    char feature_text[512];
    char cpu[64];
};

// An empty `cpu` means this machine's, or the minimum of another target. Call it before
// starting threads.
bool machine_select(enum image_target target, const char *cpu, struct machine *machine,
                    struct error *error);

// One thread at a time may use the result.
LLVMTargetMachineRef machine_create_generator(const struct machine *machine, unsigned level);

struct machine_settings {
    bool may_pad_branches; // for a processor that needs it; compiling takes a tenth longer
    bool records_places;
    bool shows_passes, times_passes;
};

// Sets the options that LLVM keeps for the whole process. Call it once, before compiling.
void machine_configure_llvm(const struct machine *machine, struct machine_settings settings);
