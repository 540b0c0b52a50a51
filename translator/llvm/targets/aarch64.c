#include "translator/llvm/target.h"

#include <elf.h>
#include <llvm-c/Target.h>

static void initialize(void)
{
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
}

// An image is mapped at a multiple of 4 KiB, so the low twelve bits of an address never change.
static struct relocation_rule find_relocation_rule(uint32_t type)
{
    switch (type) {
    case R_AARCH64_PREL32:
    case R_AARCH64_PREL64:
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
    case R_AARCH64_LDST16_ABS_LO12_NC:
    case R_AARCH64_LDST32_ABS_LO12_NC:
    case R_AARCH64_LDST64_ABS_LO12_NC:
    case R_AARCH64_LDST128_ABS_LO12_NC:
        return (struct relocation_rule){.treatment = RELOCATION_BY_ORC};
    case R_AARCH64_ADR_PREL_PG_HI21:
        return (struct relocation_rule){RELOCATION_BY_ORC_IF_INWARD, FIXUP_PAGE_21};
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: return (struct relocation_rule){RELOCATION_BY_US, FIXUP_BRANCH_26};
    default: return (struct relocation_rule){.treatment = RELOCATION_REFUSED};
    }
}

const struct target target_aarch64 = {
    .id = IMAGE_AARCH64,
    .triple = "aarch64-unknown-linux-gnu",
    .minimum_cpu = "generic",
    .minimum_features = "+neon,+reserve-x28",
    .initialize = initialize,
    .address_bits = 64,
    .rounds_vectors_twice = true,
    .probes_stack = true,
    .full_fence = "dmb ish",
    .helpers = (const char *const[]){NULL},
    .find_thread_state = "mov $0, x28",
    .unwind_section = ".eh_frame",
    .find_relocation_rule = find_relocation_rule,
};
