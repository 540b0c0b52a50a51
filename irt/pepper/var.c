// PPB_Var and PPB_VarArrayBuffer.
#include "irt/pepper/var.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/text.h"

#include <string.h>

struct resource_var {
    struct object object;
    struct object *resource; // may be null
};

static void destroy_string(void *object)
{
    struct string *string = object;
    heap_free(string->guest_copy, string->size + 1);
    record_free(string->text);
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

static const struct object_class string_class = {sizeof(struct string), VAR_STRING, destroy_string};
static const struct object_class buffer_class = {sizeof(struct buffer), VAR_BUFFER, destroy_buffer};
static const struct object_class resource_var_class = {sizeof(struct resource_var), VAR_RESOURCE,
                                                       destroy_resource_var};

static bool is_counted(uint32_t type)
{
    return type >= VAR_STRING;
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

struct value string_new(const void *text, size_t size)
{
    char *copy = size < INT32_MAX ? record_try(size + 1) : NULL;
    if (!copy || !is_utf8(memcpy(copy, text, size), size)) {
        record_free(copy);
        return NULL_VALUE;
    }
    struct string *string = object_new(&string_class);
    string->text = copy;
    string->size = (uint32_t)size;
    return value_of_object(string);
}

struct value string_from(const char *text)
{
    return string_new(text, strlen(text));
}

struct value buffer_new(uint32_t size)
{
    uint32_t address = heap_allocate(size);
    if (!address)
        return NULL_VALUE;
    struct buffer *buffer = object_new(&buffer_class);
    buffer->address = address;
    buffer->size = size;
    return value_of_object(buffer);
}

struct value resource_var_new(struct object *resource)
{
    struct resource_var *var = object_new(&resource_var_class);
    var->resource = resource ? object_hold(resource) : NULL;
    return value_of_object(var);
}

bool var_read(uint32_t address, struct value *value)
{
    struct pp_var var;
    copy_from_guest(address, &var, sizeof var);
    *value = UNDEFINED_VALUE;
    if (is_counted(var.type)) {
        struct object *object = object_by_id(var.id);
        if (!object || object->class->var_type != var.type)
            return false;
        value->object = object;
    } else if (var.type == VAR_DOUBLE) {
        value->real = var.real;
    } else {
        value->integer = var.type == VAR_BOOL ? var.integer != 0 : var.integer;
    }
    value->type = var.type;
    return true;
}

void *var_object(uint32_t address, enum var_type type)
{
    struct value value;
    return var_read(address, &value) && value.type == type ? value.object : NULL;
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

union guest_slot var_return(uint32_t address, struct value value)
{
    struct pp_var var = var_share(value);
    value_release(value);
    copy_to_guest(address, &var, sizeof var);
    return NO_RESULT;
}

void var_release_for_guest(struct value value)
{
    if (is_counted(value.type))
        object_release_for_guest(value.object);
}

// (*var)
static union guest_slot add_reference(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct value value;
    if (var_read(arguments[0].i32, &value))
        var_share(value);
    return NO_RESULT;
}

// (*var)
static union guest_slot release(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct value value;
    if (var_read(arguments[0].i32, &value))
        var_release_for_guest(value);
    return NO_RESULT;
}

static union guest_slot return_string(uint32_t result, uint32_t text, uint32_t size)
{
    HOLD_LOCK;
    return var_return(result, string_new(must_read(text, size), size));
}

// (*result, module, *text, size)
static union guest_slot from_utf8_1_0(const union guest_slot *arguments)
{
    return return_string(arguments[0].i32, arguments[2].i32, arguments[3].i32);
}

// (*result, *text, size)
static union guest_slot from_utf8(const union guest_slot *arguments)
{
    return return_string(arguments[0].i32, arguments[1].i32, arguments[2].i32);
}

// (*var, *size)
static union guest_slot to_utf8(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct string *string = var_object(arguments[0].i32, VAR_STRING);
    if (string && !string->guest_copy && (string->guest_copy = heap_allocate(string->size + 1)))
        copy_to_guest(string->guest_copy, string->text, string->size);
    uint32_t address = string ? string->guest_copy : 0;
    uint32_t size = address ? string->size : 0;
    if (arguments[1].i32)
        copy_to_guest(arguments[1].i32, &size, sizeof size);
    return slot_i32(address);
}

// (*var)
static union guest_slot to_resource(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct resource_var *var = var_object(arguments[0].i32, VAR_RESOURCE);
    return slot_i32(var && var->resource ? object_share(var->resource) : 0);
}

// (*result, resource)
static union guest_slot from_resource(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct object *resource = resource_find(arguments[1].i32);
    if (arguments[1].i32 && !resource)
        return var_return(arguments[0].i32, NULL_VALUE);
    return var_return(arguments[0].i32, resource_var_new(resource));
}

// (*result, size)
static union guest_slot create_buffer(const union guest_slot *arguments)
{
    HOLD_LOCK;
    return var_return(arguments[0].i32, buffer_new(arguments[1].i32));
}

// (*buffer, *size)
static union guest_slot byte_length(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct buffer *buffer = var_object(arguments[0].i32, VAR_BUFFER);
    if (buffer)
        copy_to_guest(arguments[1].i32, &buffer->size, sizeof buffer->size);
    return slot_i32(buffer != NULL);
}

// (*buffer)
static union guest_slot map_buffer(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct buffer *buffer = var_object(arguments[0].i32, VAR_BUFFER);
    return slot_i32(buffer ? buffer->address : 0);
}

static irt_function *const var_1_0[] = {add_reference, release, from_utf8_1_0, to_utf8};
static irt_function *const var[] = {add_reference, release,     from_utf8,
                                    to_utf8,       to_resource, from_resource};
// A buffer stays mapped for as long as it lives.
static irt_function *const array_buffer[] = {create_buffer, byte_length, map_buffer, always_zero};

const struct irt_interface pepper_var[] = {
    {"PPB_Var;1.0", var_1_0, COUNT_OF(var_1_0)},
    {"PPB_Var;1.1", var, 4},
    {"PPB_Var;1.2", var, COUNT_OF(var)},
    {"PPB_VarArrayBuffer;1.0", array_buffer, COUNT_OF(array_buffer)},
    {0},
};
