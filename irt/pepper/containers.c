// Arrays and dictionaries, and their interfaces: PPB_VarArray and PPB_VarDictionary.
#include "irt/pepper/function.h"
#include "sandbox/control.h"

#include <search.h>
#include <string.h>

// tsearch allocates a node for each member: three pointers, and malloc's header.
#define NODE_COST (4 * sizeof(void *))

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
    for (uint32_t index = count; index < array->count; index++)
        value_release(array->items[index]);
    for (uint32_t index = array->count; index < count; index++)
        array->items[index] = UNDEFINED_VALUE;
    array->count = count;
    return true;
}

static void destroy_array(void *object)
{
    struct array *array = object;
    array_resize(array, 0);
    record_free(array->items);
}

static void destroy_member(void *pointer)
{
    struct member *member = pointer;
    object_release(member->key);
    value_release(member->value);
    record_free(member);
    refund_memory(NODE_COST);
}

static void destroy_dictionary(void *object)
{
    tdestroy(((struct dictionary *)object)->members, destroy_member);
}

static const struct object_class array_class = {
    .size = sizeof(struct array), .var_type = VAR_ARRAY, .destroy = destroy_array};
static const struct object_class dictionary_class = {
    .size = sizeof(struct dictionary), .var_type = VAR_DICTIONARY, .destroy = destroy_dictionary};

struct value array_new(void)
{
    return value_of_object(object_try(&array_class));
}

bool array_set(struct array *array, uint32_t index, struct value value)
{
    if (index >= ARRAY_LENGTH_LIMIT)
        return false;
    if (index >= array->count && !array_resize(array, index + 1))
        return false;
    value_replace(&array->items[index], value);
    return true;
}

struct value dictionary_new(void)
{
    return value_of_object(object_try(&dictionary_class));
}

static int compare_members(const void *left_member, const void *right_member)
{
    const struct string *left = ((const struct member *)left_member)->key;
    const struct string *right = ((const struct member *)right_member)->key;
    uint32_t shorter = left->size < right->size ? left->size : right->size;
    int order = memcmp(left->text, right->text, shorter);
    if (order != 0 || left->size == right->size)
        return order;
    return left->size < right->size ? -1 : 1;
}

static struct member *find_member(const struct dictionary *dictionary, struct string *key)
{
    if (!dictionary || !key)
        return NULL;
    struct member **found =
        tfind(&(struct member){.key = key}, &dictionary->members, compare_members);
    return found ? *found : NULL;
}

// Null if there is no room.
static struct member *add_member(struct dictionary *dictionary, struct string *key)
{
    struct member *member = record_try(sizeof *member);
    if (!member || !charge_memory(NODE_COST)) {
        record_free(member);
        return NULL;
    }
    member->key = object_hold(key);
    must_have(tsearch(member, &dictionary->members, compare_members));
    dictionary->count++;
    return member;
}

bool dictionary_set(struct dictionary *dictionary, struct string *key, struct value value)
{
    struct member *member = find_member(dictionary, key);
    if (!member)
        member = add_member(dictionary, key);
    if (member)
        value_replace(&member->value, value);
    return member != NULL;
}

// twalk calls its visit between a node's two children "postorder".
static void collect_member(const void *node, VISIT visit, void *cursor)
{
    const struct member ***next = cursor;
    if (visit == postorder || visit == leaf) {
        **next = *(const struct member *const *)node;
        (*next)++;
    }
}

const struct member **dictionary_members(const struct dictionary *dictionary)
{
    const struct member **members = record_new(dictionary->count * sizeof *members);
    const struct member **next = members;
    twalk_r(dictionary->members, collect_member, &next);
    return members;
}

// Modules do not check what Create gives, since in Chrome it could not fail.
static struct value must_be_made(struct value container)
{
    if (container.type == VAR_NULL)
        end_for_lack_of_memory();
    return container;
}

static PEPPER_FUNCTION(struct value, create_array)
{
    return must_be_made(array_new());
}

static PEPPER_FUNCTION(struct value, get_item, struct array *array, uint32_t index)
{
    if (!array || index >= array->count)
        return UNDEFINED_VALUE;
    return value_hold(array->items[index]);
}

static PEPPER_FUNCTION(bool, set_item, struct array *array, uint32_t index, struct value value)
{
    if (!array || value.is_invalid)
        return false;
    return array_set(array, index, value);
}

static PEPPER_FUNCTION(uint32_t, get_length, struct array *array)
{
    return array ? array->count : 0;
}

static PEPPER_FUNCTION(bool, set_length, struct array *array, uint32_t length)
{
    return array ? array_resize(array, length) : false;
}

static PEPPER_FUNCTION(struct value, create_dictionary)
{
    return must_be_made(dictionary_new());
}

static PEPPER_FUNCTION(struct value, get_member, struct dictionary *dictionary, struct string *key)
{
    const struct member *member = find_member(dictionary, key);
    return member ? value_hold(member->value) : UNDEFINED_VALUE;
}

static PEPPER_FUNCTION(bool, set_member, struct dictionary *dictionary, struct string *key,
                       struct value value)
{
    if (!dictionary || !key || value.is_invalid)
        return false;
    if (!dictionary_set(dictionary, key, value))
        end_for_lack_of_memory();
    return true;
}

static PEPPER_FUNCTION(void, delete_member, struct dictionary *dictionary, struct string *key)
{
    struct member *member = find_member(dictionary, key);
    if (!member)
        return;
    tdelete(member, &dictionary->members, compare_members);
    dictionary->count--;
    destroy_member(member);
}

static PEPPER_FUNCTION(bool, has_key, struct dictionary *dictionary, struct string *key)
{
    return find_member(dictionary, key) != NULL;
}

static PEPPER_FUNCTION(struct value, get_keys, struct dictionary *dictionary)
{
    if (!dictionary)
        return NULL_VALUE;
    struct value keys = must_be_made(array_new());
    if (!array_resize(keys.array, dictionary->count)) {
        value_release(keys);
        return NULL_VALUE;
    }
    const struct member **members = dictionary_members(dictionary);
    for (uint32_t index = 0; index < dictionary->count; index++)
        array_set(keys.array, index, value_of_object(members[index]->key));
    record_free(members);
    return keys;
}

static irt_function *const array_functions[] = {create_array, get_item, set_item, get_length,
                                                set_length};
static irt_function *const dictionary_functions[] = {create_dictionary, get_member, set_member,
                                                     delete_member,     has_key,    get_keys};

const struct irt_interface pepper_containers[] = {
    {"PPB_VarArray;1.0", array_functions, COUNT_OF(array_functions)},
    {"PPB_VarDictionary;1.0", dictionary_functions, COUNT_OF(dictionary_functions)},
    {0},
};
