// A function's heat is the number of samples that have found its baseline code running. Optimising
// it saves time in proportion to its heat, and costs time in proportion to its size. So the
// function with the highest ratio of heat to size goes first.
//
// Optimised code serves only later calls. If most of the heat comes from one call that is still in
// a loop, as in `main` or an interpreter, a loop entry is ordered instead: a copy of the function
// that takes that call over.
#include "runtime/module/schedule.h"

// Costs are in samples too. It happens that LLVM takes about as long over one instruction as
// baseline code takes to earn one sample.
#define SECONDS_PER_SAMPLE 50e-6

enum {
    COST_OF_AN_ORDER = 30,
    COST_OF_STARTING = 170,
    INSTRUCTIONS_VERIFIED_PER_SAMPLE = 600,
    // With a processor to spare, a function is optimised once it has run for this fraction of its
    // cost. Otherwise compiling holds the guest up, and the function must have run for all of it.
    EAGERNESS = 32,
    FEWEST_SAMPLES = 2,
    FEWEST_SAMPLES_OF_A_LONG_CALL = 8,
    BATCH_SIZE = 400, // in instructions: small functions share an order, and its cost
};

struct candidate {
    uint32_t heat;    // that is still to be gained from; that of earlier runs too
    uint32_t samples; // of this run
    uint32_t recent;  // samples since its last order was settled
    struct jit_sample latest;
    bool is_warm, is_ordered, is_declined, declines_loops;
};

enum wish {
    WISH_NOTHING,
    WISH_FUNCTION,
    WISH_LOOP_ENTRY
};

static uint32_t size_of(const struct schedule *schedule, uint32_t function)
{
    return image_progress(schedule->image, function)->instruction_count;
}

static bool is_optimised(const struct schedule *schedule, uint32_t function)
{
    return image_progress(schedule->image, function)->tier == IMAGE_OPTIMISED;
}

bool schedule_open(struct schedule *schedule, const struct image *image, bool has_spare_processor,
                   struct error *error)
{
    uint32_t count = image->header.function_count;
    *schedule = (struct schedule){
        .image = image,
        .has_spare_processor = has_spare_processor,
        .candidates = calloc((size_t)count + 1, sizeof *schedule->candidates),
        .warm = calloc((size_t)count + 1, sizeof *schedule->warm),
    };
    if (!schedule->candidates || !schedule->warm)
        return FAIL_ERRNO(error, "cannot start the JIT");
    uint64_t size = 0;
    for (uint32_t function = 0; function < count; function++)
        size += size_of(schedule, function);
    schedule->start_cost = COST_OF_STARTING + size / INSTRUCTIONS_VERIFIED_PER_SAMPLE;
    return true;
}

void schedule_close(struct schedule *schedule)
{
    free(schedule->candidates);
    free(schedule->warm);
}

static uint32_t add_heat(uint32_t heat, uint32_t more)
{
    uint64_t sum = (uint64_t)heat + more;
    return sum < HEAT_DECLINED ? (uint32_t)sum : HEAT_DECLINED - 1;
}

static void warm_up(struct schedule *schedule, uint32_t function, uint32_t heat)
{
    struct candidate *candidate = &schedule->candidates[function];
    candidate->heat = add_heat(candidate->heat, heat);
    if (!candidate->is_warm)
        schedule->warm[schedule->warm_count++] = function;
    candidate->is_warm = true;
}

void schedule_recall(struct schedule *schedule, const uint32_t *record)
{
    for (uint32_t function = 0; function < schedule->image->header.function_count; function++) {
        if (record[function] == HEAT_DECLINED)
            schedule->candidates[function].is_declined = true;
        else if (record[function] > 0 && !is_optimised(schedule, function))
            warm_up(schedule, function, record[function]);
    }
}

void schedule_record(const struct schedule *schedule, uint32_t *record)
{
    for (uint32_t function = 0; function < schedule->image->header.function_count; function++) {
        const struct candidate *candidate = &schedule->candidates[function];
        if (candidate->is_declined)
            record[function] = HEAT_DECLINED;
        else if (record[function] != HEAT_DECLINED)
            record[function] = add_heat(record[function], candidate->samples);
    }
}

void schedule_note_sample(struct schedule *schedule, struct jit_sample sample)
{
    if (sample.function >= schedule->image->header.function_count ||
        size_of(schedule, sample.function) == 0)
        return;
    struct candidate *candidate = &schedule->candidates[sample.function];
    warm_up(schedule, sample.function, 1);
    schedule->sample_count++;
    candidate->samples = add_heat(candidate->samples, 1);
    candidate->recent = add_heat(candidate->recent, 1);
    candidate->latest = sample;
}

static uint64_t cost_of(const struct schedule *schedule, uint32_t function)
{
    return (uint64_t)size_of(schedule, function) + COST_OF_AN_ORDER;
}

