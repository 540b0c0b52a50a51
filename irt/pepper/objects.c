#include "irt/pepper/objects.h"

#include "sandbox/control.h"

#include <malloc.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// An object lives in the slot that its id names, modulo the capacity. Ids only go up, skipping
// those whose slot is taken, so a stale one names nothing until two thousand million more have been
// used.
static struct {
    struct object **slots;
    uint32_t capacity, count, last_id;
} table;

static struct object *dying; // those that lost their last reference since the lock was taken

void *must_have(void *record)
{
    if (!record)
        end_with_message(SANDBOX_FAILED, "the module's Pepper objects do not fit in its memory");
    return record;
}

// Charges what the allocator really gave, since that is what record_free refunds. calloc leaves a
// large record's pages untouched, but for a small one it is slower than malloc.
void *record_try(uint64_t size)
{
    if (size >= PTRDIFF_MAX)
        return NULL;
    bool is_small = size < KIB;
    void *record = is_small ? malloc(size ? (size_t)size : 1) : calloc(1, (size_t)size);
    size_t given = malloc_usable_size(record);
    if (record && charge_memory(given))
        return is_small ? memset(record, 0, given) : record;
    free(record);
    return NULL;
}

void *record_new(size_t size)
{
    return must_have(record_try(size));
}

void *record_resize(void *record, size_t size)
{
    void *moved = record_try(size);
    if (moved && record) {
        size_t old_size = malloc_usable_size(record);
        memcpy(moved, record, old_size < size ? old_size : size);
        record_free(record);
    }
    return moved;
}

char *record_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(record_new(size), text, size);
}

void record_free(void *record)
{
    refund_memory(malloc_usable_size(record));
    free(record);
}

void *record_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 8;
    return must_have(record_resize(items, *capacity * item_size));
}

static struct object **slot_of(uint64_t id)
{
    return &table.slots[id & (table.capacity - 1)];
}

static void grow_table(void)
{
    struct object **old = table.slots;
    uint32_t old_capacity = table.capacity;
    table.capacity = old_capacity ? 2 * old_capacity : 256;
    table.slots = must_have(record_try((uint64_t)table.capacity * sizeof *old));
    for (uint32_t index = 0; index < old_capacity; index++)
        if (old[index])
            *slot_of(old[index]->id) = old[index];
    record_free(old);
}

void *object_new(const struct object_class *class)
{
    if (table.count++ >= table.capacity / 2)
        grow_table();
    do
        table.last_id = table.last_id % INT32_MAX + 1;
    while (*slot_of(table.last_id));
    struct object *object = record_new(class->size);
    *object = (struct object){.class = class, .id = table.last_id, .references = 1};
    return *slot_of(object->id) = object;
}

void *object_hold(void *object)
{
    ((struct object *)object)->references++;
    return object;
}

void object_release(void *pointer)
{
    struct object *object = pointer;
    if (!object || --object->references || object->is_dying)
        return;
    object->is_dying = true;
    object->next_dying = dying;
    dying = object;
}

// What a dying object releases joins the list, so a chain of any length needs no stack.
static void destroy_unheld_objects(void)
{
    while (dying) {
        struct object *object = dying;
        dying = object->next_dying;
        object->is_dying = false;
        if (object->references)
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
    pthread_mutex_unlock(&lock);
}

struct object *object_by_id(uint64_t id)
{
    struct object *object = table.capacity ? *slot_of(id) : NULL;
    return object && object->id == id ? object : NULL;
}

void *object_find(uint32_t id, const struct object_class *class)
{
    struct object *object = object_by_id(id);
    return object && object->class == class ? object : NULL;
}

struct object *resource_find(uint32_t id)
{
    struct object *object = object_by_id(id);
    return object && object->class->var_type == VAR_UNDEFINED ? object : NULL;
}

uint32_t object_share(void *pointer)
{
    struct object *object = pointer;
    if (!object->guest_references)
        object_hold(object);
    if (object->guest_references < UINT32_MAX)
        object->guest_references++;
    return object->id;
}

union guest_slot object_give(void *object)
{
    uint32_t id = object ? object_share(object) : 0;
    object_release(object);
    return slot_i32(id);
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

union guest_slot object_is(uint32_t id, const struct object_class *class)
{
    HOLD_LOCK;
    return slot_i32(object_find(id, class) != NULL);
}
