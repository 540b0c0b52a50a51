// What the host and the sandbox agree on about Pepper modules.
#pragma once

#include <stdint.h>

enum pepper_flag {
    PEPPER_TEXT = 1 << 0,            // messages are plain lines instead of JSON
    PEPPER_SAVE_FRAMES = 1 << 1,     // the host takes BROKER_OPEN_FRAME and BROKER_KEEP_FRAME
    PEPPER_LAST_FRAME_ONLY = 1 << 2, // each frame that it keeps replaces the one before
    PEPPER_HAS_ROOT = 1 << 3,        // a folder is granted as the guest's "/"
    PEPPER_PAGE = 1 << 4,            // the streams carry the packets of protocol/page.h
};

// What the host's player does: see protocol/player.h.
enum player_flag {
    PLAYER_IS_PRESENT = 1 << 0,
    PLAYER_TAKES_FRAMES = 1 << 1,
    PLAYER_TAKES_SAMPLES = 1 << 2,
    PLAYER_TAKES_REQUESTS = 1 << 3,
    PLAYER_HAS_SCRIPT = 1 << 4,
    PLAYER_IS_INTERACTIVE = 1 << 5,
    PLAYER_STARTS_UNFOCUSED = 1 << 6,
    PLAYER_VIRTUAL_TIME = 1 << 7,
};

#define PEPPER_MAX_SIDE 16384U // of the view, and of any image

struct pepper_settings {
    uint32_t flags;
    uint32_t frame_limit;   // the run ends after this many frames, unless it is zero
    uint32_t width, height; // of the view, at the start
    uint32_t player;        // enum player_flag
    uint32_t reserved;
};

#define PEPPER_MISSING_SIZE 2048

struct pepper_outcome {
    uint32_t frames;
    uint32_t reserved;
    // The interfaces that the module asked for and did not get, each followed by a space.
    char missing[PEPPER_MISSING_SIZE];
};
