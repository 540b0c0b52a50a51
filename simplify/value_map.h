// A hash table keyed by LLVM values. It starts as {0}, and free(map.entries) releases it.
#pragma once

#include <llvm-c/Types.h>
#include <stddef.h>

struct value_map {
    struct value_map_entry {
        LLVMValueRef key;
        void *value;
    } *entries;
    size_t count, capacity;
};

// Returns null if the key is absent.
void *value_map_get(const struct value_map *map, LLVMValueRef key);
void value_map_set(struct value_map *map, LLVMValueRef key, void *value);
