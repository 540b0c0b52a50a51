#include "irt/pepper/objects.h"

#include <assert.h>
#include <pthread.h>

#define OBJECT_LIMIT (1U << 30) // half of the ids, so that a free one is always near

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// An object lives in the slot that its id names, modulo the capacity. Ids only go up, and skip
// those whose slot is taken. So a stale id names nothing until the ids wrap round, at 2^31.
static struct {
    struct object **slots;
    uint32_t capacity, count, last_id;
} table;

static struct object *dying; // those that lost their last reference since the lock was taken

static struct object **slot_of(uint64_t id)
{
    return &table.slots[id & (table.capacity - 1)];
}

static bool grow_table(void)
{
    struct object **old = table.slots;
    uint32_t old_capacity = table.capacity;
    uint32_t capacity = old_capacity ? 2 * old_capacity : 256;
    struct object **slots = record_try((uint64_t)capacity * sizeof *slots);
    if (!slots)
        return false;
    table.slots = slots;
    table.capacity = capacity;
    for (uint32_t index = 0; index < old_capacity; index++)
        if (old[index])
            *slot_of(old[index]->id) = old[index];
    record_free(old);
    return true;
}

void *object_try(const struct object_class *class)
{
    if (table.count == OBJECT_LIMIT)
        return NULL;
    if (table.count >= table.capacity / 2 && !grow_table())
        return NULL;
    struct object *object = record_try(class->size);
    if (!object)
        return NULL;
    do
        table.last_id = table.last_id % INT32_MAX + 1;
    while (*slot_of(table.last_id));
    *object = (struct object){.class = class, .id = table.last_id, .references = 1};
    *slot_of(object->id) = object;
    table.count++;
    return object;
}

void *object_new(const struct object_class *class)
{
    return must_have(object_try(class));
}

void *object_hold(void *pointer)
{
    struct object *object = pointer;
    if (object)
        object->references++;
    return object;
}

void object_release(void *pointer)
{
    struct object *object = pointer;
    if (!object)
        return;
    assert(object->references > 0);
    object->references--;
    if (object->references == 0 && !object->is_dying) {
        object->is_dying = true;
        object->next_dying = dying;
        dying = object;
    }
}

// What a dying object releases joins the list, so a chain of any length needs no stack.
static void destroy_unheld_objects(void)
{
    while (dying) {
        struct object *object = dying;
        dying = object->next_dying;
        object->is_dying = false;
        if (object->references > 0) // it was held again
            continue;
        *slot_of(object->id) = NULL;
        table.count--;
        if (object->class->destroy)
            object->class->destroy(object);
        record_free(object);
    }
}

void pepper_lock(void)
{
    pthread_mutex_lock(&lock);
}

void pepper_unlock(void)
{
    destroy_unheld_objects();
    records_settle();
    pthread_mutex_unlock(&lock);
}

struct object *object_by_id(uint64_t id)
{
    struct object *object = table.capacity ? *slot_of(id) : NULL;
    return object && object->id == id ? object : NULL;
}

void *object_find(pp_resource id, const struct object_class *class)
{
    struct object *object = object_by_id(id);
    return object && object->class == class ? object : NULL;
}

struct object *resource_find(pp_resource id)
{
    struct object *object = object_by_id(id);
    return object && object->class->var_type == VAR_UNDEFINED ? object : NULL;
}

uint32_t object_share(void *pointer)
{
    struct object *object = pointer;
    if (!object)
        return 0;
    if (object->guest_references == 0)
        object_hold(object);
    if (object->guest_references < UINT32_MAX)
        object->guest_references++;
    return object->id;
}

uint32_t object_give(void *object)
{
    uint32_t id = object_share(object);
    object_release(object);
    return id;
}

void object_release_for_guest(struct object *object)
{
    if (!object || !object->guest_references)
        return;
    if (--object->guest_references == 0) {
        object->generation++;
        object_release(object);
    }
}

pp_resource resource_create(pp_instance instance, const struct object_class *class)
{
    return instance == THE_INSTANCE ? object_give(object_new(class)) : 0;
}
