// Counted objects that a guest names by id: resources, and the vars that are references.
//
// One lock guards all of Pepper's state. Every interface function takes it, and lets go of it only
// to wait or to call the guest. Functions in irt/pepper/ expect it held unless they say otherwise.
#pragma once

#include "irt/pepper/abi.h"
#include "irt/pepper/records.h"

void pepper_lock(void);
void pepper_unlock(void);

static inline void unlock_at_scope_end(const bool *held)
{
    (void)held;
    pepper_unlock();
}

// Takes the lock until the end of the block.
#define HOLD_LOCK                                                                                  \
    __attribute__((cleanup(unlock_at_scope_end))) const bool lock_held = (pepper_lock(), true)

struct object_class {
    size_t size;
    enum var_type var_type;        // VAR_UNDEFINED for a resource
    void (*destroy)(void *object); // releases what it holds; may be null
    // Called on the guest's thread once that has released its last reference to a resource. Unlike
    // `destroy`, it can call the guest. It may be null.
    void (*abandon)(void *object);
};

// The first member of every object. The guest's references are counted apart from ours, so that a
// guest that releases too often cannot free what a container or a queue still holds.
struct object {
    const struct object_class *class;
    struct object *next_dying;
    bool is_dying;
    uint32_t id;
    uint32_t references; // ours, plus one if the guest has any
    uint32_t guest_references;
    uint32_t pending;    // operations that were begun on it, and whose callbacks have yet to run
    uint32_t generation; // changing this makes those callbacks report PP_ABORTED
};

// A zeroed object with one reference, which is the caller's. If there is no room, the first returns
// null and the second ends the run.
void *object_try(const struct object_class *class);
__attribute__((returns_nonnull)) void *object_new(const struct object_class *class);

// Both allow null. No object is destroyed until the lock is let go. So an object that a function
// has found stays valid whatever the function releases, and can even be held again.
void *object_hold(void *object);
void object_release(void *object);

// Null for an id that is stale, or not of that kind.
struct object *object_by_id(uint64_t id);
void *object_find(pp_resource id, const struct object_class *class);
struct object *resource_find(pp_resource id);

// Gives the guest one more reference, and returns the id. Null gives 0.
uint32_t object_share(void *object);
// The same, in exchange for the caller's reference.
uint32_t object_give(void *object);
void object_release_for_guest(struct object *object);

// What most Create functions do: gives the guest a new object, or 0 if the instance is not ours.
pp_resource resource_create(pp_instance instance, const struct object_class *class);
