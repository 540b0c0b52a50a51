#include "irt/pepper/files.h"

#include "irt/paths.h"
#include "irt/pepper/loop.h"
#include "sandbox/broker.h"
#include "sandbox/waits.h"

#include <math.h>

enum {
    FILE_TYPE_REGULAR,
    FILE_TYPE_DIRECTORY,
    FILE_TYPE_OTHER
};

#define FURTHEST_TIME 1e15 // in seconds

static void destroy_file_ref(void *object)
{
    record_free(((struct file_ref *)object)->path);
}

const struct object_class file_ref_class = {.size = sizeof(struct file_ref),
                                            .destroy = destroy_file_ref};

struct file_ref *file_ref_new(enum file_system_type type, const char *path)
{
    struct file_ref *ref = object_new(&file_ref_class);
    ref->type = type;
    ref->path = record_text(path);
    return ref;
}

int32_t result_from_errno(int error)
{
    switch (error) {
    case 0: return PP_OK;
    case ENOENT: return PP_FILE_NOT_FOUND;
    case EEXIST: return PP_FILE_EXISTS;
    case EISDIR: return PP_NOT_A_FILE;
    case EACCES:
    case EPERM:
    case EROFS: return PP_NO_ACCESS;
    case ENOSPC:
    case EDQUOT: return PP_NO_SPACE;
    case EFBIG: return PP_FILE_TOO_BIG;
    case ENOMEM: return PP_NO_MEMORY;
    default: return PP_FAILED;
    }
}

int open_for_pepper(const char *path, uint32_t flags, int *descriptor, struct broker_stat *stat)
{
    AUTO_CLOSE int file = -1;
    int error = path_open(path, flags, &file);
    if (!error)
        error = stat_descriptor(file, stat);
    if (!error && S_ISDIR(stat->mode) && !(flags & BROKER_OPEN_DIRECTORY))
        error = EISDIR;
    if (!error)
        *descriptor = take_descriptor(&file);
    return error;
}

static struct broker_time time_from(double seconds)
{
    double whole = floor(seconds);
    double nanoseconds = fmin((seconds - whole) * 1e9, 1e9 - 1);
    return (struct broker_time){(int64_t)whole, (int64_t)nanoseconds};
}

int32_t touch_file(const struct file_ref *ref, double accessed, double modified)
{
    if (ref->type == FILE_SYSTEM_EXTERNAL)
        return PP_NO_ACCESS;
    bool are_in_range = fabs(accessed) < FURTHEST_TIME && fabs(modified) < FURTHEST_TIME;
    if (!are_in_range) // a NaN is not
        return PP_BAD_ARGUMENT;
    return result_from_errno(path_set_times(ref->path, time_from(accessed), time_from(modified)));
}

int32_t read_at(int descriptor, int64_t offset, void *buffer, int32_t size)
{
    ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor, buffer, (size_t)size, offset));
    return count < 0 ? result_from_errno(errno) : (int32_t)count;
}

uint32_t file_type_of(uint32_t mode)
{
    if (S_ISREG(mode))
        return FILE_TYPE_REGULAR;
    return S_ISDIR(mode) ? FILE_TYPE_DIRECTORY : FILE_TYPE_OTHER;
}

static double seconds_of(struct broker_time time)
{
    return (double)time.seconds + (double)time.nanoseconds / NANOSECONDS_PER_SECOND;
}

void give_file_info(guest_address address, const struct broker_stat *stat,
                    enum file_system_type type)
{
    struct {
        int64_t size;
        uint32_t type, system_type;
        double created, accessed, modified;
    } info = {S_ISDIR(stat->mode) ? 0 : stat->size,
              file_type_of(stat->mode),
              type,
              seconds_of(stat->changed),
              seconds_of(stat->accessed),
              seconds_of(stat->modified)};
    copy_to_guest(address, &info, sizeof info);
}

int32_t give_array(struct pp_array_output output, const void *items, uint32_t count,
                   uint32_t item_size)
{
    if (!output.allocate)
        return PP_BAD_ARGUMENT;
    guest_address address = CALL_UNLOCKED(output.allocate, slot_i32(output.user_data),
                                          slot_i32(count), slot_i32(item_size));
    if (count == 0)
        return PP_OK;
    if (!address)
        return PP_FAILED;
    copy_to_guest(address, items, (size_t)count * item_size);
    return PP_OK;
}
