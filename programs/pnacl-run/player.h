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

// Reads what the command names, and gives the command a player if it needs one.
bool player_prepare(struct player *player, struct command *command, char **words,
                    pnacl_error *error);

// Opens the window and the file of sound. Call it once the module has loaded: a window would not
// answer meanwhile, and a module that is refused must not cost the user an earlier recording.
bool player_open_outputs(struct player *player, pnacl_error *error);

// Waits for the end. If the player brought that about, the outcome says why.
pnacl_outcome player_run(struct player *player, pnacl_instance *instance);
