#include "irt/open_file.h"

#include "irt/disk.h"
#include "irt/interface.h"
#include "irt/interruptions.h"
#include "irt/position.h"
#include "sandbox/broker.h"
#include "sandbox/control.h"
#include "sandbox/file_tail.h"
#include "sandbox/waits.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>

// Positions in a listing from here up count the names that come from the broker.
#define ANCHOR_POSITIONS (INT64_MAX - 2 * (int64_t)UINT32_MAX)

// A store through a mapping can make the kernel allocate all of the large page around it.
#define LARGEST_FILE_PAGE (2 * (uint64_t)MIB)

static bool waits(const struct open_file *file)
{
    return !(file->flags & BROKER_OPEN_NONBLOCK);
}

static int await(int descriptor, short event)
{
    return interruptible_poll(&(struct pollfd){descriptor, event, 0}, 1, NO_DEADLINE);
}

static int result_of(ssize_t count, size_t *done)
{
    *done = count < 0 ? 0 : (size_t)count;
    return count < 0 ? errno : 0;
}

// A standard stream is shared with other programs, so it is never really made non-blocking.
static int read_stream(const struct open_file *file, void *buffer, size_t size, size_t *done)
{
    int descriptor = file->descriptor;
    *done = 0;
    if (descriptor == ENDED_INPUT)
        return 0;
    for (;;) {
        if (!waits(file) && size > 0 && !is_ready(descriptor, POLLIN))
            return EAGAIN;
        bool may_wait = interruptible_begin();
        if (!may_wait && !is_ready(descriptor, POLLIN))
            return EINTR;
        int error = result_of(read(descriptor, buffer, size), done);
        if (may_wait)
            interruptible_end();
        if (error == EAGAIN && waits(file)) // it was inherited as non-blocking
            await(descriptor, POLLIN);
        else if (error != EINTR)
            return error;
    }
}

static int read_device(const struct open_file *file, void *buffer, size_t size, size_t *done)
{
    *done = file->device == BROKER_NULL ? 0 : size;
    if (file->device != BROKER_RANDOM) {
        memset(buffer, 0, *done);
        return 0;
    }
    return result_of(TEMP_FAILURE_RETRY(getrandom(buffer, size, 0)), done);
}

// The real descriptors of pipes and sockets never block, so that a wait can be interrupted.
static int receive_once(const struct open_file *file, void *buffer, size_t size, int flags,
                        size_t *done)
{
    for (;;) {
        int error = result_of(file->kind == FILE_PIPE ? read(file->descriptor, buffer, size)
                                                      : recv(file->descriptor, buffer, size, flags),
                              done);
        if (error != EAGAIN || !waits(file) || (flags & MSG_DONTWAIT))
            return error;
        error = await(file->descriptor, POLLIN);
        if (error)
            return error;
    }
}

int file_receive(struct open_file *file, void *buffer, size_t size, int flags, size_t *done)
{
    int error = receive_once(file, buffer, size, flags, done);
    bool wants_all =
        (flags & MSG_WAITALL) && !(flags & MSG_PEEK) && file->socket_type == SOCK_STREAM;
    for (size_t more = *done; wants_all && more > 0 && *done < size; *done += more)
        if (receive_once(file, (char *)buffer + *done, size - *done, flags, &more) != 0)
            break;
    return error;
}

int file_read(struct open_file *file, void *buffer, size_t size, int64_t offset, size_t *done)
{
    bool is_channel = file && (file->kind == FILE_PIPE || file->kind == FILE_SOCKET);
    if (is_channel && offset != AT_FILE_POSITION)
        return ESPIPE;
    if (!file || !file_is_readable(file))
        return EBADF;
    output_flush();
    if (file->kind == FILE_FOLDER)
        return EISDIR;
    if (file->kind == FILE_DEVICE)
        return read_device(file, buffer, size, done);
    if (is_channel)
        return size == 0 ? result_of(0, done) : receive_once(file, buffer, size, 0, done);
    if (offset != AT_FILE_POSITION)
        return result_of(TEMP_FAILURE_RETRY(pread(file->descriptor, buffer, size, offset)), done);
    if (file->kind == FILE_STREAM)
        return read_stream(file, buffer, size, done);
    return position_read(file, buffer, size, done);
}

