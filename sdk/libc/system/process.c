// Memory, and what a process may know of itself and its machine.
#include "../memory_limit.h"
#include "../stack.h"
#include "interfaces.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <system_calls.h>

enum {
    IRT_SYSCONF_PROCESSORS = 1,
    IRT_SYSCONF_MEMORY_LIMIT = 1 << 25,
};

// A program that never allocates is linked without malloc.
weak int __malloc_give_back(void)
{
    return 0;
}

unsigned long __nacl_page_limit(void)
{
    int pages;
    return IRT(basic.sysconf, IRT_SYSCONF_MEMORY_LIMIT, &pages) ? -1UL : (unsigned long)pages;
}

long __nacl_mmap_once(void *address, unsigned long size, int protection, int flags, int number,
                      long long offset)
{
    flags &= MAP_SHARED | MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS;
    return IRT(memory.mmap, &address, size, protection, flags, number, offset) ?: (long)address;
}

long __nacl_mmap(void *address, unsigned long size, int protection, int flags, int number,
                 long long offset)
{
    long result = __nacl_mmap_once(address, size, protection, flags, number, offset);
    if (result == -ENOMEM && __malloc_give_back())
        result = __nacl_mmap_once(address, size, protection, flags, number, offset);
    return result;
}

long __nacl_munmap(void *address, unsigned long size)
{
    return IRT(memory.munmap, address, size);
}

long __nacl_mprotect(void *address, unsigned long size, int protection)
{
    return IRT(memory.mprotect, address, size, protection);
}

// Hints can be ignored. The rest change what memory holds, which the IRT cannot do.
long __nacl_madvise(int advice)
{
    return (unsigned)advice <= MADV_WILLNEED || advice == MADV_FREE ? 0 : -EINVAL;
}

long __nacl_exit_group(int status)
{
    __irt.basic.exit(status);
    __builtin_trap();
}

long __nacl_getpid(void)
{
    int process;
    return IRT(process.getpid, &process) ? 1 : process;
}

// The guest sees no other process.
long __nacl_kill(int process, int number, const void *information_or_null)
{
    long own = __nacl_getpid();
    if (process != 0 && process != own && process != -own)
        return -ESRCH;
    return __nacl_send_signal(0, number, information_or_null);
}

long __nacl_getrandom(void *buffer, unsigned long size)
{
    size_t done;
    return IRT(random.get_bytes, buffer, size, &done) ?: (long)done;
}

long __nacl_getaffinity(unsigned long size, unsigned char *processors)
{
    int count;
    long result = IRT(basic.sysconf, IRT_SYSCONF_PROCESSORS, &count);
    if (result)
        return result;
    memset(processors, 0, size);
    for (unsigned i = 0; i < (unsigned)count && i / 8 < size; i++)
        processors[i / 8] |= (unsigned char)(1U << i % 8);
    return (long)size;
}

// The real limits are the host's business. These are the values that a program can plan with.
long __nacl_prlimit(int resource, const struct rlimit *wanted, struct rlimit *current)
{
    rlim_t limit = RLIM_INFINITY;
    switch (resource) {
    case RLIMIT_STACK: limit = __main_stack_size; break;
    case RLIMIT_NOFILE: limit = 1024; break;
    case RLIMIT_CORE:
    case RLIMIT_MEMLOCK: limit = 0; break;
    default: break;
    }
    if ((unsigned)resource >= RLIMIT_NLIMITS)
        return -EINVAL;
    if (wanted && (wanted->rlim_cur != limit || wanted->rlim_max != limit))
        return -EPERM;
    if (current)
        *current = (struct rlimit){limit, limit};
    return 0;
}

// One GiB is the smallest address space that a target gives a guest.
long __nacl_sysinfo(struct sysinfo *information)
{
    *information = (struct sysinfo){.totalram = 1024, .freeram = 1024, .procs = 1};
    information->mem_unit = 1 << 20;
    return 0;
}

long __nacl_uname(struct utsname *names)
{
    *names = (struct utsname){"NaCl", "localhost", "1", "1", "le32", ""};
    return 0;
}
