// Both directions recurse, which PACKET_DEPTH_LIMIT makes safe on the smallest stack.
#include "irt/pepper/packets.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/json.h"
#include "irt/pepper/output.h"
#include "sandbox/control.h"

#include <string.h>

#define TOO_DEEP "it contains itself, or is nested more than %d deep"

bool has_page(void)
{
    return control_settings()->pepper.flags & PEPPER_PAGE;
}

// Writing. The size comes first, so the values are walked twice: to measure, and to write.

struct writer {
    struct line *line; // null while measuring
    uint64_t size;
    struct error *error;
};

static void put(struct writer *writer, const void *data, size_t size)
{
    writer->size += size;
    if (writer->line)
        line_append(writer->line, data, size);
}

static void put_sized(struct writer *writer, const void *data, uint32_t size)
{
    put(writer, &size, sizeof size);
    put(writer, data, size);
}

static bool write_value(struct writer *writer, struct value value, int depth);

static bool write_array(struct writer *writer, const struct array *array, int depth)
{
    put(writer, &array->count, sizeof array->count);
    for (uint32_t index = 0; index < array->count; index++)
        if (!write_value(writer, array->items[index], depth))
            return false;
    return true;
}

static bool write_dictionary(struct writer *writer, const struct dictionary *dictionary, int depth)
{
    put(writer, &dictionary->count, sizeof dictionary->count);
    const struct member **members = dictionary_members(dictionary);
    bool is_written = true;
    for (uint32_t index = 0; is_written && index < dictionary->count; index++)
        is_written = write_value(writer, value_of_object(members[index]->key), depth) &&
                     write_value(writer, members[index]->value, depth);
    record_free(members);
    return is_written;
}

// A container can be in another many times over, so the size is checked at each step.
static bool write_value(struct writer *writer, struct value value, int depth)
{
    if (depth > PACKET_DEPTH_LIMIT)
        return FAIL(writer->error, TOO_DEEP, PACKET_DEPTH_LIMIT);
    uint8_t type = value.type == VAR_RESOURCE ? VAR_NULL : (uint8_t)value.type;
    put(writer, &type, sizeof type);
    switch (type) {
    case VAR_BOOL:
    case VAR_INT32: put(writer, &value.integer, sizeof value.integer); break;
    case VAR_DOUBLE: put(writer, &value.real, sizeof value.real); break;
    case VAR_STRING: put_sized(writer, value.string->text, value.string->size); break;
    case VAR_BUFFER:
        put_sized(writer, must_read(value.buffer->address, value.buffer->size), value.buffer->size);
        break;
    case VAR_ARRAY: return write_array(writer, value.array, depth + 1);
    case VAR_DICTIONARY: return write_dictionary(writer, value.dictionary, depth + 1);
    default: break;
    }
    if (writer->size > PACKET_LIMIT)
        return FAIL(writer->error, "it is longer than %u MiB", PACKET_LIMIT / MIB);
    return true;
}

static bool write_packet(struct writer *writer, const struct packet *packet)
{
    put(writer, &(uint8_t){(uint8_t)packet->kind}, 1);
    for (size_t index = 0; index < packet->count; index++)
        if (!write_value(writer, packet->values[index], 0))
            return false;
    return true;
}

bool packet_send(const struct packet *packet, struct error *error)
{
    struct writer measure = {.error = error};
    if (!write_packet(&measure, packet))
        return false;
    struct writer writer = {.line = begin_message_line(), .error = error};
    line_append(writer.line, &(uint32_t){(uint32_t)measure.size}, sizeof(uint32_t));
    write_packet(&writer, packet);
    line_flush(writer.line);
    return true;
}

// Reading. Each function leaves a reference in its value, also after a failure.

struct reader {
    struct bytes rest;
    struct error *error;
};

static bool take_bytes(struct reader *reader, size_t size, struct bytes *taken)
{
    if (size > reader->rest.size)
        return FAIL(reader->error, "it is cut short");
    *taken = (struct bytes){reader->rest.data, size};
    reader->rest = (struct bytes){reader->rest.data + size, reader->rest.size - size};
    return true;
}

