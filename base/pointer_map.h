// A hash table keyed by addresses. It starts as {0}, and free(map.entries) releases it.
//
// A key is never null. One map holds pointers, or holds numbers, or serves as a plain set. Running
// out of memory ends the process, as in memory.h.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pointer_map {
    struct pointer_map_entry *entries;
    size_t count, capacity;
};

bool pointer_map_has(const struct pointer_map *map, const void *key);
bool pointer_map_add(struct pointer_map *map, const void *key); // returns whether the key is new

void *pointer_map_get(const struct pointer_map *map, const void *key); // null if it is absent
void pointer_map_set(struct pointer_map *map, const void *key, void *value);

bool pointer_map_get_number(const struct pointer_map *map, const void *key, uint32_t *number);
void pointer_map_set_number(struct pointer_map *map, const void *key, uint32_t number);
