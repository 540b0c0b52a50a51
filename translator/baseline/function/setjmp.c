// A function that calls setjmp, as translator/resumable.h describes it. Its piece of code has the
// wrapper and then the body. The body keeps the address of the wrapper's slots in its own frame.
#include "translator/baseline/function/writer.h"
#include "translator/baseline/generate/entry.h"
#include "translator/baseline/generate/switches.h"

#define SLOT_SIZE ((uint32_t)sizeof(union guest_slot))

static struct operand slot_at(struct operand slots, size_t index)
{
    return offset_operand(slots, (int64_t)(index * SLOT_SIZE));
}

static void put_call_of_body(struct generator *generator, struct operand slots, struct label body)
{
    const struct register_facts *registers = generator->registers;
    struct call call = {0};
    generator->set->take_address(&generator->assembler, registers->result_scratch, slots);
    generator->set->take_label_address(&generator->assembler, registers->address_scratch, body);
    add_argument(generator, &call, PEXE_I64, register_operand(registers->result_scratch));
    add_argument(generator, &call, PEXE_I64, register_operand(registers->address_scratch));
    call_support(generator, &call, SUPPORT_RUN_RESUMABLE);
}

bool put_resumable_wrapper(struct function_writer *writer)
{
    struct generator *generator = writer->generator;
    const struct resumable *resumable = &writer->resumable;
    const struct pexe_signature *signature = writer->signature;
    if (resumable->slot_count > GIB / SLOT_SIZE)
        return false;
    struct native_frame frame = {0};
    struct operand slots = frame_operand(
        generator, native_frame_reserve(&frame, (uint32_t)resumable->slot_count * SLOT_SIZE));
    struct operand guest_stack = frame_operand(generator, native_frame_reserve(&frame, 4));
    put_entry(generator, frame);

    struct argument_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        put_move(generator, held_size(signature->parameters[i]),
                 slot_at(slots, RESUMABLE_FIRST_ARGUMENT_SLOT + i),
                 incoming_argument(generator, &cursor, signature->parameters[i]));
    put_move(generator, SLOT_SIZE, slot_at(slots, RESUMABLE_HEADER_SLOT), constant_operand(0));
    for (size_t site = 0; site < resumable->sites.count; site++)
        put_move(generator, 4, slot_at(slots, resumable->first_slots[site]), constant_operand(0));

    struct label body = new_label(generator);
    put_move(generator, 4, guest_stack, THREAD_OPERAND(stack_pointer));
    put_call_of_body(generator, slots, body);
    put_move(generator, 4, THREAD_OPERAND(stack_pointer), guest_stack);
    put_return(generator, signature->result, slot_at(slots, RESUMABLE_RESULT_SLOT));
    put_label(generator, body);
    return true;
}

// Returns the first slot, through the scratch register for results.
static struct operand find_slots(struct function_writer *writer)
{
    struct generator *generator = writer->generator;
    unsigned address = generator->registers->result_scratch;
    put_load(generator, 8, address, frame_operand(generator, writer->plan->resumable_offset));
    return native_operand(address, 0);
}

#define HEADER_FIELD(slots, field) offset_operand(slots, offsetof(struct guest_resumable, field))

void put_resumable_entry(struct function_writer *writer)
{
    struct generator *generator = writer->generator;
    put_move(generator, 8, frame_operand(generator, writer->plan->resumable_offset),
             register_operand(generator->registers->general_arguments.numbers[0]));
    struct operand slots = find_slots(writer);
    writer->resume = new_label(generator);
    put_branch(
        generator,
        put_compare(generator, PEXE_NE, PEXE_I32, HEADER_FIELD(slots, site), constant_operand(0)),
        writer->resume);
    for (uint32_t i = 0; i < writer->signature->parameter_count; i++)
        write_value(writer, i, slot_at(slots, RESUMABLE_FIRST_ARGUMENT_SLOT + i));
}

void put_setjmp(struct function_writer *writer, const struct pexe_instruction *call)
{
    struct generator *generator = writer->generator;
    uint32_t site = resumable_site_of(&writer->resumable, writer->body, call);
    index_list live = writer->resumable.sites.items[site].live;
    struct operand slots = find_slots(writer);
    struct operand saved = slot_at(slots, writer->resumable.first_slots[site]);
    put_move(generator, 4, saved, THREAD_OPERAND(stack_pointer));
    for (size_t i = 0; i < live.count; i++)
        put_move(generator, held_size(writer->plan->values[live.items[i]].type),
                 slot_at(saved, 1 + i), home_of_value(writer, live.items[i]));

    struct operand buffer = read_memory(writer, pexe_operand(writer->body, call, 1));
    put_move(generator, 8, buffer, HEADER_FIELD(slots, token));
    put_move(generator, 4, offset_operand(buffer, offsetof(struct guest_jump_buffer, site)),
             constant_operand(site + 1));
    write_value(writer, call->result - writer->body->first_value_id, constant_operand(0));
    put_label(generator, writer->site_labels[site]);
}

// The wrapper restores the guest stack pointer.
void put_resumable_return(struct function_writer *writer, struct operand result)
{
    if (writer->signature->result != PEXE_VOID)
        put_move(writer->generator, held_size(writer->signature->result),
                 slot_at(find_slots(writer), RESUMABLE_RESULT_SLOT), result);
    put_return(writer->generator, PEXE_VOID, result);
}

static void put_resumption(struct function_writer *writer, size_t site)
{
    struct generator *generator = writer->generator;
    const struct live_point *point = &writer->resumable.sites.items[site];
    const struct pexe_instruction *call = &writer->body->instructions.items[point->instruction - 1];
    struct operand slots = find_slots(writer);
    struct operand saved = slot_at(slots, writer->resumable.first_slots[site]);
    put_trap_if(generator, put_compare(generator, PEXE_EQ, PEXE_I32, saved, constant_operand(0)),
                TRAP_BAD_LONGJMP);
    put_move(generator, 4, THREAD_OPERAND(stack_pointer), saved);
    for (size_t i = 0; i < point->live.count; i++)
        write_value(writer, point->live.items[i], slot_at(saved, 1 + i));
    write_value(writer, call->result - writer->body->first_value_id, HEADER_FIELD(slots, value));
    put_jump(generator, writer->site_labels[site]);
}

void put_resumptions(struct function_writer *writer)
{
    struct generator *generator = writer->generator;
    size_t count = writer->resumable.sites.count;
    AUTO_FREE struct switch_case *cases = allocate(count, sizeof *cases);
    for (size_t site = 0; site < count; site++) {
        cases[site] = (struct switch_case){site + 1, new_label(generator)};
        put_label(generator, cases[site].label);
        put_resumption(writer, site);
    }
    put_label(generator, writer->resume);
    put_switch(generator, PEXE_I32, HEADER_FIELD(find_slots(writer), site), cases, count,
               trap_label(generator, TRAP_BAD_LONGJMP));
}
