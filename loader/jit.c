#include "loader/jit.h"

#include "loader/growing_image.h"
#include "loader/host.h"
#include "translator/lower/flow.h"
#include "translator/plan.h"
#include "translator/threads.h"

// A report is about a millisecond of baseline code. A function is hot once it has run for about a
// quarter of the time that optimising it would take.
enum {
    FEWEST_REPORTS_TO_BE_HOT = 3,
    INSTRUCTIONS_FOR_A_REPORT = 32,
    FEWEST_REPORTS_IN_A_LONG_CALL = 2,
    OPTIMISER_LIMIT = 4
};

struct candidate {
    uint64_t all_reports;
    uint32_t reports;    // since it was last optimised
    uint32_t loop_block; // where the latest report came from, if that loop should be entered
    bool is_taken;       // by an optimiser, which alone may then touch `loops`
    ARRAY(struct image_loop_entry) loops;
};

struct jit {
    const struct program *program;
    const struct loader_request *request;
    struct growing_image image;

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t has_work;
    struct candidate *candidates; // one for each function
    index_list hot;
};

struct shape {
    bool calls_setjmp;
    bool has_loop_at_block;
};

static struct shape inspect(const struct program *program, uint32_t function, uint32_t block)
{
    struct pexe_body body;
    pexe_decode_body(program->module, function, &body);
    struct shape shape = {.calls_setjmp = body_calls_setjmp(program->module, &body)};
    if (block > 0 && block < body.blocks.count) {
        struct flow flow;
        flow_analyse(&flow, &body);
        shape.has_loop_at_block = flow.blocks[block].loop_size > 0;
        flow_free(&flow);
    }
    pexe_free_body(&body);
    return shape;
}

static struct unit optimised_unit(const struct jit *jit, uint32_t routine)
{
    return (struct unit){.first_routine = routine,
                         .routine_count = 1,
                         .level = plan_level(jit->program, routine, jit->request->level)};
}

// Some routines get their last code at once: those that no level would improve, and those that
// call setjmp, whose frames no loop entry could take over.
static void compile_first_time(struct jit *jit, struct compiler *compiler, uint32_t routine)
{
    if (routine >= jit->program->routine_count ||
        !program_routine_has_code(jit->program, routine) ||
        growing_image_tier(&jit->image, routine) != IMAGE_NOT_COMPILED)
        return;
    struct unit unit = optimised_unit(jit, routine);
    enum image_tier tier = jit->request->pinned_tier;
    if (!tier) {
        unit.counts_heat = unit.level > 0 && !inspect(jit->program, routine, 0).calls_setjmp;
        tier = unit.counts_heat ? IMAGE_BASELINE : IMAGE_OPTIMISED;
    }
    if (tier == IMAGE_BASELINE)
        unit.level = 0;
    growing_image_add(&jit->image, compiler, &unit, tier);
}

static uint32_t size_of(const struct jit *jit, uint32_t function)
{
    return jit->program->module->functions.items[function].instruction_count;
}

// A loop entry helps only the calls that are running. So where the heat is spread over several
// calls, the function itself goes first.
static bool calls_for_loop_entry(const struct candidate *candidate, enum image_tier tier,
                                 const struct jit_request *report)
{
    return report->earlier_reports >= FEWEST_REPORTS_IN_A_LONG_CALL &&
           (tier == IMAGE_OPTIMISED || report->earlier_reports > candidate->all_reports / 2);
}

static void note_heat(struct jit *jit, const struct jit_request *report)
{
    if (report->routine >= jit->program->function_count || jit->request->pinned_tier)
        return;
    enum image_tier tier = growing_image_tier(&jit->image, report->routine);
    if (tier == IMAGE_NOT_COMPILED)
        return;
    uint32_t reports_to_be_hot =
        FEWEST_REPORTS_TO_BE_HOT + size_of(jit, report->routine) / INSTRUCTIONS_FOR_A_REPORT;

    pthread_mutex_lock(&jit->lock);
    struct candidate *candidate = &jit->candidates[report->routine];
    candidate->all_reports++;
    candidate->loop_block = calls_for_loop_entry(candidate, tier, report) ? report->block : 0;
    if (!candidate->is_taken && ++candidate->reports == reports_to_be_hot) {
        ARRAY_PUSH(jit->hot, report->routine);
        pthread_cond_signal(&jit->has_work);
    }
    pthread_mutex_unlock(&jit->lock);
}

