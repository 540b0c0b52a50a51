#include "translator/llvm/target.h"

#include <elf.h>
#include <llvm-c/Target.h>

static void initialize(void)
{
    LLVMInitializeARMTargetInfo();
    LLVMInitializeARMTarget();
    LLVMInitializeARMTargetMC();
    LLVMInitializeARMAsmPrinter();
    LLVMInitializeARMAsmParser();
}

static struct relocation_rule find_relocation_rule(uint32_t type)
{
    switch (type) {
    case R_ARM_CALL:
    case R_ARM_JUMP24: return (struct relocation_rule){RELOCATION_BY_US, FIXUP_BRANCH_24};
    case R_ARM_REL32: return (struct relocation_rule){RELOCATION_BY_US, FIXUP_RELATIVE_32};
    case R_ARM_PREL31: return (struct relocation_rule){RELOCATION_BY_US, FIXUP_RELATIVE_31};
    case R_ARM_NONE: return (struct relocation_rule){.treatment = RELOCATION_IGNORED};
    default: return (struct relocation_rule){.treatment = RELOCATION_REFUSED};
    }
}

const struct target target_armv7 = {
    .id = IMAGE_ARMV7,
    .triple = "armv7-unknown-linux-gnueabihf",
    .minimum_cpu = "generic",
    // NEON flushes denormals, and LLVM would use it for floats wherever it found a vector.
    .minimum_features = "+vfp3d16,-neon,-d32",
    .initialize = initialize,
    .address_bits = 32,
    .address_mask = GUEST_32_BIT_MEMORY_SIZE - 1,
    .full_fence = "dmb ish",
    .helpers = (const char *const[]){SUPPORT_ARMV7_HELPERS(HELPER_NAME) NULL},
    // It is in TPIDRURW, since reserving a register leaves the allocator too few.
    .find_thread_state = "mrc p15, 0, $0, c13, c0, 2",
    .unwind_section = ".ARM.exidx",
    .find_relocation_rule = find_relocation_rule,
};
