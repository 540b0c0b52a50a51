// Values are written straight to the line. A tree built first would cost several times the memory,
// and Jansson prints 0.1 with seventeen digits.
#include "irt/pepper/heap.h"
#include "irt/pepper/json.h"

#include <float.h>
#include <math.h>
#include <resolv.h>
#include <stdio.h>
#include <string.h>

// With the fewest digits that read back the same, and never in the form of an integer.
static void write_real(struct line *line, double real)
{
    char text[32] = "null";
    for (int digits = DBL_DIG; isfinite(real) && digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    line_append_text(line, text);
    if (isfinite(real) && !strpbrk(text, ".e"))
        line_append_text(line, ".0");
}

static void write_integer(struct line *line, int32_t integer)
{
    char text[16];
    snprintf(text, sizeof text, "%d", integer);
    line_append_text(line, text);
}

static void write_buffer(struct line *line, const struct buffer *buffer)
{
    line_append_text(line, "{\"$bytes\":\"");
    size_t length = buffer->size < LINE_LIMIT ? ((size_t)buffer->size + 2) / 3 * 4 : SIZE_MAX;
    char *room = line_extend(line, length);
    if (room)
        b64_ntop(must_read(buffer->address, buffer->size), buffer->size, room, length + 1);
    line_append_text(line, "\"}");
}

static bool write_value(struct line *line, struct value value, unsigned depth, struct error *error);

static bool write_array(struct line *line, const struct array *array, unsigned depth,
                        struct error *error)
{
    bool good = true;
    line_append_text(line, "[");
    for (uint32_t index = 0; good && index < array->count; index++) {
        if (index)
            line_append_text(line, ",");
        good = write_value(line, array->items[index], depth, error);
    }
    line_append_text(line, "]");
    return good;
}

static bool write_dictionary(struct line *line, const struct dictionary *dictionary, unsigned depth,
                             struct error *error)
{
    const struct member **entries = dictionary_members(dictionary);
    bool good = true;
    line_append_text(line, "{");
    for (uint32_t index = 0; good && index < dictionary->count; index++) {
        if (index)
            line_append_text(line, ",");
        append_quoted(line, entries[index]->key->text, entries[index]->key->size);
        line_append_text(line, ":");
        good = write_value(line, entries[index]->value, depth, error);
    }
    line_append_text(line, "}");
    record_free(entries);
    return good;
}

static bool write_container(struct line *line, struct value value, unsigned depth,
                            struct error *error)
{
    bool is_array = value.type == VAR_ARRAY;
    bool *being_written = is_array ? &value.array->being_written : &value.dictionary->being_written;
    if (*being_written)
        return FAIL(error, "it contains itself");
    if (depth == NESTING_LIMIT)
        return FAIL(error, "it is nested more than %d deep", NESTING_LIMIT);
    *being_written = true;
    bool good = is_array ? write_array(line, value.array, depth + 1, error)
                         : write_dictionary(line, value.dictionary, depth + 1, error);
    *being_written = false;
    return good;
}

static bool write_value(struct line *line, struct value value, unsigned depth, struct error *error)
{
    switch (value.type) {
    case VAR_BOOL: line_append_text(line, value.integer ? "true" : "false"); break;
    case VAR_INT32: write_integer(line, value.integer); break;
    case VAR_DOUBLE: write_real(line, value.real); break;
    case VAR_STRING: append_quoted(line, value.string->text, value.string->size); break;
    case VAR_BUFFER: write_buffer(line, value.buffer); break;
    case VAR_ARRAY:
    case VAR_DICTIONARY: return write_container(line, value, depth, error);
    default: line_append_text(line, "null"); break;
    }
    return !line->overflowed;
}

bool append_json(struct line *line, struct value value, struct error *error)
{
    bool good = write_value(line, value, 0, error);
    if (line->overflowed)
        return FAIL(error, "as JSON it passes %u MiB or the memory limit", LINE_LIMIT / MIB);
    return good;
}
