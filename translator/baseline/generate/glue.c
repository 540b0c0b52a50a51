// Both have a slot in their frame for each argument. The packer has one more, for the result.
#include "translator/baseline/generate/glue.h"

#include "translator/baseline/generate/calls.h"
#include "translator/baseline/generate/conditions.h"
#include "translator/baseline/generate/entry.h"
#include "translator/baseline/generate/vectors.h"

#define SLOT_SIZE ((uint32_t)sizeof(union guest_slot))

static struct operand slot_at(struct operand slots, uint32_t index)
{
    return offset_operand(slots, (int64_t)index * SLOT_SIZE);
}

static bool has_booleans(const struct pexe_signature *signature)
{
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (pexe_is_boolean(signature->parameters[i]))
            return true;
    return pexe_is_boolean(signature->result);
}

// Returns the first slot.
static struct operand reserve_slots(const struct generator *generator, struct native_frame *frame,
                                    const struct pexe_signature *signature, uint32_t count)
{
    if (has_booleans(signature))
        frame->lane_area = native_frame_reserve(frame, LANE_AREA_SIZE);
    return frame_operand(generator, native_frame_reserve(frame, count * SLOT_SIZE));
}

static void fill_slot(struct generator *generator, struct operand slot, enum pexe_type type,
                      struct operand value)
{
    put_move(generator, SLOT_SIZE, slot, constant_operand(0));
    if (type != PEXE_VOID)
        put_move(generator, held_size(type), slot, value);
}

// These two change a slot between the form of its value in a call and its form in a slot.
static void pack_slot(struct generator *generator, struct operand slot, enum pexe_type type)
{
    if (!pexe_is_boolean(type))
        return;
    unsigned bits = generator->registers->result_scratch;
    put_vector_cast(generator, PEXE_BITCAST, type, PEXE_I32, bits, slot);
    fill_slot(generator, slot, PEXE_I32, register_operand(bits));
}

static void unpack_slot(struct generator *generator, struct operand slot, enum pexe_type type)
{
    if (!pexe_is_boolean(type))
        return;
    unsigned mask = generator->registers->float_scratch;
    put_vector_cast(generator, PEXE_BITCAST, PEXE_I32, type, mask, slot);
    put_move(generator, SLOT_SIZE, slot, register_operand(mask));
}

// The parameters of a guest_adapter.
enum {
    CODE,
    ARGUMENTS,
    ARGUMENT_COUNT,
    RESULT,
    ADAPTER_PARAMETER_COUNT
};

static void copy_given_arguments(struct generator *generator,
                                 const struct pexe_signature *signature, struct operand slots,
                                 const struct operand *parameters)
{
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        put_move(generator, SLOT_SIZE, slot_at(slots, i), constant_operand(0));
    struct label done = new_label(generator);
    unsigned given = generator->registers->address_scratch;
    put_load(generator, 8, given, parameters[ARGUMENTS]);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        put_branch(generator,
                   put_compare(generator, PEXE_ULE, PEXE_I32, parameters[ARGUMENT_COUNT],
                               constant_operand(i)),
                   done);
        put_move(generator, held_size(signature->parameters[i]), slot_at(slots, i),
                 slot_at(native_operand(given, 0), i));
    }
    put_label(generator, done);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        unpack_slot(generator, slot_at(slots, i), signature->parameters[i]);
}

void put_adapter(struct generator *generator, const struct pexe_signature *signature)
{
    const struct register_facts *registers = generator->registers;
    struct native_frame frame = {.reserved_size = stack_size_of_arguments(registers, signature)};
    struct operand slots = reserve_slots(generator, &frame, signature, signature->parameter_count);
    struct operand parameters[ADAPTER_PARAMETER_COUNT];
    for (unsigned i = 0; i < ADAPTER_PARAMETER_COUNT; i++)
        parameters[i] = frame_operand(generator, native_frame_reserve(&frame, 8));
    put_entry(generator, frame);
    for (unsigned i = 0; i < ADAPTER_PARAMETER_COUNT; i++)
        put_move(generator, 8, parameters[i],
                 register_operand(registers->general_arguments.numbers[i]));
    copy_given_arguments(generator, signature, slots, parameters);

    struct call call = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        add_argument(generator, &call, signature->parameters[i], slot_at(slots, i));
    call_address(generator, &call, parameters[CODE]);

    enum pexe_type type = signature->result;
    unsigned value = scratch_for(generator, type);
    take_result(generator, type, value);
    if (pexe_is_boolean(type)) {
        put_vector_cast(generator, PEXE_BITCAST, type, PEXE_I32, registers->result_scratch,
                        register_operand(value));
        type = PEXE_I32;
        value = registers->result_scratch;
    }
    put_load(generator, 8, registers->address_scratch, parameters[RESULT]);
    fill_slot(generator, native_operand(registers->address_scratch, 0), type,
              register_operand(value));
    put_return(generator, PEXE_VOID, constant_operand(0));
}

void put_packer(struct generator *generator, const struct pexe_signature *signature)
{
    const struct register_facts *registers = generator->registers;
    struct native_frame frame = {0};
    struct operand slots =
        reserve_slots(generator, &frame, signature, signature->parameter_count + 1);
    struct operand result = slot_at(slots, signature->parameter_count);
    put_entry(generator, frame);

    struct argument_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        fill_slot(generator, slot_at(slots, i), signature->parameters[i],
                  incoming_argument(generator, &cursor, signature->parameters[i]));
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        pack_slot(generator, slot_at(slots, i), signature->parameters[i]);
    put_move(generator, SLOT_SIZE, result, constant_operand(0));

    struct call call = {0};
    generator->set->take_address(&generator->assembler, registers->result_scratch, slots);
    generator->set->take_address(&generator->assembler, registers->address_scratch, result);
    add_argument(generator, &call, PEXE_I32, THREAD_OPERAND(callee));
    add_argument(generator, &call, PEXE_I64, register_operand(registers->result_scratch));
    add_argument(generator, &call, PEXE_I32, constant_operand(signature->parameter_count));
    add_argument(generator, &call, PEXE_I64, register_operand(registers->address_scratch));
    call_support(generator, &call, SUPPORT_CALL);

    unpack_slot(generator, result, signature->result);
    put_return(generator, signature->result, result);
}
