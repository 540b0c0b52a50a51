// mmap and its kin. NaCl's protection bits have Linux's values.
#include "irt/descriptors.h"
#include "irt/interface.h"
#include "sandbox/broker.h"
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

// Linux would also map a device, or a range that starts past the end of a file.
static int check_mappable(const struct open_file *file, int64_t offset)
{
    struct broker_stat stat;
    int error = stat_descriptor(file->descriptor, &stat);
    if (error)
        return error;
    return !S_ISREG(stat.mode) ? ENODEV : offset > stat.size ? EINVAL : 0;
}

static int map_file(struct mapping *mapping, uint32_t number, uint32_t *address)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int error = file ? check_mappable(file, mapping->offset) : EBADF;
    if (error)
        return error;
    // Stores to the file cannot be counted, so all that the mapping could change is.
    bool can_write = file->writable || (!file->path && mapping->protection & PROT_WRITE);
    uint64_t cost = mapping->shared && can_write ? mapping->size : 0;
    if (!charge_write_if_room(cost))
        end_at_write_limit();
    mapping->from_file = true;
    mapping->descriptor = file->descriptor;
    error = memory_map(mapping, address);
    if (error)
        refund_write(cost);
    return error;
}

static union guest_slot map_as(const union guest_slot *arguments, uint32_t protection)
{
    uint32_t flags = arguments[3].i32, address;
    struct mapping mapping = {
        .size = arguments[1].i32,
        .protection = (int)(protection & READ_AND_WRITE),
        .fixed = flags & GUEST_MAP_FIXED,
        .shared = flags & GUEST_MAP_SHARED,
        .offset = (int64_t)arguments[5].i64,
    };
    if (!guest_writable(arguments[0].i32, sizeof address) ||
        !guest_read(arguments[0].i32, &mapping.address, sizeof mapping.address))
        return irt_result(EFAULT);
    if ((protection & PROT_EXEC) || mapping.shared == !!(flags & GUEST_MAP_PRIVATE) ||
        mapping.offset < 0 || mapping.offset % GUEST_PAGE_SIZE != 0)
        return irt_result(EINVAL);
    int error = flags & GUEST_MAP_ANONYMOUS ? memory_map(&mapping, &address)
                                            : map_file(&mapping, arguments[4].i32, &address);
    return error ? irt_result(error) : irt_give_u32(arguments[0].i32, address);
}

// (*address, size, protection, flags, descriptor, i64 offset)
static union guest_slot map(const union guest_slot *arguments)
{
    return map_as(arguments, arguments[2].i32);
}

// The first version ignored PROT_EXEC.
static union guest_slot map_ignoring_execute(const union guest_slot *arguments)
{
    return map_as(arguments, arguments[2].i32 & ~(uint32_t)PROT_EXEC);
}

// (address, size)
static union guest_slot unmap(const union guest_slot *arguments)
{
    return irt_result(memory_unmap(arguments[0].i32, arguments[1].i32));
}

// (address, size, protection)
static union guest_slot protect(const union guest_slot *arguments)
{
    uint32_t protection = arguments[2].i32;
    if (protection & ~READ_AND_WRITE)
        return irt_result(EACCES);
    return irt_result(memory_protect(arguments[0].i32, arguments[1].i32, (int)protection));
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

// (*break). A null asks for the present one.
static union guest_slot set_break(const union guest_slot *arguments)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint32_t present = BREAK_START;
    uint32_t wanted;
    if (!guest_read(arguments[0].i32, &wanted, sizeof wanted))
        return irt_result(EFAULT);
    pthread_mutex_lock(&lock);
    if (move_break(present, wanted))
        present = wanted;
    uint32_t result = present;
    pthread_mutex_unlock(&lock);
    return wanted && wanted != result ? irt_result(ENOMEM) : irt_give_u32(arguments[0].i32, result);
}

const struct irt_interface irt_memory[] = {
    {"nacl-irt-memory-0.1", (irt_function *const[]){set_break, map_ignoring_execute, unmap}, 3},
    {"nacl-irt-memory-0.2", (irt_function *const[]){set_break, map, unmap, protect}, 4},
    {"nacl-irt-memory-0.3", (irt_function *const[]){map, unmap, protect}, 3},
    {0},
};
