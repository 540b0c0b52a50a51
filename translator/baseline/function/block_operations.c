// memcpy, memmove and memset. No range can get past the guard above guest memory, so none needs a
// check. A short one is done in chunks of one size, of which the last may overlap the one before.
#include "translator/baseline/function/writer.h"
#include "translator/baseline/plan/calls.h"

// The largest power of two that is no more than either.
static unsigned chunk_size(uint64_t length, unsigned largest)
{
    unsigned size = largest;
    while (size > length)
        size /= 2;
    return size;
}

static void put_short_fill(struct function_writer *writer, uint32_t destination, uint64_t byte,
                           int64_t length)
{
    unsigned size = chunk_size((uint64_t)length, byte == 0 ? 16 : 8);
    struct operand memory = read_memory(writer, destination);
    struct operand pattern = constant_operand(byte * (UINT64_MAX / UINT8_MAX));
    for (int64_t offset = 0; offset < length; offset += size)
        put_move(writer->generator, size,
                 offset_operand(memory, offset + size <= length ? offset : length - size), pattern);
}

// Everything is loaded before anything is stored, since the ranges may overlap.
static void put_short_copy(struct function_writer *writer, uint32_t destination, uint32_t source,
                           int64_t length)
{
    struct generator *generator = writer->generator;
    const struct register_facts *registers = generator->registers;
    unsigned size = chunk_size((uint64_t)length, 16);
    unsigned first = size < 4 ? registers->result_scratch : registers->float_scratch;
    unsigned last = registers->second_float_scratch;

    struct operand from = read_memory(writer, source);
    put_load(generator, size, first, from);
    if (length > size)
        put_load(generator, size, last, offset_operand(from, length - size));
    struct operand to = read_memory(writer, destination);
    put_move(generator, size, to, register_operand(first));
    if (length > size)
        put_move(generator, size, offset_operand(to, length - size), register_operand(last));
}

void put_block_operation(struct function_writer *writer, const struct pexe_instruction *call,
                         enum pexe_intrinsic intrinsic)
{
    const struct pexe_body *body = writer->body;
    if (!is_short_block_operation(writer->plan, call)) {
        struct call library_call = {0};
        for (uint32_t i = 1; i <= 3; i++)
            add_value_argument(writer, &library_call, pexe_operand(body, call, i));
        call_support(writer->generator, &library_call,
                     intrinsic == PEXE_MEMSET ? SUPPORT_MEMSET : SUPPORT_MEMMOVE);
        return;
    }
    uint32_t destination = pexe_operand(body, call, 1), source = pexe_operand(body, call, 2);
    int64_t length = (int64_t)pexe_literal_bits(body, pexe_operand(body, call, 3));
    if (length > 0 && intrinsic == PEXE_MEMSET)
        put_short_fill(writer, destination, pexe_literal_bits(body, source), length);
    else if (length > 0)
        put_short_copy(writer, destination, source, length);
}
