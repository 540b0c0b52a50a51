// Values, which a guest sees as PP_Var. A function that returns a value gives the caller a
// reference to it, and one that takes a value borrows it, unless it says otherwise.
#pragma once

#include "irt/pepper/objects.h"

struct value {
    enum var_type type;
    union {
        int32_t integer; // a bool too
        double real;
        struct object *object;
        struct string *string;
        struct buffer *buffer;
        struct array *array;
        struct dictionary *dictionary;
    };
};

struct string {
    struct object object;
    char *text; // valid UTF-8, followed by a zero
    uint32_t size;
    uint32_t guest_copy; // made when first asked for, and never read back
};

struct buffer {
    struct object object;
    uint32_t address, size;
};

struct array {
    struct object object;
    struct value *items;
    uint32_t count, capacity;
    bool being_written; // how the JSON writer finds a cycle
};

struct dictionary {
    struct object object;
    void *entries; // a tsearch tree, since Chrome lists keys in order
    uint32_t count;
    bool being_written;
};

struct member {
    struct string *key;
    struct value value;
};

#define UNDEFINED_VALUE ((struct value){.type = VAR_UNDEFINED})
#define NULL_VALUE ((struct value){.type = VAR_NULL})

static inline struct value value_of_object(void *object)
{
    return (struct value){((struct object *)object)->class->var_type, .object = object};
}

struct value value_hold(struct value value);
void value_release(struct value value);
void value_replace(struct value *place, struct value value);

// These give NULL_VALUE if there is no room, or if the text is not UTF-8.
struct value string_new(const void *text, size_t size);
struct value string_from(const char *text);
struct value buffer_new(uint32_t size);

// The resource may be null.
struct value resource_var_new(struct object *resource);

// An array has room for this many items at the most, however much memory there is.
#define ARRAY_LENGTH_LIMIT (1U << 26)
struct value array_new(void);
bool array_set(struct array *array, uint32_t index, struct value value);

struct value dictionary_new(void);
void dictionary_set(struct dictionary *dictionary, struct string *key, struct value value);
// The entries in the order of their keys, for record_free.
const struct member **dictionary_entries(const struct dictionary *dictionary);

// Borrows what the PP_Var at a guest address names. False, and undefined, if it names nothing.
bool var_read(uint32_t address, struct value *value);
// The object that it names, or null unless it has that type.
void *var_object(uint32_t address, enum var_type type);

// These give the guest a reference: a new one, or the caller's own, as a function's result.
struct pp_var var_share(struct value value);
union guest_slot var_return(uint32_t address, struct value value);
void var_release_for_guest(struct value value);
