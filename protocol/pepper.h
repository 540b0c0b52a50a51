// What the host and the sandbox agree on about Pepper modules.
#pragma once

#include <stdint.h>

enum pepper_flag {
    PEPPER_TEXT = 1 << 0,            // messages are plain lines instead of JSON
    PEPPER_SAVE_FRAMES = 1 << 1,     // the host takes BROKER_OPEN_FRAME and BROKER_KEEP_FRAME
    PEPPER_LAST_FRAME_ONLY = 1 << 2, // each saved frame replaces the one before
};

#define PEPPER_DEFAULT_WIDTH 640U
#define PEPPER_DEFAULT_HEIGHT 480U
#define PEPPER_MAX_SIDE 16384U

// Written by the host. All zero gives the defaults.
struct pepper_settings {
    uint64_t frame_limit; // the run ends after this many frames, unless it is zero
    uint32_t flags;
    uint32_t width, height; // of the view
    uint32_t reserved;
};

// Kept up to date by the sandbox, so that it is right however the run ends. The host must not
// trust it.
struct pepper_outcome {
    uint64_t frames;
    uint32_t started; // the guest called ppapi_start
    uint32_t reserved;
    char missing[2048]; // the interfaces asked for in vain, each followed by a space
};
