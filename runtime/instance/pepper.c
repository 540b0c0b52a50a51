#include "runtime/instance/pepper.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

bool frames_open(struct frames *frames, const pnacl_instance_options *options,
                 struct failure *failure)
{
    if (!options->frames_folder)
        return true;
    make_folders(options->frames_folder, strlen(options->frames_folder), 0777);
    frames->last_only = options->last_frame_only;
    frames->folder = open(options->frames_folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (frames->folder < 0 || faccessat(frames->folder, ".", W_OK, AT_EACCESS) != 0)
        return MISUSE(failure, "cannot save frames in %s: %m", options->frames_folder);
    return true;
}

static void drop_draft(struct frames *frames)
{
    if (frames->draft[0])
        unlinkat(frames->folder, frames->draft, 0);
    frames->draft[0] = 0;
}

void frames_close(struct frames *frames)
{
    drop_draft(frames);
    close_descriptor(&frames->folder);
}

// The guest may have been granted the same folder, and have put a link at this name. So whatever is
// there is removed, and a new file is made.
static int open_draft(struct frames *frames, int *descriptor)
{
    snprintf(frames->draft, sizeof frames->draft, ".frame-%d.part", (int)gettid());
    unlinkat(frames->folder, frames->draft, 0);
    *descriptor =
        openat(frames->folder, frames->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return *descriptor < 0 ? errno : 0;
}

// A frame gets its name only once it is whole, however the run ends.
static int keep_draft(struct frames *frames, uint32_t number)
{
    char name[sizeof frames->kept];
    snprintf(name, sizeof name, "frame-%06u.png", number);
    if (renameat(frames->folder, frames->draft, frames->folder, name) != 0)
        return errno;
    frames->draft[0] = 0;
    if (frames->last_only && frames->kept[0] && strcmp(frames->kept, name) != 0)
        unlinkat(frames->folder, frames->kept, 0);
    memcpy(frames->kept, name, sizeof name);
    return 0;
}

int frames_act(struct frames *frames, const struct service_request *request, int *descriptor)
{
    if (frames->folder < 0)
        return EPERM;
    return request->operation == SERVICE_OPEN_FRAME ? open_draft(frames, descriptor)
                                                    : keep_draft(frames, request->frame_number);
}

struct pepper_settings pepper_settings_from(const pnacl_instance_options *options,
                                            const struct tree *tree, const struct player *player)
{
    return (struct pepper_settings){
        .flags = (options->text_messages ? PEPPER_TEXT : 0U) |
                 (options->extras & PNACL_PAGE ? PEPPER_PAGE : 0U) |
                 (options->frames_folder ? PEPPER_SAVE_FRAMES : 0U) |
                 (options->last_frame_only ? PEPPER_LAST_FRAME_ONLY : 0U) |
                 (tree_has_root_grant(tree) ? PEPPER_HAS_ROOT : 0U),
        .frame_limit = options->frame_count,
        .width = player->first_view.width,
        .height = player->first_view.height,
        .player = player->flags,
    };
}

const char *const *missing_interfaces_copy(struct missing_interfaces *missing,
                                           const struct pepper_outcome *hostile)
{
    text_copy_printable(missing->text, sizeof missing->text, hostile->missing,
                        sizeof hostile->missing);
    size_t count = 0;
    char *rest;
    char *name = strtok_r(missing->text, " ", &rest);
    while (name && count + 1 < COUNT_OF(missing->names)) {
        missing->names[count++] = name;
        name = strtok_r(NULL, " ", &rest);
    }
    missing->names[count] = NULL;
    return missing->names;
}
