// The host's side of Pepper: its settings, the files of its frames, and the list of the interfaces
// that a module asked for and did not get.
#pragma once

#include "protocol/pepper.h"
#include "protocol/services.h"
#include "runtime/files/tree.h"
#include "runtime/instance/player.h"

// Where frames are saved. Only the monitor's thread uses it. `folder` is -1 if none are.
struct frames {
    int folder;
    bool last_only;
    char draft[48]; // the name of the frame that is being written, or empty
    char kept[32];  // of the last whole one, or empty
};

// The texts of a pnacl_outcome's missing interfaces.
struct missing_interfaces {
    char text[PEPPER_MISSING_SIZE];
    const char *names[128];
};

// Makes and opens the folder that the options name.
bool frames_open(struct frames *frames, const pnacl_instance_options *options,
                 struct failure *failure);
void frames_close(struct frames *frames);

// Serves SERVICE_OPEN_FRAME and SERVICE_KEEP_FRAME. Returns 0 or an errno.
int frames_act(struct frames *frames, const struct service_request *request, int *descriptor);

struct pepper_settings pepper_settings_from(const pnacl_instance_options *options,
                                            const struct tree *tree, const struct player *player);

// Returns the null-terminated names.
const char *const *missing_interfaces_copy(struct missing_interfaces *missing,
                                           const struct pepper_outcome *hostile);
