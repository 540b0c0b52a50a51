#include "protocol/calls.h"

#include "base/common.h"
#include "protocol/guest.h"

#include <stdatomic.h>
#include <string.h>

void mailbox_send(struct call_mailbox *mailbox, enum side self, const struct call_message *message)
{
    memcpy(&mailbox->message, message,
           offsetof(struct call_message, words) + message->count * sizeof *message->words);
    turn_pass(&mailbox->turn, self);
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