int file_send(struct open_file *file, struct bytes bytes, int flags, size_t *done)
{
    int error;
    *done = 0;
    do {
        const uint8_t *rest = bytes.data + *done;
        size_t size = bytes.size - *done, sent;
        error = result_of(file->kind == FILE_PIPE ? write(file->descriptor, rest, size)
                                                  : send(file->descriptor, rest, size, flags),
                          &sent);
        *done += sent;
        if (error == EAGAIN && waits(file) && !(flags & MSG_DONTWAIT))
            error = await(file->descriptor, POLLOUT);
    } while (!error && *done < bytes.size);
    return *done > 0 ? 0 : error;
}

// A pipe that is ready has room for PIPE_BUF bytes, and perhaps no more.
static int write_without_waiting(int descriptor, struct bytes bytes, size_t *done)
{
    output_flush();
    int error = bytes.size > 0 ? EAGAIN : 0;
    for (*done = 0; *done < bytes.size && is_ready(descriptor, POLLOUT);) {
        size_t left = bytes.size - *done, written;
        struct bytes piece = {bytes.data + *done, left < PIPE_BUF ? left : PIPE_BUF};
        error = output_write(descriptor, piece, AT_FILE_POSITION, &written);
        if (error)
            break;
        *done += written;
    }
    return *done > 0 ? 0 : error;
}

// A file in no grant may not let a guest store more than its memory limit would.
static int reserve_up_to(struct open_file *file, uint64_t end)
{
    if (!file->is_temporary || control_settings()->memory_limit == SANDBOX_UNLIMITED)
        return 0;
    for (uint64_t reserved = file->memory; reserved < end;) {
        uint64_t growth = end - reserved;
        if (!charge_memory(growth))
            return ENOSPC;
        if (atomic_compare_exchange_strong(&file->memory, &reserved, end))
            break;
        refund_memory(growth);
    }
    return 0;
}

static int reserve_for_write(struct open_file *file, int64_t offset, size_t size)
{
    if (!file->is_temporary)
        return 0;
    struct broker_stat stat;
    if ((file->flags & BROKER_OPEN_APPEND) && stat_descriptor(file->descriptor, &stat) == 0)
        offset = stat.size;
    else if (offset == AT_FILE_POSITION)
        position_seek(file, 0, SEEK_CUR, &offset);
    return reserve_up_to(file, (uint64_t)offset + size);
}

int file_write(struct open_file *file, struct bytes bytes, int64_t offset, size_t *done)
{
    bool is_channel = file && (file->kind == FILE_PIPE || file->kind == FILE_SOCKET);
    if (is_channel && offset != AT_FILE_POSITION)
        return ESPIPE;
    if (!file || !file_is_writable(file))
        return EBADF;
    if (is_channel)
        return file_send(file, bytes, 0, done);
    if (file->kind == FILE_DEVICE) {
        *done = bytes.size;
        return file->device == BROKER_FULL ? ENOSPC : 0;
    }
    if (file->kind == FILE_STREAM && offset == AT_FILE_POSITION) {
        if (!waits(file))
            return write_without_waiting(file->descriptor, bytes, done);
        if (!file->has_moved)
            return output_write_batched(file->descriptor, bytes, done);
    }
    int error = reserve_for_write(file, offset, bytes.size);
    if (!error && file->kind == FILE_REGULAR && offset == AT_FILE_POSITION)
        error = position_write(file, bytes, done);
    else if (!error)
        error = output_write(file->descriptor, bytes, offset, done);
    file_tails_reconnect();
    return error;
}

