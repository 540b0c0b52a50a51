// Code that moves the guest's stack pointer: see translator/guest_frame.h.
#include "translator/baseline/function/writer.h"

// Returns the new bottom of the stack, in the scratch register for results. The arithmetic is in 64
// bits, so that no size can wrap the pointer around.
static struct operand put_reservation(struct generator *generator, struct operand size,
                                      uint32_t alignment)
{
    const struct register_facts *registers = generator->registers;
    struct operand bottom =
        put_load(generator, 4, registers->result_scratch, THREAD_OPERAND(stack_pointer));
    put_integer(generator, PEXE_SUB, PEXE_I64, bottom.base, bottom, size);
    if (alignment > GUEST_STACK_ALIGNMENT || !operand_is_constant(size))
        put_integer(generator, PEXE_AND, PEXE_I64, bottom.base, bottom,
                    constant_operand(-(uint64_t)alignment));
    struct operand limit =
        put_load(generator, 4, registers->address_scratch, THREAD_OPERAND(stack_limit));
    put_trap_if(generator, put_compare(generator, PEXE_SLT, PEXE_I64, bottom, limit),
                TRAP_STACK_OVERFLOW);
    return bottom;
}

void put_guest_frame(struct function_writer *writer)
{
    const struct plan *plan = writer->plan;
    const struct guest_frame *frame = &plan->guest_frame;
    if (!frame->is_reserved)
        return;
    write_value(writer, plan_extra_value(plan, CALLERS_GUEST_STACK), THREAD_OPERAND(stack_pointer));
    struct operand bottom =
        put_reservation(writer->generator, constant_operand(frame->size), frame->alignment);
    if (frame->moves_pointer)
        put_move(writer->generator, 4, THREAD_OPERAND(stack_pointer), bottom);
    write_value(writer, plan_extra_value(plan, GUEST_FRAME_ADDRESS), bottom);
}

void put_dynamic_alloca(struct function_writer *writer, const struct pexe_instruction *alloca,
                        unsigned result)
{
    struct generator *generator = writer->generator;
    struct operand size = put_load(generator, 4, generator->registers->address_scratch,
                                   read_operand(writer, alloca, 0));
    struct operand bottom = put_reservation(generator, size, guest_frame_dynamic_alignment(alloca));
    put_move(generator, 4, THREAD_OPERAND(stack_pointer), bottom);
    put_load(generator, 4, result, bottom);
}

void put_stack_restore(struct function_writer *writer, struct operand pointer)
{
    struct generator *generator = writer->generator;
    struct operand aligned =
        put_integer(generator, PEXE_AND, PEXE_I32, generator->registers->result_scratch, pointer,
                    constant_operand(-GUEST_STACK_ALIGNMENT));
    put_move(generator, 4, THREAD_OPERAND(stack_pointer), aligned);
}
