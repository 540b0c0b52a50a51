// A folder of image files, each named by a hash of all that its contents depend on. The cache only
// saves time, so nothing here reports a failure.
#pragma once

#include "runtime/module/image_file.h"
#include "runtime/pnacl.h"

#include <limits.h>

// What an entry has in the place of an image file's code.
enum cache_kind {
    CACHE_COMPLETE,          // a translation by LLVM
    CACHE_COMPLETE_BASELINE, // one by the baseline compiler
    CACHE_JIT_CODE,          // what the JIT has compiled so far
    CACHE_JIT_HEAT,          // where its baseline code has spent its time
    CACHE_PEXE,              // the finalized form of bitcode
};

struct cache_entry {
    char path[PATH_MAX]; // empty if there is no cache
    uint64_t cache_size;
    enum cache_kind kind;
    struct bytes input; // which it borrows
    uint32_t level;
};

void cache_locate(struct cache_entry *entry, const pnacl_module_options *options,
                  enum cache_kind kind, struct bytes input, uint32_t level);

// On a hit, the contents point into `storage`, and are aligned. The caller frees that either way.
bool cache_fetch(const struct cache_entry *entry, struct bytes *contents, struct contents *storage);

// Makes the entry's folder, and keeps other processes from storing there until the descriptor that
// it returns is closed. That is -1 if there is no cache.
int cache_lock(const struct cache_entry *entry);

// Replaces the entry in one step, and removes the least recently used ones that do not fit.
void cache_store(const struct cache_entry *entry, int locked_folder, struct bytes contents);