static int seek_among_anchors(struct open_file *file, int64_t offset, int whence, int64_t *position)
{
    uint32_t listed = file->anchors_listed;
    if (whence == SEEK_CUR && offset == 0 && listed > 0) {
        *position = ANCHOR_POSITIONS + listed;
        return 0;
    }
    bool is_anchor =
        whence == SEEK_SET && offset > ANCHOR_POSITIONS && offset - ANCHOR_POSITIONS <= UINT32_MAX;
    file->anchors_listed = is_anchor ? (uint32_t)(offset - ANCHOR_POSITIONS) : 0;
    *position = offset;
    if (is_anchor)
        return 0;
    if (file->descriptor < 0)
        return offset == 0 ? 0 : EINVAL;
    *position = lseek(file->descriptor, offset, whence);
    return *position < 0 ? errno : 0;
}

int file_seek(struct open_file *file, int64_t offset, int whence, int64_t *position)
{
    if (!file || file->kind == FILE_PATH)
        return EBADF;
    output_flush();
    *position = 0;
    if (file->kind == FILE_DEVICE)
        return 0;
    if (file->kind == FILE_REGULAR)
        return position_seek(file, offset, whence, position);
    if (file->has_anchors)
        return seek_among_anchors(file, offset, whence, position);
    *position = lseek(file->descriptor, offset, whence);
    if (*position < 0)
        return errno;
    // Writes that are scattered take more disk than their bytes, so they must be measured.
    if (file->kind == FILE_STREAM && (offset != 0 || whence != SEEK_CUR) && disk_is_limited())
        file->has_moved = true;
    return 0;
}

int file_stat(const struct open_file *file, uint32_t options, struct broker_stat *stat)
{
    if (!file)
        return EBADF;
    output_flush();
    if (file->device >= BROKER_NULL) {
        *stat = broker_stat_of_device(file->device);
        return 0;
    }
    if (file->descriptor >= 0 || file->kind == FILE_STREAM) {
        const struct broker_owner *owner = &control_settings()->owner;
        return stat_descriptor_for(options & BROKER_POSIX ? owner : NULL, file->descriptor, stat);
    }
    struct broker_call call = {.request = {BROKER_STAT, options | BROKER_ON_HANDLE, file->handle}};
    int error = broker_call(&call);
    *stat = call.reply.stat;
    return error;
}

// A standard stream may be a log that the guest was only meant to add to.
int file_resize(struct open_file *file, int64_t size)
{
    if (!file || file->kind == FILE_PATH)
        return EBADF;
    if (file->kind != FILE_REGULAR || !file_is_writable(file) || size < 0)
        return EINVAL;
    output_flush();
    int error = reserve_up_to(file, (uint64_t)size);
    if (!error)
        error = output_resize(file->descriptor, size);
    file_tails_reconnect();
    return error;
}

int file_allocate(struct open_file *file, int mode, int64_t offset, int64_t size)
{
    if (!file || file->kind == FILE_PATH)
        return EBADF;
    if (offset < 0 || size <= 0)
        return EINVAL;
    bool punches = mode == (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE);
    if (mode != 0 && mode != FALLOC_FL_KEEP_SIZE && !punches)
        return EOPNOTSUPP;
    if (!file_is_writable(file))
        return EBADF;
    if (file->kind != FILE_REGULAR)
        return file->kind == FILE_PIPE ? ESPIPE : ENODEV;
    if (size > INT64_MAX - offset)
        return EFBIG;
    int error = punches ? 0 : reserve_up_to(file, (uint64_t)(offset + size));
    if (!error)
        error = output_allocate(file->descriptor, mode, offset, size);
    file_tails_reconnect();
    return error;
}

static bool could_change_file(const struct open_file *file)
{
    if (file->kind != FILE_STREAM)
        return file_is_writable(file);
    return (fcntl(file->descriptor, F_GETFL) & O_ACCMODE) == O_RDWR;
}

// The holes that stores near the mapping could fill, and that no earlier mapping has paid for.
static uint64_t take_unpaid_holes(struct open_file *file, uint64_t file_size, uint64_t size)
{
    uint64_t covered = disk_of_file(file->descriptor) + file->holes_paid;
    uint64_t holes = file_size > covered ? file_size - covered : 0;
    uint64_t reach = size + 2 * LARGEST_FILE_PAGE;
    if (holes > reach)
        holes = reach;
    file->holes_paid += holes;
    return holes;
}

