// Calls that name a file, all of which the broker carries out, and the guest's working folder. They
// return 0 or an errno.
#pragma once

#include "irt/descriptors.h"
#include "sandbox/irt_function.h"

// In place of a guest's descriptor, as AT_FDCWD is.
#define WORKING_FOLDER ((uint32_t)-100)

// A path as a guest passes it. If it is relative, it starts in the folder with that descriptor.
struct guest_path {
    uint32_t folder;
    guest_address text;
};

static inline struct guest_path from_working_folder(guest_address text)
{
    return (struct guest_path){WORKING_FOLDER, text};
}

// Fills in the call's handle and path, and makes the call.
int ask_about(struct guest_path path, struct broker_call *call);
int ask_about_two(struct guest_path path, struct guest_path second, struct broker_call *call);

// The same for an open file, which may be null.
int ask_about_file(const struct open_file *file, struct broker_call *call);

// The request has the flags, the permissions and the options.
int open_guest_path(struct guest_path path, struct broker_request request, struct open_file **file);

int stat_guest_path(struct guest_path path, uint32_t options, struct broker_stat *stat);
int make_guest_link(guest_address target, struct guest_path path, uint32_t options);
int read_guest_link(struct guest_path path, uint32_t options, guest_address buffer, uint32_t size,
                    guest_address done);

int change_working_folder(struct guest_path path, uint32_t options);
int enter_open_folder(const struct open_file *folder);
int name_working_folder(char path[BROKER_PATH_SIZE]);

// These are for the IRT's own use, with absolute paths.
int path_open(const char *path, uint32_t flags, int *descriptor);
int path_stat(const char *path, struct broker_stat *stat);
int path_make_folder(const char *path);
int path_remove(const char *path); // a file or an empty folder
int path_rename(const char *path, const char *new_path);
int path_set_times(const char *path, struct broker_time accessed, struct broker_time modified);
