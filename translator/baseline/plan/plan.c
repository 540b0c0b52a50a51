#include "translator/baseline/plan/steps.h"

static void list_values(struct plan *plan)
{
    const struct pexe_body *body = &plan->body;
    plan->value_count = (uint32_t)body->values.count + EXTRA_VALUE_COUNT;
    plan->values = reallocate(NULL, plan->value_count, sizeof *plan->values);
    for (uint32_t i = 0; i < plan->value_count; i++)
        plan->values[i] = (struct planned_value){
            .type = (uint8_t)(i < body->values.count ? body->values.items[i].type : PEXE_I32),
            .home_register = NO_REGISTER,
            .wanted_register = NO_REGISTER,
            .web = i,
            .donor = NO_VALUE,
        };
}

void plan_make(struct plan *plan, const struct program *program,
               const struct register_facts *registers, uint32_t function)
{
    *plan = (struct plan){.program = program, .registers = registers, .function = function};
    pexe_decode_body(program->module, function, &plan->body);
    plan->loops = loops_find(&plan->body);
    plan->guest_frame = guest_frame_lay_out(program->module, &plan->body);
    plan->blocks = allocate(plan->body.blocks.count, sizeof *plan->blocks);
    list_values(plan);

    estimate_frequencies(plan);
    count_uses(plan);
    fold_instructions(plan);
    find_lifetimes(plan);
    assign_registers(plan);
    assign_frame_places(plan);
}

void plan_free(struct plan *plan)
{
    free(plan->defined.items);
    free(plan->positions);
    free(plan->phi_inputs);
    free(plan->blocks);
    free(plan->values);
    guest_frame_free(&plan->guest_frame);
    loops_free(&plan->loops);
    pexe_free_body(&plan->body);
}
