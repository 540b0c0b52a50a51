// PPB_FileIO: reading and writing a file.
#include "irt/output.h"
#include "irt/pepper/completion.h"
#include "irt/pepper/files.h"
#include "sandbox/broker.h"

#include <fcntl.h>

enum {
    OPEN_READ = 1 << 0,
    OPEN_WRITE = 1 << 1,
    OPEN_CREATE = 1 << 2,
    OPEN_TRUNCATE = 1 << 3,
    OPEN_EXCLUSIVE = 1 << 4,
    OPEN_APPEND = 1 << 5,
    OPEN_TO_CHANGE = OPEN_WRITE | OPEN_APPEND,
};

// As in Chrome, ReadToArray may give less than was asked for.
#define LARGEST_ARRAY ((int32_t)(32 * MIB))

// It is an object of its own so that a Flush can keep it open after the module has called Close.
struct opened_file {
    struct object object;
    struct file_ref *ref; // a reference
    int descriptor;
    uint32_t flags;
};

struct file_io {
    struct object object;
    struct opened_file *opened; // a reference, or null
};

static void destroy_opened_file(void *object)
{
    struct opened_file *opened = object;
    close(opened->descriptor);
    object_release(opened->ref);
}

static void destroy_file_io(void *object)
{
    object_release(((struct file_io *)object)->opened);
}

static const struct object_class opened_file_class = {.size = sizeof(struct opened_file),
                                                      .destroy = destroy_opened_file};
const struct object_class file_io_class = {.size = sizeof(struct file_io),
                                           .destroy = destroy_file_io};

static PEPPER_FUNCTION(pp_resource, create, pp_instance instance)
{
    return resource_create(instance, &file_io_class);
}

static PEPPER_FUNCTION(bool, is_file_io, struct file_io *file)
{
    return file != NULL;
}

static uint32_t broker_flags(uint32_t flags)
{
    uint32_t result = O_RDONLY;
    if (flags & OPEN_TO_CHANGE)
        result = flags & OPEN_READ ? O_RDWR : O_WRONLY;
    if (flags & OPEN_CREATE)
        result |= BROKER_OPEN_CREATE | (flags & OPEN_EXCLUSIVE ? BROKER_OPEN_EXCLUSIVE : 0);
    if (flags & OPEN_TRUNCATE)
        result |= BROKER_OPEN_TRUNCATE;
    if (flags & OPEN_APPEND)
        result |= BROKER_OPEN_APPEND;
    return result;
}

static PEPPER_OPERATION(open_file, struct file_io *file, struct file_ref *ref, uint32_t flags)
{
    if (!ref)
        return PP_BAD_RESOURCE;
    if (file->opened)
        return PP_FAILED;
    if (flags & OPEN_WRITE && flags & OPEN_APPEND)
        return PP_BAD_ARGUMENT;
    if (flags & OPEN_TRUNCATE && !(flags & OPEN_WRITE))
        return PP_BAD_ARGUMENT;
    if (ref->type == FILE_SYSTEM_EXTERNAL && flags != OPEN_READ)
        return PP_NO_ACCESS;
    int descriptor;
    struct broker_stat stat;
    int error = open_for_pepper(ref->path, broker_flags(flags), &descriptor, &stat);
    if (error)
        return result_from_errno(error);
    file->opened = object_new(&opened_file_class);
    file->opened->ref = object_hold(ref);
    file->opened->descriptor = descriptor;
    file->opened->flags = flags;
    return PP_OK;
}

// Whether the file is open for one of these uses, and the range makes sense.
static bool allows(const struct file_io *file, uint32_t uses, int64_t offset, int32_t size)
{
    return file->opened && (file->opened->flags & uses) && offset >= 0 && size >= 0;
}

static PEPPER_OPERATION(query, struct file_io *file, guest_address info)
{
    if (!file->opened)
        return PP_FAILED;
    if (!info)
        return PP_BAD_ARGUMENT;
    struct broker_stat stat;
    int error = stat_descriptor(file->opened->descriptor, &stat);
    if (!error)
        give_file_info(info, &stat, file->opened->ref->type);
    return result_from_errno(error);
}

static PEPPER_OPERATION(touch, struct file_io *file, double accessed, double modified)
{
    return file->opened ? touch_file(file->opened->ref, accessed, modified) : PP_FAILED;
}

static PEPPER_OPERATION(read_bytes, struct file_io *file, int64_t offset, guest_address buffer,
                        int32_t size)
{
    if (!allows(file, OPEN_READ, offset, size) || !buffer)
        return PP_FAILED;
    return read_at(file->opened->descriptor, offset, must_write(buffer, (uint32_t)size), size);
}

static PEPPER_OPERATION(read_to_array, struct file_io *file, int64_t offset, int32_t most,
                        struct pp_array_output output)
{
    if (!allows(file, OPEN_READ, offset, most))
        return PP_FAILED;
    int32_t size = most < LARGEST_ARRAY ? most : LARGEST_ARRAY;
    void *bytes = record_resize(NULL, (size_t)size);
    if (!bytes)
        return PP_NO_MEMORY;
    int32_t result = read_at(file->opened->descriptor, offset, bytes, size);
    if (result >= 0 && give_array(output, bytes, (uint32_t)result, 1) != PP_OK)
        result = PP_FAILED;
    record_free(bytes);
    return result;
}

static PEPPER_OPERATION(write_bytes, struct file_io *file, int64_t offset, guest_address buffer,
                        int32_t size)
{
    if (!allows(file, OPEN_TO_CHANGE, offset, size) || !buffer)
        return PP_FAILED;
    struct bytes bytes = {must_read(buffer, (uint32_t)size), (size_t)size};
    int64_t position = file->opened->flags & OPEN_APPEND ? AT_FILE_POSITION : offset;
    size_t done;
    int error = output_write(file->opened->descriptor, bytes, position, &done);
    return error ? result_from_errno(error) : (int32_t)done;
}

static PEPPER_OPERATION(set_length, struct file_io *file, int64_t length)
{
    if (!allows(file, OPEN_TO_CHANGE, length, 0))
        return PP_FAILED;
    return result_from_errno(output_resize(file->opened->descriptor, length));
}

static int32_t write_to_disk(void *object)
{
    const struct opened_file *opened = object;
    return fsync(opened->descriptor) == 0 ? PP_OK : result_from_errno(errno);
}

// The other operations only reach the kernel's cache, but this one can take seconds.
static PEPPER_OPERATION(flush, struct file_io *file)
{
    if (!file->opened)
        return PP_FAILED;
    return complete_in_background(completion, write_to_disk, file->opened);
}

// As in Chrome, an operation that was begun before this still reports its own result.
static PEPPER_FUNCTION(void, close_file, struct file_io *file)
{
    if (!file)
        return;
    object_release(file->opened);
    file->opened = NULL;
}

static irt_function *const file_io[] = {create, is_file_io, open_file,    query,
                                        touch,  read_bytes, write_bytes,  set_length,
                                        flush,  close_file, read_to_array};

const struct irt_interface pepper_file_io[] = {
    {"PPB_FileIO;1.0", file_io, 10},
    {"PPB_FileIO;1.1", file_io, COUNT_OF(file_io)},
    {0},
};
