// Values, which a guest sees as PP_Var. A function that returns a value gives the caller a
// reference to it, and one that takes a value borrows it, unless it says otherwise.
#pragma once

#include "irt/pepper/objects.h"

struct value {
    enum var_type type;
    bool is_invalid; // it is undefined because the guest's var named nothing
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

// Text that has been read, which a long string can point into and so avoid a copy.
struct text_block {
    struct object object;
    char *data; // a record
    size_t size;
};

// Part of a block, followed by a zero byte.
struct slice {
    struct text_block *block;
    char *text;
    size_t size;
};

struct string {
    struct object object;
    char *text;               // valid UTF-8, followed by a zero
    struct text_block *block; // a reference to what the text is in; if null, the text is a record
    uint32_t size;
    guest_address guest_copy; // made when the guest asks for the text, and never read back
};

struct buffer {
    struct object object;
    guest_address address;
    uint32_t size;
};

struct resource_var {
    struct object object;
    struct object *resource; // may be null
};

struct array {
    struct object object;
    struct value *items;
    uint32_t count, capacity;
    bool being_written; // how the JSON writer finds a cycle
};

struct dictionary {
    struct object object;
    void *members; // a tsearch tree, since Chrome lists keys in order
    uint32_t count;
    bool being_written;
};

struct member {
    struct string *key;
    struct value value;
};

#define UNDEFINED_VALUE ((struct value){.type = VAR_UNDEFINED})
#define NULL_VALUE ((struct value){.type = VAR_NULL})

// NULL_VALUE if the object is null.
struct value value_of_object(void *object);

struct value value_hold(struct value value);
void value_release(struct value value);
void value_replace(struct value *place, struct value value);

// Takes over the record.
struct text_block *text_block_new(char *data, size_t size);

// Each function that makes a value gives NULL_VALUE if there is no room for it.

struct value string_new(const void *text, size_t size); // NULL_VALUE too if it is not UTF-8
struct value string_from(const char *text);
struct value string_from_slice(struct slice utf8); // which must not change afterwards
struct value buffer_new(uint32_t size);
struct value resource_var_new(struct object *resource_or_null);

#define ARRAY_LENGTH_LIMIT (1U << 26)
struct value array_new(void);
// Lengthens the array if need be. False if there is no room, or past the limit.
bool array_set(struct array *array, uint32_t index, struct value value);

struct value dictionary_new(void);
// False if there is no room.
bool dictionary_set(struct dictionary *dictionary, struct string *key, struct value value);
// The members in the order of their keys, for record_free.
const struct member **dictionary_members(const struct dictionary *dictionary);

// Borrows what the PP_Var at a guest address names.
struct value var_read(guest_address address);
// The object that it names, or null unless it has that type.
void *var_object(guest_address address, enum var_type type);

// Gives the guest a new reference.
struct pp_var var_share(struct value value);
// Gives the guest the caller's own reference, as a PP_Var at that address.
void var_give(guest_address address, struct value value);
void var_release_for_guest(struct value value);
