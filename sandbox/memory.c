// The kernel must never put anything of the sandbox's own where a guest can address it. So all of
// the guest's address space is reserved: it stays mapped, without access where the guest has
// nothing. That would not fit in a `ulimit -v`, but such a limit can make it needless.
#include "sandbox/memory.h"

#include "sandbox/control.h"
#include "sandbox/holes.h"
#include "sandbox/huge_pages.h"
#include "sandbox/processor.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>

#define PAGE_COUNT ((uint32_t)(GUEST_MEMORY_END / GUEST_PAGE_SIZE))
#define USABLE_END (PAGE_COUNT - 1)
#define RESERVATION_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

// In the results of this file's static functions, beside the error numbers.
#define PAST_THE_LIMIT (-1)

// A free page's state is 0. Any other has this, with PROT_READ and PROT_WRITE.
#define IN_USE 0x80

// Checks read the states without the lock: a stale answer is no worse than a change just after it.
static uint8_t states[PAGE_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t usable_start;
static bool is_reserved;

struct pages {
    uint32_t first, count;
};

static void *start_of(struct pages pages)
{
    return (void *)((uintptr_t)pages.first * GUEST_PAGE_SIZE);
}

static size_t size_of(struct pages pages)
{
    return (size_t)pages.count * GUEST_PAGE_SIZE;
}

static struct pages pages_at(uint32_t address, uint32_t size)
{
    return (struct pages){address / GUEST_PAGE_SIZE,
                          (uint32_t)(align_up(size, GUEST_PAGE_SIZE) / GUEST_PAGE_SIZE)};
}

static bool is_usable(struct pages pages)
{
    return pages.first >= usable_start && pages.first + pages.count <= USABLE_END;
}

static bool allows(uint32_t page, int access)
{
    return __atomic_load_n(&states[page], __ATOMIC_RELAXED) & access;
}

static void *checked(uint32_t address, uint64_t size, int access)
{
    static char nothing;
    if (size == 0)
        return &nothing;
    if (size > GUEST_MEMORY_END || address > GUEST_MEMORY_END - size)
        return NULL;
    uint32_t last = (uint32_t)(address + size - 1) / GUEST_PAGE_SIZE;
    for (uint32_t page = address / GUEST_PAGE_SIZE; page <= last; page++)
        if (!allows(page, access))
            return NULL;
    return (void *)(uintptr_t)address;
}

const void *guest_readable(uint32_t address, uint64_t size)
{
    return checked(address, size, PROT_READ | PROT_WRITE); // as the processors have it
}

void *guest_writable(uint32_t address, uint64_t size)
{
    return checked(address, size, PROT_WRITE);
}

bool guest_read(uint32_t address, void *to, size_t size)
{
    const void *from = guest_readable(address, size);
    if (from && size > 0)
        memmove(to, from, size);
    return from;
}

bool guest_write(uint32_t address, const void *from, size_t size)
{
    void *to = guest_writable(address, size);
    if (to && size > 0)
        memmove(to, from, size);
    return to;
}

int guest_read_string(uint32_t address, char *to, size_t capacity)
{
    for (size_t length = 0; length < capacity; length++) {
        const volatile char *from = guest_readable(address++, 1);
        if (!from)
            return EFAULT;
        if ((to[length] = *from) == 0)
            return 0;
    }
    return ENAMETOOLONG;
}

uint32_t memory_writable_from(uint32_t top)
{
    while (top > 0 && guest_writable(top - 1, 1))
        top = (top - 1) / GUEST_PAGE_SIZE * GUEST_PAGE_SIZE;
    return top;
}

static uint32_t count_in_use(struct pages pages)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < pages.count; index++)
        count += states[pages.first + index] != 0;
    return count;
}

static void set_state(struct pages pages, int state)
{
    memset(states + pages.first, state, pages.count);
    holes_mark(pages.first, pages.count, state != 0);
}

static bool vacate(struct pages pages)
{
    if (!is_reserved)
        return munmap(start_of(pages), size_of(pages)) == 0;
    return mmap(start_of(pages), size_of(pages), PROT_NONE, RESERVATION_FLAGS | MAP_FIXED, -1, 0) !=
           MAP_FAILED;
}

static int release(struct pages pages)
{
    huge_pages_forget(pages.first, pages.count);
    if (!vacate(pages))
        return errno;
    refund_memory((uint64_t)count_in_use(pages) * GUEST_PAGE_SIZE);
    set_state(pages, 0);
    return 0;
}

static int place(struct pages pages, const struct mapping *mapping)
{
    if (!try_to_charge_memory((uint64_t)(pages.count - count_in_use(pages)) * GUEST_PAGE_SIZE))
        return PAST_THE_LIMIT;
    set_state(pages, IN_USE | mapping->protection);
    huge_pages_forget(pages.first, pages.count);
    bool from_file = mapping->from_file;
    int flags = !from_file ? RESERVATION_FLAGS : mapping->shared ? MAP_SHARED : MAP_PRIVATE;
    if (mmap(start_of(pages), size_of(pages), mapping->protection, flags | MAP_FIXED,
             from_file ? mapping->descriptor : -1, from_file ? mapping->offset : 0) == MAP_FAILED) {
        int error = errno;
        release(pages); // a failure can leave a hole
        return error;
    }
    bool may_be_huge = !from_file && mapping->protection & PROT_WRITE;
    if (may_be_huge && mapping->use == USE_DENSE)
        huge_pages_grant(pages.first, pages.count);
    if (may_be_huge && mapping->use == USE_UNKNOWN)
        huge_pages_watch(pages.first, pages.count);
    return 0;
}

