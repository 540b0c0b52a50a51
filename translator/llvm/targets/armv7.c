#include "translator/llvm/target.h"
#include "translator/llvm/targets/word.h"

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

// The state is in TPIDRURW, since reserving a register leaves the allocator too few.
static LLVMValueRef build_thread_state(LLVMBuilderRef builder, LLVMContextRef context)
{
    static const char text[] = "mrc p15, 0, $0, c13, c0, 2", constraint[] = "=r";
    LLVMTypeRef type = LLVMFunctionType(LLVMPointerTypeInContext(context, 0), NULL, 0, false);
    LLVMValueRef read =
        LLVMGetInlineAsm(type, text, sizeof text - 1, constraint, sizeof constraint - 1, false,
                         false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, read, NULL, 0, "");
}

static enum relocation_treatment treat_relocation(uint32_t type)
{
    switch (type) {
    case R_ARM_CALL:
    case R_ARM_JUMP24:
    case R_ARM_REL32:
    case R_ARM_PREL31: return RELOCATION_BY_US;
    case R_ARM_NONE: return RELOCATION_IGNORED;
    default: return RELOCATION_REFUSED;
    }
}

static bool relocate(uint32_t type, uint8_t *place, int64_t distance)
{
    bool is_branch = type == R_ARM_CALL || type == R_ARM_JUMP24;
    unsigned bits = is_branch ? 24 : type == R_ARM_PREL31 ? 31 : 32;
    int64_t addend = read_signed_field(place, bits);
    return write_signed_field(place, bits, addend + (is_branch ? distance / 4 : distance));
}

static void write_thunk(uint8_t *code, uint32_t offset)
{
    write_word(code, 0xee1dcf50);              // mrc p15, 0, ip, c13, c0, 2
    write_word(code + 4, 0xe59cf000 | offset); // ldr pc, [ip, #offset]
}

#define HELPER(call, name) {#name, call},

const struct target target_armv7 = {
    .id = IMAGE_ARMV7,
    .triple = "armv7-unknown-linux-gnueabihf",
    .baseline_cpu = "generic",
    // NEON flushes denormals, and LLVM would use it for floats wherever it found a vector.
    .baseline_features = "+vfp3d16,-neon,-d32",
    .initialize = initialize,
    .address_bits = 32,
    .address_mask = GUEST_ARMV7_MEMORY_SIZE - 1,
    .full_fence = "dmb ish",
    .helpers = (const struct runtime_symbol[]){RUNTIME_ARMV7_HELPERS(HELPER){0}},
    .build_thread_state = build_thread_state,
    .unwind_section = ".ARM.exidx",
    .treat_relocation = treat_relocation,
    .relocate = relocate,
    .write_thunk = write_thunk,
};
