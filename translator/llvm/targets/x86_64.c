#include "translator/llvm/target.h"
#include "translator/llvm/targets/word.h"

#include <elf.h>
#include <llvm-c/Target.h>

enum {
    GS_ADDRESS_SPACE = 256,
    JUMP = 0xe9,
    JUMP_SIZE = 5
};

static void initialize(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
}

static LLVMValueRef build_thread_state(LLVMBuilderRef builder, LLVMContextRef context)
{
    (void)builder;
    return LLVMConstNull(LLVMPointerTypeInContext(context, GS_ADDRESS_SPACE));
}

static enum relocation_treatment treat_relocation(uint32_t type)
{
    switch (type) {
    case R_X86_64_PC32: return RELOCATION_BY_ORC;
    case R_X86_64_PLT32: return RELOCATION_BY_US;
    default: return RELOCATION_REFUSED;
    }
}

static bool relocate(uint32_t type, uint8_t *place, int64_t distance)
{
    (void)type;
    return write_signed_field(place, 32, distance);
}

static void write_thunk(uint8_t *code, uint32_t offset)
{
    write_word(code, 0x2524ff65); // jmp *%gs:offset
    write_word(code + 4, offset);
}

static void write_jump(uint8_t *code, int32_t distance)
{
    code[0] = JUMP;
    write_word(code + 1, (uint32_t)(distance - JUMP_SIZE));
}

static void write_stub(uint8_t *code, uint32_t routine, int32_t distance)
{
    write_jump(code, JUMP_SIZE);
    code[5] = 0x41; // mov $routine, %r11d
    code[6] = 0xbb;
    write_word(code + 7, routine);
    write_jump(code + 11, distance - 11);
}

const struct target target_x86_64 = {
    .id = IMAGE_X86_64,
    .triple = "x86_64-unknown-linux-gnu",
    .baseline_cpu = "x86-64",
    .baseline_features = "+sse2",
    .initialize = initialize,
    .address_bits = 64,
    .probes_stack = true,
    .full_fence = "mfence",
    .helpers = (const struct runtime_symbol[]){{0}},
    .build_thread_state = build_thread_state,
    .unwind_section = ".eh_frame",
    .treat_relocation = treat_relocation,
    .relocate = relocate,
    .write_thunk = write_thunk,
    .write_stub = write_stub,
    .redirect_stub = write_jump,
};
