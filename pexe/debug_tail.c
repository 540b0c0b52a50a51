#include "pexe/debug_tail.h"

#include <string.h>

static const size_t item_sizes[DEBUG_TABLE_COUNT] = {
    [DEBUG_FUNCTIONS] = sizeof(struct debug_function),
    [DEBUG_STRETCHES] = sizeof(struct debug_stretch),
    [DEBUG_LOCATIONS] = sizeof(struct debug_location),
    [DEBUG_SCOPES] = sizeof(struct debug_scope),
    [DEBUG_TEXT] = 1,
    [DEBUG_VARIABLES] = sizeof(struct debug_variable),
    [DEBUG_GLOBALS] = sizeof(struct debug_global),
    [DEBUG_METADATA] = 1,
};

bool debug_tail_open(struct debug_tail *tail, struct bytes bytes)
{
    struct debug_header header;
    if (bytes.size < sizeof header)
        return false;
    memcpy(&header, bytes.data, sizeof header);
    if (header.version != DEBUG_TAIL_VERSION)
        return false;
    for (enum debug_table table = 0; table < DEBUG_TABLE_COUNT; table++) {
        uint32_t offset = header.tables[table].offset, size = header.tables[table].size;
        if ((uint64_t)offset + size > bytes.size)
            return false;
        tail->tables[table] = (struct bytes){bytes.data + offset, size};
    }
    struct bytes text = tail->tables[DEBUG_TEXT];
    return text.size > 0 && text.data[text.size - 1] == 0;
}

uint32_t debug_count(const struct debug_tail *tail, enum debug_table table)
{
    return (uint32_t)(tail->tables[table].size / item_sizes[table]);
}

static void read_item(const struct debug_tail *tail, enum debug_table table, uint32_t index,
                      void *item)
{
    size_t size = item_sizes[table];
    if (index < debug_count(tail, table))
        memcpy(item, tail->tables[table].data + index * size, size);
    else
        memset(item, 0, size);
}

struct debug_function debug_function_at(const struct debug_tail *tail, uint32_t index)
{
    struct debug_function function;
    read_item(tail, DEBUG_FUNCTIONS, index, &function);
    if ((uint64_t)function.first_variable + function.variable_count >
        debug_count(tail, DEBUG_VARIABLES))
        function.variable_count = 0;
    return function;
}

struct debug_scope debug_scope_at(const struct debug_tail *tail, uint32_t index)
{
    struct debug_scope scope;
    read_item(tail, DEBUG_SCOPES, index, &scope);
    return scope;
}

struct debug_variable debug_variable_at(const struct debug_tail *tail, uint32_t index)
{
    struct debug_variable variable;
    read_item(tail, DEBUG_VARIABLES, index, &variable);
    return variable;
}

struct debug_global debug_global_at(const struct debug_tail *tail, uint32_t index)
{
    struct debug_global global;
    read_item(tail, DEBUG_GLOBALS, index, &global);
    return global;
}

struct debug_location debug_location_at(const struct debug_tail *tail, uint32_t index)
{
    struct debug_location location;
    read_item(tail, DEBUG_LOCATIONS, index, &location);
    if (location.caller >= index)
        location.caller = 0;
    return location;
}

const char *debug_text_at(const struct debug_tail *tail, uint32_t offset)
{
    struct bytes text = tail->tables[DEBUG_TEXT];
    return offset < text.size ? (const char *)text.data + offset : "";
}

uint32_t debug_locate(const struct debug_tail *tail, uint32_t place)
{
    uint32_t location = 0;
    for (uint32_t low = 0, high = debug_count(tail, DEBUG_STRETCHES); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        struct debug_stretch stretch;
        read_item(tail, DEBUG_STRETCHES, middle, &stretch);
        if (stretch.place > place) {
            high = middle;
        } else {
            location = stretch.location;
            low = middle + 1;
        }
    }
    return location;
}
