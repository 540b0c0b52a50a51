#include "simplify/value_map.h"

#include "base/common.h"
#include "base/memory.h"

static struct value_map_entry *find(const struct value_map *map, LLVMValueRef key)
{
    size_t index = (size_t)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; index++) {
        struct value_map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

static void grow(struct value_map *map)
{
    struct value_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->entries = allocate(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void *value_map_get(const struct value_map *map, LLVMValueRef key)
{
    return map->capacity ? find(map, key)->value : NULL;
}

void value_map_set(struct value_map *map, LLVMValueRef key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct value_map_entry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (struct value_map_entry){key, value};
}
