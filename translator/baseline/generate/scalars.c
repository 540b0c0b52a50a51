// The targets compute only in 32 and 64 bits. A narrower integer is kept zero-extended, so it is
// widened before a signed operation, and cut again after one that can set the upper bits.
#include "translator/baseline/generate/scalars.h"

#include "translator/baseline/generate/calls.h"
#include "translator/baseline/generate/conditions.h"

static void put_truncation(struct generator *generator, enum pexe_type to, unsigned result,
                           struct operand source)
{
    if (to == PEXE_I1)
        put_integer(generator, PEXE_AND, PEXE_I32, result, source, constant_operand(1));
    else
        generator->set->extend(&generator->assembler, false, memory_size(to), PEXE_I32, result,
                               source);
}

static void cut_if_narrow(struct generator *generator, enum pexe_type type, unsigned result)
{
    if (type < PEXE_I32)
        put_truncation(generator, type, result, register_operand(result));
}

// A number as an operand of the type in which the target computes.
static struct operand machine_constant(enum pexe_type type, int64_t number)
{
    return constant_operand(pexe_truncate(machine_type(type), (uint64_t)number));
}

static int64_t lowest_of(enum pexe_type type)
{
    return pexe_sign_extend(type, UINT64_C(1) << (pexe_bits_of(type) - 1));
}

// The lowest number divided by -1 overflows, and x86 faults even on the remainder. So -1 never
// reaches the processor's division.
static void put_signed_division(struct generator *generator, enum pexe_binary_operation operation,
                                enum pexe_type type, unsigned result, struct operand left,
                                struct operand right)
{
    enum pexe_type wide = machine_type(type);
    left = put_signed(generator, type, left, generator->registers->result_scratch);
    right = put_signed(generator, type, right, generator->registers->address_scratch);
    struct label usual = new_label(generator), done = new_label(generator);
    struct condition is_usual =
        put_compare(generator, PEXE_NE, wide, right, machine_constant(type, -1));
    if (is_usual.code != CONDITION_ALWAYS) {
        put_branch(generator, is_usual, usual);
        if (operation == PEXE_SDIV) {
            struct operand lowest = machine_constant(type, lowest_of(type));
            put_trap_if(generator, put_compare(generator, PEXE_EQ, wide, left, lowest),
                        TRAP_DIVISION_OVERFLOW);
            put_integer(generator, PEXE_SUB, wide, result, constant_operand(0), left);
        } else {
            put_load(generator, 4, result, constant_operand(0));
        }
        put_jump(generator, done);
    }
    put_label(generator, usual);
    put_integer(generator, operation, wide, result, left, right);
    put_label(generator, done);
    cut_if_narrow(generator, type, result);
}

static void put_division(struct generator *generator, enum pexe_binary_operation operation,
                         enum pexe_type type, unsigned result, struct operand left,
                         struct operand right)
{
    put_trap_if(generator, put_compare(generator, PEXE_EQ, type, right, constant_operand(0)),
                TRAP_DIVISION_BY_ZERO);
    if (operation == PEXE_SDIV || operation == PEXE_SREM)
        put_signed_division(generator, operation, type, result, left, right);
    else
        put_integer(generator, operation, machine_type(type), result, left, right);
}

static void put_shift(struct generator *generator, enum pexe_binary_operation operation,
                      enum pexe_type type, unsigned result, struct operand left,
                      struct operand count)
{
    uint64_t mask = pexe_bits_of(type) - 1;
    if (operand_is_constant(count))
        count = constant_operand((uint64_t)count.value & mask);
    else if (type < PEXE_I32)
        count = put_integer(generator, PEXE_AND, PEXE_I32, generator->registers->address_scratch,
                            count, constant_operand(mask));
    if (operation == PEXE_ASHR)
        left = put_signed(generator, type, left, generator->registers->result_scratch);
    put_integer(generator, operation, machine_type(type), result, left, count);
    if (operation != PEXE_LSHR)
        cut_if_narrow(generator, type, result);
}

static void put_float_remainder(struct generator *generator, enum pexe_type type, unsigned result,
                                struct operand left, struct operand right)
{
    struct call call = {0};
    add_argument(generator, &call, type, left);
    add_argument(generator, &call, type, right);
    call_support(generator, &call, type == PEXE_FLOAT ? SUPPORT_FMODF : SUPPORT_FMOD);
    take_result(generator, type, result);
}

static bool is_power_of_two(struct operand operand)
{
    return operand_is_constant(operand) && __builtin_popcountll((uint64_t)operand.value) == 1;
}

void put_scalar_binary(struct generator *generator, enum pexe_binary_operation operation,
                       enum pexe_type type, unsigned result, struct operand left,
                       struct operand right)
{
    if (pexe_types[type].is_float && operation == PEXE_SREM) {
        put_float_remainder(generator, type, result, left, right);
    } else if (pexe_types[type].is_float) {
        generator->set->float_binary(&generator->assembler, operation, type, result, left, right);
    } else if (operation >= PEXE_UDIV && operation <= PEXE_SREM) {
        put_division(generator, operation, type, result, left, right);
    } else if (operation >= PEXE_SHL && operation <= PEXE_ASHR) {
        put_shift(generator, operation, type, result, left, right);
    } else if (operation == PEXE_MUL && is_power_of_two(right)) {
        put_shift(generator, PEXE_SHL, type, result, left,
                  constant_operand((uint64_t)__builtin_ctzll((uint64_t)right.value)));
    } else {
        put_integer(generator, operation, machine_type(type), result, left, right);
        if (operation <= PEXE_MUL)
            cut_if_narrow(generator, type, result);
    }
}

