// Anonymous files, by which bytes reach the other processes. Failures leave their cause in errno.
#pragma once

#include "base/common.h"

#include <stdbool.h>

int memory_file_create(const char *name);

// Forbids resizing, and all writing but through mappings that exist already.
bool memory_file_freeze(int descriptor);

// A frozen copy, to be read from its start; or -1.
int memory_file_from(const char *name, struct bytes bytes);

// Zeroed memory that another process can map and write, but not resize; or -1.
int memory_file_of_size(const char *name, size_t size);

// The same, mapped here too. Returns null on failure.
void *memory_file_share(const char *name, size_t size, int *descriptor);
