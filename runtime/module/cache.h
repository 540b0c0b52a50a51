// A folder of image files, each named by a hash of all that its code depends on. The cache only
// saves time, so nothing here reports a failure.
#pragma once

#include "runtime/module/image_file.h"
#include "runtime/pnacl.h"

#include <limits.h>

struct cache_entry {
    char path[PATH_MAX]; // empty if there is no cache
    uint64_t cache_size;
};

// Chooses the entry for the file's input and level. The JIT's code has entries of its own.
void cache_locate(struct cache_entry *entry, const pnacl_module_options *options, bool is_for_jit,
                  const struct image_file *file);

// On a hit, sets the file's code, which points into `storage`. The caller frees that either way.
bool cache_fetch(const struct cache_entry *entry, struct image_file *file,
                 struct contents *storage);

// Replaces the entry in one step, then removes the least recently used ones that do not fit.
void cache_store(const struct cache_entry *entry, const struct image_file *file);
