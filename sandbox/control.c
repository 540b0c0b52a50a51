#include "sandbox/control.h"

#include "base/status.h"

#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

// What the sandbox keeps for itself under a limit of the system's, so that the guest runs out
// first.
#define OWN_MEMORY (UINT64_C(16) * MIB)

static struct sandbox_control *control;
static struct bytes strings, attributes;
static const char *working_folder;

static uint64_t memory_limit, memory_in_use, thread_count;
static void (*_Atomic reclaimer)(void);
static _Atomic uint32_t spare_threads;
static int (*_Atomic flush_at_ending)(void);

static _Noreturn void refuse_to_start(void)
{
    static const char message[] =
        "pnacl-sandbox: only pnacl-run or libpnacl of version " PNACL_VERSION
        " can start this program\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_FAILED);
}

static struct bytes take_strings(struct bytes *rest, uint64_t count)
{
    struct bytes taken = {rest->data, 0};
    for (; count > 0; count--) {
        const uint8_t *end = memchr(rest->data + taken.size, 0, rest->size - taken.size);
        if (!end)
            refuse_to_start();
        taken.size = (size_t)(end + 1 - rest->data);
    }
    *rest = (struct bytes){rest->data + taken.size, rest->size - taken.size};
    return taken;
}

static void keep_within(__rlimit_resource_t resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    uint64_t left =
        limit.rlim_cur > 2 * OWN_MEMORY ? limit.rlim_cur - OWN_MEMORY : limit.rlim_cur / 2;
    if (left < memory_limit)
        memory_limit = left;
}

void control_start(void)
{
    AUTO_CLOSE int descriptor = SANDBOX_CONTROL_DESCRIPTOR;
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (size < (off_t)sizeof *control)
        refuse_to_start();
    control = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (control == MAP_FAILED || control->settings.version != SANDBOX_PROTOCOL_VERSION ||
        control->settings.strings_size > (size_t)size - sizeof *control)
        refuse_to_start();

    const struct sandbox_settings *settings = &control->settings;
    struct bytes rest = {(const uint8_t *)control->strings, settings->strings_size};
    strings = take_strings(&rest, (uint64_t)settings->argument_count + settings->environment_count);
    attributes = take_strings(&rest, settings->attribute_count);
    working_folder = (const char *)take_strings(&rest, 1).data;

    memory_limit = settings->memory_limit;
    keep_within(RLIMIT_AS);
    keep_within(RLIMIT_DATA);
}

uint64_t control_memory_limit(void)
{
    return memory_limit;
}

const struct sandbox_settings *control_settings(void)
{
    return &control->settings;
}

struct bytes control_strings(void)
{
    return strings;
}

struct bytes control_attributes(void)
{
    return attributes;
}

const char *control_working_folder(void)
{
    return working_folder;
}

struct sandbox_signals *control_signals(void)
{
    return &control->signals;
}

struct pepper_outcome *control_pepper_outcome(void)
{
    return &control->status.pepper;
}

// The shared block's fields are plain integers, which the compiler's built-in atomics accept.
#define LOAD(field) __atomic_load_n(field, __ATOMIC_RELAXED)
#define REPLACE(field, old, new)                                                                   \
    __atomic_compare_exchange_n(field, old, new, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)
#define RAISE_PEAK(peak, value)                                                                    \
    for (__typeof__(*(peak)) old = LOAD(peak); old < (value) && !REPLACE(peak, &old, value);)      \
    continue

// Adds all of `amount` or nothing.
static bool charge(uint64_t *total, uint64_t amount, uint64_t limit, uint64_t *new_total)
{
    uint64_t old = LOAD(total);
    do {
        if (amount > limit - old)
            return false;
        *new_total = old + amount;
    } while (!REPLACE(total, &old, *new_total));
    return true;
}

void note_limit_hit(uint32_t limit)
{
    __atomic_fetch_or(&control->status.limits_hit, limit, __ATOMIC_RELAXED);
}

void note_code_address(const void *image)
{
    control->status.code_address = (uintptr_t)image;
}

bool try_to_charge_memory(uint64_t size)
{
    uint64_t total;
    if (!charge(&memory_in_use, size, memory_limit, &total))
        return false;
    RAISE_PEAK(&control->status.peak_memory, total);
    return true;
}

void control_reclaim_with(void (*reclaim)(void))
{
    reclaimer = reclaim;
}

void reclaim_memory(void)
{
    void (*reclaim)(void) = reclaimer;
    if (reclaim)
        reclaim();
}

