// Writes values as JSON, straight to a line. A library would need a tree of its own first, which
// takes several times the memory.
//
// A line that has been begun cannot be taken back, so a value is walked twice: once with no line,
// to check it, and once to write it. The walk keeps a stack of the containers that it is in, and
// does not recurse, so only memory limits their depth.
#include "irt/pepper/base64.h"
#include "irt/pepper/heap.h"
#include "irt/pepper/json.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// An array or a dictionary that is being written.
struct level {
    struct value container;
    const struct member **members; // null for an array
    uint32_t next, count;
};

struct writer {
    struct line *line;   // null while checking
    uint64_t least_size; // of the JSON so far
    struct level *levels;
    size_t depth, capacity;
};

static void put(struct writer *writer, const char *text)
{
    writer->least_size += strlen(text);
    if (writer->line)
        line_append_text(writer->line, text);
}

// With the fewest digits that read back the same, and never in the form of an integer. JSON has no
// NaN and no infinity, so those are null, as they are in a browser's JSON.
static void append_real(struct line *line, double real)
{
    if (!isfinite(real)) {
        line_append_text(line, "null");
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    line_append_text(line, text);
    if (!strpbrk(text, ".e"))
        line_append_text(line, ".0");
}

static void append_integer(struct line *line, int32_t integer)
{
    char text[16];
    snprintf(text, sizeof text, "%d", integer);
    line_append_text(line, text);
}

static void write_number(struct writer *writer, struct value number)
{
    writer->least_size += 1;
    if (!writer->line)
        return;
    if (number.type == VAR_INT32)
        append_integer(writer->line, number.integer);
    else
        append_real(writer->line, number.real);
}

static void write_string(struct writer *writer, const struct string *string)
{
    writer->least_size += (uint64_t)string->size + 2;
    if (writer->line)
        append_quoted(writer->line, string->text, string->size);
}

static void write_buffer(struct writer *writer, const struct buffer *buffer)
{
    const uint8_t *bytes = must_read(buffer->address, buffer->size);
    put(writer, "{\"$bytes\":\"");
    writer->least_size += ((uint64_t)buffer->size + 2) / 3 * 4;
    if (writer->line)
        append_base64(writer->line, bytes, buffer->size);
    put(writer, "\"}");
}

static bool *being_written(struct value container)
{
    return container.type == VAR_ARRAY ? &container.array->being_written
                                       : &container.dictionary->being_written;
}

// False if the container is open already, which means that it contains itself.
static bool open_container(struct writer *writer, struct value container)
{
    if (*being_written(container))
        return false;
    *being_written(container) = true;
    struct level level = {.container = container};
    if (container.type == VAR_ARRAY) {
        level.count = container.array->count;
        put(writer, "[");
    } else {
        level.count = container.dictionary->count;
        level.members = dictionary_members(container.dictionary);
        put(writer, "{");
    }
    writer->levels =
        record_make_room(writer->levels, writer->depth, &writer->capacity, sizeof level);
    writer->levels[writer->depth++] = level;
    return true;
}

static void close_container(struct writer *writer)
{
    const struct level *level = &writer->levels[--writer->depth];
    put(writer, level->members ? "}" : "]");
    *being_written(level->container) = false;
    record_free(level->members);
}

// Writes a whole value, or only the opening bracket of a container. False for a cycle.
static bool write_value(struct writer *writer, struct value value)
{
    switch (value.type) {
    case VAR_ARRAY:
    case VAR_DICTIONARY: return open_container(writer, value);
    case VAR_BOOL: put(writer, value.integer ? "true" : "false"); break;
    case VAR_INT32:
    case VAR_DOUBLE: write_number(writer, value); break;
    case VAR_STRING: write_string(writer, value.string); break;
    case VAR_BUFFER: write_buffer(writer, value.buffer); break;
    default: put(writer, "null"); break;
    }
    return true;
}

// Writes the next item of the innermost container, or else its closing bracket. False for a cycle.
static bool continue_container(struct writer *writer)
{
    struct level *level = &writer->levels[writer->depth - 1];
    if (level->next == level->count) {
        close_container(writer);
        return true;
    }
    uint32_t index = level->next++;
    if (index > 0)
        put(writer, ",");
    if (!level->members)
        return write_value(writer, level->container.array->items[index]);
    write_string(writer, level->members[index]->key);
    put(writer, ":");
    return write_value(writer, level->members[index]->value);
}

// A container can be in another many times over, so a few small ones can stand for endless JSON.
// That is why the size is checked at each step.
static bool walk(struct line *line_or_null, struct value value, struct error *error)
{
    struct writer writer = {.line = line_or_null};
    bool is_acyclic = write_value(&writer, value);
    while (is_acyclic && writer.depth > 0 && writer.least_size <= MESSAGE_LIMIT)
        is_acyclic = continue_container(&writer);
    while (writer.depth > 0)
        close_container(&writer);
    record_free(writer.levels);
    if (!is_acyclic)
        return FAIL(error, "it contains itself");
    if (writer.least_size > MESSAGE_LIMIT)
        return FAIL(error, "as JSON it is longer than %u MiB", MESSAGE_LIMIT / MIB);
    return true;
}

bool check_json(struct value value, struct error *error)
{
    return walk(NULL, value, error);
}

void append_json(struct line *line, struct value value)
{
    struct error error;
    bool is_written = walk(line, value, &error);
    assert(is_written);
    (void)is_written;
}
