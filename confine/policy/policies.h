// The seccomp policies. A system call that they do not mention kills the process.
#pragma once

#include "confine/policy/rules.h"

void add_sandbox_policy(struct policy *policy);
void add_loader_policy(struct policy *policy);
void add_renderer_policy(struct policy *policy);
