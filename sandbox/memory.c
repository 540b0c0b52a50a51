// All of the guest's address space is always mapped, without access where the guest has nothing,
// so the kernel never puts anything of the runtime's there.
#include "sandbox/memory.h"

#include "sandbox/control.h"
#include "sandbox/processor.h"

#include <pthread.h>
#include <string.h>

#define PAGE_COUNT ((uint32_t)(GUEST_MEMORY_END / GUEST_PAGE_SIZE))
#define USABLE_END (PAGE_COUNT - 1)
#define HUGE_PAGE_SIZE (UINT64_C(2) * MIB)
#define RESERVATION_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

// A free page's state is 0. Any other has this, with PROT_READ and PROT_WRITE.
#define IN_USE 0x80

// Checks read the states without the lock: a stale answer is no worse than a change just after it.
static uint8_t states[PAGE_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t usable_start, lowest_free;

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

// The first fit, which keeps addresses low and page tables few.
static bool find_free(struct pages *pages)
{
    for (uint32_t page = lowest_free; page + pages->count <= USABLE_END;) {
        const uint8_t *hole = memchr(states + page, 0, USABLE_END - page);
        if (!hole)
            break;
        pages->first = (uint32_t)(hole - states);
        if (page == lowest_free)
            lowest_free = pages->first;
        for (page = pages->first; page < USABLE_END && states[page] == 0;)
            if (++page - pages->first == pages->count)
                return true;
    }
    return false;
}

static int release(struct pages pages)
{
    if (mmap(start_of(pages), size_of(pages), PROT_NONE, RESERVATION_FLAGS | MAP_FIXED, -1, 0) ==
        MAP_FAILED)
        return errno;
    refund_memory((uint64_t)count_in_use(pages) * GUEST_PAGE_SIZE);
    memset(states + pages.first, 0, pages.count);
    if (pages.first < lowest_free)
        lowest_free = pages.first;
    return 0;
}

// The ends are left out, because an allocator's header or a thread's stack touches only those.
static void advise_huge_pages(struct pages pages)
{
    uint64_t start = (uintptr_t)start_of(pages);
    uint64_t first = align_up(start + 1, HUGE_PAGE_SIZE);
    uint64_t last = (start + size_of(pages) - GUEST_PAGE_SIZE) & ~(HUGE_PAGE_SIZE - 1);
    if (first < last)
        madvise((void *)(uintptr_t)first, (size_t)(last - first), MADV_HUGEPAGE);
}

static int place(struct pages pages, const struct mapping *mapping)
{
    if (size_of(pages) == 0)
        return EINVAL;
    if (!charge_memory((uint64_t)(pages.count - count_in_use(pages)) * GUEST_PAGE_SIZE))
        return ENOMEM;
    memset(states + pages.first, IN_USE | mapping->protection, pages.count);
    bool from_file = mapping->from_file;
    int flags = !from_file ? RESERVATION_FLAGS : mapping->shared ? MAP_SHARED : MAP_PRIVATE;
    if (mmap(start_of(pages), size_of(pages), mapping->protection, flags | MAP_FIXED,
             from_file ? mapping->descriptor : -1, from_file ? mapping->offset : 0) == MAP_FAILED) {
        int error = errno;
        release(pages); // a failure can leave a hole
        return error;
    }
    if (!from_file && !mapping->sparse && mapping->protection & PROT_WRITE)
        advise_huge_pages(pages);
    return 0;
}

static bool is_free(struct pages pages)
{
    return is_usable(pages) && count_in_use(pages) == 0;
}

int memory_map(const struct mapping *mapping, uint32_t *address)
{
    struct pages pages = pages_at(mapping->address, mapping->size);
    if (pages.count == 0 ||
        (mapping->fixed && (mapping->address % GUEST_PAGE_SIZE != 0 || !is_usable(pages))))
        return EINVAL;
    pthread_mutex_lock(&lock);
    bool found = mapping->fixed || is_free(pages) || find_free(&pages);
    int error = found ? place(pages, mapping) : ENOMEM;
    pthread_mutex_unlock(&lock);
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

int memory_protect(uint32_t address, uint32_t size, int protection)
{
    struct pages pages = pages_at(address, size);
    if (address % GUEST_PAGE_SIZE != 0)
        return EINVAL;
    int error = 0;
    pthread_mutex_lock(&lock);
    if (!is_usable(pages) || count_in_use(pages) != pages.count)
        error = EACCES;
    else if (mprotect(start_of(pages), size_of(pages), protection) != 0)
        error = errno;
    else
        memset(states + pages.first, IN_USE | protection, pages.count);
    pthread_mutex_unlock(&lock);
    return error;
}

uint32_t memory_allocate(uint32_t size)
{
    uint32_t address = 0;
    memory_map(&(struct mapping){.size = size, .protection = PROT_READ | PROT_WRITE}, &address);
    return address;
}

bool memory_allocate_at(uint32_t address, uint32_t size)
{
    struct pages pages = pages_at(address, size);
    pthread_mutex_lock(&lock);
    bool placed = is_free(pages) &&
                  place(pages, &(struct mapping){.protection = PROT_READ | PROT_WRITE}) == 0;
    pthread_mutex_unlock(&lock);
    return placed;
}

void memory_start(uint32_t first_usable)
{
    void *start = (void *)(uintptr_t)GUEST_PAGE_SIZE;
    if (mmap(start, (size_t)(RESERVATION_END - GUEST_PAGE_SIZE), PROT_NONE,
             RESERVATION_FLAGS | MAP_FIXED_NOREPLACE, -1, 0) != start)
        end_with_errno("reserve the guest's address space");
    usable_start = lowest_free = first_usable / GUEST_PAGE_SIZE;
}
