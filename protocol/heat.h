// How baseline code tells the JIT where the time goes, and gives way to optimised code in the
// middle of a call.
//
// At a function's entry and at the top of each loop, baseline code takes an estimate of the
// instructions ahead from the thread's `work_left`. When that goes below zero it calls
// SUPPORT_REPORT_HEAT. So the reports are samples, and each stands for about WORK_PER_REPORT.
//
//                                                        x86-64   AArch64
//     In:  the function, plus the loop's block << 32     rcx      x16
//     In:  the bytes in use in the frame                 rdx      x15
//     Out: a loop entry, or null                         rcx      x16
//
// The call keeps every register that can hold a value. Block 0 means that no loop entry could take
// over, and then the size is zero. Otherwise the last 32 bits in use belong to the sandbox. The
// function's entry clears them.
//
// A loop entry is an optimised copy of the function that starts at the top of that loop. If there
// is one, the sandbox copies the registers and the frame to a struct hand_over. The baseline code
// then removes its frame and jumps to the loop entry, which takes no arguments, reads the live
// values from that copy, and returns to the function's caller. It knows where each value is because
// the optimiser repeats the baseline compiler's plan for the function.
#pragma once

#include "protocol/guest.h"

#define WORK_PER_REPORT 250000

// By the processor's own numbers.
struct saved_registers {
    uint64_t general[32];
    union guest_slot floats[32];
};

struct hand_over {
    struct saved_registers registers;
    uint8_t frame[]; // from the stack pointer upwards
};
