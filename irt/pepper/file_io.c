// PPB_FileIO.
#include "irt/output.h"
#include "irt/pepper/files.h"
#include "irt/pepper/heap.h"
#include "irt/pepper/loop.h"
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

struct file_io {
    struct object object;
    struct file_ref *ref; // a reference while the file is open, and else null
    int descriptor;
    uint32_t flags;
};

static void close_file(void *object)
{
    struct file_io *file = object;
    if (file->ref)
        close(file->descriptor);
    object_release(file->ref);
    file->ref = NULL;
}

static const struct object_class file_io_class = {.size = sizeof(struct file_io),
                                                  .destroy = close_file};

// (instance)
static union guest_slot create(const union guest_slot *arguments)
{
    HOLD_LOCK;
    return object_give(arguments[0].i32 == THE_INSTANCE ? object_new(&file_io_class) : NULL);
}

// (file)
static union guest_slot is_file_io(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &file_io_class);
}

static uint32_t broker_flags(uint32_t flags)
{
    uint32_t result = !(flags & OPEN_TO_CHANGE) ? O_RDONLY : flags & OPEN_READ ? O_RDWR : O_WRONLY;
    if (flags & OPEN_CREATE)
        result |= BROKER_OPEN_CREATE | (flags & OPEN_EXCLUSIVE ? BROKER_OPEN_EXCLUSIVE : 0);
    if (flags & OPEN_TRUNCATE)
        result |= BROKER_OPEN_TRUNCATE;
    return flags & OPEN_APPEND ? result | BROKER_OPEN_APPEND : result;
}

// (file, ref, flags, *callback)
static int32_t open_file(void *resource, const union guest_slot *arguments)
{
    struct file_io *file = resource;
    struct file_ref *ref = object_find(arguments[1].i32, &file_ref_class);
    uint32_t flags = arguments[2].i32;
    if (!ref)
        return PP_BAD_RESOURCE;
    if (file->ref)
        return PP_FAILED;
    if ((flags & OPEN_TO_CHANGE) == OPEN_TO_CHANGE ||
        (flags & OPEN_TRUNCATE && !(flags & OPEN_WRITE)))
        return PP_BAD_ARGUMENT;
    if (ref->type == FILE_SYSTEM_EXTERNAL && flags != OPEN_READ)
        return PP_NO_ACCESS;
    struct broker_stat stat;
    int error = open_path(ref->path, broker_flags(flags), &file->descriptor, &stat);
    if (!error) {
        file->ref = object_hold(ref);
        file->flags = flags;
    }
    return result_from_errno(error);
}
ASYNCHRONOUS(open_file, file_io_class, 3)

// Whether the file is open for one of these uses, and the range makes sense.
static bool allows(const struct file_io *file, uint32_t uses, int64_t offset, int32_t size)
{
    return file->ref && (file->flags & uses) && offset >= 0 && size >= 0;
}

// (file, *info, *callback)
static int32_t query(void *resource, const union guest_slot *arguments)
{
    const struct file_io *file = resource;
    if (!file->ref)
        return PP_FAILED;
    if (!arguments[1].i32)
        return PP_BAD_ARGUMENT;
    struct broker_stat stat;
    int error = stat_descriptor(file->descriptor, &stat);
    if (!error)
        give_file_info(arguments[1].i32, &stat, file->ref->type);
    return result_from_errno(error);
}
ASYNCHRONOUS(query, file_io_class, 2)

// (file, double accessed, double modified, *callback)
static int32_t touch(void *resource, const union guest_slot *arguments)
{
    const struct file_io *file = resource;
    return file->ref ? touch_file(file->ref, arguments[1].f64, arguments[2].f64) : PP_FAILED;
}
ASYNCHRONOUS(touch, file_io_class, 3)

// (file, i64 offset, *buffer, size, *callback)
static int32_t read_bytes(void *resource, const union guest_slot *arguments)
{
    const struct file_io *file = resource;
    int64_t offset = (int64_t)arguments[1].i64;
    int32_t size = (int32_t)arguments[3].i32;
    if (!allows(file, OPEN_READ, offset, size) || !arguments[2].i32)
        return PP_FAILED;
    return read_at(file->descriptor, offset, must_write(arguments[2].i32, (uint32_t)size), size);
}
ASYNCHRONOUS(read_bytes, file_io_class, 4)

// (file, i64 offset, most bytes, *array output, *callback)
static int32_t read_to_array(void *resource, const union guest_slot *arguments)
{
    const struct file_io *file = resource;
    int64_t offset = (int64_t)arguments[1].i64;
    int32_t size = (int32_t)arguments[2].i32;
    if (!allows(file, OPEN_READ, offset, size))
        return PP_FAILED;
    size = size < LARGEST_ARRAY ? size : LARGEST_ARRAY;
    void *bytes = record_try((uint32_t)size);
    int32_t result = bytes ? read_at(file->descriptor, offset, bytes, size) : PP_NO_MEMORY;
    if (result >= 0 && give_array(arguments[3].i32, bytes, (uint32_t)result, 1) != PP_OK)
        result = PP_FAILED;
    record_free(bytes);
    return result;
}
ASYNCHRONOUS(read_to_array, file_io_class, 4)

// (file, i64 offset, *bytes, size, *callback)
static int32_t write_bytes(void *resource, const union guest_slot *arguments)
{
    const struct file_io *file = resource;
    int64_t offset = (int64_t)arguments[1].i64;
    uint32_t size = arguments[3].i32;
    if (!allows(file, OPEN_TO_CHANGE, offset, (int32_t)size) || !arguments[2].i32)
        return PP_FAILED;
    size_t done;
    int error =
        output_write(file->descriptor, (struct bytes){must_read(arguments[2].i32, size), size},
                     file->flags & OPEN_APPEND ? AT_FILE_POSITION : offset, &done);
    return error ? result_from_errno(error) : (int32_t)done;
}
ASYNCHRONOUS(write_bytes, file_io_class, 4)

// (file, i64 length, *callback)
static int32_t set_length(void *resource, const union guest_slot *arguments)
{
    const struct file_io *file = resource;
    int64_t length = (int64_t)arguments[1].i64;
    if (!allows(file, OPEN_TO_CHANGE, length, 0))
        return PP_FAILED;
    return result_from_errno(output_resize(file->descriptor, length));
}
ASYNCHRONOUS(set_length, file_io_class, 2)

// (file, *callback)
static int32_t flush(void *resource, const union guest_slot *arguments)
{
    (void)arguments;
    const struct file_io *file = resource;
    return file->ref ? result_from_errno(fsync(file->descriptor) == 0 ? 0 : errno) : PP_FAILED;
}
ASYNCHRONOUS(flush, file_io_class, 1)

// (file). As in Chrome, what was begun before this still reports its own result.
static union guest_slot close_now(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct file_io *file = object_find(arguments[0].i32, &file_io_class);
    if (file)
        close_file(file);
    return NO_RESULT;
}

static irt_function *const file_io[] = {create,           is_file_io,        open_file_call,
                                        query_call,       touch_call,        read_bytes_call,
                                        write_bytes_call, set_length_call,   flush_call,
                                        close_now,        read_to_array_call};

const struct irt_interface pepper_file_io[] = {
    {"PPB_FileIO;1.0", file_io, 10},
    {"PPB_FileIO;1.1", file_io, COUNT_OF(file_io)},
    {0},
};
