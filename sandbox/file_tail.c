// The zeros go in only when the guest touches the tail. Programs often map a file and then grow it,
// and zeros that were already there would hide the new part.
#include "sandbox/file_tail.h"

#include "sandbox/memory.h"
#include "sandbox/processor.h"

#include <linux/futex.h>
#include <stdatomic.h>

#define PAGE_COUNT (GUEST_MEMORY_END / GUEST_PAGE_SIZE)

static _Atomic uint32_t filled_pages[PAGE_COUNT / 32]; // a bit for each
static _Atomic bool has_filled_any;

// A system call gives EFAULT where a load would raise a signal. This one never waits.
static bool is_within_file(uintptr_t address)
{
    const int64_t no_time[2] = {0};
    return syscall(SYSCALL_FUTEX, address, FUTEX_WAIT_PRIVATE, UINT32_MAX, no_time) == 0 ||
           errno != EFAULT;
}

bool file_tail_fill(uintptr_t address)
{
    if (address >= GUEST_MEMORY_END || !guest_readable((uint32_t)address, 1))
        return false;
    int saved = errno;
    uint32_t page = (uint32_t)address / GUEST_PAGE_SIZE;
    size_t size = (size_t)getpagesize();
    uintptr_t start = address / size * size;
    int protection = guest_writable((uint32_t)address, 1) ? PROT_READ | PROT_WRITE : PROT_READ;
    // A store inside the file raises SIGBUS too, if the disk is full. That must stay a trap.
    bool is_filled = is_within_file((uintptr_t)page * GUEST_PAGE_SIZE) && !is_within_file(start) &&
                     mmap((void *)start, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                          -1, 0) != MAP_FAILED;
    if (is_filled) {
        filled_pages[page / 32] |= 1U << page % 32;
        has_filled_any = true;
    }
    errno = saved;
    return is_filled;
}

// With an old size of zero, mremap makes a second mapping of the same file, which then replaces the
// whole page in one step. It refuses a private mapping, which need not show later changes.
static void reconnect(uint32_t page)
{
    void *start = (void *)((uintptr_t)page * GUEST_PAGE_SIZE);
    void *copy = mremap(start, 0, GUEST_PAGE_SIZE, MREMAP_MAYMOVE);
    if (copy != MAP_FAILED && mremap(copy, GUEST_PAGE_SIZE, GUEST_PAGE_SIZE,
                                     MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
        munmap(copy, GUEST_PAGE_SIZE);
}

void file_tails_reconnect(void)
{
    if (!has_filled_any || !atomic_exchange(&has_filled_any, false))
        return;
    for (uint32_t word = 0; word < COUNT_OF(filled_pages); word++)
        for (uint32_t bits = filled_pages[word] ? atomic_exchange(&filled_pages[word], 0) : 0; bits;
             bits &= bits - 1)
            reconnect(word * 32 + (uint32_t)__builtin_ctz(bits));
}