static void put_zero_extension(struct generator *generator, enum pexe_type from, unsigned result,
                               struct operand source)
{
    put_load(generator, operand_is_memory(source) ? memory_size(from) : 4, result, source);
}

static void put_sign_extension(struct generator *generator, enum pexe_type from, enum pexe_type to,
                               unsigned result, struct operand source)
{
    if (from == PEXE_I1) {
        put_zero_extension(generator, from, result, source);
        put_integer(generator, PEXE_SUB, machine_type(to), result, constant_operand(0),
                    register_operand(result));
    } else {
        generator->set->extend(&generator->assembler, true, memory_size(from), machine_type(to),
                               result, source);
    }
    cut_if_narrow(generator, to, result);
}

static void put_clamp(struct generator *generator, unsigned result, enum pexe_predicate beyond,
                      int64_t bound)
{
    struct operand value = register_operand(result), limit = constant_operand((uint64_t)bound);
    put_select(generator, put_compare(generator, beyond, PEXE_I64, value, limit), PEXE_I64, result,
               limit, value);
}

// Any integer narrower than 64 bits fits in a signed one of 64, whatever its own sign.
static void put_float_to_integer(struct generator *generator, enum pexe_cast cast,
                                 enum pexe_type from, enum pexe_type to, unsigned result,
                                 struct operand source)
{
    generator->set->convert(&generator->assembler, to == PEXE_I64 ? cast : PEXE_FPTOSI, from,
                            result, source);
    if (to == PEXE_I64)
        return;
    int64_t lowest = cast == PEXE_FPTOSI ? lowest_of(to) : 0;
    put_clamp(generator, result, PEXE_SLT, lowest);
    put_clamp(generator, result, PEXE_SGT, lowest + (int64_t)pexe_truncate(to, UINT64_MAX));
    put_truncation(generator, to, result, register_operand(result));
}

static void put_integer_to_float(struct generator *generator, enum pexe_cast cast,
                                 enum pexe_type from, enum pexe_type to, unsigned result,
                                 struct operand source)
{
    unsigned wide = generator->registers->result_scratch;
    if (from == PEXE_I64) {
        generator->set->convert(&generator->assembler, cast, to, result, source);
        return;
    }
    if (cast == PEXE_SITOFP)
        put_sign_extension(generator, from, PEXE_I64, wide, source);
    else
        put_zero_extension(generator, from, wide, source);
    generator->set->convert(&generator->assembler, PEXE_SITOFP, to, result, register_operand(wide));
}

void put_scalar_cast(struct generator *generator, enum pexe_cast cast, enum pexe_type from,
                     enum pexe_type to, unsigned result, struct operand source)
{
    switch (cast) {
    case PEXE_TRUNC: put_truncation(generator, to, result, source); break;
    case PEXE_ZEXT: put_zero_extension(generator, from, result, source); break;
    case PEXE_SEXT: put_sign_extension(generator, from, to, result, source); break;
    case PEXE_FPTOUI:
    case PEXE_FPTOSI: put_float_to_integer(generator, cast, from, to, result, source); break;
    case PEXE_UITOFP:
    case PEXE_SITOFP: put_integer_to_float(generator, cast, from, to, result, source); break;
    case PEXE_FPTRUNC:
    case PEXE_FPEXT:
        generator->set->convert(&generator->assembler, cast, from, result, source);
        break;
    case PEXE_BITCAST: put_load(generator, held_size(to), result, source); break;
    }
}

// Adds neighbouring bits, then pairs of bits, and so on.
static void put_bit_count(struct generator *generator, enum pexe_type type, unsigned result,
                          struct operand source)
{
    unsigned sums = generator->registers->result_scratch;
    unsigned upper = generator->registers->address_scratch;
    put_load(generator, held_size(type), sums, source);
    for (unsigned width = 1; width < pexe_bits_of(type); width *= 2) {
        uint64_t lower_halves = UINT64_MAX / ((UINT64_C(1) << width) + 1);
        struct operand mask = constant_operand(pexe_truncate(type, lower_halves));
        put_integer(generator, PEXE_LSHR, type, upper, register_operand(sums),
                    constant_operand(width));
        put_integer(generator, PEXE_AND, type, upper, register_operand(upper), mask);
        put_integer(generator, PEXE_AND, type, sums, register_operand(sums), mask);
        put_integer(generator, PEXE_ADD, type, sums, register_operand(sums),
                    register_operand(upper));
    }
    put_load(generator, held_size(type), result, register_operand(sums));
}

static void put_absolute(struct generator *generator, enum pexe_type type, unsigned result,
                         struct operand source)
{
    enum pexe_type integer = type == PEXE_FLOAT ? PEXE_I32 : PEXE_I64;
    struct operand bits =
        put_load(generator, held_size(type), generator->registers->result_scratch, source);
    put_integer(generator, PEXE_AND, integer, bits.base, bits,
                constant_operand(pexe_truncate(integer, UINT64_MAX) >> 1));
    put_load(generator, held_size(type), result, bits);
}

void put_scalar_unary(struct generator *generator, enum pexe_intrinsic intrinsic,
                      enum pexe_type type, unsigned result, struct operand source)
{
    struct assembler *assembler = &generator->assembler;
    if (intrinsic == PEXE_SQRT)
        generator->set->square_root(assembler, type, result, source);
    else if (intrinsic == PEXE_FABS)
        put_absolute(generator, type, result, source);
    else if (!generator->set->integer_unary(assembler, intrinsic, machine_type(type), result,
                                            source))
        put_bit_count(generator, type, result, source);

    if (type == PEXE_I16) // which only bswap has
        put_integer(generator, PEXE_LSHR, PEXE_I32, result, register_operand(result),
                    constant_operand(16));
}
