#include "renderer/input.h"

#include "renderer/budget.h"
#include "renderer/errors.h"

struct bytes input_batch;
static batch_source *source;
static bool has_ended;

// Nearly every array fits in the first. A larger one is allocated.
static _Alignas(16) uint8_t small_array[16 * KIB];
static void *large_array;

void input_start(batch_source *next_batch)
{
    source = next_batch;
    input_batch = (struct bytes){0};
    has_ended = false;
}

bool input_has_ended(void)
{
    return has_ended;
}

// Skips the bytes if `to` is null. Returns how many of them the stream did not have.
static size_t take(uint8_t *to, size_t size)
{
    while (size > 0 && !has_ended) {
        if (input_batch.size == 0) {
            input_batch = source();
            has_ended = input_batch.size == 0;
            continue;
        }
        size_t part = size < input_batch.size ? size : input_batch.size;
        if (to)
            to = mempcpy(to, input_batch.data, part);
        input_batch = (struct bytes){input_batch.data + part, input_batch.size - part};
        size -= part;
    }
    return size;
}

void input_read_across_batches(void *to, size_t size)
{
    if (take(to, size) > 0)
        memset(to, 0, size);
}

struct bytes input_read_array(void)
{
    uint32_t size;
    input_read(&size, sizeof size);
    uint8_t *data = small_array;
    if (size > sizeof small_array)
        data = large_array = budget_allows(size) ? malloc(size) : NULL;
    bool is_whole = take(data, size) == 0;
    return (struct bytes){is_whole ? data : NULL, size};
}

void input_release_array(void)
{
    if (!large_array)
        return;
    free(large_array);
    large_array = NULL;
}

const void *checked_array(struct bytes array, int64_t size, bool may_be_absent)
{
    GLenum error = GL_OUT_OF_MEMORY;
    const void *data = NULL;
    if (size > GL_ARRAY_LIMIT)
        data = NULL;
    else if ((int64_t)array.size == size)
        data = array.data;
    else if (array.size == 0 && may_be_absent)
        data = large_array = budget_allows((uint64_t)size) ? calloc(1, (size_t)size) : NULL;
    else
        error = GL_INVALID_VALUE;
    if (!data)
        raise_error(error);
    return data;
}

const char *checked_string(struct bytes array)
{
    if (array.data && array.size > 0 && array.data[array.size - 1] == 0)
        return (const char *)array.data;
    raise_error(GL_INVALID_VALUE);
    return NULL;
}
