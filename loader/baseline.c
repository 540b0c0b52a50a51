// Compiling a routine takes less time than asking for it does. So an order is filled with more than
// it names: with the routines that those call, and that those call in turn, up to a budget.
#include "loader/baseline.h"

#include "base/clock.h"
#include "image/unit_builder.h"
#include "loader/host.h"
#include "loader/orders.h"
#include "translator/baseline/baseline.h"
#include "translator/program_image.h"

// In instructions of the pexe.
enum {
    SMALL_PROGRAM = 4000, // it is compiled all at once
    EXTRA_BUDGET = 600,
    UNIT_SIZE = 20000, // of a complete image; a trap's backtrace searches a unit from its start
};

struct service {
    const struct program *program;
    struct baseline_compiler *compiler;
    bool *is_chosen;         // for each routine, once it has been put in any unit
    ARRAY(uint32_t) waiting; // to go in the unit that is being made
    uint32_t budget;         // for more of those
};

// Glue is as small as a function can be.
static uint32_t size_of(const struct program *program, uint32_t routine)
{
    if (routine >= program->function_count)
        return 1;
    return program->module->functions.items[routine].instruction_count;
}

static void choose(struct service *service, uint32_t routine)
{
    if (service->is_chosen[routine] || !program_routine_has_code(service->program, routine))
        return;
    service->is_chosen[routine] = true;
    ARRAY_PUSH(service->waiting, routine);
}

static void choose_callees(struct service *service, const struct piece *piece)
{
    ARRAY_FOR_EACH (fixup, piece->fixups) {
        if (fixup->destination != FIXUP_TO_ROUTINE || service->is_chosen[fixup->routine])
            continue;
        uint32_t size = size_of(service->program, fixup->routine);
        if (size <= service->budget) {
            service->budget -= size;
            choose(service, fixup->routine);
        }
    }
}

static _Noreturn void refuse_as_too_large(uint32_t routine)
{
    struct error error;
    error_set(&error, "function %u is too large for this target's branches to span it", routine);
    host_conclude(LOADER_REFUSED, &error);
}

static struct contents compile_waiting(struct service *service)
{
    if (service->waiting.count == 0)
        return (struct contents){0};
    struct unit_builder builder;
    unit_builder_begin(&builder, service->program->target, IMAGE_BASELINE);
    for (size_t next = 0; next < service->waiting.count; next++) {
        uint32_t routine = service->waiting.items[next];
        const struct piece *piece = baseline_compile(service->compiler, routine);
        if (!piece)
            refuse_as_too_large(routine);
        unit_builder_add_piece(&builder, routine, piece);
        choose_callees(service, piece);
    }
    service->waiting.count = 0;
    return unit_builder_finish(&builder);
}

static struct service begin_service(const struct program *program, bool counts_heat)
{
    return (struct service){.program = program,
                            .compiler = baseline_create(program, counts_heat),
                            .is_chosen = allocate(program->routine_count, sizeof(bool))};
}

bool baseline_translate(const struct program *program, struct error *error)
{
    struct service service = begin_service(program, false);
    ARRAY(struct contents) units = {0};
    for (uint32_t routine = 0; routine < program->routine_count;) {
        for (uint64_t size = 0; routine < program->routine_count && size < UNIT_SIZE; routine++) {
            choose(&service, routine);
            size += size_of(program, routine);
        }
        struct contents unit = compile_waiting(&service);
        if (unit.size > 0)
            ARRAY_PUSH(units, unit);
    }
    struct contents image = {0};
    bool is_linked = program_link_image(program, units.items, units.count, &image, error);
    if (is_linked)
        host_write((struct bytes){image.data, image.size});
    free(image.data);
    ARRAY_FOR_EACH (unit, units)
        free(unit->data);
    free(units.items);
    free(service.waiting.items);
    free(service.is_chosen);
    baseline_free(service.compiler);
    return is_linked;
}

static bool is_small(const struct program *program)
{
    uint64_t size = 0;
    for (uint32_t routine = 0; routine < program->routine_count; routine++)
        size += size_of(program, routine);
    return size <= SMALL_PROGRAM;
}

void baseline_serve(const struct program *program, const struct loader_request *request)
{
    orders_begin(program, request);
    struct service service = begin_service(program, request->counts_heat);
    if (is_small(program))
        for (uint32_t routine = 0; routine < program->routine_count; routine++)
            choose(&service, routine);
    for (;;) {
        struct jit_order order = orders_take(program);
        int64_t start = clock_now(CLOCK_MONOTONIC);
        for (uint32_t i = 0; i < order.routine_count; i++)
            choose(&service, order.routines[i]);
        service.budget = EXTRA_BUDGET;
        host_deliver(&order, compile_waiting(&service), start);
    }
}
