// Calls on an open file. Locks are the kernel's own, taken by this process: so they exclude native
// programs, a thread that waits for one holds up nothing else, and they end with the run.
#include "irt/posix/functions.h"

#include "irt/interruptions.h"
#include "irt/open_file.h"
#include "irt/paths.h"
#include "irt/position.h"

#include <fcntl.h>
#include <sys/file.h>

#define CHANGEABLE_FLAGS (BROKER_OPEN_APPEND | BROKER_OPEN_NONBLOCK)

#define SOCKET_TYPE_SHIFT 24 // in the result of posix_get_flags

enum lock_command {
    LOCK_QUERY,
    LOCK_TRY,
    LOCK_WAIT,
};

// The C library's struct flock.
struct guest_lock {
    int16_t type, whence;
    int32_t padding;
    int64_t start, size;
    int32_t process, more_padding;
};

IRT_FUNCTION(int, posix_read_at, uint32_t number, guest_address buffer, uint32_t size,
             int64_t offset, guest_address done)
{
    return offset < 0 ? EINVAL : read_for_guest(number, buffer, size, offset, done);
}

IRT_FUNCTION(int, posix_write_at, uint32_t number, guest_address buffer, uint32_t size,
             int64_t offset, guest_address done)
{
    return offset < 0 ? EINVAL : write_for_guest(number, buffer, size, offset, done);
}

// Unlike Native Client's, it knows SEEK_DATA and SEEK_HOLE.
IRT_FUNCTION(int, posix_seek, uint32_t number, int64_t offset, int32_t whence, guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int64_t position;
    int error = file_seek(file, offset, whence, &position);
    return error ? error : irt_store(result, &position, sizeof position);
}

IRT_FUNCTION(int, posix_list, uint32_t number, guest_address address, uint32_t size,
             guest_address done)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    void *buffer = guest_writable(address, size);
    size_t filled;
    int error = buffer ? file_list(file, buffer, size, &filled) : EFAULT;
    return error ? error : irt_store_u32(done, (uint32_t)filled);
}

IRT_FUNCTION(int, posix_duplicate, uint32_t number, uint32_t lowest, guest_address result)
{
    uint32_t copy;
    if (lowest >= GUEST_DESCRIPTOR_LIMIT)
        return EINVAL;
    if (!guest_writable(result, sizeof copy))
        return EFAULT;
    int error = descriptors_duplicate(number, lowest, &copy);
    return error ? error : irt_store_u32(result, copy);
}

// A stream's access mode and its appending are what it was opened with, outside the sandbox.
static uint32_t flags_of(const struct open_file *file)
{
    int real = file->kind == FILE_STREAM ? fcntl(file->descriptor, F_GETFL) : -1;
    if (real < 0)
        return file->flags;
    uint32_t flags = file->flags & CHANGEABLE_FLAGS;
    if (real & O_APPEND)
        flags |= BROKER_OPEN_APPEND;
    return file_is_writable(file) ? flags | (uint32_t)(real & O_ACCMODE) : flags;
}

IRT_FUNCTION(int, posix_get_flags, uint32_t number, guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    return file ? irt_store_u32(result, flags_of(file) | file->socket_type << SOCKET_TYPE_SHIFT)
                : EBADF;
}

// Only the broker may change a real descriptor's flags, and it has no handle for a stream.
static int change_appending(const struct open_file *file, uint32_t flags)
{
    struct broker_stat stat;
    if (file->kind == FILE_STREAM)
        return file_stat(file, 0, &stat) == 0 && S_ISREG(stat.mode) ? EPERM : 0;
    struct broker_call call = {.request = {BROKER_SET_APPEND, .open_flags = flags}};
    return file->kind == FILE_REGULAR ? ask_about_file(file, &call) : 0;
}

IRT_FUNCTION(int, posix_set_flags, uint32_t number, uint32_t flags)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    if (!file || file->kind == FILE_PATH)
        return EBADF;
    int error = (flags ^ flags_of(file)) & BROKER_OPEN_APPEND ? change_appending(file, flags) : 0;
    if (!error)
        file->flags = (file->flags & ~(uint32_t)CHANGEABLE_FLAGS) | (flags & CHANGEABLE_FLAGS);
    return error;
}

IRT_FUNCTION(int, posix_allocate, uint32_t number, int32_t mode, int64_t offset, int64_t size)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    return file_allocate(file, mode, offset, size);
}

IRT_FUNCTION(int, posix_sync_memory, guest_address address, uint32_t size, int32_t flags)
{
    if (address % GUEST_PAGE_SIZE != 0)
        return EINVAL;
    if (!guest_readable(address, size))
        return ENOMEM;
    return msync((void *)(uintptr_t)address, size, flags) == 0 ? 0 : errno;
}

static int wait_for_range(int descriptor, int command, struct flock *lock)
{
    while (interruptible_begin()) {
        int result = fcntl(descriptor, command, lock);
        interruptible_end();
        if (result == 0 || errno != EINTR)
            return result == 0 ? 0 : errno;
    }
    return EINTR;
}

// The lock's owner is the open file description if `is_by_description`, or else the process.
IRT_FUNCTION(int, posix_lock_range, uint32_t number, uint32_t command, bool is_by_description,
             guest_address address)
{
    static const int by_process[] = {F_GETLK, F_SETLK, F_SETLKW};
    static const int by_description[] = {F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW};
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int descriptor, error = file_descriptor(file, &descriptor);
    if (error)
        return error;
    struct guest_lock given;
    if (!guest_read(address, &given, sizeof given))
        return EFAULT;
    if (command > LOCK_WAIT)
        return EINVAL;
    if (given.whence == SEEK_CUR && file->kind == FILE_REGULAR)
        position_tell_kernel(file);
    struct flock lock = {.l_type = given.type,
                         .l_whence = given.whence,
                         .l_start = given.start,
                         .l_len = given.size,
                         .l_pid = given.process};
    int native = is_by_description ? by_description[command] : by_process[command];
    if (is_by_description)
        file->was_locked = true;
    else
        descriptors_note_record_lock();
    if (command == LOCK_WAIT)
        return wait_for_range(descriptor, native, &lock);
    if (fcntl(descriptor, native, &lock) != 0)
        return errno;
    given = (struct guest_lock){lock.l_type, lock.l_whence, .start = lock.l_start,
                                .size = lock.l_len, .process = lock.l_pid};
    return command == LOCK_QUERY ? irt_store(address, &given, sizeof given) : 0;
}

IRT_FUNCTION(int, posix_lock_file, uint32_t number, int32_t operation)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int descriptor, error = file_descriptor(file, &descriptor);
    if (error)
        return error;
    if (operation & ~(LOCK_SH | LOCK_EX | LOCK_NB | LOCK_UN))
        return EINVAL;
    file->was_locked = true;
    if (operation & (LOCK_NB | LOCK_UN))
        return flock(descriptor, operation) == 0 ? 0 : errno;
    while (interruptible_begin()) {
        int result = flock(descriptor, operation);
        interruptible_end();
        if (result == 0 || errno != EINTR)
            return result == 0 ? 0 : errno;
    }
    return EINTR;
}
