// Native Client's calls on descriptors.
#include "irt/interface.h"
#include "irt/open_file.h"
#include "irt/paths.h"

#include <dirent.h>
#include <string.h>

struct guest_dirent {
    _Alignas(8) uint64_t inode; // as in a pexe; x86-32 would pad the structure less
    int64_t next;
    uint16_t size;
    char name[256];
};

static IRT_FUNCTION(int, close_file, uint32_t number)
{
    return descriptors_close(number);
}

static IRT_FUNCTION(int, duplicate, uint32_t number, guest_address result)
{
    uint32_t copy;
    if (!guest_writable(result, sizeof copy))
        return EFAULT;
    int error = descriptors_duplicate(number, 0, &copy);
    return error ? error : irt_store_u32(result, copy);
}

static IRT_FUNCTION(int, duplicate_to, uint32_t number, uint32_t copy)
{
    return descriptors_duplicate_to(number, copy);
}

static IRT_FUNCTION(int, read_bytes, uint32_t number, guest_address buffer, uint32_t size,
                    guest_address done)
{
    return read_for_guest(number, buffer, size, AT_FILE_POSITION, done);
}

static IRT_FUNCTION(int, write_bytes, uint32_t number, guest_address buffer, uint32_t size,
                    guest_address done)
{
    return write_for_guest(number, buffer, size, AT_FILE_POSITION, done);
}

static IRT_FUNCTION(int, seek, uint32_t number, int64_t offset, uint32_t whence,
                    guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    if (file && whence > SEEK_END)
        return EINVAL;
    int64_t position;
    if (file && !guest_writable(result, sizeof position))
        return EFAULT;
    int error = file_seek(file, offset, (int)whence, &position);
    return error ? error : irt_store(result, &position, sizeof position);
}

static IRT_FUNCTION(int, get_status, uint32_t number, guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    struct broker_stat stat;
    int error = file_stat(file, 0, &stat);
    return error ? error : irt_store(result, &stat, sizeof stat);
}

// NaCl's records are never longer than Linux's, so all that are read fit.
static IRT_FUNCTION(int, list_folder, uint32_t number, guest_address address, uint32_t size,
                    guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    _Alignas(struct dirent64) char records[8 * KIB];
    size_t capacity = size < sizeof records ? size : sizeof records, filled;
    char *buffer = guest_writable(address, capacity);
    if (!buffer || !guest_writable(result, sizeof(uint32_t)))
        return file ? EFAULT : EBADF;
    int error = file_list(file, records, capacity, &filled);
    if (error)
        return error;

    uint32_t done = 0;
    for (size_t offset = 0; offset < filled;) {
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
    return irt_store_u32(result, done);
}

static IRT_FUNCTION(int, enter_folder, uint32_t number)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    return enter_open_folder(file);
}

// The kernel would allow this on a file in a read-only folder, so the broker decides.
static IRT_FUNCTION(int, change_mode, uint32_t number, uint32_t permissions)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    struct broker_call call = {.request = {BROKER_CHANGE_MODE, .permissions = permissions}};
    return ask_about_file(file, &call);
}

static int synchronize_with(int (*call)(int), uint32_t number)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int descriptor, error = file_descriptor(file, &descriptor);
    if (error)
        return error;
    return call(descriptor) == 0 ? 0 : errno;
}

static IRT_FUNCTION(int, synchronize, uint32_t number)
{
    return synchronize_with(fsync, number);
}

static IRT_FUNCTION(int, synchronize_data, uint32_t number)
{
    return synchronize_with(fdatasync, number);
}

static IRT_FUNCTION(int, resize, uint32_t number, int64_t size)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    return file_resize(file, size);
}

static IRT_FUNCTION(int, is_terminal, uint32_t number, guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    if (!file)
        return EBADF;
    bool terminal = file->kind == FILE_STREAM && isatty(file->descriptor);
    if (!guest_write_u32(result, terminal))
        return EFAULT;
    return terminal ? 0 : ENOTTY;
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
