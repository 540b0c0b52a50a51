#include "protocol/calls.h"

#include "base/clock.h"
#include "base/common.h"
#include "protocol/guest.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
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

static bool has_turn(struct call_mailbox *mailbox, enum call_side self)
{
    return (atomic_load_explicit(&mailbox->turn, memory_order_acquire) & ~SLEEPER) == self;
}

void mailbox_send(struct call_mailbox *mailbox, enum call_side self,
                  const struct call_message *message)
{
    uint16_t processor = own_processor();
    memcpy(&mailbox->message, message,
           offsetof(struct call_message, words) + message->count * sizeof *message->words);
    atomic_store_explicit(&mailbox->processors[self], processor, memory_order_relaxed);
    if (atomic_exchange(&mailbox->turn, !self) & SLEEPER)
        syscall(SYS_futex, &mailbox->turn, FUTEX_WAKE, 1);
}

void mailbox_interrupt(struct call_mailbox *mailbox, enum call_side side)
{
    mailbox->turn = side;
    syscall(SYS_futex, &mailbox->turn, FUTEX_WAKE, 1);
}

bool mailbox_spin(struct call_mailbox *mailbox, enum call_side self)
{
    // Spinning would only keep the other side from running.
    if (atomic_load_explicit(&mailbox->processors[!self], memory_order_relaxed) == own_processor())
        return has_turn(mailbox, self);
    for (int64_t end = 0;;) {
        for (int spin = 0; spin < SPINS_PER_CLOCK_READING; spin++) {
            if (has_turn(mailbox, self))
                return true;
            relax();
        }
        int64_t now = clock_now(CLOCK_MONOTONIC);
        end = end ? end : now + SPIN_NANOSECONDS;
        if (now >= end)
            return false;
    }
}

bool mailbox_sleep(struct call_mailbox *mailbox, enum call_side self, const _Atomic bool *cancelled,
                   const struct timespec *timeout)
{
    uint32_t turn = atomic_load(&mailbox->turn);
    if ((turn & ~SLEEPER) != self &&
        atomic_compare_exchange_strong(&mailbox->turn, &turn, turn | SLEEPER) &&
        !(cancelled && *cancelled))
        syscall(SYS_futex, &mailbox->turn, FUTEX_WAIT, turn | SLEEPER, timeout);
    return has_turn(mailbox, self);
}

// The reads are volatile so that the compiler cannot repeat one after its result was checked.
void mailbox_read(const struct call_mailbox *mailbox, struct call_message *message)
{
    const volatile struct call_message *shared = &mailbox->message;
    uint16_t count = shared->count;
    message->kind = shared->kind;
    message->count = count < SIGNATURE_WORD_LIMIT ? count : SIGNATURE_WORD_LIMIT;
    message->number = shared->number;
    for (size_t index = 0; index < SIGNATURE_WORD_LIMIT; index++)
        message->words[index] = index < count ? shared->words[index] : 0;
}

void mailbox_read_label(const struct call_mailbox *mailbox, struct call_label *label)
{
    *label = *(const volatile struct call_label *)&mailbox->label;
    label->name[sizeof label->name - 1] = 0;
    label->signature[sizeof label->signature - 1] = 0;
}

// The size and the claim are halves of one word, so that a claim and a trim cannot both succeed.
static uint64_t use_of(uint32_t size, uint32_t claimed)
{
    return (uint64_t)size << 32 | claimed;
}

// The first page at the usual depths is never trimmed, so a short call need not claim it.
static uint32_t always_kept(uint32_t depth)
{
    return depth < 4 ? GUEST_PAGE_SIZE : 0;
}

uint32_t scratch_size(const struct call_mailbox *mailbox, uint32_t depth)
{
    return (uint32_t)(mailbox->scratch_use[depth] >> 32);
}

bool scratch_claim(struct call_mailbox *mailbox, uint32_t depth, uint32_t size)
{
    if (size <= always_kept(depth))
        return true;
    uint64_t use = mailbox->scratch_use[depth];
    uint32_t mapped = (uint32_t)(use >> 32);
    return size <= mapped &&
           atomic_compare_exchange_strong(&mailbox->scratch_use[depth], &use, use_of(mapped, size));
}

void scratch_end_call(struct call_mailbox *mailbox, uint32_t depth)
{
    for (uint32_t level = depth; level <= depth + 1; level++)
        if ((uint32_t)mailbox->scratch_use[level] != 0)
            mailbox->scratch_use[level] &= use_of(UINT32_MAX, 0);
}

void scratch_reset(struct call_mailbox *mailbox, uint32_t depth, uint32_t size, uint32_t claimed)
{
    mailbox->scratch_use[depth] = use_of(size, claimed);
}

uint32_t scratch_trim(struct call_mailbox *mailbox, uint32_t depth)
{
    for (uint64_t use = mailbox->scratch_use[depth];;) {
        uint32_t size = (uint32_t)(use >> 32), claimed = (uint32_t)use;
        uint32_t kept = claimed ? (uint32_t)align_up(claimed, GUEST_PAGE_SIZE) : always_kept(depth);
        if (kept >= size)
            return size;
        if (atomic_compare_exchange_weak(&mailbox->scratch_use[depth], &use, use_of(kept, claimed)))
            return kept;
    }
}
