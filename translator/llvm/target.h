// What differs between the processors that we translate for. Each has one file in targets/.
#pragma once

#include "image/fixup.h"
#include "protocol/guest.h"
#include "protocol/image.h"

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stddef.h>

enum relocation_treatment {
    RELOCATION_REFUSED, // it would tie the image to an address
    RELOCATION_BY_ORC,
    RELOCATION_BY_ORC_IF_INWARD, // it becomes a fixup if it leads out of its unit
    RELOCATION_BY_US,            // ORC would send it through a stub that holds an absolute address
    RELOCATION_IGNORED,
};

struct relocation_rule {
    enum relocation_treatment treatment;
    enum fixup_encoding encoding;
};

// A function that LLVM calls on its own account, or that the lowering calls.
struct support_symbol {
    const char *name;
    enum support_call call;
};

struct target {
    enum image_target id;
    const char *triple;
    const char *minimum_cpu;
    const char *minimum_features;
    void (*initialize)(void);

    unsigned address_bits;
    uint32_t address_mask;  // for a target whose guest has less than 4 GiB
    uint32_t unmapped_top;  // with 32 bits, how many of the highest addresses no kernel ever maps
    bool has_fixed_address; // so its code need not be position-independent
    bool uses_fast_convention; // between routines: see translator/convention.h
    bool converts_by_halves;   // between i64 and floating point: see lower/halves.c
    bool rounds_vectors_twice; // from i64 to float: see conversions.c
    bool probes_stack;
    const char *full_fence;     // assembly
    const char *const *helpers; // see protocol/guest.h; it ends with a null

    // The struct guest_thread_state is either at the address that this assembly puts in $0, or, if
    // there is none, at the start of this one of LLVM's address spaces.
    const char *find_thread_state;
    unsigned thread_state_space;

    const char *unwind_section;
    struct relocation_rule (*find_relocation_rule)(uint32_t type);
};

// Whether an offset may be added after an address is widened, where it folds into the access. If
// the 32-bit sum would have wrapped, both ways end in memory that is never mapped. The margin is
// for the size of the access.
static inline bool is_foldable_offset(const struct target *target, int64_t offset)
{
    const int64_t margin = 4096;
    int64_t lowest = target->address_bits == 64 ? margin - (int64_t)GUEST_PAGE_SIZE
                                                : -(int64_t)target->unmapped_top;
    return offset >= lowest && offset <= GUEST_FUNCTION_BASE - margin;
}

#define HELPER_NAME(name) #name,

// One part of LLVM serves both x86 targets.
void initialize_x86(void);

extern const struct target target_x86_64, target_x86_32, target_aarch64, target_armv7;