void note_memory_limit_hit(void)
{
    if (memory_limit == control->settings.memory_limit)
        note_limit_hit(SANDBOX_HIT_MEMORY);
}

bool charge_memory(uint64_t size)
{
    if (try_to_charge_memory(size))
        return true;
    reclaim_memory();
    if (try_to_charge_memory(size))
        return true;
    note_memory_limit_hit();
    return false;
}

void refund_memory(uint64_t size)
{
    __atomic_fetch_sub(&memory_in_use, size, __ATOMIC_SEQ_CST);
}

uint64_t memory_left(void)
{
    return memory_limit - LOAD(&memory_in_use);
}

void allow_spare_thread(void)
{
    spare_threads = 1;
}

bool charge_thread(void)
{
    uint64_t total;
    if (!charge(&thread_count, 1, control->settings.thread_limit + spare_threads, &total))
        return false;
    RAISE_PEAK(&control->status.peak_threads, (uint32_t)total);
    return true;
}

uint32_t refund_thread(void)
{
    return (uint32_t)__atomic_sub_fetch(&thread_count, 1, __ATOMIC_SEQ_CST);
}

uint32_t live_thread_count(void)
{
    return (uint32_t)__atomic_load_n(&thread_count, __ATOMIC_RELAXED);
}

uint64_t charge_write(uint64_t size)
{
    uint64_t granted, old = LOAD(&control->status.bytes_written);
    do {
        uint64_t left = control->settings.write_limit - old;
        granted = size < left ? size : left;
    } while (!REPLACE(&control->status.bytes_written, &old, old + granted));
    return granted;
}

void refund_write(uint64_t size)
{
    __atomic_fetch_sub(&control->status.bytes_written, size, __ATOMIC_SEQ_CST);
}

bool charge_write_if_room(uint64_t size)
{
    uint64_t total;
    return charge(&control->status.bytes_written, size, control->settings.write_limit, &total);
}

void control_flush_at_ending(int (*flush)(void))
{
    flush_at_ending = flush;
}

struct sandbox_status *begin_ending(enum sandbox_ending ending)
{
    static atomic_flag claimed = ATOMIC_FLAG_INIT;
    static _Thread_local bool is_ending;
    if (is_ending) // a fault while describing the first
        finish_ending();
    if (atomic_flag_test_and_set(&claimed))
        for (;;)
            ppoll(NULL, 0, NULL, NULL);
    is_ending = true;
    control->status.ending = ending;
    return &control->status;
}

void finish_ending(void)
{
    struct sandbox_status *status = &control->status;
    int (*flush)(void) = atomic_exchange(&flush_at_ending, NULL);
    int error = flush ? flush() : 0;
    if (error && status->ending == SANDBOX_EXITED) {
        status->ending = SANDBOX_FAILED;
        snprintf(status->message, sizeof status->message, "cannot write the guest's output: %s",
                 strerrordesc_np(error));
    }
    if (status->ending == SANDBOX_TRAPPED) // gdb shows this status
        _exit(STATUS_TRAPPED);
    _exit(status->ending == SANDBOX_EXITED ? status->exit_status : STATUS_FAILED);
}

void end_with_exit(int status)
{
    begin_ending(SANDBOX_EXITED)->exit_status = status;
    finish_ending();
}

void end_at_write_limit(void)
{
    note_limit_hit(SANDBOX_HIT_WRITE);
    begin_ending(SANDBOX_WRITE_LIMIT);
    finish_ending();
}

void end_with_message(enum sandbox_ending ending, const char *format, ...)
{
    struct sandbox_status *status = begin_ending(ending);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->message, sizeof status->message, format, arguments);
    va_end(arguments);
    finish_ending();
}

void end_with_errno(const char *action)
{
    int cause = errno;
    struct sandbox_status *status = begin_ending(SANDBOX_FAILED);
    status->cause = (uint64_t)cause;
    snprintf(status->message, sizeof status->message, "cannot %s: %s", action,
             strerrordesc_np(cause));
    finish_ending();
}

void end_without_memory(const char *what)
{
    if (control->status.limits_hit & SANDBOX_HIT_MEMORY)
        end_with_message(SANDBOX_REFUSED, "the memory limit leaves no room for %s", what);
    char action[64];
    snprintf(action, sizeof action, "map %s", what);
    errno = ENOMEM;
    end_with_errno(action);
}

void note_forbidden_call(const char *call)
{
    struct sandbox_status *status = begin_ending(SANDBOX_FORBIDDEN_CALL);
    snprintf(status->message, sizeof status->message, "%s", call);
}