static bool take(struct reader *reader, void *number, size_t size)
{
    struct bytes taken;
    if (!take_bytes(reader, size, &taken))
        return false;
    memcpy(number, taken.data, size);
    return true;
}

static bool read_sized(struct reader *reader, enum var_type type, struct value *value)
{
    uint32_t size;
    struct bytes bytes;
    if (!take(reader, &size, sizeof size) || !take_bytes(reader, size, &bytes))
        return false;
    *value = type == VAR_STRING ? string_new(bytes.data, size) : buffer_new(size);
    if (value->type == VAR_BUFFER)
        copy_to_guest(value->buffer->address, bytes.data, size);
    if (value->type == type)
        return true;
    bool is_bad_text = type == VAR_STRING && !is_utf8((const char *)bytes.data, size);
    return FAIL(reader->error, "%s", is_bad_text ? "a string is not UTF-8" : NO_ROOM);
}

static bool read_value(struct reader *reader, struct value *value, int depth);

static bool store(struct value container, struct value key, struct value item, struct error *error)
{
    if (container.type == VAR_DICTIONARY && key.type != VAR_STRING)
        return FAIL(error, "a key is not a string");
    bool is_stored = container.type == VAR_ARRAY
                         ? array_set(container.array, container.array->count, item)
                         : dictionary_set(container.dictionary, key.string, item);
    return is_stored ? true : FAIL(error, NO_ROOM);
}

static bool read_item(struct reader *reader, struct value container, int depth)
{
    struct value key = UNDEFINED_VALUE, item = UNDEFINED_VALUE;
    bool is_read = container.type == VAR_ARRAY || read_value(reader, &key, depth);
    if (is_read)
        is_read = read_value(reader, &item, depth) && store(container, key, item, reader->error);
    value_release(key);
    value_release(item);
    return is_read;
}

static bool read_container(struct reader *reader, enum var_type type, struct value *value,
                           int depth)
{
    uint32_t count;
    if (!take(reader, &count, sizeof count))
        return false;
    *value = type == VAR_ARRAY ? array_new() : dictionary_new();
    if (value->type != type)
        return FAIL(reader->error, NO_ROOM);
    for (; count > 0; count--)
        if (!read_item(reader, *value, depth))
            return false;
    return true;
}

static bool read_value(struct reader *reader, struct value *value, int depth)
{
    *value = UNDEFINED_VALUE;
    if (depth > PACKET_DEPTH_LIMIT)
        return FAIL(reader->error, TOO_DEEP, PACKET_DEPTH_LIMIT);
    uint8_t type;
    if (!take(reader, &type, sizeof type))
        return false;
    if (type < VAR_STRING)
        value->type = type;
    switch (type) {
    case VAR_UNDEFINED:
    case VAR_NULL: return true;
    case VAR_BOOL:
    case VAR_INT32: return take(reader, &value->integer, sizeof value->integer);
    case VAR_DOUBLE: return take(reader, &value->real, sizeof value->real);
    case VAR_STRING:
    case VAR_BUFFER: return read_sized(reader, type, value);
    case VAR_ARRAY:
    case VAR_DICTIONARY: return read_container(reader, type, value, depth + 1);
    default: return FAIL(reader->error, "there is no type %u", type);
    }
}

bool packet_read(struct bytes bytes, struct packet *packet, struct error *error)
{
    struct reader reader = {bytes, error};
    uint8_t kind = 0;
    bool is_read = take(&reader, &kind, sizeof kind);
    *packet = (struct packet){.kind = kind};
    while (is_read && reader.rest.size > 0) {
        if (packet->count == PACKET_VALUE_LIMIT)
            return FAIL(error, "it has too many values");
        is_read = read_value(&reader, &packet->values[packet->count++], 0);
    }
    return is_read;
}

void packet_release(struct packet *packet)
{
    while (packet->count > 0)
        value_release(packet->values[--packet->count]);
}
