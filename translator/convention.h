// How routines call each other. Code from both generators is mixed in one image, so they must
// agree.
//
// - Calls follow the target's C convention. The upper half of a register that holds an i32 is
//   undefined. The ABI has no narrower parameters or results.
// - On x86-32, functions and packers follow LLVM's `fastcc` instead. The first two words are in
//   %ecx and %edx, and floats and vectors in SSE registers.
// - C has no vector of booleans, so one travels as a mask: see convention_passed_type.
// - In a union guest_slot, booleans are packed into the low bits of the i32, lane 0 lowest.
// - An indirect call looks its pointer up in the image's table of routines. If the pointer is not
//   that of a function with the expected signature, the call goes to that signature's packer, with
//   the pointer in the thread's `callee`.
#pragma once

#include "pexe/module.h"

// A vector of booleans is passed as the 128-bit integer vector with as many lanes, each lane all
// ones or all zeros. Any other type is passed as itself.
static inline enum pexe_type convention_passed_type(enum pexe_type type)
{
    switch (type) {
    case PEXE_V4I1: return PEXE_V4I32;
    case PEXE_V8I1: return PEXE_V8I16;
    case PEXE_V16I1: return PEXE_V16I8;
    default: return type;
    }
}
