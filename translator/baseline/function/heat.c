// Counting, reporting and handing over, as protocol/heat.h describes them.
#include "translator/baseline/function/writer.h"
#include "translator/baseline/generate/entry.h"

// For the entry block, or the top of a loop.
void put_heat_count(struct function_writer *writer, uint32_t block)
{
    struct generator *generator = writer->generator;
    const struct plan *plan = writer->plan;
    if (block == 0 && plan_can_hand_over(plan))
        put_move(generator, 4, frame_operand(generator, plan->reported_offset),
                 constant_operand(0));
    struct later_report report = {.block = plan_can_hand_over(plan) ? block : 0};
    report.label = new_label(generator);
    report.back = new_label(generator);
    put_branch(generator,
               generator->set->count_down(&generator->assembler, THREAD_OPERAND(work_left),
                                          plan->blocks[block].work),
               report.label);
    put_label(generator, report.back);
    ARRAY_PUSH(writer->later_reports, report);
}

void put_heat_reports(struct function_writer *writer)
{
    struct generator *generator = writer->generator;
    const struct plan *plan = writer->plan;
    struct operand entry = register_operand(generator->registers->result_scratch);
    struct label hand_over = new_label(generator);
    ARRAY_FOR_EACH (report, writer->later_reports) {
        put_label(generator, report->label);
        put_move(generator, 8, entry,
                 constant_operand((uint64_t)report->block << 32 | plan->function));
        put_load(generator, 4, generator->registers->address_scratch,
                 constant_operand(report->block == 0 ? 0 : plan->frame.reserved_size));
        generator->set->transfer(&generator->assembler, TRANSFER_CALL,
                                 support_operand(SUPPORT_REPORT_HEAT));
        if (report->block != 0)
            put_branch(generator,
                       put_compare(generator, PEXE_NE, PEXE_I64, entry, constant_operand(0)),
                       hand_over);
        put_jump(generator, report->back);
    }
    if (plan_can_hand_over(plan)) {
        put_label(generator, hand_over);
        begin_exit(generator);
        generator->set->transfer(&generator->assembler, TRANSFER_JUMP, entry);
        end_exit(generator);
    }
}
