#include "loader/jit.h"

#include "loader/growing_image.h"
#include "loader/host.h"
#include "loader/schedule.h"
#include "translator/llvm/lower/flow.h"
#include "translator/llvm/plan.h"
#include "translator/llvm/threads.h"

// Optimising a large function takes long enough that quicker code should stand in meanwhile.
enum {
    SMALLEST_FOR_THE_MIDDLE_TIER = 1000,
    OPTIMISER_LIMIT = 4
};

typedef ARRAY(struct image_loop_entry) loop_list;

struct jit {
    const struct program *program;
    const struct machine *machine;
    const struct loader_request *request;
    struct growing_image image;
    struct schedule schedule;
    loop_list *loops; // for each function; only the optimiser that has taken it may touch them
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

static unsigned final_level(const struct jit *jit, uint32_t routine)
{
    return plan_level(jit->program, routine, jit->request->level);
}

static void compile_at(struct jit *jit, struct compiler *compiler, uint32_t routine,
                       enum image_tier tier)
{
    unsigned wanted = tier == IMAGE_OPTIMISED ? jit->request->level : tier == IMAGE_MIDDLE;
    bool will_be_replaced = !jit->request->pinned_tier;
    struct unit unit = {.first_routine = routine,
                        .routine_count = 1,
                        .level = plan_level(jit->program, routine, wanted),
                        .counts_heat = will_be_replaced && tier == IMAGE_BASELINE,
                        .reports_first_call = will_be_replaced && tier == IMAGE_MIDDLE};
    growing_image_add(&jit->image, compiler, &unit, tier);
}

// Some routines get their last code at once: those that no level would improve, and those that
// call setjmp, whose frames no loop entry could take over.
static enum image_tier first_tier(const struct jit *jit, uint32_t routine)
{
    if (jit->request->pinned_tier)
        return jit->request->pinned_tier;
    return final_level(jit, routine) == 0 || inspect(jit->program, routine, 0).calls_setjmp
               ? IMAGE_OPTIMISED
               : IMAGE_BASELINE;
}

static void compile_first_time(struct jit *jit, struct compiler *compiler, uint32_t routine)
{
    if (routine < jit->program->routine_count && program_routine_has_code(jit->program, routine) &&
        growing_image_tier(&jit->image, routine) == IMAGE_NOT_COMPILED)
        compile_at(jit, compiler, routine, first_tier(jit, routine));
}

static void note_heat(struct jit *jit, const struct jit_request *report)
{
    if (report->routine >= jit->program->function_count || jit->request->pinned_tier)
        return;
    enum image_tier tier = growing_image_tier(&jit->image, report->routine);
    if (tier != IMAGE_NOT_COMPILED)
        schedule_note_heat(&jit->schedule, report, tier);
}

// This goes even before a loop entry, which would hold up other hot functions for much longer.
static bool needs_middle_tier(struct jit *jit, uint32_t function)
{
    uint32_t size = jit->program->module->functions.items[function].instruction_count;
    return growing_image_tier(&jit->image, function) == IMAGE_BASELINE &&
           size >= SMALLEST_FOR_THE_MIDDLE_TIER && final_level(jit, function) > 1;
}

static void optimise_function(struct jit *jit, struct compiler *compiler, struct task task)
{
    enum image_tier tier = growing_image_tier(&jit->image, task.function);
    if (tier == (task.is_urgent ? IMAGE_BASELINE : IMAGE_MIDDLE))
        compile_at(jit, compiler, task.function, IMAGE_OPTIMISED);
}

// The image offers one loop entry for each function, so threads in different loops take turns.
static void optimise_loop(struct jit *jit, struct compiler *compiler, struct task task)
{
    if (growing_image_loop_block(&jit->image, task.function) == task.loop_block)
        return;
    ARRAY_FOR_EACH (entry, jit->loops[task.function]) {
        if (entry->block == task.loop_block) {
            growing_image_offer_loop(&jit->image, task.function, *entry);
            return;
        }
    }
    struct shape shape = inspect(jit->program, task.function, task.loop_block);
    if (!shape.has_loop_at_block || shape.calls_setjmp)
        return;
    struct unit unit = {.first_routine = task.function,
                        .routine_count = 1,
                        .level = final_level(jit, task.function),
                        .loop_block = task.loop_block};
    uint32_t code = growing_image_add(&jit->image, compiler, &unit, IMAGE_OPTIMISED);
    ARRAY_PUSH(jit->loops[task.function], (struct image_loop_entry){task.loop_block, code});
}

static _Noreturn void *optimise_hot_functions(void *data)
{
    struct jit *jit = data;
    struct compiler compiler = {.program = jit->program, .machine = jit->machine};
    for (;;) {
        struct task task = schedule_take(&jit->schedule);
        if (needs_middle_tier(jit, task.function))
            compile_at(jit, &compiler, task.function, IMAGE_MIDDLE);
        else if (task.loop_block)
            optimise_loop(jit, &compiler, task);
        else
            optimise_function(jit, &compiler, task);
        schedule_release(&jit->schedule, task.function,
                         growing_image_tier(&jit->image, task.function));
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

void jit_serve(const struct program *program, const struct machine *machine,
               const struct loader_request *request)
{
    struct jit jit = {
        .program = program,
        .machine = machine,
        .request = request,
        .loops = allocate(program->function_count, sizeof(loop_list)),
    };
    schedule_open(&jit.schedule, program->module);
    growing_image_open(&jit.image, program, machine);
    host_send(&(struct loader_message){.kind = LOADER_DONE});
    start_optimisers(&jit);

    struct compiler compiler = {.program = program, .machine = machine};
    for (;;) {
        struct jit_request message;
        host_receive(&message, sizeof message);
        if (message.kind == JIT_COMPILE)
            compile_first_time(&jit, &compiler, message.routine);
        else
            note_heat(&jit, &message);
    }
}
