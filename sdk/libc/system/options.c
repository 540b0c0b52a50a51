// sysconf, where musl's answers for Linux are not true of a guest.
#include <limits.h>
#include <unistd.h>

long __linux_sysconf(int name); // musl's

long sysconf(int name)
{
    switch (name) {
    case _SC_ASYNCHRONOUS_IO:
    case _SC_MESSAGE_PASSING:
    case _SC_MEMLOCK:
    case _SC_MEMLOCK_RANGE:
    case _SC_SPAWN:
    case _SC_SHELL:
    case _SC_JOB_CONTROL:
    case _SC_IPV6:
    case _SC_RAW_SOCKETS:
    case _SC_THREAD_PRIORITY_SCHEDULING: return -1;
    case _SC_THREAD_STACK_MIN: return PAGESIZE; // a stack is whole pages
    default: return __linux_sysconf(name);
    }
}
