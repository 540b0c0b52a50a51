#include "renderer/reply.h"

#include "renderer/context.h"

#include <assert.h>
#include <string.h>

// Enough for any result of a fixed size, in case the driver leaves part of one unwritten.
#define CLEARED_SIZE 256

static _Alignas(16) char spaces[GL_RESULTS_PER_CALL][GL_RESULT_LIMIT];

void reply_begin(uint32_t result)
{
    memset(shared_memory->reply.sizes, 0, sizeof shared_memory->reply.sizes);
    reply_result(result);
}

void reply_result(uint32_t result)
{
    shared_memory->reply.result.natural = result;
}

void *reply_space(unsigned number)
{
    return memset(spaces[number], 0, CLEARED_SIZE);
}

void reply_array(unsigned number, int64_t size)
{
    assert(size >= 0 && size <= GL_RESULT_LIMIT);
    memcpy(shared_memory->reply.arrays[number], spaces[number], (size_t)size);
    shared_memory->reply.sizes[number] = (uint32_t)size;
}

void reply_text(unsigned number, int32_t capacity)
{
    if (capacity > 0)
        reply_array(number, (int64_t)strnlen(spaces[number], (size_t)capacity - 1) + 1);
}
