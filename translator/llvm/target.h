// What differs between the processors that we translate for. Each has one file in targets/.
#pragma once

#include "protocol/guest.h"
#include "protocol/image.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

enum {
    TARGET_THUNK_SIZE = 8,
    TARGET_STUB_SIZE = 16
};

enum relocation_treatment {
    RELOCATION_REFUSED, // it would tie the image to an address
    RELOCATION_BY_ORC,
    RELOCATION_BY_US, // ORC would send it through a stub that holds an absolute address
    RELOCATION_IGNORED,
};

// A function that LLVM calls on its own account, or that the lowering calls.
struct runtime_symbol {
    const char *name;
    enum runtime_call call;
};

struct target {
    enum image_target id;
    const char *triple;
    const char *baseline_cpu;
    const char *baseline_features;
    void (*initialize)(void);

    unsigned address_bits;
    uint32_t address_mask; // for a target whose guest has less than 4 GiB
    bool probes_stack;
    const char *full_fence;               // assembly
    const struct runtime_symbol *helpers; // ends with a null name

    // Gives a pointer to the struct guest_thread_state.
    LLVMValueRef (*build_thread_state)(LLVMBuilderRef builder, LLVMContextRef context);

    const char *unwind_section;
    enum relocation_treatment (*treat_relocation)(uint32_t type);
    // `distance` is from the place to the symbol, plus any addend that is not stored in the place.
    // Fails if that is out of reach.
    bool (*relocate)(uint32_t type, uint8_t *place, int64_t distance);

    // Code that jumps to a function whose address is `offset` bytes into the thread's state.
    void (*write_thunk)(uint8_t *code, uint32_t offset);

    // A stub stands in for a routine that the JIT may replace. At first it passes the routine's
    // number to the thunk at `distance`. Redirecting it changes only its first eight bytes, in a
    // way that is safe while threads run it. Both are null if the target has no JIT.
    void (*write_stub)(uint8_t *code, uint32_t routine, int32_t distance);
    void (*redirect_stub)(uint8_t *code, int32_t distance);
};

// Whether an offset may be added after an address is widened, where it folds into the access. If
// the 32-bit sum would have wrapped, both ways end in memory that is never mapped. The margin is
// for the size of the access.
static inline bool is_foldable_offset(const struct target *target, int64_t offset)
{
    const int64_t margin = 4096;
    int64_t lowest = target->address_bits == 64 ? margin - (int64_t)GUEST_PAGE_SIZE : 0;
    return offset >= lowest && offset <= GUEST_FUNCTION_BASE - margin;
}

extern const struct target target_x86_64, target_aarch64, target_armv7;
