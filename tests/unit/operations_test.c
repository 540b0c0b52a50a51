// Every reserved operation, on every shape that a name can give it.
#include "pexe/operations/operation.h"

#include "pexe/types.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

// A pexe is fast only while its bodies are the ones that we expect, so these never change. To
// improve a formula, give it a new name.
static const struct {
    const char *name;
    uint32_t hash;
} released[] = {
    {"add", 0xa8e17c70},
    {"sub", 0x7665be3e},
    {"mul", 0x3a8adf54},
    {"fdiv", 0x8d3141ca},
    {"and", 0x4d1e09a4},
    {"or", 0xa2bb70d5},
    {"xor", 0x7bfdb1ae},
    {"shl", 0xbe94a6a2},
    {"lshr", 0xbbc88c3d},
    {"ashr", 0x30399d64},
    {"trunc", 0x8a8a15bf},
    {"zext", 0xd6f5dd66},
    {"sext", 0x8272fcde},
    {"uitofp", 0xf7d9cff3},
    {"sitofp", 0x1b688a64},
    {"fptrunc", 0xa99199b0},
    {"fpext", 0x68ba7957},
    {"fptoui", 0x3cc869c7},
    {"fptosi", 0xe9b72e44},
    {"compare", 0x31bc49d0},
    {"select", 0xd8c71d80},
    {"shuffle", 0x4521892b},
    {"extract", 0xc91fe762},
    {"insert", 0x9c71c949},
    {"pack", 0xfc018232},
    {"add_saturated_signed", 0x57c52620},
    {"sub_saturated_signed", 0xeb29d60c},
    {"add_saturated_unsigned", 0x8b1936f4},
    {"sub_saturated_unsigned", 0xa35ac0e8},
    {"count_ones", 0x0a728375},
    {"sign_bits", 0x18d1eea8},
    {"average", 0xee86ed7e},
    {"narrow_signed", 0xcc604c4a},
    {"narrow_unsigned", 0xc5d12c4a},
    {"mul_high_signed", 0xa0f88690},
    {"mul_high_unsigned", 0x33650820},
    {"mul_q15", 0x6a4ec6a0},
    {"mul_q15_saturated", 0xf9bbbe18},
    {"mul_q15_truncated", 0xc82f3c00},
    {"dot_words", 0x37a103f1},
    {"dot_bytes", 0x8ff32d72},
    {"sum_differences", 0x08976a43},
    {"apply_sign", 0x022d0040},
    {"look_up", 0xbdfa7ae3},
    {"look_up_wrapping", 0x16f9e0a3},
    {"shl_all", 0x544db0cb},
    {"lshr_all", 0x35635d61},
    {"ashr_all", 0x91993c1f},
    {"reduce_add", 0xf6a6058a},
    {"reduce_smax", 0xa281b4bb},
    {"reduce_smin", 0xda572757},
    {"reduce_umax", 0xa00737db},
    {"reduce_umin", 0x288ef13f},
    {"convert_nearest", 0x45aa61c0},
    {"convert_truncated", 0x88632a68},
    {"sqrt", 0x58e9d002},
    {"minimum", 0x473cdf3d},
    {"maximum", 0xb5b4afde},
    {"round_nearest", 0xef35dc17},
    {"round_down", 0xbda48aee},
    {"round_up", 0x1f81e760},
    {"round_truncated", 0x88cae6ca},
    {"fma", 0xd569f925},
    {"crc32c_8", 0xfbd358b6},
    {"crc32c_16", 0x2499d37e},
    {"crc32c_32", 0xd2b3c56e},
    {"crc32c_64", 0x7711f5e0},
    {"prefetch", 0xd6f09cef},
    {"wide_add", 0xa8675da9},
    {"wide_sub", 0xb304f4cb},
    {"wide_mul_signed", 0x0dbcb83e},
    {"wide_mul_unsigned", 0x0c72f256},
};

static uint32_t mix(uint32_t hash, uint64_t value)
{
    return (uint32_t)((hash ^ value ^ value >> 32) * 16777619);
}

static uint32_t hash_body(uint32_t hash, const struct formula *body)
{
    ARRAY_FOR_EACH (step, body->steps) {
        enum pexe_type type = pexe_vector_type(step->shape.element, shape_lane_count(step->shape));
        assert_int_not_equal(type, PEXE_VOID);
        assert_true(step->kind != STEP_SHUFFLE && step->kind != STEP_PACK);
        hash = mix(mix(mix(hash, step->kind), type), step->detail);
        for (unsigned i = 0; i < step->operand_count; i++)
            hash = mix(hash, step->operands[i]);
    }
    return hash;
}

static uint32_t hash_operation(uint32_t hash, const struct operation *operation)
{
    struct definition definition;
    if (operation_define(operation, &definition)) {
        struct formula body = operation_body(operation, &definition);
        hash = hash_body(hash, &body);
        formula_free(&body);

        AUTO_FREE char *name = operation_function_name(operation);
        struct operation parsed;
        assert_true(operation_parse(name, &parsed));
        assert_memory_equal(&parsed, operation, sizeof parsed);
    }
    formula_free(&definition.formula);
    return hash;
}

static const unsigned lane_counts[] = {0, 1, 2, 3, 4, 8, 16, 32, 64};
static const unsigned shape_count = COUNT_OF(lane_counts) * PEXE_DOUBLE;

static struct shape shape_number(unsigned number)
{
    return (struct shape){PEXE_I1 + number % PEXE_DOUBLE, lane_counts[number / PEXE_DOUBLE]};
}

static uint32_t hash_all_shapes(const char *name)
{
    uint32_t hash = 1;
    for (unsigned number = 0; number < 2 * shape_count * shape_count; number++) {
        struct operation operation = {.from = shape_number(number % shape_count),
                                      .to = shape_number(number / shape_count % shape_count),
                                      .part = number / shape_count / shape_count};
        snprintf(operation.name, sizeof operation.name, "%s", name);
        operation.number_count = shape_lane_count(operation.to);
        for (unsigned i = 0; i < operation.number_count; i++)
            operation.numbers[i] = (uint8_t)((3 * i + 1) % (2 * shape_lane_count(operation.from)));
        if (strcmp(name, "compare") == 0 && !shape_is_float(operation.from))
            operation.numbers[0] = PEXE_SLT;
        hash = hash_operation(hash, &operation);
    }
    return hash;
}

static void bodies_keep_to_the_abi_and_never_change(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(released); i++) {
        uint32_t hash = hash_all_shapes(released[i].name);
        if (hash != released[i].hash)
            fail_msg("{\"%s\", 0x%08x}", released[i].name, hash);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bodies_keep_to_the_abi_and_never_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
