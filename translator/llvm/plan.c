#include "translator/llvm/plan.h"

#include "translator/guest_frame.h"
#include "translator/loops.h"

// Large enough that setting LLVM up does not show, small enough to keep all cores busy.
enum {
    UNIT_SIZE = 3000
};

// LLVM's loop passes and register allocator take time that grows faster than the function: with
// its size, with its blocks times the depth of its loops, and with its blocks times their number.
enum {
    ALWAYS_EASY_SIZE = 500,
    FULL_LEVEL_SIZE = 60000,
    FULL_LEVEL_DEPTH = 64,
    FULL_LEVEL_LOOP_WORK = 4000000,
    ANY_LEVEL_SIZE = 200000,
    ANY_LEVEL_TANGLE = 500000,
    PADDED_SIZE = 20000,
};

static uint32_t routine_size(const struct program *program, uint32_t routine)
{
    enum {
        GLUE_SIZE = 4
    };
    return routine < program->function_count
               ? program->module->functions.items[routine].instruction_count
               : GLUE_SIZE;
}

uint32_t plan_size(const struct program *program, const struct unit *unit)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < unit->routine_count; i++)
        size += routine_size(program, unit->first_routine + i);
    return size;
}

unsigned plan_level(const struct program *program, uint32_t routine, unsigned wanted)
{
    uint32_t size = routine_size(program, routine);
    if (wanted == 0 || routine >= program->function_count || size > ANY_LEVEL_SIZE)
        return 0;
    if (size <= ALWAYS_EASY_SIZE)
        return wanted;

    struct pexe_body body;
    pexe_decode_body(program->module, routine, &body);
    struct loops loops = loops_find(&body);
    uint64_t depth = loops.greatest_depth, tangle = depth * loops.reachable_count;
    uint64_t loop_work = 0;
    for (uint32_t block = 0; block < body.blocks.count; block++)
        if (loops_is_top(&loops, block))
            loop_work += loops.reachable_count;
    loops_free(&loops);
    pexe_free_body(&body);
    if (tangle > ANY_LEVEL_TANGLE)
        return 0;
    if (size > FULL_LEVEL_SIZE || depth > FULL_LEVEL_DEPTH || loop_work > FULL_LEVEL_LOOP_WORK)
        return 1;
    return wanted;
}

bool plan_can_enter_loop(const struct program *program, uint32_t function, uint32_t block)
{
    struct pexe_body body;
    pexe_decode_body(program->module, function, &body);
    struct loops loops = loops_find(&body);
    struct guest_frame frame = guest_frame_lay_out(program->module, &body);
    bool can_enter =
        block < body.blocks.count && loops_is_top(&loops, block) && !frame.calls_setjmp;
    guest_frame_free(&frame);
    loops_free(&loops);
    pexe_free_body(&body);
    return can_enter;
}

bool plan_allows_padding(const struct program *program)
{
    for (uint32_t function = 0; function < program->function_count; function++)
        if (routine_size(program, function) > PADDED_SIZE)
            return false;
    return true;
}

unit_list plan_units(const struct program *program, unsigned level, bool is_whole)
{
    unit_list units = {0};
    uint32_t size = 0;
    for (uint32_t routine = 0; routine < program->routine_count; routine++) {
        if (!program_routine_has_code(program, routine))
            continue;
        unsigned own_level = is_whole && units.count > 0 && routine >= program->function_count
                                 ? units.items[units.count - 1].level
                                 : plan_level(program, routine, level);
        if (units.count == 0 || units.items[units.count - 1].level != own_level ||
            (size >= UNIT_SIZE && !is_whole)) {
            ARRAY_PUSH(units, (struct unit){.first_routine = routine, .level = own_level});
            size = 0;
        }
        struct unit *unit = &units.items[units.count - 1];
        unit->routine_count = routine + 1 - unit->first_routine;
        size += routine_size(program, routine);
    }
    return units;
}
