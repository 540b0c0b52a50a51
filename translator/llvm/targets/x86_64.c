#include "translator/llvm/target.h"

#include <elf.h>
#include <llvm-c/Target.h>

enum {
    GS_ADDRESS_SPACE = 256
};

void initialize_x86(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
}

static struct relocation_rule find_relocation_rule(uint32_t type)
{
    switch (type) {
    case R_X86_64_PC32:
        return (struct relocation_rule){RELOCATION_BY_ORC_IF_INWARD, FIXUP_RELATIVE_32};
    case R_X86_64_PLT32: return (struct relocation_rule){RELOCATION_BY_US, FIXUP_RELATIVE_32};
    default: return (struct relocation_rule){.treatment = RELOCATION_REFUSED};
    }
}

const struct target target_x86_64 = {
    .id = IMAGE_X86_64,
    .triple = "x86_64-unknown-linux-gnu",
    .minimum_cpu = "x86-64",
    .minimum_features = "+sse2",
    .initialize = initialize_x86,
    .address_bits = 64,
    .probes_stack = true,
    .full_fence = "mfence",
    .helpers = (const char *const[]){NULL},
    .thread_state_space = GS_ADDRESS_SPACE,
    .unwind_section = ".eh_frame",
    .find_relocation_rule = find_relocation_rule,
};
