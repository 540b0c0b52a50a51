// Pepper's files. Every file system is the folder that was granted as the guest's "/", unless the
// module has a page: then each type has a folder of its own.
#pragma once

#include "irt/pepper/function.h"
#include "protocol/broker.h"

enum file_system_type {
    FILE_SYSTEM_INVALID,
    FILE_SYSTEM_EXTERNAL, // a download, which can only be read
    FILE_SYSTEM_PERSISTENT,
    FILE_SYSTEM_TEMPORARY,
};

struct file_ref {
    struct object object;
    enum file_system_type type;
    char *path; // in the guest's folders: absolute, and shorter than BROKER_PATH_SIZE
};

// A file system that is open already, as a page could send one. Null if no folder was granted.
struct object *file_system_for_message(void);

struct file_ref *file_ref_new(enum file_system_type type, const char *path);

// Returns 0 or an errno. The flags are BROKER_OPEN's; a folder opens only if they ask for one.
int open_for_pepper(const char *path, uint32_t flags, int *descriptor, struct broker_stat *stat);

// These return a pp_result, or a count of bytes.
int32_t result_from_errno(int error);
int32_t touch_file(const struct file_ref *ref, double accessed, double modified);
int32_t read_at(int descriptor, int64_t offset, void *buffer, int32_t size);

// Stores a PP_FileInfo.
void give_file_info(guest_address address, const struct broker_stat *stat,
                    enum file_system_type type);

// Asks the module for room, with the lock released, and fills it. Returns a pp_result.
int32_t give_array(struct pp_array_output output, const void *items, uint32_t count,
                   uint32_t item_size);

// The PP_FileType for a stat mode.
uint32_t file_type_of(uint32_t mode);
