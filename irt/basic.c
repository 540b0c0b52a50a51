// Exit, clocks, sleep, facts about the machine, and random bytes.
#include "irt/interface.h"
#include "irt/interruptions.h"
#include "irt/time.h"
#include "sandbox/control.h"
#include "sandbox/guest_clock.h"

#include <sched.h>
#include <sys/random.h>

enum {
    SYSCONF_PROCESSORS = 1,
    SYSCONF_PAGE_SIZE = 2,
    SYSCONF_HAS_FILES = 1 << 24,
    SYSCONF_LISTS_MAPPINGS,
    SYSCONF_IS_PORTABLE,
    SYSCONF_MEMORY_LIMIT = 1 << 25, // our own: in pages, and EINVAL if there is none
};

static void (*_Atomic before_exit)(void);

void irt_before_exit(void (*hook)(void))
{
    before_exit = hook;
}

static IRT_FUNCTION(void, exit_guest, int status)
{
    void (*hook)(void) = before_exit;
    if (hook)
        hook();
    end_with_exit(status & 0xff);
}

// The unit of the fraction is in nanoseconds.
static int store_time(guest_address address, int64_t nanoseconds, int32_t unit)
{
    struct guest_time time = {.seconds = nanoseconds / NANOSECONDS_PER_SECOND,
                              .fraction = (int32_t)(nanoseconds % NANOSECONDS_PER_SECOND) / unit};
    return irt_store(address, &time, sizeof time);
}

// While a timer is set on the process's clock, Linux moves that clock only at each tick. Reading
// this thread's clock brings it up to date.
static int64_t read_clock(clockid_t clock)
{
    if (clock == CLOCK_PROCESS_CPUTIME_ID)
        clock_now(CLOCK_THREAD_CPUTIME_ID);
    return guest_clock_read(clock);
}

static IRT_FUNCTION(int, get_time_of_day, guest_address timeval)
{
    return store_time(timeval, read_clock(CLOCK_REALTIME), 1000);
}

static IRT_FUNCTION(int, get_cpu_time, guest_address microseconds)
{
    return irt_store_u32(microseconds, (uint32_t)(read_clock(CLOCK_PROCESS_CPUTIME_ID) / 1000));
}

// Nothing interrupts a sleep, so nothing remains.
static IRT_FUNCTION(int, sleep_for, guest_address timespec, guest_address remaining_or_null)
{
    int64_t duration, deadline;
    int error = read_guest_timespec(timespec, &duration);
    if (error)
        return error;
    if (duration < 0)
        return EINVAL;
    if (__builtin_add_overflow(guest_clock_now(CLOCK_MONOTONIC), duration, &deadline))
        deadline = NO_DEADLINE;
    _Atomic uint32_t never = 0;
    do
        error = interruptible_wait(&never, 0, CLOCK_MONOTONIC, deadline);
    while (error == 0);
    int64_t remaining = error == EINTR ? deadline - guest_clock_now(CLOCK_MONOTONIC) : 0;
    if (remaining_or_null && store_time(remaining_or_null, remaining > 0 ? remaining : 0, 1) != 0)
        return EFAULT;
    return error == EINTR ? EINTR : 0;
}

static IRT_FUNCTION(int, yield)
{
    sched_yield();
    return 0;
}

static IRT_FUNCTION(int, get_configuration, uint32_t name, guest_address value)
{
    uint64_t page_limit = control_memory_limit() / GUEST_PAGE_SIZE;
    switch (name) {
    case SYSCONF_PROCESSORS: return irt_store_u32(value, control_settings()->processors);
    case SYSCONF_PAGE_SIZE: return irt_store_u32(value, GUEST_PAGE_SIZE);
    case SYSCONF_HAS_FILES:
    case SYSCONF_IS_PORTABLE: return irt_store_u32(value, true);
    case SYSCONF_LISTS_MAPPINGS: return irt_store_u32(value, false);
    case SYSCONF_MEMORY_LIMIT:
        return page_limit <= INT32_MAX ? irt_store_u32(value, (uint32_t)page_limit) : EINVAL;
    default: return EINVAL;
    }
}

// NaCl's four clocks have Linux's numbers.
static bool is_clock(clockid_t clock)
{
    return clock >= 0 && clock <= CLOCK_THREAD_CPUTIME_ID;
}

static IRT_FUNCTION(int, get_resolution, clockid_t clock, guest_address timespec_or_null)
{
    struct timespec resolution;
    if (!is_clock(clock) || clock_getres(clock, &resolution) != 0)
        return EINVAL;
    return timespec_or_null ? store_time(timespec_or_null, resolution.tv_nsec, 1) : 0;
}

static IRT_FUNCTION(int, get_time, clockid_t clock, guest_address timespec)
{
    return is_clock(clock) ? store_time(timespec, read_clock(clock), 1) : EINVAL;
}

// With virtual time a run must repeat, so the bytes are those of SplitMix64, from a fixed seed.
static void fill_predictably(uint8_t *buffer, uint32_t size)
{
    static _Atomic uint64_t state;
    for (uint32_t index = 0; index < size; index++) {
        uint64_t mixed = state += UINT64_C(0x9e3779b97f4a7c15);
        mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
        buffer[index] = (uint8_t)(mixed ^ mixed >> 31);
    }
}

static IRT_FUNCTION(int, get_random_bytes, guest_address address, uint32_t size,
                    guest_address filled)
{
    uint8_t *buffer = guest_writable(address, size);
    if (!buffer)
        return EFAULT;
    if (guest_clock_is_virtual()) {
        fill_predictably(buffer, size);
        return irt_store_u32(filled, size);
    }
    for (uint32_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(getrandom(buffer + done, size - done, 0));
        if (count < 0)
            return errno;
        done += (uint32_t)count;
    }
    return irt_store_u32(filled, size);
}

// It is the real one, since programs that share a folder name their files by it.
static IRT_FUNCTION(int, get_process_id, guest_address id)
{
    return irt_store_u32(id, (uint32_t)getpid());
}

static irt_function *const basic[] = {exit_guest, get_time_of_day, get_cpu_time,
                                      sleep_for,  yield,           get_configuration};

const struct irt_interface irt_basic[] = {
    {"nacl-irt-basic-0.1", basic, COUNT_OF(basic)},
    {"nacl-irt-clock_get-0.1", (irt_function *const[]){get_resolution, get_time}, 2},
    {"nacl-irt-random-0.1", (irt_function *const[]){get_random_bytes}, 1},
    {"nacl-irt-dev-getpid-0.1", (irt_function *const[]){get_process_id}, 1},
    {0},
};
