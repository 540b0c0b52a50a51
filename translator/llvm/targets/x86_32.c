// x86-32 has seven registers, and no addressing relative to the instruction pointer. So that none
// of them has to find constants and jump tables, its images are made for IMAGE_X86_32_ADDRESS.
#include "translator/llvm/target.h"

#include <elf.h>

enum {
    FS_ADDRESS_SPACE = 257
};

static struct relocation_rule find_relocation_rule(uint32_t type)
{
    switch (type) {
    case R_386_32: return (struct relocation_rule){RELOCATION_BY_US, FIXUP_ABSOLUTE_32};
    case R_386_PC32:
        return (struct relocation_rule){RELOCATION_BY_ORC_IF_INWARD, FIXUP_RELATIVE_32};
    case R_386_PLT32: return (struct relocation_rule){RELOCATION_BY_US, FIXUP_RELATIVE_32};
    default: return (struct relocation_rule){.treatment = RELOCATION_REFUSED};
    }
}

const struct target target_x86_32 = {
    .id = IMAGE_X86_32,
    .triple = "i686-unknown-linux-gnu",
    .minimum_cpu = "generic",
    .minimum_features = "+sse2,+cmov,+nopl",
    .initialize = initialize_x86,
    .address_bits = 32,
    .address_mask = GUEST_32_BIT_MEMORY_SIZE - 1,
    .unmapped_top = 4096,
    .has_fixed_address = true,
    // The C convention has all arguments on the stack, and returns floats on the x87's. Three
    // integer registers would be better than this one's two, but a stack probe overwrites %eax.
    .uses_fast_convention = true,
    // LLVM would use the x87.
    .converts_by_halves = true,
    .probes_stack = true,
    .full_fence = "mfence",
    .helpers = (const char *const[]){SUPPORT_X86_32_HELPERS(HELPER_NAME) NULL},
    .thread_state_space = FS_ADDRESS_SPACE,
    .unwind_section = ".eh_frame",
    .find_relocation_rule = find_relocation_rule,
};
