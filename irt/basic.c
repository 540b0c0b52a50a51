// Exit, clocks, sleep, facts about the machine, and random bytes.
#include "irt/interface.h"
#include "irt/time.h"
#include "sandbox/control.h"

#include <sched.h>
#include <sys/random.h>

enum {
    SYSCONF_PROCESSORS = 1,
    SYSCONF_PAGE_SIZE = 2,
    SYSCONF_HAS_FILES = 1 << 24,
    SYSCONF_LISTS_MAPPINGS,
    SYSCONF_IS_PORTABLE,
};

static void (*_Atomic before_exit)(void);

void irt_before_exit(void (*hook)(void))
{
    before_exit = hook;
}

// (status)
static union guest_slot exit_guest(const union guest_slot *arguments)
{
    void (*hook)(void) = before_exit;
    if (hook)
        hook();
    end_with_exit((int)(arguments[0].i32 & 0xff));
}

static union guest_slot give_time(uint32_t address, int64_t nanoseconds, int32_t unit)
{
    struct guest_time time = {.seconds = nanoseconds / NANOSECONDS_PER_SECOND,
                              .fraction = (int32_t)(nanoseconds % NANOSECONDS_PER_SECOND) / unit};
    return irt_give(address, &time, sizeof time);
}

// (*timeval)
static union guest_slot get_time_of_day(const union guest_slot *arguments)
{
    return give_time(arguments[0].i32, clock_now(CLOCK_REALTIME), 1000);
}

// (*microseconds)
static union guest_slot get_cpu_time(const union guest_slot *arguments)
{
    return irt_give_u32(arguments[0].i32, (uint32_t)(clock_now(CLOCK_PROCESS_CPUTIME_ID) / 1000));
}

// (*duration, *remaining). Nothing interrupts a sleep, so nothing remains.
static union guest_slot sleep_for(const union guest_slot *arguments)
{
    int64_t duration, deadline;
    int error = read_guest_timespec(arguments[0].i32, &duration);
    if (error || duration < 0)
        return irt_result(error ? error : EINVAL);
    if (__builtin_add_overflow(clock_now(CLOCK_MONOTONIC), duration, &deadline))
        deadline = NO_DEADLINE;
    _Atomic uint32_t never = 0;
    wait_on(&never, 0, CLOCK_MONOTONIC, deadline);
    return arguments[1].i32 ? give_time(arguments[1].i32, 0, 1) : irt_result(0);
}

static union guest_slot yield(const union guest_slot *arguments)
{
    (void)arguments;
    sched_yield();
    return irt_result(0);
}

// (name, *value)
static union guest_slot get_configuration(const union guest_slot *arguments)
{
    switch (arguments[0].i32) {
    case SYSCONF_PROCESSORS: return irt_give_u32(arguments[1].i32, control_settings()->processors);
    case SYSCONF_PAGE_SIZE: return irt_give_u32(arguments[1].i32, GUEST_PAGE_SIZE);
    case SYSCONF_HAS_FILES:
    case SYSCONF_IS_PORTABLE: return irt_give_u32(arguments[1].i32, true);
    case SYSCONF_LISTS_MAPPINGS: return irt_give_u32(arguments[1].i32, false);
    default: return irt_result(EINVAL);
    }
}

// NaCl's four clocks have Linux's numbers.
static bool is_clock(uint32_t clock)
{
    return clock <= CLOCK_THREAD_CPUTIME_ID;
}

// (clock, *timespec or null)
static union guest_slot get_resolution(const union guest_slot *arguments)
{
    struct timespec resolution;
    if (!is_clock(arguments[0].i32) || clock_getres((clockid_t)arguments[0].i32, &resolution) != 0)
        return irt_result(EINVAL);
    return arguments[1].i32 ? give_time(arguments[1].i32, resolution.tv_nsec, 1) : irt_result(0);
}

// (clock, *timespec)
static union guest_slot get_time(const union guest_slot *arguments)
{
    if (!is_clock(arguments[0].i32))
        return irt_result(EINVAL);
    return give_time(arguments[1].i32, clock_now((clockid_t)arguments[0].i32), 1);
}

// (*buffer, size, *done)
static union guest_slot get_random_bytes(const union guest_slot *arguments)
{
    uint32_t size = arguments[1].i32;
    uint8_t *buffer = guest_writable(arguments[0].i32, size);
    if (!buffer)
        return irt_result(EFAULT);
    for (uint32_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(getrandom(buffer + done, size - done, 0));
        if (count < 0)
            return irt_result(errno);
        done += (uint32_t)count;
    }
    return irt_give_u32(arguments[2].i32, size);
}

// (*pid). It is the real one, since programs that share a folder name their files by it.
static union guest_slot get_process_id(const union guest_slot *arguments)
{
    return irt_give_u32(arguments[0].i32, (uint32_t)getpid());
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
