// Allocation that cannot fail, for the tools and the child processes. Running out of memory ends
// the process, so libpnacl must use none of it.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Returns zeroed memory for free().
__attribute__((returns_nonnull, malloc)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *allocate_text(const char *format, ...);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a new name

// A growable array. It starts as {0}, and free(array.items) releases it.
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define ARRAY_PUSH(array, ...)                                                                     \
    ((array).items =                                                                               \
         array_make_room((array).items, (array).count, &(array).capacity, sizeof *(array).items),  \
     (array).items[(array).count] = (__VA_ARGS__), (void)(array).count++)

#define ARRAY_FOR_EACH(item, array)                                                                \
    for (__typeof__(&*(array).items) item = (array).items;                                         \
         item && item < (array).items + (array).count; item++)

// NOLINTEND(bugprone-macro-parentheses)

__attribute__((returns_nonnull)) static inline void *array_make_room(void *items, size_t count,
                                                                     size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count < 4 ? 8 : 2 * count;
    return reallocate(items, *capacity, size);
}
