#include "irt/pepper/attributes.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/packets.h"
#include "sandbox/control.h"

#include <argz.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_COUNT 4 // src, type, width and height

// The user's NAME=VALUE that follows this one, or the first if `text` is null.
static const char *next_given(const char *text)
{
    struct bytes given = control_attributes();
    return argz_next((const char *)given.data, given.size, text);
}

static void store_text(guest_address array, uint32_t index, const char *text, size_t size)
{
    guest_address address = heap_must_allocate((uint32_t)size + 1);
    copy_to_guest(address, text, size);
    copy_to_guest(array + index * (uint32_t)sizeof address, &address, sizeof address);
}

static void add(struct attributes *attributes, const char *name, size_t length, const char *value)
{
    store_text(attributes->names, attributes->count, name, length);
    store_text(attributes->values, attributes->count, value, strlen(value));
    attributes->count++;
}

// HTML ignores the case of a name.
static void add_default(struct attributes *attributes, const char *name, const char *value)
{
    size_t length = strlen(name);
    for (const char *text = next_given(NULL); text; text = next_given(text)) {
        if (strcspn(text, "=") == length && strncasecmp(text, name, length) == 0)
            return;
    }
    add(attributes, name, length, value);
}

static void add_default_number(struct attributes *attributes, const char *name, uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    add_default(attributes, name, text);
}

// What a page's element would have had.
static void add_defaults(struct attributes *attributes)
{
    uint32_t argument_count = control_settings()->argument_count;
    const char *argument = (const char *)control_strings().data;
    add_default(attributes, "src", argument_count ? argument : "");
    add_default(attributes, "type", "application/x-pnacl");
    add_default_number(attributes, "width", control_settings()->pepper.width);
    add_default_number(attributes, "height", control_settings()->pepper.height);
    for (uint32_t index = 0; index < argument_count; index++, argument += strlen(argument) + 1) {
        char name[16];
        snprintf(name, sizeof name, "ARG%u", index);
        add_default(attributes, name, argument);
    }
}

struct attributes attributes_create(void)
{
    const struct sandbox_settings *settings = control_settings();
    uint32_t most = DEFAULT_COUNT + settings->argument_count + settings->attribute_count;
    uint32_t array_size = (most + 1) * (uint32_t)sizeof(guest_address); // each ends with a null
    struct attributes attributes = {.names = heap_must_allocate(array_size),
                                    .values = heap_must_allocate(array_size)};
    if (!has_page())
        add_defaults(&attributes);
    for (const char *text = next_given(NULL); text; text = next_given(text)) {
        size_t length = strcspn(text, "=");
        add(&attributes, text, length, text[length] ? text + length + 1 : "");
    }
    return attributes;
}
