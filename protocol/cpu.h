// The optional processor features that translated code may use. An image records them as a mask.
#pragma once

#include "protocol/image.h"

#include <stdbool.h>

enum image_target cpu_host_target(void);
uint64_t cpu_host_features(void);

// Tells this machine's processor model from others, which code is tuned differently for.
uint32_t cpu_host_model(void);

// LLVM's name for a bit of the mask, or null past the target's last.
const char *cpu_feature_name(enum image_target target, unsigned bit);

// As -arch takes it; "unknown" if it is no target.
const char *cpu_target_name(enum image_target target);
bool cpu_find_target(const char *name, enum image_target *target);
