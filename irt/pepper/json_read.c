#include "irt/pepper/files.h"
#include "irt/pepper/heap.h"
#include "irt/pepper/json.h"

#include <ctype.h>
#include <jansson.h>
#include <resolv.h>
#include <string.h>

#define PARSE_FLAGS (JSON_DECODE_ANY | JSON_ALLOW_NUL)
#define NO_ROOM "it does not fit in the module's memory"

static size_t token_length(const char *text, size_t size)
{
    size_t length = 1;
    if (text[0] == '"') {
        while (length < size && text[length] != '"')
            length += text[length] == '\\' ? 2 : 1;
        return length < size ? length + 1 : size;
    }
    if (isdigit((uint8_t)text[0]))
        while (length < size && text[length] && strchr("0123456789.eE+-", text[length]))
            length++;
    return length;
}

// Jansson refuses an integer that needs more than 64 bits, so give the long ones a fraction.
static json_t *parse_with_huge_integers(const char *text, size_t size, json_error_t *failure)
{
    struct line widened = {0};
    for (size_t at = 0, length; at < size; at += length) {
        length = token_length(text + at, size - at);
        line_append(&widened, text + at, length);
        size_t digits = 0;
        while (digits < length && isdigit((uint8_t)text[at + digits]))
            digits++;
        if (digits == length && digits > 18)
            line_append_text(&widened, ".0");
    }
    json_t *json =
        widened.overflowed ? NULL : json_loadb(widened.data, widened.size, PARSE_FLAGS, failure);
    line_free(&widened);
    return json;
}

static json_t *only_member(const json_t *json, const char *key)
{
    return json_object_size(json) == 1 ? json_object_get(json, key) : NULL;
}

static bool convert_buffer(const json_t *json, struct value *value, struct error *error)
{
    const char *text = json_string_value(json);
    size_t length = json_string_length(json), capacity = length / 4 * 3 + 3;
    uint8_t *bytes = malloc(capacity);
    if (!bytes)
        return FAIL(error, NO_ROOM);
    int size = strlen(text) == length ? b64_pton(text, bytes, capacity) : -1;
    if (size >= 0)
        *value = buffer_new((uint32_t)size);
    if (value->type == VAR_BUFFER)
        copy_to_guest(value->buffer->address, bytes, (size_t)size);
    free(bytes);
    if (size < 0)
        return FAIL(error, "\"$bytes\" must hold base64, with its padding");
    return value->type == VAR_BUFFER || FAIL(error, NO_ROOM);
}

static bool convert_resource(const json_t *json, struct value *value, struct error *error)
{
    if (strcmp(json_string_value(json), "filesystem") != 0)
        return FAIL(error,
                    "the only \"$resource\" is \"filesystem\": there are no audio or video tracks");
    struct object *system = file_system_for_message();
    if (!system)
        return FAIL(error, "there is no file system to send; give one with --dir FOLDER:/");
    *value = resource_var_new(system);
    object_release(system);
    return true;
}

static bool convert_string(const char *text, size_t size, struct value *value, struct error *error)
{
    *value = string_new(text, size);
    return value->type == VAR_STRING || FAIL(error, NO_ROOM);
}

// The caller releases `value` even if one of these fails.
static bool convert(json_t *json, unsigned depth, struct value *value, struct error *error);

static bool convert_array(json_t *json, unsigned depth, struct value *value, struct error *error)
{
    *value = array_new();
    bool good = true;
    for (uint32_t index = 0; good && index < json_array_size(json); index++) {
        struct value item;
        good = convert(json_array_get(json, index), depth, &item, error) &&
               (array_set(value->array, index, item) || FAIL(error, NO_ROOM));
        value_release(item);
    }
    return good;
}

static bool convert_object(json_t *json, unsigned depth, struct value *value, struct error *error)
{
    *value = dictionary_new();
    bool good = true;
    for (void *member = json_object_iter(json); good && member;
         member = json_object_iter_next(json, member)) {
        const char *name = json_object_iter_key(member);
        struct value key, item = UNDEFINED_VALUE;
        good = convert_string(name, strlen(name), &key, error) &&
               convert(json_object_iter_value(member), depth, &item, error);
        if (good)
            dictionary_set(value->dictionary, key.string, item);
        value_release(key);
        value_release(item);
    }
    return good;
}

static bool convert(json_t *json, unsigned depth, struct value *value, struct error *error)
{
    *value = NULL_VALUE;
    if (json_is_string(only_member(json, "$bytes")))
        return convert_buffer(only_member(json, "$bytes"), value, error);
    if (json_is_string(only_member(json, "$resource")))
        return convert_resource(only_member(json, "$resource"), value, error);
    if (json_is_string(json))
        return convert_string(json_string_value(json), json_string_length(json), value, error);
    if (json_is_array(json) || json_is_object(json)) {
        if (depth == NESTING_LIMIT)
            return FAIL(error, "it is nested more than %d deep", NESTING_LIMIT);
        return (json_is_array(json) ? convert_array : convert_object)(json, depth + 1, value,
                                                                      error);
    }
    json_int_t integer = json_integer_value(json);
    if (json_is_boolean(json))
        *value = (struct value){VAR_BOOL, .integer = json_is_true(json)};
    else if (json_is_integer(json) && integer >= INT32_MIN && integer <= INT32_MAX)
        *value = (struct value){VAR_INT32, .integer = (int32_t)integer};
    else if (json_is_number(json))
        *value = (struct value){VAR_DOUBLE, .real = json_number_value(json)};
    return true;
}

bool message_from_json(const char *text, size_t size, struct value *value, bool *blocking,
                       struct error *error)
{
    json_object_seed(1); // else it opens /dev/urandom, which the filter forbids
    json_error_t failure;
    json_t *json = json_loadb(text, size, PARSE_FLAGS, &failure);
    if (!json && json_error_code(&failure) == json_error_numeric_overflow)
        json = parse_with_huge_integers(text, size, &failure);
    if (!json)
        return FAIL(error, "not JSON (%s); use --text to send plain lines", failure.text);
    json_t *wrapped = only_member(json, "$blocking");
    *blocking = wrapped != NULL;
    bool good = convert(wrapped ? wrapped : json, 0, value, error);
    if (!good)
        value_release(*value);
    json_decref(json);
    return good;
}
