#include "loader/schedule.h"

#include <time.h>

// A report is about a millisecond of baseline code. A function is hot once it has run for about a
// quarter of the time that optimising it would take.
enum {
    FEWEST_REPORTS_TO_BE_HOT = 3,
    INSTRUCTIONS_FOR_A_REPORT = 32,
    FEWEST_REPORTS_IN_A_LONG_CALL = 2,
    CALM_SECONDS = 1,
};

struct candidate {
    uint64_t all_reports;
    uint32_t reports;    // since it was last taken
    uint32_t loop_block; // where the latest report came from, if that loop should be entered
    bool is_hot, is_unfinished, is_taken;
};

void schedule_open(struct schedule *schedule, const struct pexe_module *module)
{
    *schedule = (struct schedule){
        .module = module,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .candidates = allocate(module->functions.count, sizeof(struct candidate)),
    };
}

static uint32_t size_of(const struct schedule *schedule, uint32_t function)
{
    return schedule->module->functions.items[function].instruction_count;
}

static void enlist(struct schedule *schedule, index_list *list, uint32_t function, bool *is_listed)
{
    if (*is_listed || schedule->candidates[function].is_taken)
        return;
    *is_listed = true;
    ARRAY_PUSH(*list, function);
    pthread_cond_signal(&schedule->has_work);
}

// A loop entry helps only the calls that are running. So where the heat is spread over several
// calls, the function itself goes first.
static bool calls_for_loop_entry(const struct candidate *candidate, enum image_tier tier,
                                 const struct jit_request *report)
{
    return report->earlier_reports >= FEWEST_REPORTS_IN_A_LONG_CALL &&
           (tier != IMAGE_BASELINE || report->earlier_reports > candidate->all_reports / 2);
}

static void count_report(struct schedule *schedule, const struct jit_request *report,
                         enum image_tier tier)
{
    struct candidate *candidate = &schedule->candidates[report->routine];
    candidate->all_reports++;
    candidate->loop_block = calls_for_loop_entry(candidate, tier, report) ? report->block : 0;
    if (++candidate->reports >=
        FEWEST_REPORTS_TO_BE_HOT + size_of(schedule, report->routine) / INSTRUCTIONS_FOR_A_REPORT)
        enlist(schedule, &schedule->hot, report->routine, &candidate->is_hot);
}

void schedule_note_heat(struct schedule *schedule, const struct jit_request *report,
                        enum image_tier tier)
{
    pthread_mutex_lock(&schedule->lock);
    if (tier == IMAGE_MIDDLE && report->block == 0)
        enlist(schedule, &schedule->unfinished, report->routine,
               &schedule->candidates[report->routine].is_unfinished);
    else
        count_report(schedule, report, tier);
    pthread_mutex_unlock(&schedule->lock);
}

// The time that optimising would save, for the time that it would take.
static double promise_of(const struct schedule *schedule, uint32_t function)
{
    enum {
        FIXED_COST = 50
    };
    return (double)schedule->candidates[function].all_reports /
           (size_of(schedule, function) + FIXED_COST);
}

static uint32_t remove_best(const struct schedule *schedule, index_list *list)
{
    uint32_t *best = list->items;
    ARRAY_FOR_EACH (function, *list)
        if (promise_of(schedule, *function) > promise_of(schedule, *best))
            best = function;
    uint32_t function = *best;
    *best = list->items[--list->count];
    return function;
}

// Finishing a function takes long and gains little, so it waits until no other has become hot for
// a while.
static void wait_for_work(struct schedule *schedule)
{
    struct timespec calm;
    clock_gettime(CLOCK_MONOTONIC, &calm);
    calm.tv_sec += CALM_SECONDS;
    while (schedule->hot.count == 0) {
        if (schedule->unfinished.count == 0)
            pthread_cond_wait(&schedule->has_work, &schedule->lock);
        else if (pthread_cond_clockwait(&schedule->has_work, &schedule->lock, CLOCK_MONOTONIC,
                                        &calm) != 0 &&
                 schedule->unfinished.count > 0)
            return;
    }
}

struct task schedule_take(struct schedule *schedule)
{
    struct task task;
    struct candidate *candidate;
    pthread_mutex_lock(&schedule->lock);
    do { // a function that is on both lists may have been taken from the other
        wait_for_work(schedule);
        task.is_urgent = schedule->hot.count > 0;
        task.function =
            remove_best(schedule, task.is_urgent ? &schedule->hot : &schedule->unfinished);
        candidate = &schedule->candidates[task.function];
        *(task.is_urgent ? &candidate->is_hot : &candidate->is_unfinished) = false;
    } while (candidate->is_taken);
    candidate->is_taken = true;
    task.loop_block = task.is_urgent ? candidate->loop_block : 0;
    pthread_mutex_unlock(&schedule->lock);
    return task;
}

void schedule_release(struct schedule *schedule, uint32_t function, enum image_tier tier)
{
    struct candidate *candidate = &schedule->candidates[function];
    pthread_mutex_lock(&schedule->lock);
    candidate->reports = 0;
    candidate->is_taken = false;
    if (tier == IMAGE_MIDDLE)
        enlist(schedule, &schedule->unfinished, function, &candidate->is_unfinished);
    pthread_mutex_unlock(&schedule->lock);
}
