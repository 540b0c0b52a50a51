// jit_enter_from_stub keeps the registers that hold a call's arguments while it waits for the code.
#include "sandbox/jit.h"

void jit_enter_from_stub(void);

// clang-format off
#define DEFINE_ENTRY(body) \
    __asm__(".text\n" \
            ".globl jit_enter_from_stub\n" \
            ".hidden jit_enter_from_stub\n" \
            "jit_enter_from_stub:\n" \
            ".cfi_startproc\n" body ".cfi_endproc\n")

#if defined(__x86_64__)
DEFINE_ENTRY(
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
#elif defined(__aarch64__)
DEFINE_ENTRY(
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
#endif
// clang-format on

void jit_prepare(struct guest_thread_state *state)
{
#ifdef __arm__
    (void)state; // it has no JIT
#else
    state->calls[RUNTIME_COMPILE] = (uintptr_t)jit_enter_from_stub;
#endif
}
