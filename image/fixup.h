// A fixup is a place in some code that must hold the distance to something else in the image, or
// on x86-32 its address.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// How that is stored. Each is a field of one 32-bit word, which may be unaligned.
enum fixup_encoding {
    FIXUP_RELATIVE_32, // a 32-bit distance from the end of the field
    FIXUP_BRANCH_26,   // AArch64: the field of a `b` or a `bl`
    FIXUP_PAGE_21,     // AArch64: the field of an `adrp`
    FIXUP_BRANCH_24,   // ARMv7: the field of a `b` or a `bl`
    FIXUP_RELATIVE_31, // ARMv7: a distance from the start of the field, in an unwind table
    FIXUP_ABSOLUTE_32, // x86-32: an address, in an image at IMAGE_X86_32_ADDRESS
    FIXUP_ENCODING_COUNT
};

enum fixup_destination {
    FIXUP_TO_ROUTINE, // its code, or its stub if the JIT may still replace that
    FIXUP_TO_IMAGE,   // the image's first byte, which is at the start of a page
    FIXUP_TO_THUNK,   // which jumps to a function of the sandbox
    FIXUP_TO_UNIT,    // a place in the same unit, whose address is not known until that has its own
};

// Points the word at `base + place` to `base + destination`. Fails if that is out of reach.
bool fixup_apply(enum fixup_encoding encoding, uint8_t *base, uint32_t place, int64_t destination);
