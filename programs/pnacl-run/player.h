// pnacl-run's player: the window, the file of sound, the script of events and virtual time.
#pragma once

#include "programs/pnacl-run/command.h"
#include "programs/pnacl-run/script.h"
#include "programs/pnacl-run/wave.h"
#include "programs/pnacl-run/window.h"

struct player {
    const struct command *command;
    pnacl_player options;
    const struct window *window; // or null
    struct script script;
    struct wave wave;
    int wave_error; // an errno
};

// Reads and opens what the command names, and gives the command a player if it needs one.
bool player_prepare(struct player *player, struct command *command, char **words,
                    pnacl_error *error);

// This comes last, since a window would not answer while the module loads.
bool player_open_window(struct player *player, pnacl_error *error);

// Waits for the end. If the player brought that about, the outcome says why.
pnacl_outcome player_run(struct player *player, pnacl_instance *instance);