// The time that optimising would save, for the time that it would take.
static double promise_of(const struct jit *jit, uint32_t function)
{
    enum {
        FIXED_COST = 50
    };
    return (double)jit->candidates[function].reports / (size_of(jit, function) + FIXED_COST);
}

static struct unit take_best_candidate(struct jit *jit)
{
    pthread_mutex_lock(&jit->lock);
    while (jit->hot.count == 0)
        pthread_cond_wait(&jit->has_work, &jit->lock);
    uint32_t *best = jit->hot.items;
    ARRAY_FOR_EACH (function, jit->hot)
        if (promise_of(jit, *function) > promise_of(jit, *best))
            best = function;
    uint32_t function = *best, loop_block = jit->candidates[function].loop_block;
    *best = jit->hot.items[--jit->hot.count];
    jit->candidates[function].is_taken = true;
    pthread_mutex_unlock(&jit->lock);

    struct unit unit = optimised_unit(jit, function);
    unit.loop_block = loop_block;
    return unit;
}

static void release_candidate(struct jit *jit, uint32_t function)
{
    pthread_mutex_lock(&jit->lock);
    jit->candidates[function].reports = 0;
    jit->candidates[function].is_taken = false;
    pthread_mutex_unlock(&jit->lock);
}

// The image offers one loop entry for each function, so threads in different loops take turns.
static void optimise_loop(struct jit *jit, struct compiler *compiler, const struct unit *unit)
{
    uint32_t function = unit->first_routine;
    struct candidate *candidate = &jit->candidates[function];
    if (growing_image_loop_block(&jit->image, function) == unit->loop_block)
        return;
    ARRAY_FOR_EACH (entry, candidate->loops) {
        if (entry->block == unit->loop_block) {
            growing_image_offer_loop(&jit->image, function, *entry);
            return;
        }
    }
    struct shape shape = inspect(jit->program, function, unit->loop_block);
    if (shape.has_loop_at_block && !shape.calls_setjmp) {
        uint32_t code = growing_image_add(&jit->image, compiler, unit, IMAGE_OPTIMISED);
        ARRAY_PUSH(candidate->loops, (struct image_loop_entry){unit->loop_block, code});
    }
}

static _Noreturn void *optimise_hot_functions(void *data)
{
    struct jit *jit = data;
    struct compiler compiler = {.program = jit->program};
    for (;;) {
        struct unit unit = take_best_candidate(jit);
        if (unit.loop_block)
            optimise_loop(jit, &compiler, &unit);
        else if (growing_image_tier(&jit->image, unit.first_routine) == IMAGE_BASELINE)
            growing_image_add(&jit->image, &compiler, &unit, IMAGE_OPTIMISED);
        release_candidate(jit, unit.first_routine);
    }
}

// One core is left to the guest. A thread that cannot be started only costs speed.
static void start_optimisers(struct jit *jit)
{
    pthread_t thread;
    for (uint32_t count = 0;
         count == 0 || (count + 1 < jit->request->threads && count < OPTIMISER_LIMIT); count++)
        start_compiler_thread(&thread, optimise_hot_functions, jit);
}

void jit_serve(const struct program *program, const struct loader_request *request)
{
    struct jit jit = {
        .program = program,
        .request = request,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .candidates = allocate(program->function_count, sizeof(struct candidate)),
    };
    growing_image_open(&jit.image, program);
    host_send(&(struct loader_message){.kind = LOADER_DONE});
    start_optimisers(&jit);

    struct compiler compiler = {.program = program};
    for (;;) {
        struct jit_request message;
        host_receive(&message, sizeof message);
        if (message.kind == JIT_COMPILE)
            compile_first_time(&jit, &compiler, message.routine);
        else
            note_heat(&jit, &message);
    }
}
