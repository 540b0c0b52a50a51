#include "loader/optimiser.h"

#include "base/clock.h"
#include "loader/host.h"
#include "loader/orders.h"
#include "pexe/llvm/threads.h"
#include "translator/llvm/compile.h"
#include "translator/llvm/link/linker.h"
#include "translator/llvm/plan.h"

enum {
    MIDDLE_LEVEL = 1
};

struct optimiser {
    const struct program *program;
    const struct machine *machine;
    const struct loader_request *request;
};

static struct unit plan_order(const struct optimiser *optimiser, const struct jit_order *order)
{
    struct unit unit = {
        .routines = order->routines,
        .routine_count = order->routine_count,
        .level = order->tier == IMAGE_MIDDLE ? MIDDLE_LEVEL : optimiser->request->level,
        .loop_block = order->loop_block,
    };
    for (uint32_t i = 0; i < order->routine_count; i++)
        unit.level = plan_level(optimiser->program, order->routines[i], unit.level);
    return unit;
}

static bool should_decline(const struct program *program, const struct jit_order *order,
                           const struct unit *unit)
{
    if (order->loop_block && !plan_can_enter_loop(program, order->routines[0], order->loop_block))
        return true;
    return order->may_decline && unit->level == 0;
}

static _Noreturn void *fill_orders(void *data)
{
    const struct optimiser *optimiser = data;
    struct compiler compiler = {.program = optimiser->program, .machine = optimiser->machine};
    struct linker linker;
    struct error error;
    if (!linker_open(&linker, optimiser->program, optimiser->machine, &error))
        host_conclude(LOADER_FAILED, &error);
    for (;;) {
        struct jit_order order = orders_take(optimiser->program);
        int64_t start = clock_now(CLOCK_MONOTONIC);
        struct unit unit = plan_order(optimiser, &order);
        struct contents code = {0};
        if (!should_decline(optimiser->program, &order, &unit) &&
            (!compile_unit(&compiler, &unit, COMPILE_OBJECT, &code, &error) ||
             !linker_make_unit(&linker, &code, order.tier, order.loop_block, &error)))
            host_conclude(LOADER_REFUSED, &error);
        host_deliver(&order, code, start);
    }
}

// Each thread takes whole orders from the one channel. One that cannot be started only costs speed.
void optimiser_serve(const struct program *program, const struct machine *machine,
                     const struct loader_request *request)
{
    struct optimiser optimiser = {program, machine, request};
    orders_begin(program, request);
    pthread_t thread;
    for (uint32_t count = 1; count < request->threads; count++)
        start_compiler_thread(&thread, fill_orders, &optimiser);
    fill_orders(&optimiser);
}
