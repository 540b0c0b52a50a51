// PPB_Var and PPB_VarArrayBuffer.
#include "irt/pepper/var.h"

#include "irt/pepper/function.h"
#include "irt/pepper/text.h"

#include <string.h>

#define SHORTEST_SHARED (256 * (size_t)KIB)

static void destroy_string(void *object)
{
    struct string *string = object;
    heap_free(string->guest_copy, string->size + 1);
    if (string->block)
        object_release(string->block);
    else
        record_free(string->text);
}

static void destroy_text_block(void *object)
{
    record_free(((struct text_block *)object)->data);
}

static void destroy_buffer(void *object)
{
    struct buffer *buffer = object;
    heap_free(buffer->address, buffer->size);
}

static void destroy_resource_var(void *object)
{
    object_release(((struct resource_var *)object)->resource);
}

static const struct object_class string_class = {
    .size = sizeof(struct string), .var_type = VAR_STRING, .destroy = destroy_string};
static const struct object_class text_block_class = {.size = sizeof(struct text_block),
                                                     .destroy = destroy_text_block};
static const struct object_class buffer_class = {
    .size = sizeof(struct buffer), .var_type = VAR_BUFFER, .destroy = destroy_buffer};
static const struct object_class resource_var_class = {
    .size = sizeof(struct resource_var), .var_type = VAR_RESOURCE, .destroy = destroy_resource_var};

static bool is_counted(uint32_t type)
{
    return type >= VAR_STRING;
}

struct value value_of_object(void *pointer)
{
    struct object *object = pointer;
    return object ? (struct value){object->class->var_type, .object = object} : NULL_VALUE;
}

struct value value_hold(struct value value)
{
    if (is_counted(value.type))
        object_hold(value.object);
    return value;
}

void value_release(struct value value)
{
    if (is_counted(value.type))
        object_release(value.object);
}

void value_replace(struct value *place, struct value value)
{
    struct value old = *place;
    *place = value_hold(value);
    value_release(old);
}

struct text_block *text_block_new(char *data, size_t size)
{
    struct text_block *block = object_new(&text_block_class);
    block->data = data;
    block->size = size;
    return block;
}

static struct value copy_of_string(const char *utf8, size_t size)
{
    char *copy = size < INT32_MAX ? record_resize(NULL, size + 1) : NULL;
    struct string *string = copy ? object_try(&string_class) : NULL;
    if (!string) {
        record_free(copy);
        return NULL_VALUE;
    }
    memcpy(copy, utf8, size);
    copy[size] = 0;
    string->text = copy;
    string->size = (uint32_t)size;
    return value_of_object(string);
}

// It is the copy that is checked, since another thread of the guest could change the original.
struct value string_new(const void *text, size_t size)
{
    struct value value = copy_of_string(text, size);
    if (value.type == VAR_STRING && !is_utf8(value.string->text, size)) {
        value_release(value);
        return NULL_VALUE;
    }
    return value;
}

// A string keeps all of its block alive, so it shares the block only if it is most of a long one.
struct value string_from_slice(struct slice utf8)
{
    if (utf8.size < SHORTEST_SHARED || utf8.size < utf8.block->size / 4 * 3)
        return copy_of_string(utf8.text, utf8.size);
    struct string *string = object_try(&string_class);
    if (string) {
        string->block = object_hold(utf8.block);
        string->text = utf8.text;
        string->size = (uint32_t)utf8.size;
    }
    return value_of_object(string);
}

struct value string_from(const char *text)
{
    return string_new(text, strlen(text));
}

struct value buffer_new(uint32_t size)
{
    guest_address address = heap_allocate(size);
    struct buffer *buffer = address ? object_try(&buffer_class) : NULL;
    if (!buffer) {
        heap_free(address, size);
        return NULL_VALUE;
    }
    buffer->address = address;
    buffer->size = size;
    return value_of_object(buffer);
}

struct value resource_var_new(struct object *resource_or_null)
{
    struct resource_var *var = object_try(&resource_var_class);
    if (var)
        var->resource = object_hold(resource_or_null);
    return value_of_object(var);
}

