// Calls on descriptors. The first argument of each is the descriptor.
#include "irt/descriptors.h"
#include "irt/interface.h"
#include "irt/output.h"
#include "irt/paths.h"
#include "sandbox/broker.h"

#include <dirent.h>
#include <poll.h>
#include <string.h>

struct guest_dirent {
    uint64_t inode;
    int64_t next;
    uint16_t size;
    char name[256];
};

// Declares `file`, or returns EBADF.
#define HOLD_FILE(arguments)                                                                       \
    output_flush();                                                                                \
    AUTO_RELEASE struct open_file *file = descriptors_hold((arguments)[0].i32);                    \
    if (!file)                                                                                     \
    return irt_result(EBADF)

static union guest_slot close_file(const union guest_slot *arguments)
{
    return irt_result(descriptors_close(arguments[0].i32));
}

// (, *copy)
static union guest_slot duplicate(const union guest_slot *arguments)
{
    uint32_t copy;
    if (!guest_writable(arguments[1].i32, sizeof copy))
        return irt_result(EFAULT);
    int error = descriptors_duplicate(arguments[0].i32, &copy);
    return error ? irt_result(error) : irt_give_u32(arguments[1].i32, copy);
}

// (, copy)
static union guest_slot duplicate_to(const union guest_slot *arguments)
{
    return irt_result(descriptors_duplicate_to(arguments[0].i32, arguments[1].i32));
}

// (, *buffer, size, *done)
static union guest_slot read_bytes(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    void *buffer = guest_writable(arguments[1].i32, arguments[2].i32);
    if (!buffer || !guest_writable(arguments[3].i32, sizeof(uint32_t)))
        return irt_result(EFAULT);
    ssize_t count = 0;
    int descriptor = file->descriptor;
    while (descriptor != ENDED_INPUT && (count = read(descriptor, buffer, arguments[2].i32)) < 0)
        if (!should_retry(descriptor, POLLIN))
            return irt_result(errno);
    return irt_give_u32(arguments[3].i32, (uint32_t)count);
}

// (, *buffer, size, *done)
static union guest_slot write_bytes(const union guest_slot *arguments)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(arguments[0].i32);
    if (!file || !file->writable)
        return irt_result(EBADF);
    struct bytes bytes = {guest_readable(arguments[1].i32, arguments[2].i32), arguments[2].i32};
    if (!bytes.data || !guest_writable(arguments[3].i32, sizeof(uint32_t)))
        return irt_result(EFAULT);
    size_t done;
    // A file gets the number of standard output once the guest has closed that.
    int error = file->path ? output_write(file->descriptor, bytes, AT_FILE_POSITION, &done)
                           : output_write_batched(file->descriptor, bytes, &done);
    return error ? irt_result(error) : irt_give_u32(arguments[3].i32, (uint32_t)done);
}

// (, i64 offset, whence, *i64 position)
static union guest_slot seek(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    if (arguments[2].i32 > SEEK_END)
        return irt_result(EINVAL);
    int64_t position;
    if (!guest_writable(arguments[3].i32, sizeof position))
        return irt_result(EFAULT);
    position = lseek(file->descriptor, (off_t)arguments[1].i64, (int)arguments[2].i32);
    return position < 0 ? irt_result(errno)
                        : irt_give(arguments[3].i32, &position, sizeof position);
}

// (, *stat)
static union guest_slot get_status(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    struct broker_stat stat;
    int error = stat_descriptor(file->descriptor, &stat);
    return error ? irt_result(error) : irt_give(arguments[1].i32, &stat, sizeof stat);
}

// (, *buffer, size, *done). NaCl's records are never longer than Linux's, so all that are read fit.
static union guest_slot list_folder(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    _Alignas(struct dirent64) char records[8 * KIB];
    size_t capacity = arguments[2].i32 < sizeof records ? arguments[2].i32 : sizeof records;
    char *buffer = guest_writable(arguments[1].i32, capacity);
    if (!buffer || !guest_writable(arguments[3].i32, sizeof(uint32_t)))
        return irt_result(EFAULT);
    ssize_t size = getdents64(file->descriptor, records, capacity);
    if (size < 0)
        return irt_result(errno);

    uint32_t done = 0;
    for (ssize_t offset = 0; offset < size;) {
        const struct dirent64 *record = (const struct dirent64 *)(records + offset);
        struct guest_dirent entry = {.inode = record->d_ino, .next = record->d_off};
        size_t length = strnlen(record->d_name, sizeof entry.name - 1);
        memcpy(entry.name, record->d_name, length);
        entry.size = (uint16_t)align_up(offsetof(struct guest_dirent, name) + length + 1, 8);
        memset(buffer + done, 0, entry.size);
        memcpy(buffer + done, &entry, offsetof(struct guest_dirent, name) + length);
        done += entry.size;
        offset += record->d_reclen;
    }
    return irt_give_u32(arguments[3].i32, done);
}

static union guest_slot enter_folder(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    struct broker_request request = {0};
    int error = file->path ? path_of_file(file, request.path) : ENOTDIR;
    return irt_result(error ? error : change_working_folder(&request));
}

// (, mode). The kernel would allow this on a file in a read-only folder, so the host decides.
static union guest_slot change_mode(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    struct broker_request request = {.operation = BROKER_CHMOD, .mode = arguments[1].i32};
    int error = path_of_file(file, request.path);
    return irt_result(error ? error : ask_broker(&request));
}

static union guest_slot synchronize(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    return irt_result(fsync(file->descriptor) == 0 ? 0 : errno);
}

static union guest_slot synchronize_data(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    return irt_result(fdatasync(file->descriptor) == 0 ? 0 : errno);
}

// (, i64 size). A standard stream may be a log that the guest was only meant to add to.
static union guest_slot resize(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    if (!file->path || !file->writable)
        return irt_result(EINVAL);
    return irt_result(output_resize(file->descriptor, (int64_t)arguments[1].i64));
}

// (, *result)
static union guest_slot is_terminal(const union guest_slot *arguments)
{
    HOLD_FILE(arguments);
    bool terminal = isatty(file->descriptor);
    if (!guest_write_u32(arguments[1].i32, terminal))
        return irt_result(EFAULT);
    return irt_result(terminal ? 0 : ENOTTY);
}

static irt_function *const functions[] = {
    close_file,  duplicate,    duplicate_to, read_bytes,  write_bytes,      seek,   get_status,
    list_folder, enter_folder, change_mode,  synchronize, synchronize_data, resize, is_terminal,
};

const struct irt_interface irt_fdio[] = {
    {"nacl-irt-fdio-0.1", functions, 8},
    {"nacl-irt-dev-fdio-0.1", functions, 8},
    {"nacl-irt-dev-fdio-0.2", functions, 13},
    {"nacl-irt-dev-fdio-0.3", functions, 14},
    {0},
};
