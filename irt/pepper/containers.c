// PPB_VarArray and PPB_VarDictionary.
#include "irt/pepper/var.h"

#include <search.h>
#include <string.h>

static bool array_resize(struct array *array, uint32_t count)
{
    if (count > ARRAY_LENGTH_LIMIT)
        return false;
    if (count > array->capacity) {
        uint32_t capacity = count > 2 * array->count ? count : 2 * array->count;
        struct value *items = record_resize(array->items, capacity * sizeof *items);
        if (!items)
            return false;
        array->items = items;
        array->capacity = capacity;
    }
    // Items past the count are always undefined.
    for (uint32_t index = count; index < array->count; index++) {
        value_release(array->items[index]);
        array->items[index] = UNDEFINED_VALUE;
    }
    array->count = count;
    return true;
}

static void destroy_array(void *object)
{
    struct array *array = object;
    for (uint32_t index = 0; index < array->count; index++)
        value_release(array->items[index]);
    record_free(array->items);
}

static void destroy_entry(void *pointer)
{
    struct member *entry = pointer;
    object_release(entry->key);
    value_release(entry->value);
    record_free(entry);
}

static void destroy_dictionary(void *object)
{
    tdestroy(((struct dictionary *)object)->entries, destroy_entry);
}

static const struct object_class array_class = {sizeof(struct array), VAR_ARRAY, destroy_array};
static const struct object_class dictionary_class = {sizeof(struct dictionary), VAR_DICTIONARY,
                                                     destroy_dictionary};

struct value array_new(void)
{
    return value_of_object(object_new(&array_class));
}

bool array_set(struct array *array, uint32_t index, struct value value)
{
    if (index >= array->count && (index == UINT32_MAX || !array_resize(array, index + 1)))
        return false;
    value_replace(&array->items[index], value);
    return true;
}

struct value dictionary_new(void)
{
    return value_of_object(object_new(&dictionary_class));
}

static int compare_entries(const void *left_entry, const void *right_entry)
{
    const struct string *left = ((const struct member *)left_entry)->key;
    const struct string *right = ((const struct member *)right_entry)->key;
    int order =
        memcmp(left->text, right->text, left->size < right->size ? left->size : right->size);
    return order ? order : (left->size > right->size) - (left->size < right->size);
}

static struct member *find_entry(const struct dictionary *dictionary, struct string *key)
{
    if (!dictionary || !key)
        return NULL;
    struct member **found =
        tfind(&(struct member){.key = key}, &dictionary->entries, compare_entries);
    return found ? *found : NULL;
}

void dictionary_set(struct dictionary *dictionary, struct string *key, struct value value)
{
    struct member *entry = find_entry(dictionary, key);
    if (!entry) {
        entry = record_new(sizeof *entry);
        entry->key = object_hold(key);
        must_have(tsearch(entry, &dictionary->entries, compare_entries));
        dictionary->count++;
    }
    value_replace(&entry->value, value);
}

static void collect_entry(const void *node, VISIT visit, void *cursor)
{
    const struct member ***next = cursor;
    if (visit == postorder || visit == leaf)
        *(*next)++ = *(const struct member *const *)node;
}

const struct member **dictionary_entries(const struct dictionary *dictionary)
{
    const struct member **entries = record_new(dictionary->count * sizeof *entries);
    const struct member **next = entries;
    twalk_r(dictionary->entries, collect_entry, &next);
    return entries;
}

// (*result)
static union guest_slot create_array(const union guest_slot *arguments)
{
    HOLD_LOCK;
    return var_return(arguments[0].i32, array_new());
}

// (*result, *array, index)
static union guest_slot get_item(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct array *array = var_object(arguments[1].i32, VAR_ARRAY);
    uint32_t index = arguments[2].i32;
    bool present = array && index < array->count;
    return var_return(arguments[0].i32,
                      present ? value_hold(array->items[index]) : UNDEFINED_VALUE);
}

// (*array, index, *value)
static union guest_slot set_item(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct array *array = var_object(arguments[0].i32, VAR_ARRAY);
    struct value value;
    return slot_i32(array && var_read(arguments[2].i32, &value) &&
                    array_set(array, arguments[1].i32, value));
}

// (*array)
static union guest_slot get_length(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct array *array = var_object(arguments[0].i32, VAR_ARRAY);
    return slot_i32(array ? array->count : 0);
}

// (*array, length)
static union guest_slot set_length(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct array *array = var_object(arguments[0].i32, VAR_ARRAY);
    if (!array)
        return slot_i32(false);
    object_hold(array); // its last reference may be one of the items that go
    bool resized = array_resize(array, arguments[1].i32);
    object_release(array);
    return slot_i32(resized);
}

// (*result)
static union guest_slot create_dictionary(const union guest_slot *arguments)
{
    HOLD_LOCK;
    return var_return(arguments[0].i32, dictionary_new());
}

// From (*dictionary, *key).
static struct member *named_entry(const union guest_slot *arguments)
{
    return find_entry(var_object(arguments[0].i32, VAR_DICTIONARY),
                      var_object(arguments[1].i32, VAR_STRING));
}

// (*result, *dictionary, *key)
static union guest_slot get_entry(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct member *entry = named_entry(arguments + 1);
    return var_return(arguments[0].i32, entry ? value_hold(entry->value) : UNDEFINED_VALUE);
}

// (*dictionary, *key, *value)
static union guest_slot set_entry(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct dictionary *dictionary = var_object(arguments[0].i32, VAR_DICTIONARY);
    struct string *key = var_object(arguments[1].i32, VAR_STRING);
    struct value value;
    if (!dictionary || !key || !var_read(arguments[2].i32, &value))
        return slot_i32(false);
    dictionary_set(dictionary, key, value);
    return slot_i32(true);
}

// (*dictionary, *key)
static union guest_slot delete_entry(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct dictionary *dictionary = var_object(arguments[0].i32, VAR_DICTIONARY);
    struct member *entry = find_entry(dictionary, var_object(arguments[1].i32, VAR_STRING));
    if (entry) {
        tdelete(entry, &dictionary->entries, compare_entries);
        dictionary->count--;
        destroy_entry(entry);
    }
    return NO_RESULT;
}

// (*dictionary, *key)
static union guest_slot has_key(const union guest_slot *arguments)
{
    HOLD_LOCK;
    return slot_i32(named_entry(arguments) != NULL);
}

// (*result, *dictionary)
static union guest_slot get_keys(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct dictionary *dictionary = var_object(arguments[1].i32, VAR_DICTIONARY);
    struct value keys = array_new();
    if (!dictionary || !array_resize(keys.array, dictionary->count)) {
        value_release(keys);
        return var_return(arguments[0].i32, NULL_VALUE);
    }
    const struct member **entries = dictionary_entries(dictionary);
    for (uint32_t index = 0; index < dictionary->count; index++)
        array_set(keys.array, index, value_of_object(entries[index]->key));
    record_free(entries);
    return var_return(arguments[0].i32, keys);
}

static irt_function *const array_functions[] = {create_array, get_item, set_item, get_length,
                                                set_length};
static irt_function *const dictionary_functions[] = {create_dictionary, get_entry, set_entry,
                                                     delete_entry,      has_key,   get_keys};

const struct irt_interface pepper_containers[] = {
    {"PPB_VarArray;1.0", array_functions, COUNT_OF(array_functions)},
    {"PPB_VarDictionary;1.0", dictionary_functions, COUNT_OF(dictionary_functions)},
    {0},
};
