// What the JIT keeps from one run to the next: its code, and the heat of what it has yet to
// optimise.
#pragma once

#include "runtime/module/cache.h"
#include "runtime/module/schedule.h"

struct jit_cache {
    struct cache_entry code, heat;
};

void jit_cache_locate(struct jit_cache *cache, const pnacl_module_options *options,
                      struct bytes pexe, uint32_t level);
void jit_cache_recall_heat(const struct jit_cache *cache, struct schedule *schedule);

// These add this run's to what the cache has by now. Other runs may have stored theirs since this
// one began.
void jit_cache_store_code(const struct jit_cache *cache, const struct image *image);
void jit_cache_store_heat(const struct jit_cache *cache, const struct schedule *schedule);
