#include "pexe/llvm/id_map.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 64
};

// Fibonacci hashing, then linear probing. The table is never more than half full.
static struct id_slot *find_slot(const struct id_map *map, const void *key)
{
    size_t index = (size_t)((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; index++) {
        struct id_slot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->key || slot->key == key)
            return slot;
    }
}

bool id_map_find(const struct id_map *map, const void *key, uint32_t *id)
{
    const struct id_slot *slot = map->count ? find_slot(map, key) : NULL;
    if (!slot || !slot->key)
        return false;
    *id = slot->id;
    return true;
}

void id_map_add(struct id_map *map, const void *key, uint32_t id)
{
    if (2 * map->count >= map->capacity) {
        struct id_map old = *map;
        map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
        map->slots = allocate(map->capacity, sizeof *map->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                *find_slot(map, old.slots[i].key) = old.slots[i];
        free(old.slots);
    }
    *find_slot(map, key) = (struct id_slot){key, id};
    map->count++;
}
