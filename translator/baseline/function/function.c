#include "translator/baseline/function/function.h"

#include "translator/baseline/function/writer.h"
#include "translator/baseline/generate/entry.h"
#include "translator/baseline/generate/moves.h"

static void receive_arguments(struct function_writer *writer)
{
    struct generator *generator = writer->generator;
    struct argument_cursor cursor = {0};
    for (uint32_t i = 0; i < writer->signature->parameter_count; i++) {
        enum pexe_type type = writer->signature->parameters[i];
        struct operand place = incoming_argument(generator, &cursor, type);
        if (!value_has_home(&writer->plan->values[i]))
            continue;
        // The caller may have left anything in the upper half. A move would clear it too.
        if (type == PEXE_I32 && operands_are_equal(place, home_of_value(writer, i)))
            generator->set->extend(&generator->assembler, false, 4, PEXE_I32, place.base, place);
        queue_move(generator, held_size(type), home_of_value(writer, i), place);
    }
    put_queued_moves(generator);
}

static void put_block(struct function_writer *writer, bool counts_heat)
{
    put_label(writer->generator, writer->blocks[writer->block].start);
    if (counts_heat && (writer->block == 0 || loops_is_top(&writer->plan->loops, writer->block)))
        put_heat_count(writer, writer->block);
    const struct pexe_instruction *instruction = pexe_block_start(writer->body, writer->block);
    const struct pexe_instruction *terminator = pexe_terminator(writer->body, writer->block);
    for (; instruction < terminator; instruction++)
        if (instruction->opcode != PEXE_PHI && !put_instruction(writer, instruction))
            return;
    note_place(writer, terminator);
    put_terminator(writer, terminator);
}

// The unlikely blocks go last, so that the usual path falls from one block into the next.
static void put_blocks(struct function_writer *writer, bool counts_heat)
{
    const struct plan *plan = writer->plan;
    uint32_t count = 0;
    AUTO_FREE uint32_t *order = allocate(plan->loops.reachable_count + 1, sizeof *order);
    for (uint32_t i = 0; i < plan->loops.reachable_count; i++)
        if (plan->blocks[plan->loops.order[i]].is_usual)
            order[count++] = plan->loops.order[i];
    for (uint32_t i = 0; i < plan->loops.reachable_count; i++)
        if (!plan->blocks[plan->loops.order[i]].is_usual)
            order[count++] = plan->loops.order[i];
    order[count] = NO_BLOCK;

    for (uint32_t i = 0; i < count; i++)
        writer->blocks[order[i]].start = new_label(writer->generator);
    for (uint32_t i = 0; i < count; i++) {
        writer->block = order[i];
        writer->next_block = order[i + 1];
        put_block(writer, counts_heat);
    }
}

static void put_body(struct function_writer *writer, bool counts_heat)
{
    bool calls_setjmp = writer->plan->guest_frame.calls_setjmp;
    const uint32_t *first_places = writer->plan->program->first_places;
    if (first_places) {
        writer->generator->place = first_places[writer->plan->function];
        assembler_note_place(&writer->generator->assembler, writer->generator->place);
    }
    put_entry(writer->generator, writer->plan->frame);
    if (calls_setjmp)
        put_resumable_entry(writer);
    else
        receive_arguments(writer);
    put_guest_frame(writer);
    put_blocks(writer, counts_heat);

    put_later_edges(writer);
    if (calls_setjmp)
        put_resumptions(writer);
    if (counts_heat)
        put_heat_reports(writer);
    put_traps(writer->generator);
}

static bool put_resumable_function(struct function_writer *writer, bool counts_heat)
{
    const struct plan *plan = writer->plan;
    writer->resumable =
        resumable_lay_out(plan->program->module, plan->function, &plan->body, &plan->loops.flow);
    writer->site_labels = allocate(writer->resumable.sites.count, sizeof *writer->site_labels);
    for (size_t i = 0; i < writer->resumable.sites.count; i++)
        writer->site_labels[i] = new_label(writer->generator);
    bool fits = put_resumable_wrapper(writer);
    if (fits)
        put_body(writer, counts_heat);
    free(writer->site_labels);
    resumable_free(&writer->resumable);
    return fits;
}

bool put_function(struct generator *generator, uint32_t function, bool counts_heat)
{
    struct plan plan;
    plan_make(&plan, generator->program, generator->registers, function);
    struct function_writer writer = {
        .generator = generator,
        .plan = &plan,
        .body = &plan.body,
        .signature = pexe_signature_of(generator->program->module, function),
        .blocks = allocate(plan.body.blocks.count, sizeof *writer.blocks),
    };
    if (generator->program->first_places)
        assembler_note_place(&generator->assembler, 0); // for the wrapper, if there is one
    bool fits = true;
    if (plan.guest_frame.calls_setjmp)
        fits = put_resumable_function(&writer, counts_heat);
    else
        put_body(&writer, counts_heat);
    free(writer.later_reports.items);
    free(writer.later_edges.items);
    free(writer.blocks);
    plan_free(&plan);
    return fits;
}
