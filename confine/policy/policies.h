// The seccomp policies, as libseccomp rules. Whatever they do not mention kills the process.
#pragma once

#include <seccomp.h>

void add_sandbox_policy(scmp_filter_ctx context);
void add_loader_policy(scmp_filter_ctx context);

// Stops the build if a libseccomp call has failed.
void require(int result, const char *subject);