struct value var_read(guest_address address)
{
    struct pp_var var;
    copy_from_guest(address, &var, sizeof var);
    switch (var.type) {
    case VAR_UNDEFINED: return UNDEFINED_VALUE;
    case VAR_NULL: return NULL_VALUE;
    case VAR_BOOL: return (struct value){VAR_BOOL, .integer = var.integer != 0};
    case VAR_INT32: return (struct value){VAR_INT32, .integer = var.integer};
    case VAR_DOUBLE: return (struct value){VAR_DOUBLE, .real = var.real};
    default: break;
    }
    struct object *object = object_by_id(var.id);
    if (!object || object->class->var_type != var.type)
        return (struct value){VAR_UNDEFINED, .is_invalid = true};
    return value_of_object(object);
}

void *var_object(guest_address address, enum var_type type)
{
    struct value value = var_read(address);
    return value.type == type ? value.object : NULL;
}

struct pp_var var_share(struct value value)
{
    struct pp_var var = {.type = value.type};
    if (is_counted(value.type))
        var.id = object_share(value.object);
    else if (value.type == VAR_DOUBLE)
        var.real = value.real;
    else if (value.type == VAR_BOOL || value.type == VAR_INT32)
        var.integer = value.integer;
    return var;
}

void var_give(guest_address address, struct value value)
{
    struct pp_var var = var_share(value);
    value_release(value);
    copy_to_guest(address, &var, sizeof var);
}

void var_release_for_guest(struct value value)
{
    if (is_counted(value.type))
        object_release_for_guest(value.object);
}

static PEPPER_FUNCTION(void, add_reference, struct value value)
{
    var_share(value);
}

static PEPPER_FUNCTION(void, release, struct value value)
{
    var_release_for_guest(value);
}

static PEPPER_FUNCTION(struct value, from_utf8_1_0, pp_module module, guest_address text,
                       uint32_t size)
{
    (void)module;
    return string_new(must_read(text, size), size);
}

static PEPPER_FUNCTION(struct value, from_utf8, guest_address text, uint32_t size)
{
    return string_new(must_read(text, size), size);
}

// Returns 0 if there is no room.
static guest_address text_in_guest(struct string *string)
{
    if (!string->guest_copy) {
        string->guest_copy = heap_allocate(string->size + 1);
        if (string->guest_copy)
            copy_to_guest(string->guest_copy, string->text, string->size);
    }
    return string->guest_copy;
}

static PEPPER_FUNCTION(guest_address, to_utf8, struct string *string, guest_address size_or_null)
{
    guest_address text = string ? text_in_guest(string) : 0;
    uint32_t size = text ? string->size : 0;
    if (size_or_null)
        copy_to_guest(size_or_null, &size, sizeof size);
    return text;
}

static PEPPER_FUNCTION(pp_resource, to_resource, struct resource_var *var)
{
    return var ? object_share(var->resource) : 0;
}

static PEPPER_FUNCTION(struct value, from_resource, pp_resource id_or_zero)
{
    struct object *resource = resource_find(id_or_zero);
    if (id_or_zero && !resource)
        return NULL_VALUE;
    return resource_var_new(resource);
}

static PEPPER_FUNCTION(struct value, create_buffer, uint32_t size)
{
    return buffer_new(size);
}

static PEPPER_FUNCTION(bool, byte_length, struct buffer *buffer, guest_address size)
{
    if (buffer)
        copy_to_guest(size, &buffer->size, sizeof buffer->size);
    return buffer != NULL;
}

static PEPPER_FUNCTION(guest_address, map_buffer, struct buffer *buffer)
{
    return buffer ? buffer->address : 0;
}

static irt_function *const var_1_0[] = {add_reference, release, from_utf8_1_0, to_utf8};
static irt_function *const var[] = {add_reference, release,     from_utf8,
                                    to_utf8,       to_resource, from_resource};
// The last is Unmap, which has nothing to do: a buffer stays mapped for as long as it lives.
static irt_function *const array_buffer[] = {create_buffer, byte_length, map_buffer, always_zero};

const struct irt_interface pepper_var[] = {
    {"PPB_Var;1.0", var_1_0, COUNT_OF(var_1_0)},
    {"PPB_Var;1.1", var, 4},
    {"PPB_Var;1.2", var, COUNT_OF(var)},
    {"PPB_VarArrayBuffer;1.0", array_buffer, COUNT_OF(array_buffer)},
    {0},
};
