// The baseline compiler's x86-64 instructions, as LLVM's disassembler reads them.
#include "tests/unit/encoding.h"
#include "translator/baseline/x86_64/x86_64.h"

// clang-format off
static const char *const names[][16] = {
    [1] = {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"},
    [2] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"},
    [4] = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"},
    [8] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"},
};
// clang-format on
static const char *const widths[] = {[1] = "byte", [2] = "word", [4] = "dword", [8] = "qword"};

#define SLOT native_operand(RSP, 8)

static void check_address(struct operand memory, unsigned to)
{
    bool is_short = memory.kind == OPERAND_GUEST && (memory.index != NO_REGISTER || memory.value);
    const char *const *registers = names[is_short ? 4 : 8];
    char index[20] = "", displacement[20] = "";
    if (memory.index != NO_REGISTER && memory.shift == 0)
        snprintf(index, sizeof index, " + %s", registers[memory.index]);
    else if (memory.index != NO_REGISTER)
        snprintf(index, sizeof index, " + %d*%s", 1 << memory.shift, registers[memory.index]);
    if (memory.value)
        snprintf(displacement, sizeof displacement, " %c %lld", memory.value < 0 ? '-' : '+',
                 llabs(memory.value));
    CHECK(move, (4, R(to), memory), "mov %s, dword ptr [%s%s%s]", names[4][to],
          registers[memory.base], index, displacement);
}

TEST(every_form_of_address)
{
    static const int32_t displacements[] = {0, 127, 128, -128, -129, INT32_MAX};
    for (unsigned choice = 0; choice < 2 * 16 * 16 * 4 * COUNT_OF(displacements); choice++) {
        unsigned base = choice / 2 % 16, index = choice / 32 % 16, shift = choice / 512 % 4;
        struct operand memory = native_operand(base, displacements[choice / 2048]);
        if (choice % 2)
            memory.kind = OPERAND_GUEST;
        check_address(index == RSP ? memory : indexed_operand(memory, index, shift), choice % 13);
    }
    struct operand table = guest_operand(NO_REGISTER, 4096);
    CHECK(move, (4, R(RBX), table), "mov ebx, dword ptr [4096]");
    CHECK(move, (4, R(RBX), indexed_operand(table, R12, 2)), "mov ebx, dword ptr [4*r12d + 4096]");
    CHECK(move, (4, R(RBX), thread_operand(8)), "mov ebx, dword ptr gs:[8]");
    // Without the prefix, this one would be sign-extended.
    set->move(&code, 4, R(RBX), guest_operand(NO_REGISTER, 0xc0000000));
    assert_non_null(strstr(take_code(), "addr32"));
}

TEST(every_register_at_every_size)
{
    for (unsigned choice = 0; choice < 16 * 16 * 4; choice++) {
        unsigned to = choice % 16, from = choice / 16 % 16, size = 1U << choice / 256;
        CHECK(move, (size, SLOT, R(from)), "mov %s ptr [rsp + 8], %s", widths[size],
              names[size][from]);
        if (size < 8)
            CHECK(extend, (true, size, PEXE_I64, to, R(from)), "%s %s, %s",
                  size == 4 ? "movsxd" : "movsx", names[8][to], names[size][from]);
        if (size < 4) {
            CHECK(extend, (false, size, PEXE_I32, to, R(from)), "movzx %s, %s", names[4][to],
                  names[size][from]);
            continue;
        }
        char suffix = size == 4 ? 'd' : 'q';
        CHECK(move, (size, R(V(to)), R(from)), "mov%c xmm%u, %s", suffix, to, names[size][from]);
        CHECK(move, (size, R(to), R(V(from))), "mov%c %s, xmm%u", suffix, names[size][to], from);
    }
}

// clang-format off
TEST(moves)
{
    CHECK(move, (8, R(R9), C(UINT32_MAX)), "mov r9d, 4294967295");
    CHECK(move, (8, R(R9), C(-2)), "mov r9, -2");
    CHECK(move, (8, R(R9), C(1LL << 32)), "movabs r9, 4294967296");
    CHECK(move, (2, SLOT, C(0x10102)), "mov word ptr [rsp + 8], 258");
    CHECK(move, (8, SLOT, C(1LL << 31)), "mov eax, 2147483648; mov qword ptr [rsp + 8], rax");
    CHECK(move, (16, SLOT, C(0)), "xorps xmm13, xmm13; movups xmmword ptr [rsp + 8], xmm13");
    CHECK(move, (8, R(XMM1), SLOT), "movsd xmm1, qword ptr [rsp + 8]");
    CHECK(move, (4, SLOT, R(XMM12)), "movss dword ptr [rsp + 8], xmm12");
    CHECK(move, (16, R(XMM1), R(XMM12)), "movaps xmm1, xmm12");
    CHECK(take_address, (RBX, indexed_operand(guest_operand(RSI, 4), RDI, 3)), "lea ebx, [rsi + 8*rdi + 4]");
}

TEST(integers)
{
    CHECK(integer_binary, (PEXE_ADD, PEXE_I32, RBX, R(RSI), R(R13)), "lea ebx, [rsi + r13]");
    CHECK(integer_binary, (PEXE_ADD, PEXE_I64, RBX, R(RBX), C(128)), "add rbx, 128");
    CHECK(integer_binary, (PEXE_SUB, PEXE_I32, RBX, C(1), R(RBX)), "mov eax, 1; sub eax, ebx; mov ebx, eax");
    CHECK(integer_binary, (PEXE_AND, PEXE_I32, RBX, SLOT, R(RBX)), "and ebx, dword ptr [rsp + 8]");
    CHECK(integer_binary, (PEXE_OR, PEXE_I32, RBX, R(RBX), C(0xfffffff0)), "or ebx, -16");
    CHECK(integer_binary, (PEXE_XOR, PEXE_I64, RBX, R(RBX), C(1LL << 40)), "movabs rax, 1099511627776; xor rbx, rax");
    CHECK(integer_binary, (PEXE_MUL, PEXE_I32, RBX, SLOT, C(1000)), "imul ebx, dword ptr [rsp + 8], 1000");
    CHECK(integer_binary, (PEXE_MUL, PEXE_I64, RBX, R(RBX), R(R8)), "imul rbx, r8");
    CHECK(integer_binary, (PEXE_SHL, PEXE_I32, RBX, R(RBX), R(R8)), "mov ecx, r8d; shl ebx, cl");
    CHECK(integer_binary, (PEXE_LSHR, PEXE_I64, RBX, R(RBX), C(63)), "shr rbx, 63");
    CHECK(integer_binary, (PEXE_ASHR, PEXE_I32, RBX, R(RBX), C(3)), "sar ebx, 3");
    CHECK(integer_binary, (OPERATION_ROTATE_RIGHT, PEXE_I32, RBX, R(RBX), C(3)), "ror ebx, 3");
    CHECK(integer_binary, (PEXE_UDIV, PEXE_I32, RBX, R(RBX), R(R8)), "mov eax, ebx; xor edx, edx; div r8d; mov ebx, eax");
    CHECK(integer_binary, (PEXE_SREM, PEXE_I64, RBX, R(RBX), C(7)), "mov rax, rbx; mov ecx, 7; cqo; idiv rcx; mov rbx, rdx");
    CHECK(integer_unary, (PEXE_BSWAP, PEXE_I64, R9, R(R9)), "bswap r9");
    CHECK(integer_unary, (PEXE_CTPOP, PEXE_I32, R9, R(RSI)), "popcnt r9d, esi");
    CHECK(integer_unary, (PEXE_CTLZ, PEXE_I64, R9, R(RSI)), "bsr rax, rsi; mov r9d, 127; cmovne r9d, eax; xor r9d, 63");
    CHECK(integer_unary, (PEXE_CTTZ, PEXE_I32, R9, R(RSI)), "bsf eax, esi; mov r9d, 32; cmovne r9d, eax");
    CHECK(integer_compare, (PEXE_EQ, PEXE_I32, SLOT, R(RSI)), "cmp dword ptr [rsp + 8], esi");
    CHECK(test_bits, (PEXE_I64, R(RSI), C(256)), "test rsi, 256");
}

TEST(floats_and_vectors)
{
    CHECK(float_binary, (PEXE_SDIV, PEXE_DOUBLE, XMM1, R(XMM2), R(XMM1)), "movaps xmm13, xmm2; divsd xmm13, xmm1; movaps xmm1, xmm13");
    CHECK(float_binary, (PEXE_MUL, PEXE_FLOAT, XMM1, SLOT, R(XMM1)), "mulss xmm1, dword ptr [rsp + 8]");
    CHECK(square_root, (PEXE_DOUBLE, XMM1, R(XMM1)), "sqrtsd xmm1, xmm1");
    CHECK(float_compare, (PEXE_FLOAT_GREATER, PEXE_DOUBLE, R(XMM1), R(XMM2)), "ucomisd xmm1, xmm2");
    CHECK(float_compare, (PEXE_FLOAT_EQUAL, PEXE_FLOAT, R(XMM1), R(XMM2)), "movaps xmm14, xmm1; cmpeqss xmm14, xmm2; movd eax, xmm14; test eax, eax");
    CHECK(convert, (PEXE_FPEXT, PEXE_FLOAT, XMM1, R(XMM1)), "cvtss2sd xmm1, xmm1");
    CHECK(convert, (PEXE_SITOFP, PEXE_FLOAT, XMM1, R(R8)), "xorps xmm1, xmm1; cvtsi2ss xmm1, r8");
    CHECK(convert, (PEXE_FPTOSI, PEXE_DOUBLE, RBX, R(XMM1)), "cvttsd2si rbx, xmm1; cmp rbx, 1; jno 32; xorps xmm14, xmm14; ucomisd xmm1, xmm14; mov eax, 0; cmovp rbx, rax; movabs rax, 9223372036854775807; cmova rbx, rax");
    CHECK(vector_binary, (PEXE_SUB, PEXE_V16I8, XMM1, R(XMM1), SLOT), "movups xmm13, xmmword ptr [rsp + 8]; psubb xmm1, xmm13");
    CHECK(vector_binary, (PEXE_MUL, PEXE_V4I32, XMM1, R(XMM1), R(XMM12)), "pmulld xmm1, xmm12");
    CHECK(vector_binary, (OPERATION_GREATER, PEXE_V8I16, XMM1, R(XMM1), R(XMM2)), "pcmpgtw xmm1, xmm2");
    CHECK(vector_binary, (OPERATION_AT_LEAST, PEXE_V4FLOAT, XMM1, R(XMM2), R(XMM1)), "cmpleps xmm1, xmm2");
    CHECK(replace_lane, (PEXE_V16I8, XMM12, 15, R(RSI)), "mov eax, esi; pinsrb xmm12, eax, 15");
    CHECK(replace_lane, (PEXE_V4FLOAT, XMM1, 3, R(XMM2)), "movd eax, xmm2; pinsrd xmm1, eax, 3");
}

TEST(atomics_and_control)
{
    CHECK(atomic_store, (PEXE_SEQUENTIAL, 2, R13, R(RSI)), "mov eax, esi; xchg word ptr [r13], ax");
    CHECK(atomic_update, (PEXE_ATOMIC_SUB, 1, RBX, R12, R(RSI)), "mov eax, esi; neg rax; lock; xadd byte ptr [r12], al; movzx ebx, al");
    CHECK(atomic_update, (PEXE_ATOMIC_OR, 8, RBX, RDI, R(RSI)), "mov rax, qword ptr [rdi]; mov rcx, rsi; or rcx, rax; lock; cmpxchg qword ptr [rdi], rcx; jne -13; mov rbx, rax");
    CHECK(fence, (PEXE_SEQUENTIAL), "mfence");
    CHECK(count_down, (thread_operand(16), 200), "sub dword ptr gs:[16], 200");
    CHECK(take_image_address, (R9), "lea r9, [rip]");
    CHECK(transfer, (TRANSFER_CALL, thread_operand(32)), "call qword ptr gs:[32]");
    CHECK(transfer, (TRANSFER_JUMP, R(R11)), "jmp r11");
    CHECK(transfer_to_routine, (TRANSFER_CALL, 1), "call 0");
    CHECK(move_stack_pointer, (-136), "sub rsp, 136");
}
// clang-format on

TEST(every_condition)
{
    static const char *const suffixes[] = {"e", "ne", "a", "ae", "b", "be", "g", "ge", "l", "le"};
    for (enum pexe_predicate predicate = PEXE_EQ; predicate <= PEXE_SLE; predicate++) {
        const char *suffix = suffixes[predicate - PEXE_EQ];
        struct condition condition = set->integer_compare(&code, predicate, PEXE_I32, R(RSI), C(0));
        CHECK(take_condition, (condition, RBX), "test esi, esi; set%s al; movzx ebx, al", suffix);
        CHECK(select, (condition, PEXE_I64, RBX, R(RSI), R(RBX)), "cmov%s rbx, rsi", suffix);
        struct label label = assembler_new_label(&code);
        set->branch(&code, condition, label);
        assembler_place(&code, label);
        CHECK(branch, (condition, label), "j%s 0; j%s -2", suffix, suffix);
    }
}

int main(void)
{
    open_disassembler(&x86_64_instruction_set, "x86_64-linux-gnu");
    LLVMSetDisasmOptions(disassembler, LLVMDisassembler_Option_AsmPrinterVariant);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_address),
        cmocka_unit_test(every_register_at_every_size),
        cmocka_unit_test(moves),
        cmocka_unit_test(integers),
        cmocka_unit_test(floats_and_vectors),
        cmocka_unit_test(atomics_and_control),
        cmocka_unit_test(every_condition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
