// How the host runs a loader, with no arguments and no environment. There are two, in
// libexec/pnacl: pnacl-baseline has the baseline compiler and starts quickly, and pnacl-loader has
// LLVM.
//
// The host sends one struct loader_request. The loader answers with progress messages, then with
// LOADER_DONE or a failure. It exits when the host closes the channel.
//
// For LOADER_JIT the loader stays after LOADER_DONE. It takes orders and answers each with
// LOADER_DELIVERY, as protocol/jit.h describes.
#pragma once

#include "base/common.h"
#include "protocol/jit.h"

#include <stdbool.h>
#include <string.h>

#define LOADER_INPUT_LIMIT (256U << 20)

// Standard error is a pipe, since LLVM explains a fatal error there. It is hostile text.
enum {
    LOADER_CHANNEL_DESCRIPTOR = 3, // a SOCK_SEQPACKET socket
    LOADER_INPUT_DESCRIPTOR,       // a sealed memfd with the pexe or the bitcode
    LOADER_OUTPUT_DESCRIPTOR,      // an empty memfd for the product
    LOADER_LIFELINE_DESCRIPTOR,    // a pipe that kills the loader when the host dies
};

enum loader_product {
    LOADER_IMAGE,
    LOADER_JIT,
    // Only pnacl-loader makes these.
    LOADER_ASSEMBLY,
    LOADER_LOWERED_IR,
    LOADER_PEXE,          // from bitcode
    LOADER_IMAGE_FOR_GDB, // an image, and after it an ELF file that describes it
    // Only pnacl-baseline makes this: see protocol/debug.h.
    LOADER_SOURCE_FRAMES,
};

// Only pnacl-loader reads bitcode that has not been finalized. It may be bare, or in a wrapper.
static inline bool loader_input_is_bitcode(struct bytes input)
{
    return input.size >= 4 && (memcmp(input.data, "BC\xc0\xde", 4) == 0 ||
                               memcmp(input.data, "\xde\xc0\x17\x0b", 4) == 0);
}

// Reports that the loader writes to its standard error.
enum {
    LOADER_SHOW_PASSES = 1,
    LOADER_TIME_PASSES = 2
};

struct loader_request {
    uint64_t translator_identity; // the host's; see image/identity.h
    uint32_t product;             // enum loader_product
    uint32_t target;              // enum image_target
    uint32_t level;               // 0 to 3
    uint32_t threads;
    uint32_t diagnostics;
    uint32_t needs_image; // for the JIT: an image with no code goes in the output file first
    uint32_t counts_heat; // for the JIT: baseline code reports where its time goes
    char cpu[64]; // as LLVM names it; empty for this machine's, or for another target's baseline
};

enum loader_message_kind {
    LOADER_PROGRESS,
    LOADER_DONE,
    LOADER_REFUSED, // the input is at fault
    LOADER_FAILED,  // the request or the machine is
    LOADER_DELIVERY,
};

struct loader_message {
    uint32_t kind;
    uint32_t done, total; // progress, in instructions
    union {
        char text[512]; // the reason for a failure
        struct jit_delivery delivery;
    };
};
