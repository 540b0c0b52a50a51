// Helpers that do whatever the input says. Neither is a real process: channels.c starts them in
// place of runtime/process.c.
#pragma once

#include "base/common.h"
#include "runtime/pnacl.h"

void load_with_hostile_loader(struct bytes *input);
// Given the descriptors that the process would start with.
void hostile_loader_start(const int *descriptors);

void run_with_hostile_sandbox(struct bytes *input);
// It signals the eventfd when it has ended.
void hostile_sandbox_start(const int *descriptors, int end_event);
void hostile_sandbox_kill(void);
