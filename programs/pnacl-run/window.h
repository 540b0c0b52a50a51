// The window of --window. pnacl-run is linked statically so that it starts fast, and so cannot load
// SDL. pnacl-window is the same program with programs/pnacl-window/ in place of no_window.c.
#pragma once

#include "base/error.h"
#include "runtime/pnacl.h"

struct window {
    // Opens it, and sets the player's view and its callbacks for frames and requests.
    bool (*open)(const char *title, uint32_t width, uint32_t height, pnacl_player *player,
                 struct error *error);
    void (*play_sound)(const pnacl_samples *samples); // for the player's thread
    // Returns true if the user closes the window, or false once the instance has ended.
    bool (*run)(pnacl_instance *instance);
};

// In pnacl-run this runs pnacl-window in its place, with the same words, or else returns null.
const struct window *window_find(char **words, struct error *error);
