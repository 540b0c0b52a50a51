// mmap and its kin. NaCl's protection bits have Linux's values.
#include "irt/disk.h"
#include "irt/interface.h"
#include "irt/open_file.h"
#include "sandbox/control.h"
#include "sandbox/processor.h"

#include <pthread.h>
#include <string.h>

enum {
    GUEST_MAP_SHARED = 0x01,
    GUEST_MAP_PRIVATE = 0x02,
    GUEST_MAP_FIXED = 0x10,
    GUEST_MAP_ANONYMOUS = 0x20,
};

// Other mappings grow from the bottom, so the break has the upper half to itself for a long time.
#define BREAK_START ((uint32_t)(GUEST_MEMORY_END / 2))

#define READ_AND_WRITE ((uint32_t)(PROT_READ | PROT_WRITE))

static int map_file(struct mapping *mapping, uint32_t number, uint32_t *address)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    if (!file)
        return EBADF;
    if (file->kind == FILE_DEVICE && file->device == BROKER_ZERO)
        return memory_map(mapping, address);
    uint64_t charged;
    int error =
        file_pay_for_mapping(file, mapping->offset, mapping->size, mapping->shared, &charged);
    if (error)
        return error;
    mapping->from_file = true;
    mapping->descriptor = file->descriptor;
    error = memory_map(mapping, address);
    if (error) {
        refund_write(charged);
        disk_count(charged, 0); // or else the refunded bytes could pay for disk
    }
    return error;
}

// `place` holds the address that is wanted, and gets the one that is used.
static int map_as(guest_address place, uint32_t size, uint32_t protection, uint32_t flags,
                  uint32_t descriptor, int64_t offset)
{
    uint32_t address;
    struct mapping mapping = {
        .size = size,
        .protection = (int)(protection & READ_AND_WRITE),
        .fixed = flags & GUEST_MAP_FIXED,
        .shared = flags & GUEST_MAP_SHARED,
        .offset = offset,
    };
    if (!guest_writable(place, sizeof address) ||
        !guest_read(place, &mapping.address, sizeof mapping.address))
        return EFAULT;
    bool is_private = flags & GUEST_MAP_PRIVATE;
    if ((protection & PROT_EXEC) || mapping.shared == is_private || offset < 0 ||
        offset % GUEST_PAGE_SIZE != 0)
        return EINVAL;
    int error = flags & GUEST_MAP_ANONYMOUS ? memory_map(&mapping, &address)
                                            : map_file(&mapping, descriptor, &address);
    return error ? error : irt_store_u32(place, address);
}

static IRT_FUNCTION(int, map, guest_address place, uint32_t size, uint32_t protection,
                    uint32_t flags, uint32_t descriptor, int64_t offset)
{
    return map_as(place, size, protection, flags, descriptor, offset);
}

// The first version ignored PROT_EXEC.
static IRT_FUNCTION(int, map_ignoring_execute, guest_address place, uint32_t size,
                    uint32_t protection, uint32_t flags, uint32_t descriptor, int64_t offset)
{
    return map_as(place, size, protection & ~(uint32_t)PROT_EXEC, flags, descriptor, offset);
}

static IRT_FUNCTION(int, unmap, guest_address address, uint32_t size)
{
    return memory_unmap(address, size);
}

static IRT_FUNCTION(int, protect, guest_address address, uint32_t size, uint32_t protection)
{
    if (protection & ~READ_AND_WRITE)
        return EACCES;
    return memory_protect(address, size, (int)protection);
}

static bool move_break(uint32_t from, uint32_t to)
{
    if (to < BREAK_START || to > GUEST_MEMORY_END - GUEST_PAGE_SIZE)
        return false;
    uint32_t old_end = (uint32_t)align_up(from, GUEST_PAGE_SIZE);
    uint32_t new_end = (uint32_t)align_up(to, GUEST_PAGE_SIZE);
    if (new_end > old_end && !memory_allocate_at(old_end, new_end - old_end))
        return false;
    if (new_end < old_end && memory_unmap(new_end, old_end - new_end) != 0)
        return false;
    void *reused = to > from ? guest_writable(from, old_end - from) : NULL;
    if (reused)
        memset(reused, 0, old_end - from);
    return true;
}

// `place` holds the break that is wanted, or null to ask for the present one, which it gets.
static IRT_FUNCTION(int, set_break, guest_address place)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint32_t present = BREAK_START;
    uint32_t wanted;
    if (!guest_read(place, &wanted, sizeof wanted))
        return EFAULT;
    pthread_mutex_lock(&lock);
    if (move_break(present, wanted))
        present = wanted;
    uint32_t result = present;
    pthread_mutex_unlock(&lock);
    return wanted && wanted != result ? ENOMEM : irt_store_u32(place, result);
}

const struct irt_interface irt_memory[] = {
    {"nacl-irt-memory-0.1", (irt_function *const[]){set_break, map_ignoring_execute, unmap}, 3},
    {"nacl-irt-memory-0.2", (irt_function *const[]){set_break, map, unmap, protect}, 4},
    {"nacl-irt-memory-0.3", (irt_function *const[]){map, unmap, protect}, 3},
    {0},
};
