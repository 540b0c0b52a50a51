#include "translator/baseline/generate/entry.h"

// The guard below a native stack is larger than this, so a frame cannot jump over it.
#define PROBE_INTERVAL 4096

static uint64_t saved_registers(const struct generator *generator)
{
    return generator->frame.saved_registers | generator->registers->always_saved;
}

static uint32_t frame_size(const struct generator *generator)
{
    return native_frame_size(&generator->frame, generator->registers);
}

static void describe_frame(struct generator *generator, uint32_t size, uint64_t saved)
{
    struct piece *piece = &generator->assembler.piece;
    struct unwind_row row = {.offset = assembler_offset(&generator->assembler), .frame_size = size};
    while (saved)
        row.saved_registers |= 1U << generator->registers->dwarf_numbers[take_register(&saved)];
    size_t count = piece->unwind_rows.count;
    if (count > 0 && piece->unwind_rows.items[count - 1].offset == row.offset)
        piece->unwind_rows.count--;
    ARRAY_PUSH(piece->unwind_rows, row);
}

// Registers are saved with moves and not pushes, so that the frame has only three states.
void put_entry(struct generator *generator, struct native_frame frame)
{
    generator->frame = frame;
    uint32_t size = frame_size(generator);
    if (assembler_offset(&generator->assembler) > 0)
        describe_frame(generator, 0, 0);
    for (int64_t depth = PROBE_INTERVAL; depth <= size; depth += PROBE_INTERVAL)
        put_move(generator, 4, frame_operand(generator, -depth), constant_operand(0));
    generator->set->move_stack_pointer(&generator->assembler, -(int32_t)size);
    describe_frame(generator, size, 0);

    int64_t offset = size;
    for (uint64_t saved = saved_registers(generator); saved;) {
        offset -= 8;
        put_move(generator, 8, frame_operand(generator, offset),
                 register_operand(take_register(&saved)));
    }
    describe_frame(generator, size, saved_registers(generator));
}

struct operand incoming_argument(const struct generator *generator, struct argument_cursor *cursor,
                                 enum pexe_type type)
{
    struct operand place = place_argument(generator->registers, cursor, type);
    if (operand_is_register(place))
        return place;
    return offset_operand(place, frame_size(generator) + generator->registers->return_address_size);
}

void begin_exit(struct generator *generator)
{
    int64_t offset = frame_size(generator);
    for (uint64_t saved = saved_registers(generator); saved;) {
        offset -= 8;
        put_load(generator, 8, take_register(&saved), frame_operand(generator, offset));
    }
    generator->set->move_stack_pointer(&generator->assembler, (int32_t)frame_size(generator));
    describe_frame(generator, 0, 0);
}

void end_exit(struct generator *generator)
{
    describe_frame(generator, frame_size(generator), saved_registers(generator));
}

void put_return(struct generator *generator, enum pexe_type type, struct operand result)
{
    if (type != PEXE_VOID)
        put_move(generator, held_size(type), place_result(generator->registers, type), result);
    begin_exit(generator);
    generator->set->return_to_caller(&generator->assembler);
    end_exit(generator);
}
