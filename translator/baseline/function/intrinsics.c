// The ABI's intrinsics. Operand 0 of a call is the callee, so arguments count from 1.
#include "translator/baseline/function/writer.h"
#include "translator/baseline/generate/scalars.h"
#include "translator/baseline/generate/vectors.h"

#include <assert.h>

// The verifier has seen that it is a constant in range.
static unsigned constant_argument(const struct function_writer *writer,
                                  const struct pexe_instruction *call, uint32_t index)
{
    return (unsigned)pexe_literal_bits(writer->body, pexe_operand(writer->body, call, index));
}

// Returns the register that has the address.
static unsigned put_alignment_check(struct function_writer *writer,
                                    const struct pexe_instruction *call, uint32_t index,
                                    unsigned size)
{
    struct generator *generator = writer->generator;
    unsigned address = put_in_register(generator, PEXE_I32, read_operand(writer, call, index),
                                       generator->registers->address_scratch);
    if (size > 1)
        put_trap_if(
            generator,
            put_test(generator, PEXE_I32, register_operand(address), constant_operand(size - 1)),
            TRAP_MISALIGNED_ATOMIC);
    return address;
}

static void put_atomic(struct function_writer *writer, const struct pexe_instruction *call,
                       enum pexe_intrinsic intrinsic, unsigned result)
{
    const struct instruction_set *set = writer->generator->set;
    struct assembler *assembler = &writer->generator->assembler;
    bool is_store = intrinsic == PEXE_ATOMIC_STORE;
    unsigned size = memory_size(is_store ? pexe_operand_type(writer->body, call, 1) : call->type);
    unsigned address =
        put_alignment_check(writer, call, is_store || intrinsic == PEXE_ATOMIC_RMW ? 2 : 1, size);
    switch (intrinsic) {
    case PEXE_ATOMIC_LOAD: set->atomic_load(assembler, size, result, address); break;
    case PEXE_ATOMIC_STORE:
        set->atomic_store(assembler, constant_argument(writer, call, 3), size, address,
                          read_operand(writer, call, 1));
        break;
    case PEXE_ATOMIC_RMW:
        set->atomic_update(assembler, constant_argument(writer, call, 1), size, result, address,
                           read_operand(writer, call, 3));
        break;
    default:
        set->compare_exchange(assembler, size, result, address, read_operand(writer, call, 2),
                              read_operand(writer, call, 3));
        break;
    }
}

static void put_unary(struct function_writer *writer, const struct pexe_instruction *call,
                      enum pexe_intrinsic intrinsic, unsigned result)
{
    struct operand source = read_operand(writer, call, 1);
    if (pexe_is_vector(call->type))
        put_vector_unary(writer->generator, intrinsic, call->type, result, source);
    else
        put_scalar_unary(writer->generator, intrinsic, call->type, result, source);
}

static void put_longjmp(struct function_writer *writer, const struct pexe_instruction *call)
{
    struct call support_call = {0};
    add_value_argument(writer, &support_call, pexe_operand(writer->body, call, 1));
    add_value_argument(writer, &support_call, pexe_operand(writer->body, call, 2));
    call_support(writer->generator, &support_call, SUPPORT_LONGJMP);
}

// The code keeps every access in its order, so fence.all needs only the strongest plain fence.
void put_intrinsic(struct function_writer *writer, const struct pexe_instruction *call,
                   enum pexe_intrinsic intrinsic, unsigned result)
{
    struct generator *generator = writer->generator;
    switch (intrinsic) {
    case PEXE_MEMCPY:
    case PEXE_MEMMOVE:
    case PEXE_MEMSET: put_block_operation(writer, call, intrinsic); break;
    case PEXE_BSWAP:
    case PEXE_CTPOP:
    case PEXE_CTLZ:
    case PEXE_CTTZ:
    case PEXE_SQRT:
    case PEXE_FABS: put_unary(writer, call, intrinsic, result); break;
    case PEXE_STACKSAVE: put_load(generator, 4, result, THREAD_OPERAND(stack_pointer)); break;
    case PEXE_STACKRESTORE: put_stack_restore(writer, read_operand(writer, call, 1)); break;
    case PEXE_TRAP: put_jump(generator, trap_label(generator, TRAP_ABORT)); break;
    case PEXE_READ_TP: put_load(generator, 4, result, THREAD_OPERAND(thread_pointer)); break;
    case PEXE_LONGJMP: put_longjmp(writer, call); break;
    case PEXE_ATOMIC_LOAD:
    case PEXE_ATOMIC_STORE:
    case PEXE_ATOMIC_RMW:
    case PEXE_ATOMIC_CMPXCHG: put_atomic(writer, call, intrinsic, result); break;
    case PEXE_ATOMIC_FENCE:
        generator->set->fence(&generator->assembler, constant_argument(writer, call, 1));
        break;
    case PEXE_ATOMIC_FENCE_ALL:
        generator->set->fence(&generator->assembler, PEXE_SEQUENTIAL);
        break;
    case PEXE_ATOMIC_IS_LOCK_FREE: put_load(generator, 4, result, constant_operand(1)); break;
    case PEXE_SETJMP:
    case PEXE_NOT_INTRINSIC: assert(!"the caller deals with these");
    }
}
