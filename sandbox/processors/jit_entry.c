// The two ways in from translated code that do not follow the C convention.
//
// jit_enter_from_stub keeps the registers that hold a call's arguments while it waits for the code.
// jit_enter_with_heat is SUPPORT_REPORT_HEAT: it makes a struct saved_registers on the stack.
#include "sandbox/heat.h"
#include "sandbox/jit.h"

void jit_enter_from_stub(void);
void jit_enter_with_heat(void);

_Static_assert(sizeof(struct saved_registers) == 768, "the assembly has its size and layout");

// clang-format off
#define DEFINE_ENTRY(name, body) \
    __asm__(".text\n" \
            ".globl " #name "\n" \
            ".hidden " #name "\n" \
            #name ":\n" \
            ".cfi_startproc\n" body ".cfi_endproc\n")

#if defined(__x86_64__)
DEFINE_ENTRY(jit_enter_from_stub,
    ".irp register, rdi, rsi, rdx, rcx, r8, r9\n"
    "    push %\\register\n"
    "    .cfi_adjust_cfa_offset 8\n"
    ".endr\n"
    "sub $136, %rsp\n"
    ".cfi_adjust_cfa_offset 136\n"
    ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "    movaps %xmm\\number, 16 * \\number(%rsp)\n"
    ".endr\n"
    "mov %r11d, %edi\n"
    "call jit_wait_for_code\n"
    ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "    movaps 16 * \\number(%rsp), %xmm\\number\n"
    ".endr\n"
    "add $136, %rsp\n"
    ".cfi_adjust_cfa_offset -136\n"
    ".irp register, r9, r8, rcx, rdx, rsi, rdi\n"
    "    pop %\\register\n"
    "    .cfi_adjust_cfa_offset -8\n"
    ".endr\n"
    "jmp *%rax\n");

DEFINE_ENTRY(jit_enter_with_heat,
    "sub $776, %rsp\n"
    ".cfi_adjust_cfa_offset 776\n"
    "mov %rbx, 8 * 3(%rsp)\n"
    "mov %rbp, 8 * 5(%rsp)\n"
    "mov %rsi, 8 * 6(%rsp)\n"
    "mov %rdi, 8 * 7(%rsp)\n"
    ".irp number, 8, 9, 10, 11, 12, 13, 14, 15\n"
    "    mov %r\\number, 8 * \\number(%rsp)\n"
    ".endr\n"
    ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12\n"
    "    movaps %xmm\\number, 256 + 16 * \\number(%rsp)\n"
    ".endr\n"
    "mov %rcx, %rdi\n"
    "mov %edx, %esi\n"
    "mov %rsp, %rdx\n"
    "lea 784(%rsp), %rcx\n"
    "call heat_report\n"
    "mov %rax, %rcx\n"
    "mov 8 * 6(%rsp), %rsi\n"
    "mov 8 * 7(%rsp), %rdi\n"
    ".irp number, 8, 9, 10, 11\n"
    "    mov 8 * \\number(%rsp), %r\\number\n"
    ".endr\n"
    ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12\n"
    "    movaps 256 + 16 * \\number(%rsp), %xmm\\number\n"
    ".endr\n"
    "add $776, %rsp\n"
    ".cfi_adjust_cfa_offset -776\n"
    "ret\n");
#elif defined(__aarch64__)
DEFINE_ENTRY(jit_enter_from_stub,
    "stp x29, x30, [sp, #-208]!\n"
    ".cfi_adjust_cfa_offset 208\n"
    ".cfi_rel_offset x30, 8\n"
    ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "    str x\\number, [sp, #16 + 8 * \\number]\n"
    "    str q\\number, [sp, #80 + 16 * \\number]\n"
    ".endr\n"
    "mov w0, w17\n"
    "bl jit_wait_for_code\n"
    "mov x16, x0\n"
    "isb\n" // the host has cleaned the caches; this discards what was fetched before
    ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "    ldr x\\number, [sp, #16 + 8 * \\number]\n"
    "    ldr q\\number, [sp, #80 + 16 * \\number]\n"
    ".endr\n"
    "ldp x29, x30, [sp], #208\n"
    ".cfi_adjust_cfa_offset -208\n"
    ".cfi_restore x30\n"
    "br x16\n");

#define UP_TO_11 "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11"
#define VECTORS "0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28"

DEFINE_ENTRY(jit_enter_with_heat,
    "sub sp, sp, #768\n"
    ".cfi_adjust_cfa_offset 768\n"
    ".irp number, " UP_TO_11 ", 19, 20, 21, 22, 23, 24, 25, 26, 27, 30\n"
    "    str x\\number, [sp, #8 * \\number]\n"
    ".endr\n"
    ".cfi_rel_offset x30, 240\n"
    ".irp number, " VECTORS "\n"
    "    str q\\number, [sp, #256 + 16 * \\number]\n"
    ".endr\n"
    "mov x0, x16\n"
    "mov w1, w15\n"
    "mov x2, sp\n"
    "add x3, sp, #768\n"
    "bl heat_report\n"
    "mov x16, x0\n"
    "isb\n" // as above: the loop entry is new code
    ".irp number, " UP_TO_11 ", 30\n"
    "    ldr x\\number, [sp, #8 * \\number]\n"
    ".endr\n"
    ".irp number, " VECTORS "\n"
    "    ldr q\\number, [sp, #256 + 16 * \\number]\n"
    ".endr\n"
    "add sp, sp, #768\n"
    ".cfi_adjust_cfa_offset -768\n"
    ".cfi_restore x30\n"
    "ret\n");
#endif
// clang-format on

void jit_prepare(struct guest_thread_state *state)
{
#if __SIZEOF_POINTER__ == 4
    (void)state; // these targets have no JIT
#else
    state->calls[SUPPORT_COMPILE] = (uintptr_t)jit_enter_from_stub;
    state->calls[SUPPORT_REPORT_HEAT] = (uintptr_t)jit_enter_with_heat;
    state->work_left = WORK_PER_REPORT;
#endif
}
