// What the compiler calls for an atomic object that is too large or too loosely aligned for the
// ABI's operations. The memory order, a last argument, makes no difference under a lock.
#include <lock.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// The compiler reserves these names, so they are given as labels.
void load(size_t size, void *object, void *value, int) __asm__("__atomic_load");
void store(size_t size, void *object, void *value, int) __asm__("__atomic_store");
void exchange(size_t size, void *object, void *value, void *old, int) __asm__("__atomic_exchange");
bool compare_exchange(size_t size, void *object, void *expected, void *desired, int,
                      int) __asm__("__atomic_compare_exchange");
bool is_lock_free(size_t size, void *object) __asm__("__atomic_is_lock_free");

static volatile int *lock_of(const void *object)
{
    static volatile int locks[61];
    return &locks[(uintptr_t)object / 16 % 61];
}

void exchange(size_t size, void *object, void *value, void *old, int order)
{
    (void)order;
    LOCK(lock_of(object));
    for (size_t i = 0; i < size; i++) { // `value` and `old` may be the same
        char previous = ((char *)object)[i];
        if (value)
            ((char *)object)[i] = ((char *)value)[i];
        if (old)
            ((char *)old)[i] = previous;
    }
    UNLOCK(lock_of(object));
}

void load(size_t size, void *object, void *value, int order)
{
    exchange(size, object, NULL, value, order);
}

void store(size_t size, void *object, void *value, int order)
{
    exchange(size, object, value, NULL, order);
}

bool compare_exchange(size_t size, void *object, void *expected, void *desired, int success_order,
                      int failure_order)
{
    (void)success_order, (void)failure_order;
    LOCK(lock_of(object));
    bool is_equal = memcmp(object, expected, size) == 0;
    if (is_equal)
        memcpy(object, desired, size);
    else
        memcpy(expected, object, size);
    UNLOCK(lock_of(object));
    return is_equal;
}

bool is_lock_free(size_t size, void *object)
{
    return size && size <= 8 && !(size & (size - 1)) && (uintptr_t)object % size == 0;
}
