#include "protocol/turn.h"

#include "base/clock.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLEEPER 2U

// Long enough for the other side to wake up, or else two sleepers would never get back in step.
#define SPIN_NANOSECONDS 60000
#define SPINS_PER_CLOCK_READING 64

static void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
    __asm__ volatile("yield");
#endif
}

static uint16_t own_processor(void)
{
    return (uint16_t)(sched_getcpu() + 1);
}

static enum side other_than(enum side side)
{
    return side == SIDE_HOST ? SIDE_SANDBOX : SIDE_HOST;
}

static bool has_turn(struct turn *turn, enum side self)
{
    return (atomic_load_explicit(&turn->holder, memory_order_acquire) & ~SLEEPER) == self;
}

void turn_pass(struct turn *turn, enum side self)
{
    atomic_store_explicit(&turn->processors[self], own_processor(), memory_order_relaxed);
    if (atomic_exchange(&turn->holder, other_than(self)) & SLEEPER)
        syscall(SYS_futex, &turn->holder, FUTEX_WAKE, 1);
}

void turn_interrupt(struct turn *turn, enum side side)
{
    turn->holder = side;
    syscall(SYS_futex, &turn->holder, FUTEX_WAKE, 1);
}

bool turn_spin(struct turn *turn, enum side self)
{
    // On the other side's processor, spinning would only keep that side from running.
    if (atomic_load_explicit(&turn->processors[other_than(self)], memory_order_relaxed) ==
        own_processor())
        return has_turn(turn, self);
    for (int64_t end = 0;;) {
        for (int spin = 0; spin < SPINS_PER_CLOCK_READING; spin++) {
            if (has_turn(turn, self))
                return true;
            relax();
        }
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if (end == 0)
            end = now + SPIN_NANOSECONDS;
        if (now >= end)
            return false;
    }
}

bool turn_sleep(struct turn *turn, enum side self, const _Atomic bool *cancelled,
                const struct timespec *timeout)
{
    uint32_t holder = atomic_load(&turn->holder);
    if ((holder & ~SLEEPER) == self)
        return true;
    bool is_announced = atomic_compare_exchange_strong(&turn->holder, &holder, holder | SLEEPER);
    if (is_announced && !(cancelled && *cancelled))
        syscall(SYS_futex, &turn->holder, FUTEX_WAIT, holder | SLEEPER, timeout);
    return has_turn(turn, self);
}
