// How the host runs the loader, libexec/pnacl/pnacl-loader, with no arguments and no environment.
//
// The host sends one struct loader_request. The loader answers with progress messages, then with
// LOADER_DONE or a failure. It exits when the host closes the channel.
//
// For LOADER_JIT the output file may already hold an image to carry on from. After LOADER_DONE the
// loader takes requests and sends LOADER_UPDATE, as protocol/jit.h describes.
#pragma once

#include "protocol/jit.h"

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
    LOADER_ASSEMBLY,
    LOADER_LOWERED_IR,
    LOADER_JIT
};

// Reports that the loader writes to its standard error.
enum {
    LOADER_SHOW_PASSES = 1,
    LOADER_TIME_PASSES = 2
};

struct loader_request {
    uint32_t product; // enum loader_product
    uint32_t target;  // enum image_target
    uint32_t level;   // 0 to 3
    uint32_t threads;
    uint32_t diagnostics;
    uint32_t pinned_tier; // for the JIT: the one enum image_tier to use, or zero
    char cpu[64]; // as LLVM names it; empty for this machine's, or for another target's baseline
};

enum loader_message_kind {
    LOADER_PROGRESS,
    LOADER_DONE,
    LOADER_REFUSED, // the input is at fault
    LOADER_FAILED,  // the request or the machine is
    LOADER_UPDATE,
};

struct loader_message {
    uint32_t kind;
    uint32_t done, total; // progress, in instructions
    union {
        char text[512]; // the reason for a failure
        struct jit_update update;
    };
};