static bool is_stuck_in_loop(const struct schedule *schedule, uint32_t function)
{
    const struct candidate *candidate = &schedule->candidates[function];
    uint32_t block = candidate->latest.block;
    if (block == 0 || candidate->declines_loops)
        return false;
    // What a call did before the last order was settled has been answered by that order.
    uint32_t call_samples = 1U << candidate->latest.age;
    if (call_samples > candidate->recent)
        call_samples = candidate->recent;
    return call_samples >= FEWEST_SAMPLES_OF_A_LONG_CALL && call_samples > candidate->heat / 3 &&
           !image_find_loop_entry(schedule->image, function, block);
}

static enum wish wish_of(const struct schedule *schedule, uint32_t function)
{
    const struct candidate *candidate = &schedule->candidates[function];
    uint64_t eagerness = schedule->has_spare_processor ? EAGERNESS : 1;
    if (candidate->is_ordered || candidate->is_declined || candidate->heat < FEWEST_SAMPLES ||
        candidate->heat * eagerness < cost_of(schedule, function))
        return WISH_NOTHING;
    if (is_stuck_in_loop(schedule, function))
        return WISH_LOOP_ENTRY;
    return is_optimised(schedule, function) ? WISH_NOTHING : WISH_FUNCTION;
}

// A run that spends little time in baseline code has little to gain, however hot that code is. But
// many such runs add up.
bool schedule_needs_optimiser(const struct schedule *schedule)
{
    enum {
        RUNS_THAT_ADD_UP = 64
    };
    uint64_t heat = 0;
    for (uint32_t index = 0; index < schedule->warm_count; index++)
        if (wish_of(schedule, schedule->warm[index]) != WISH_NOTHING)
            heat += schedule->candidates[schedule->warm[index]].heat;
    uint64_t enough =
        schedule->has_spare_processor ? schedule->start_cost / 4 : schedule->start_cost * 2;
    return heat > 0 && schedule->sample_count + heat / RUNS_THAT_ADD_UP >= enough;
}

static enum wish find_most_promising(const struct schedule *schedule, uint32_t *best)
{
    enum wish best_wish = WISH_NOTHING;
    double best_promise = 0;
    for (uint32_t index = 0; index < schedule->warm_count; index++) {
        uint32_t function = schedule->warm[index];
        double promise = schedule->candidates[function].heat / (double)cost_of(schedule, function);
        enum wish wish = promise > best_promise ? wish_of(schedule, function) : WISH_NOTHING;
        if (wish != WISH_NOTHING) {
            *best = function;
            best_wish = wish;
            best_promise = promise;
        }
    }
    return best_wish;
}

static void add_to_order(struct schedule *schedule, struct jit_order *order, uint32_t function)
{
    schedule->candidates[function].is_ordered = true;
    order->routines[order->routine_count++] = function;
}

bool schedule_take(struct schedule *schedule, struct jit_order *order)
{
    uint32_t function = 0;
    enum wish wish = find_most_promising(schedule, &function);
    if (wish == WISH_NOTHING)
        return false;
    *order = (struct jit_order){.tier = IMAGE_OPTIMISED, .may_decline = true};
    add_to_order(schedule, order, function);
    if (wish == WISH_LOOP_ENTRY) {
        order->loop_block = schedule->candidates[function].latest.block;
        return true;
    }
    uint64_t size = size_of(schedule, function);
    while (order->routine_count < JIT_ORDER_LIMIT &&
           find_most_promising(schedule, &function) == WISH_FUNCTION) {
        size += size_of(schedule, function);
        if (size > BATCH_SIZE)
            break;
        add_to_order(schedule, order, function);
    }
    return true;
}

// A function that has a loop entry keeps some heat, so that an optimiser with nothing better to do
// compiles the function itself for later runs.
void schedule_settle(struct schedule *schedule, const struct jit_order *order)
{
    enum {
        COOLING = 16
    };
    for (uint32_t index = 0; index < order->routine_count; index++) {
        uint32_t function = order->routines[index];
        struct candidate *candidate = &schedule->candidates[function];
        candidate->is_ordered = false;
        candidate->recent = 0;
        if (!order->loop_block) {
            candidate->is_declined = !is_optimised(schedule, function);
            candidate->heat = 0;
        } else if (image_find_loop_entry(schedule->image, function, order->loop_block)) {
            candidate->heat = is_optimised(schedule, function) ? 0 : candidate->heat / COOLING;
        } else {
            candidate->declines_loops = true;
        }
    }
}

double schedule_seconds_to_compile(const struct schedule *schedule, const struct jit_order *order)
{
    double cost = COST_OF_AN_ORDER;
    for (uint32_t index = 0; index < order->routine_count; index++)
        cost += size_of(schedule, order->routines[index]);
    return cost * SECONDS_PER_SAMPLE;
}

double schedule_seconds_at_stake(const struct schedule *schedule, const struct jit_order *order)
{
    double heat = 0;
    for (uint32_t index = 0; index < order->routine_count; index++)
        heat += schedule->candidates[order->routines[index]].heat;
    return heat * SECONDS_PER_SAMPLE;
}
