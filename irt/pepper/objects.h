// Counted objects that a guest names by id: resources, and the vars that are references.
//
// One lock guards all of Pepper's state. Every interface function takes it, and lets go of it only
// to wait or to call the guest. Functions in this folder expect it held unless they say otherwise.
#pragma once

#include "irt/pepper/abi.h"

void pepper_lock(void);
void pepper_unlock(void);

static inline void unlock_at_scope_end(const bool *held)
{
    (void)held;
    pepper_unlock();
}
#define HOLD_LOCK                                                                                  \
    __attribute__((cleanup(unlock_at_scope_end))) const bool lock_held = (pepper_lock(), true)

// Memory for records, which the guest cannot address but which counts against its limit.
void *record_new(size_t size);                  // zeroed; the run ends if there is no room
void *record_try(uint64_t size);                // zeroed; null if there is no room
void *record_resize(void *record, size_t size); // null, with the record kept, if there is no room
char *record_text(const char *text);
void record_free(void *record);

// Ends the run if an allocation gave null.
__attribute__((returns_nonnull)) void *must_have(void *record);

// Returns `items`, moved if need be so that it has room for one more than `count`.
void *record_make_room(void *items, size_t count, size_t *capacity, size_t item_size);

struct object_class {
    size_t size;
    enum var_type var_type;        // VAR_UNDEFINED for a resource
    void (*destroy)(void *object); // releases what it holds; may be null
};

// The first member of every object. The guest's references are counted apart, so that no excess of
// releases can free what a container or a queue still holds.
struct object {
    const struct object_class *class;
    struct object *next_dying;
    bool is_dying;
    uint32_t id;
    uint32_t references; // ours, and one for all of the guest's
    uint32_t guest_references;
    uint32_t pending;    // successful operations whose callbacks have yet to run
    uint32_t generation; // a change turns their results into PP_ABORTED
};

// A zeroed object with one reference, which is the caller's.
__attribute__((returns_nonnull)) void *object_new(const struct object_class *class);
void *object_hold(void *object);
// Null is allowed. No object is destroyed until the lock is let go, so one that a function has
// found outlasts whatever the function releases, and can still be held.
void object_release(void *object);

// Null for an id that is stale, or not of that kind.
struct object *object_by_id(uint64_t id);
void *object_find(uint32_t id, const struct object_class *class);
struct object *resource_find(uint32_t id);

// Gives the guest one more reference, and returns the id.
uint32_t object_share(void *object);
// The same, in exchange for the caller's reference. Null gives 0.
union guest_slot object_give(void *object);
void object_release_for_guest(struct object *object);

// The body of each IsSomething function. It takes the lock.
union guest_slot object_is(uint32_t id, const struct object_class *class);
