#include "runtime/module/jit_cache.h"

#include "image/writer.h"

void jit_cache_locate(struct jit_cache *cache, const pnacl_module_options *options,
                      struct bytes pexe, uint32_t level)
{
    cache_locate(&cache->code, options, CACHE_JIT_CODE, pexe, level);
    cache_locate(&cache->heat, options, CACHE_JIT_HEAT, pexe, level);
}

// Gives zeroes if the cache has no record, and null if there is no memory for one.
static uint32_t *fetch_heat(const struct jit_cache *cache, uint32_t function_count)
{
    uint32_t *record = calloc((size_t)function_count + 1, sizeof *record);
    struct contents storage = {0};
    struct bytes stored;
    if (record && cache_fetch(&cache->heat, &stored, &storage) &&
        stored.size == function_count * sizeof *record)
        memcpy(record, stored.data, stored.size);
    free(storage.data);
    return record;
}

void jit_cache_recall_heat(const struct jit_cache *cache, struct schedule *schedule)
{
    AUTO_FREE uint32_t *record = fetch_heat(cache, schedule->image->header.function_count);
    if (record)
        schedule_recall(schedule, record);
}

void jit_cache_store_heat(const struct jit_cache *cache, const struct schedule *schedule)
{
    AUTO_CLOSE int folder = cache_lock(&cache->heat);
    if (folder < 0)
        return;
    uint32_t function_count = schedule->image->header.function_count;
    AUTO_FREE uint32_t *record = fetch_heat(cache, function_count);
    if (!record)
        return;
    schedule_record(schedule, record);
    cache_store(&cache->heat, folder,
                (struct bytes){(const uint8_t *)record, function_count * sizeof *record});
}

void jit_cache_store_code(const struct jit_cache *cache, const struct image *image)
{
    AUTO_CLOSE int folder = cache_lock(&cache->code);
    if (folder < 0)
        return;
    struct image sources[2] = {*image};
    size_t count = 1;
    struct contents storage, merged;
    struct bytes stored;
    struct error ignored;
    if (cache_fetch(&cache->code, &stored, &storage) && image_open(&sources[1], stored, &ignored))
        count++;
    if (image_merge(sources, count, &merged, &ignored)) {
        cache_store(&cache->code, folder, (struct bytes){merged.data, merged.size});
        free(merged.data);
    }
    free(storage.data);
}
