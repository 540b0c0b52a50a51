// No other process shares a regular file's description, so once a guest seeks in one, the IRT keeps
// the position itself. A seek and a read are then one system call, `pread`, and `ftell` is none.
#include "irt/position.h"

#include "irt/output.h"

#include <assert.h>

// Every file system allows this position. Whether it allows a later one, only it can say.
#define ALWAYS_VALID INT32_MAX

static ssize_t read_at_position(const struct open_file *file, void *buffer, size_t size)
{
    if (file->has_position)
        return pread(file->descriptor, buffer, size, file->position);
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the kernel too locks a position
    return read(file->descriptor, buffer, size);
}

int position_read(struct open_file *file, void *buffer, size_t size, size_t *done)
{
    assert(file->kind == FILE_REGULAR);
    pthread_mutex_lock(&file->position_lock);
    ssize_t count = TEMP_FAILURE_RETRY(read_at_position(file, buffer, size));
    int error = count < 0 ? errno : 0;
    *done = count < 0 ? 0 : (size_t)count;
    file->position += (int64_t)*done;
    pthread_mutex_unlock(&file->position_lock);
    return error;
}

static void return_position_to_kernel(struct open_file *file)
{
    if (file->has_position)
        lseek(file->descriptor, file->position, SEEK_SET);
    file->has_position = false;
}

int position_write(struct open_file *file, struct bytes bytes, size_t *done)
{
    assert(file->kind == FILE_REGULAR);
    pthread_mutex_lock(&file->position_lock);
    if (file->flags & BROKER_OPEN_APPEND) // only the kernel knows where that will end
        return_position_to_kernel(file);
    int error = output_write(file->descriptor, bytes,
                             file->has_position ? file->position : AT_FILE_POSITION, done);
    if (!error)
        file->position += (int64_t)*done;
    pthread_mutex_unlock(&file->position_lock);
    return error;
}

static int seek(struct open_file *file, int64_t offset, int whence)
{
    if (whence == SEEK_CUR && file->has_position) {
        if (__builtin_add_overflow(file->position, offset, &offset))
            return EINVAL;
        whence = SEEK_SET;
    }
    if (whence != SEEK_SET || offset < 0 || offset > ALWAYS_VALID) {
        offset = lseek(file->descriptor, offset, whence);
        if (offset < 0)
            return errno;
    }
    file->position = offset;
    file->has_position = true;
    return 0;
}

int position_seek(struct open_file *file, int64_t offset, int whence, int64_t *position)
{
    assert(file->kind == FILE_REGULAR);
    pthread_mutex_lock(&file->position_lock);
    int error = seek(file, offset, whence);
    *position = file->position;
    pthread_mutex_unlock(&file->position_lock);
    return error;
}

void position_tell_kernel(struct open_file *file)
{
    assert(file->kind == FILE_REGULAR);
    pthread_mutex_lock(&file->position_lock);
    return_position_to_kernel(file);
    pthread_mutex_unlock(&file->position_lock);
}
