// Fibonacci hashing with linear probing, in a table that is never more than half full.
#include "base/pointer_map.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 64
};

struct pointer_map_entry {
    const void *key;
    uintptr_t value;
};

// Returns the key's entry, or else the empty one where it belongs.
static struct pointer_map_entry *find(const struct pointer_map *map, const void *key)
{
    assert(key && map->count < map->capacity);
    size_t index = (size_t)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; index++) {
        struct pointer_map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

static void grow(struct pointer_map *map)
{
    struct pointer_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = allocate(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

bool pointer_map_has(const struct pointer_map *map, const void *key)
{
    return map->count > 0 && find(map, key)->key;
}

bool pointer_map_add(struct pointer_map *map, const void *key)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct pointer_map_entry *entry = find(map, key);
    if (entry->key)
        return false;
    entry->key = key;
    map->count++;
    return true;
}

void *pointer_map_get(const struct pointer_map *map, const void *key)
{
    return map->count > 0 ? (void *)find(map, key)->value : NULL;
}

void pointer_map_set(struct pointer_map *map, const void *key, void *value)
{
    pointer_map_add(map, key);
    find(map, key)->value = (uintptr_t)value;
}

bool pointer_map_get_number(const struct pointer_map *map, const void *key, uint32_t *number)
{
    if (!pointer_map_has(map, key))
        return false;
    *number = (uint32_t)find(map, key)->value;
    return true;
}

void pointer_map_set_number(struct pointer_map *map, const void *key, uint32_t number)
{
    pointer_map_add(map, key);
    find(map, key)->value = number;
}
