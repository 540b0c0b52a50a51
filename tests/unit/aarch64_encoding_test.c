// The baseline compiler's AArch64 instructions, as LLVM's disassembler reads them.
#include "tests/unit/encoding.h"

#define SP 31
#define SLOT native_operand(SP, 16)

TEST(every_run_of_ones_as_a_mask)
{
    for (unsigned choice = 0; choice < 2 * 64 * 64; choice++) {
        unsigned bits = choice % 2 ? 64 : 32, start = choice / 2 % 64, length = choice / 128;
        if (length == 0 || length == bits || start + length > bits)
            continue;
        unsigned long long mask = ((1ULL << length) - 1) << start;
        char width = bits == 64 ? 'x' : 'w';
        CHECK(integer_binary, (PEXE_XOR, bits == 64 ? PEXE_I64 : PEXE_I32, 1, R(2), C(mask)),
              "eor %c1, %c2, #0x%llx", width, width, mask);
    }
}

TEST(every_shift)
{
    static const char *const names[] = {[PEXE_SHL] = "lsl",
                                        [PEXE_LSHR] = "lsr",
                                        [PEXE_ASHR] = "asr",
                                        [OPERATION_ROTATE_RIGHT] = "ror"};
    for (unsigned choice = 0; choice < 2 * 64 * COUNT_OF(names); choice++) {
        unsigned bits = choice % 2 ? 64 : 32, count = choice / 2 % 64, operation = choice / 128;
        char width = bits == 64 ? 'x' : 'w';
        if (names[operation] && count > 0 && count < bits)
            CHECK(integer_binary, (operation, bits == 64 ? PEXE_I64 : PEXE_I32, 27, R(3), C(count)),
                  "%s %c27, %c3, #%u", names[operation], width, width, count);
    }
}

TEST(every_size_of_access_at_the_limits_of_its_offset)
{
    static const struct {
        unsigned size, data;
        const char *suffix, *name;
    } accesses[] = {{1, 9, "b", "w9"},     {2, 9, "h", "w9"},     {4, 9, "", "w9"},
                    {8, 9, "", "x9"},      {4, V(28), "", "s28"}, {8, V(28), "", "d28"},
                    {16, V(28), "", "q28"}};
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        unsigned size = accesses[i].size;
        struct operand data = R(accesses[i].data);
        const char *suffix = accesses[i].suffix, *name = accesses[i].name;
        CHECK(move, (size, data, guest_operand(3, 4095 * size)), "ldr%s %s, [x3, #%u]", suffix,
              name, 4095 * size);
        CHECK(move, (size, guest_operand(3, -256U), data), "stur%s %s, [x3, #-256]", suffix, name);
        CHECK(move, (size, data, guest_operand(3, -257U)), "sub w17, w3, #257; ldr%s %s, [x17]",
              suffix, name);
        CHECK(move, (size, native_operand(SP, 4096L * size), data),
              "mov x13, #%u; add x17, sp, x13; str%s %s, [x17]", 4096 * size, suffix, name);
    }
}

// clang-format off
TEST(moves)
{
    CHECK(move, (4, R(1), C(0xfffffffe)), "mov w1, #-2");
    CHECK(move, (8, R(1), C(0x1234000000000005)), "mov x1, #5; movk x1, #4660, lsl #48");
    CHECK(move, (8, R(1), C(-0x20001LL)), "mov x1, #-131073");
    CHECK(move, (8, R(1), R(27)), "mov x1, x27");
    CHECK(move, (8, R(V(1)), C(5)), "mov x13, #5; fmov d1, x13");
    CHECK(move, (4, R(1), R(V(2))), "fmov w1, s2");
    CHECK(move, (16, R(V(1)), R(V(2))), "mov v1.16b, v2.16b");
    CHECK(move, (8, SLOT, C(0)), "str xzr, [sp, #16]");
    CHECK(move, (4, SLOT, thread_operand(4)), "ldr w14, [x28, #4]; str w14, [sp, #16]");
    CHECK(move, (4, R(1), indexed_operand(guest_operand(2, 0x30000), 3, 2)), "add w17, w2, w3, lsl #2; mov w13, #196608; add w17, w17, w13, uxtw; ldr w1, [x17]");
    CHECK(extend, (true, 1, PEXE_I32, 1, R(2)), "sxtb w1, w2");
    CHECK(extend, (true, 4, PEXE_I64, 1, R(2)), "sxtw x1, w2");
    CHECK(extend, (false, 2, PEXE_I32, 1, R(2)), "uxth w1, w2");
    CHECK(take_address, (1, SLOT), "add x1, sp, #16");
}

TEST(integers)
{
    CHECK(integer_binary, (PEXE_ADD, PEXE_I32, 1, R(2), C(0xffffffff)), "sub w1, w2, #1");
    CHECK(integer_binary, (PEXE_SUB, PEXE_I64, 1, SLOT, R(3)), "ldr x12, [sp, #16]; sub x1, x12, x3");
    CHECK(integer_binary, (PEXE_MUL, PEXE_I32, 1, R(2), R(3)), "mul w1, w2, w3");
    CHECK(integer_binary, (PEXE_UDIV, PEXE_I64, 1, R(2), R(3)), "udiv x1, x2, x3");
    CHECK(integer_binary, (PEXE_SREM, PEXE_I32, 1, R(2), R(3)), "sdiv w17, w2, w3; msub w1, w17, w3, w2");
    CHECK(integer_binary, (PEXE_ASHR, PEXE_I64, 1, R(2), R(3)), "asr x1, x2, x3");
    CHECK(integer_binary, (PEXE_AND, PEXE_I32, 1, R(2), C(5)), "mov w14, #5; and w1, w2, w14");
    CHECK(integer_binary, (PEXE_OR, PEXE_I64, 1, R(2), C(6)), "orr x1, x2, #0x6");
    CHECK(integer_unary, (PEXE_BSWAP, PEXE_I64, 1, R(2)), "rev x1, x2");
    CHECK(integer_unary, (PEXE_CTTZ, PEXE_I32, 1, R(2)), "rbit w1, w2; clz w1, w1");
    CHECK(integer_unary, (PEXE_CTPOP, PEXE_I64, 1, R(2)), "fmov d29, x2; cnt v29.8b, v29.8b; addv b29, v29.8b; fmov w1, s29");
    CHECK(integer_compare, (PEXE_EQ, PEXE_I64, R(2), C(4096)), "mov x14, #4096; cmp x2, x14");
    CHECK(test_bits, (PEXE_I32, R(2), C(3)), "tst w2, #0x3");
}

