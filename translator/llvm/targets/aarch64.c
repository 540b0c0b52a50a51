#include "translator/llvm/target.h"
#include "translator/llvm/targets/word.h"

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

static LLVMValueRef build_thread_state(LLVMBuilderRef builder, LLVMContextRef context)
{
    static const char text[] = "mov $0, x28", constraint[] = "=r";
    LLVMTypeRef type = LLVMFunctionType(LLVMPointerTypeInContext(context, 0), NULL, 0, false);
    LLVMValueRef read =
        LLVMGetInlineAsm(type, text, sizeof text - 1, constraint, sizeof constraint - 1, false,
                         false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder, type, read, NULL, 0, "");
}

// An image is mapped at a multiple of 4 KiB, so the low twelve bits of an address never change.
static enum relocation_treatment treat_relocation(uint32_t type)
{
    switch (type) {
    case R_AARCH64_PREL32:
    case R_AARCH64_PREL64:
    case R_AARCH64_ADR_PREL_PG_HI21:
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
    case R_AARCH64_LDST16_ABS_LO12_NC:
    case R_AARCH64_LDST32_ABS_LO12_NC:
    case R_AARCH64_LDST64_ABS_LO12_NC:
    case R_AARCH64_LDST128_ABS_LO12_NC: return RELOCATION_BY_ORC;
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: return RELOCATION_BY_US;
    default: return RELOCATION_REFUSED;
    }
}

static bool relocate(uint32_t type, uint8_t *place, int64_t distance)
{
    (void)type;
    return write_signed_field(place, 26, distance / 4);
}

static void write_thunk(uint8_t *code, uint32_t offset)
{
    write_word(code, 0xf9400390 | offset / 8 << 10); // ldr x16, [x28, #offset]
    write_word(code + 4, 0xd61f0200);                // br x16
}

// One branch may replace another while other processors execute it.
static void write_branch(uint8_t *code, int32_t distance)
{
    write_word(code, 0x14000000 | ((uint32_t)(distance / 4) & 0x3ffffff));
}

static void write_stub(uint8_t *code, uint32_t routine, int32_t distance)
{
    write_branch(code, 4);
    write_word(code + 4, 0x52800011 | (routine & 0xffff) << 5); // movz w17, #low
    write_word(code + 8, 0x72a00011 | (routine >> 16) << 5);    // movk w17, #high, lsl #16
    write_branch(code + 12, distance - 12);
}

const struct target target_aarch64 = {
    .id = IMAGE_AARCH64,
    .triple = "aarch64-unknown-linux-gnu",
    .baseline_cpu = "generic",
    .baseline_features = "+neon,+reserve-x28",
    .initialize = initialize,
    .address_bits = 64,
    .probes_stack = true,
    .full_fence = "dmb ish",
    .helpers = (const struct runtime_symbol[]){{0}},
    .build_thread_state = build_thread_state,
    .unwind_section = ".eh_frame",
    .treat_relocation = treat_relocation,
    .relocate = relocate,
    .write_thunk = write_thunk,
    .write_stub = write_stub,
    .redirect_stub = write_branch,
};
