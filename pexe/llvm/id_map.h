// Gives numbers to LLVM's objects. A map starts as {0}, and free(map.slots) releases it.
#pragma once

#include "base/memory.h"

#include <stdint.h>

struct id_slot {
    const void *key;
    uint32_t id;
};

struct id_map {
    struct id_slot *slots;
    size_t count, capacity;
};

bool id_map_find(const struct id_map *map, const void *key, uint32_t *id);
void id_map_add(struct id_map *map, const void *key, uint32_t id); // the key is new