static bool is_free(struct pages pages)
{
    return is_usable(pages) && count_in_use(pages) == 0;
}

enum placement {
    OVER_ANYTHING,
    ONLY_IF_FREE,
    ANYWHERE // there if that is free, or else at the first fit, which keeps page tables few
};

static int try_to_map(struct pages *pages, enum placement placement, const struct mapping *mapping)
{
    pthread_mutex_lock(&lock);
    bool has_place = placement == OVER_ANYTHING || is_free(*pages);
    if (!has_place && placement == ANYWHERE)
        has_place = holes_find(pages->count, &pages->first);
    int error = has_place ? place(*pages, mapping) : ENOMEM;
    pthread_mutex_unlock(&lock);
    return error;
}

static int map(struct pages *pages, enum placement placement, const struct mapping *mapping)
{
    int error = try_to_map(pages, placement, mapping);
    if ((error == PAST_THE_LIMIT || error == ENOMEM) && !mapping->optional) {
        reclaim_memory();
        error = try_to_map(pages, placement, mapping);
        if (error == PAST_THE_LIMIT)
            note_memory_limit_hit();
    }
    return error == PAST_THE_LIMIT ? ENOMEM : error;
}

int memory_map(const struct mapping *mapping, uint32_t *address)
{
    struct pages pages = pages_at(mapping->address, mapping->size);
    if (pages.count == 0 ||
        (mapping->fixed && (mapping->address % GUEST_PAGE_SIZE != 0 || !is_usable(pages))))
        return EINVAL;
    int error = map(&pages, mapping->fixed ? OVER_ANYTHING : ANYWHERE, mapping);
    if (!error)
        *address = pages.first * GUEST_PAGE_SIZE;
    return error;
}

int memory_unmap(uint32_t address, uint32_t size)
{
    struct pages pages = pages_at(address, size);
    if (pages.count == 0 || address % GUEST_PAGE_SIZE != 0 || !is_usable(pages))
        return EINVAL;
    pthread_mutex_lock(&lock);
    int error = release(pages);
    pthread_mutex_unlock(&lock);
    return error;
}

static int protect(struct pages pages, int protection)
{
    if (!is_usable(pages) || count_in_use(pages) != pages.count)
        return EACCES;
    if (!(protection & PROT_WRITE))
        huge_pages_forget(pages.first, pages.count);
    if (mprotect(start_of(pages), size_of(pages), protection) != 0)
        return errno;
    memset(states + pages.first, IN_USE | protection, pages.count);
    return 0;
}

int memory_protect(uint32_t address, uint32_t size, int protection)
{
    if (address % GUEST_PAGE_SIZE != 0)
        return EINVAL;
    pthread_mutex_lock(&lock);
    int error = protect(pages_at(address, size), protection);
    pthread_mutex_unlock(&lock);
    return error;
}

uint32_t memory_allocate(uint32_t size)
{
    uint32_t address = 0;
    struct mapping mapping = {.size = size, .protection = PROT_READ | PROT_WRITE, .use = USE_DENSE};
    memory_map(&mapping, &address);
    return address;
}

bool memory_allocate_at(uint32_t address, uint32_t size)
{
    struct pages pages = pages_at(address, size);
    const struct mapping mapping = {.protection = PROT_READ | PROT_WRITE};
    return pages.count > 0 && map(&pages, ONLY_IF_FREE, &mapping) == 0;
}

// The kernel fills the address space from the top, with first fit. However the holes fall, mappings
// that never add up to more than a limit then stay within a few dozen times that limit of the
// first. With 47 bits of address, and a limit of some gigabytes, that is nowhere near the guest.
static bool kernel_stays_away(void)
{
    const uint64_t widest_spread = 128;
    uint64_t first_mapping = (uintptr_t)control_settings();
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && first_mapping > RESERVATION_END &&
           limit.rlim_cur < (first_mapping - RESERVATION_END) / widest_spread;
}

// The limit on the stack decides where the kernel starts to map things. With 32 bits, a high limit
// puts them in the guest's place, and the first of them are there before main.
void memory_clear_the_way(char **argv)
{
    const rlim_t highest_limit = 256 * (rlim_t)MIB;
    struct rlimit limit;
    if (sizeof(void *) == 8 || getrlimit(RLIMIT_STACK, &limit) != 0 ||
        limit.rlim_cur <= highest_limit)
        return;
    limit.rlim_cur = highest_limit;
    if (setrlimit(RLIMIT_STACK, &limit) == 0)
        execv(argv[0], argv); // if it fails, memory_start says what is in the way
}

void memory_start(uint32_t first_usable)
{
    void *start = (void *)(uintptr_t)GUEST_PAGE_SIZE;
    size_t size = (size_t)(RESERVATION_END - GUEST_PAGE_SIZE);
    void *reservation =
        mmap(start, size, PROT_NONE, RESERVATION_FLAGS | MAP_FIXED_NOREPLACE, -1, 0);
    // The kernel looks for anything in the way, which gives EEXIST, before it applies the limit.
    bool is_vacant = reservation == start || (reservation == MAP_FAILED && errno == ENOMEM);
    is_reserved = !is_vacant || !kernel_stays_away();
    if (is_reserved && reservation != start)
        end_with_errno("reserve the guest's address space");
    if (!is_reserved && reservation == start)
        munmap(start, size);
    usable_start = first_usable / GUEST_PAGE_SIZE;
    holes_mark(0, usable_start, true);
    holes_mark(USABLE_END, HOLES_PAGE_COUNT - USABLE_END, true);
}
