#include "translator/baseline/generate/calls.h"

#include "translator/baseline/generate/conditions.h"
#include "translator/baseline/generate/entry.h"
#include "translator/baseline/generate/moves.h"

#include <assert.h>

// No value lives where arguments go on the stack, so those are stored at once.
void add_argument(struct generator *generator, struct call *call, enum pexe_type type,
                  struct operand value)
{
    struct operand place = place_argument(generator->registers, &call->cursor, type);
    if (operand_is_register(place))
        queue_move(generator, held_size(type), place, value);
    else
        put_move(generator, held_size(type), place, value);
}

void add_sum_argument(struct generator *generator, struct call *call, struct operand value,
                      uint32_t addend)
{
    if (call->cursor.general_count < generator->registers->general_arguments.count)
        call->addends[call->cursor.general_count] = addend;
    else if (addend != 0)
        value = put_integer(generator, PEXE_ADD, PEXE_I32, generator->registers->result_scratch,
                            value, constant_operand(addend));
    add_argument(generator, call, PEXE_I32, value);
}

static void begin_transfer(struct generator *generator, const struct call *call)
{
    put_queued_moves(generator);
    for (unsigned i = 0; i < call->cursor.general_count; i++) {
        unsigned number = generator->registers->general_arguments.numbers[i];
        if (call->addends[i] != 0)
            put_integer(generator, PEXE_ADD, PEXE_I32, number, register_operand(number),
                        constant_operand(call->addends[i]));
    }
    if (call->transfer == TRANSFER_JUMP) {
        assert(call->cursor.stack_size == 0);
        begin_exit(generator);
    }
}

static void end_transfer(struct generator *generator, const struct call *call)
{
    if (call->transfer == TRANSFER_JUMP)
        end_exit(generator);
}

void call_routine(struct generator *generator, struct call *call, uint32_t routine)
{
    begin_transfer(generator, call);
    generator->set->transfer_to_routine(&generator->assembler, call->transfer, routine);
    end_transfer(generator, call);
}

void call_support(struct generator *generator, struct call *call, enum support_call function)
{
    begin_transfer(generator, call);
    generator->set->transfer(&generator->assembler, call->transfer, support_operand(function));
    end_transfer(generator, call);
}

void call_address(struct generator *generator, struct call *call, struct operand address)
{
    struct operand callee = register_operand(generator->registers->callee);
    queue_move(generator, 8, callee, address);
    begin_transfer(generator, call);
    generator->set->transfer(&generator->assembler, call->transfer, callee);
    end_transfer(generator, call);
}

// Chooses the routine as translator/convention.h says, without a branch. Rotating makes a pointer
// between two functions a very large index.
void call_pointer(struct generator *generator, struct call *call, struct operand pointer,
                  uint32_t signature)
{
    const struct program *program = generator->program;
    unsigned routine = generator->registers->result_scratch;
    unsigned image = generator->registers->address_scratch;
    struct operand index = register_operand(routine);
    struct operand entry =
        indexed_operand(native_operand(image, IMAGE_ROUTINE_TABLE_OFFSET), routine,
                        (unsigned)__builtin_ctz(sizeof(struct image_routine)));
    struct operand packer =
        constant_operand(program_glue_routine(program, ROUTINE_PACKER, signature));
    struct operand adapter =
        constant_operand(program_glue_routine(program, ROUTINE_ADAPTER, signature));

    put_move(generator, 4, THREAD_OPERAND(callee), pointer);
    put_integer(generator, PEXE_ADD, PEXE_I32, routine, pointer,
                constant_operand(-GUEST_FUNCTION_BASE));
    put_integer(generator, OPERATION_ROTATE_RIGHT, PEXE_I32, routine, index,
                constant_operand((uint64_t)__builtin_ctz(GUEST_FUNCTION_STRIDE)));
    struct condition is_function = put_compare(generator, PEXE_ULT, PEXE_I32, index,
                                               constant_operand(program->function_count));
    put_select(generator, is_function, PEXE_I32, routine, index, packer);

    generator->set->take_image_address(&generator->assembler, image);
    struct condition matches =
        put_compare(generator, PEXE_EQ, PEXE_I32,
                    offset_operand(entry, offsetof(struct image_routine, adapter)), adapter);
    put_select(generator, matches, PEXE_I32, routine, index, packer);

    struct operand code = put_load(generator, 4, routine,
                                   offset_operand(entry, offsetof(struct image_routine, code)));
    call_address(
        generator, call,
        put_integer(generator, PEXE_ADD, PEXE_I64, routine, code, register_operand(image)));
}

void take_result(struct generator *generator, enum pexe_type type, unsigned result)
{
    struct operand place = place_result(generator->registers, type);
    if (type == PEXE_I32)
        generator->set->extend(&generator->assembler, false, 4, PEXE_I32, result, place);
    else
        put_load(generator, held_size(type), result, place);
}

void put_traps(struct generator *generator)
{
    ARRAY_FOR_EACH (site, generator->traps) {
        struct call call = {0};
        put_label(generator, site->label);
        if (site->place)
            assembler_note_place(&generator->assembler, site->place);
        add_argument(generator, &call, PEXE_I32, constant_operand(site->kind));
        call_support(generator, &call, SUPPORT_TRAP);
    }
    generator->traps.count = 0;
}