TEST(floats_and_vectors)
{
    CHECK(float_binary, (PEXE_SDIV, PEXE_DOUBLE, V(1), R(V(2)), R(V(3))), "fdiv d1, d2, d3");
    CHECK(square_root, (PEXE_FLOAT, V(1), R(V(2))), "fsqrt s1, s2");
    CHECK(float_compare, (PEXE_FLOAT_GREATER | PEXE_FLOAT_LESS, PEXE_DOUBLE, R(V(1)), R(V(2))), "fcmp d1, d2; fccmp d1, d2, #4, vc");
    CHECK(convert, (PEXE_FPTOUI, PEXE_FLOAT, 1, R(V(2))), "fcvtzu x1, s2");
    CHECK(convert, (PEXE_SITOFP, PEXE_DOUBLE, V(1), R(2)), "scvtf d1, x2");
    CHECK(convert, (PEXE_FPTRUNC, PEXE_DOUBLE, V(1), R(V(2))), "fcvt s1, d2");
    CHECK(convert, (PEXE_FPEXT, PEXE_FLOAT, V(1), R(V(2))), "fcvt d1, s2");
    CHECK(vector_binary, (PEXE_MUL, PEXE_V16I8, V(1), R(V(2)), R(V(3))), "mul v1.16b, v2.16b, v3.16b");
    CHECK(vector_binary, (OPERATION_AT_LEAST, PEXE_V8I16, V(1), R(V(2)), R(V(3))), "cmhs v1.8h, v2.8h, v3.8h");
    CHECK(vector_binary, (OPERATION_GREATER, PEXE_V4FLOAT, V(1), R(V(2)), R(V(3))), "fcmgt v1.4s, v2.4s, v3.4s");
    CHECK(replace_lane, (PEXE_V8I16, V(1), 7, R(2)), "mov w12, w2; mov v1.h[7], w12");
}

TEST(atomics_and_control)
{
    CHECK(atomic_load, (2, 1, 2), "ldarh w1, [x2]");
    CHECK(atomic_store, (PEXE_RELEASE, 8, 2, R(1)), "stlr x1, [x2]");
    CHECK(atomic_update, (PEXE_ATOMIC_XOR, 1, 1, 2, R(3)), "ldaxrb w17, [x2]; eor w12, w17, w3; stlxrb w13, w12, [x2]; cbnz w13, #-12; mov x1, x17");
    CHECK(compare_exchange, (8, 1, 2, R(3), R(4)), "ldaxr x17, [x2]; cmp x17, x3; b.ne #12; stlxr w13, x4, [x2]; cbnz w13, #-16; mov x1, x17");
    CHECK(fence, (PEXE_SEQUENTIAL), "dmb ish");
    CHECK(count_down, (thread_operand(16), 4000), "ldr w12, [x28, #16]; subs w12, w12, #4000; str w12, [x28, #16]");
    CHECK(take_image_address, (15), "adrp x15, #0");
    CHECK(transfer, (TRANSFER_CALL, thread_operand(32)), "ldr x17, [x28, #32]; blr x17");
    CHECK(transfer_to_routine, (TRANSFER_JUMP, 1), "b #0");
    CHECK(move_stack_pointer, (-4096), "mov x13, #-4096; add sp, sp, x13");
}
// clang-format on

TEST(every_condition)
{
    static const char *const suffixes[] = {"eq", "ne", "hi", "hs", "lo",
                                           "ls", "gt", "ge", "lt", "le"};
    for (enum pexe_predicate predicate = PEXE_EQ; predicate <= PEXE_SLE; predicate++) {
        const char *suffix = suffixes[predicate - PEXE_EQ];
        struct condition condition =
            set->integer_compare(&code, predicate, PEXE_I32, R(2), C(4095));
        CHECK(take_condition, (condition, 1), "cmp w2, #4095; cset w1, %s", suffix);
        CHECK(select, (condition, PEXE_I64, 1, R(2), R(3)), "csel x1, x2, x3, %s", suffix);
        struct label label = assembler_new_label(&code);
        set->branch(&code, condition, label);
        assembler_place(&code, label);
        CHECK(take_label_address, (1, label), "b.%s #4; adr x1, #0", suffix);
    }
}

int main(void)
{
    open_disassembler(&aarch64_instruction_set, "aarch64-linux-gnu");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_run_of_ones_as_a_mask),
        cmocka_unit_test(every_shift),
        cmocka_unit_test(every_size_of_access_at_the_limits_of_its_offset),
        cmocka_unit_test(moves),
        cmocka_unit_test(integers),
        cmocka_unit_test(floats_and_vectors),
        cmocka_unit_test(atomics_and_control),
        cmocka_unit_test(every_condition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