int file_pay_for_mapping(struct open_file *file, int64_t offset, uint32_t size, bool is_shared,
                         uint64_t *charged)
{
    struct broker_stat stat;
    int error = file && file->kind != FILE_PATH ? file_stat(file, 0, &stat) : EBADF;
    if (error)
        return error;
    // Linux would also map a device, or a range that starts past the end of a file.
    if (!S_ISREG(stat.mode))
        return ENODEV;
    if (offset > stat.size)
        return EINVAL;
    file->was_mapped = true;
    *charged = 0;
    if (!is_shared || !could_change_file(file))
        return 0;
    // A mapping is whole pages, and the guest can store to as much of them as the file covers.
    uint64_t pages = align_up(size, GUEST_PAGE_SIZE), rest = (uint64_t)(stat.size - offset);
    *charged = rest < size ? size : rest < pages ? rest : pages;
    if (!charge_write_if_room(*charged))
        end_at_write_limit();
    if (disk_is_limited()) {
        uint64_t past_end = pages > rest ? pages - rest : 0; // if the file grows
        disk_count(take_unpaid_holes(file, (uint64_t)stat.size, pages) + past_end, *charged);
    }
    return 0;
}

static int list_anchors(struct open_file *file, char *buffer, size_t size, size_t *done)
{
    for (;;) {
        char name[BROKER_PATH_SIZE];
        uint32_t index = file->anchors_listed;
        struct broker_call call = {
            .request = {BROKER_LIST_ANCHORS, .handle = file->handle, .entry_index = index},
            .text = name};
        int error = broker_call(&call);
        if (error)
            return error == ENOENT ? 0 : error;
        struct dirent64 entry = {.d_ino = call.reply.stat.inode,
                                 .d_off = ANCHOR_POSITIONS + index + 1,
                                 .d_type = (unsigned char)IFTODT(call.reply.stat.mode)};
        size_t length = strnlen(name, NAME_MAX);
        memcpy(entry.d_name, name, length);
        entry.d_reclen = (uint16_t)align_up(offsetof(struct dirent64, d_name) + length + 1, 8);
        if (entry.d_reclen > size - *done)
            return *done > 0 ? 0 : EINVAL;
        memcpy(buffer + *done, &entry, entry.d_reclen);
        *done += entry.d_reclen;
        file->anchors_listed = index + 1;
    }
}

int file_list(struct open_file *file, void *buffer, size_t size, size_t *done)
{
    if (!file || file->kind == FILE_PATH)
        return EBADF;
    if (file->kind != FILE_FOLDER && file->kind != FILE_STREAM)
        return ENOTDIR;
    *done = 0;
    if (file->descriptor >= 0 && file->anchors_listed == 0) {
        int error = result_of(getdents64(file->descriptor, buffer, size), done);
        if (error || *done > 0)
            return error;
    }
    return file->has_anchors ? list_anchors(file, buffer, size, done) : 0;
}

int file_descriptor(const struct open_file *file, int *descriptor)
{
    if (!file || file->kind == FILE_PATH)
        return EBADF;
    output_flush();
    *descriptor = file->descriptor;
    return *descriptor < 0 ? EINVAL : 0;
}

int read_for_guest(uint32_t number, guest_address address, uint32_t size, int64_t offset,
                   guest_address done)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    void *buffer = guest_writable(address, size);
    if (!buffer || !guest_writable(done, sizeof(uint32_t)))
        return file ? EFAULT : EBADF;
    size_t count;
    int error = file_read(file, buffer, size, offset, &count);
    return error ? error : irt_store_u32(done, (uint32_t)count);
}

int write_for_guest(uint32_t number, guest_address address, uint32_t size, int64_t offset,
                    guest_address done)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    struct bytes bytes = {guest_readable(address, size), size};
    if (!bytes.data || !guest_writable(done, sizeof(uint32_t)))
        return file ? EFAULT : EBADF;
    size_t count;
    int error = file_write(file, bytes, offset, &count);
    return error ? error : irt_store_u32(done, (uint32_t)count);
}
