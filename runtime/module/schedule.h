// Decides, from the samples that sandboxes send, what the JIT optimises next.
#pragma once

#include "image/reader.h"
#include "protocol/jit.h"

// In a record of heat: the optimiser has declined the function, so it is not to be asked again.
#define HEAT_DECLINED UINT32_MAX

struct schedule {
    const struct image *image;
    bool has_spare_processor;
    struct candidate *candidates; // one for each function
    uint32_t *warm;               // the functions that have any heat
    uint32_t warm_count;
    uint64_t sample_count; // of this run
    uint64_t start_cost;   // of the optimiser, in samples
};

// Whether or not this succeeds, schedule_close must follow.
bool schedule_open(struct schedule *schedule, const struct image *image, bool has_spare_processor,
                   struct error *error);
void schedule_close(struct schedule *schedule);

// A record of heat has a count of samples for each function. The first of these takes that of
// earlier runs, and the second adds this run's to one.
void schedule_recall(struct schedule *schedule, const uint32_t *record);
void schedule_record(const struct schedule *schedule, uint32_t *record);

// The sample is hostile.
void schedule_note_sample(struct schedule *schedule, struct jit_sample sample);

// Whether there is enough to gain to start an optimiser for.
bool schedule_needs_optimiser(const struct schedule *schedule);

// Fills in the most promising order, but for its number. False if nothing is worth optimising.
bool schedule_take(struct schedule *schedule, struct jit_order *order);

// The optimiser has answered the order, and any code of its answer is in the image.
void schedule_settle(struct schedule *schedule, const struct jit_order *order);

// An estimate of the time that LLVM takes over an order.
double schedule_seconds_to_compile(const struct schedule *schedule, const struct jit_order *order);

// The time that an order's functions have spent in baseline code, in this run and in earlier ones.
double schedule_seconds_at_stake(const struct schedule *schedule, const struct jit_order *order);
