// The calls that take a folder's descriptor and a path, as openat does. Where the path may be null,
// the call then acts on the descriptor's own file.
#include "irt/posix/functions.h"

#include "irt/disk.h"
#include "irt/open_file.h"
#include "irt/paths.h"
#include "irt/time.h"
#include "sandbox/broker.h"

#include <fcntl.h>
#include <stdatomic.h>

#define NO_UMASK UINT32_MAX
#define TEMPORARY_FILE_DISK 256U // its inode

// Until the guest sets one, the host's applies.
static _Atomic uint32_t own_umask = NO_UMASK;

static struct broker_request request_to_create(enum broker_operation operation,
                                               uint32_t permissions)
{
    uint32_t mask = own_umask;
    if (mask == NO_UMASK)
        return (struct broker_request){operation, BROKER_POSIX, .permissions = permissions};
    return (struct broker_request){operation, BROKER_POSIX | BROKER_NO_UMASK,
                                   .permissions = permissions & ~mask};
}

static uint32_t options_for(bool follows)
{
    return follows ? BROKER_POSIX : BROKER_POSIX | BROKER_NO_FOLLOW;
}

static int ask_about_path_or_file(uint32_t number, guest_address path_or_null,
                                  struct broker_call *call)
{
    if (path_or_null)
        return ask_about((struct guest_path){number, path_or_null}, call);
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    return ask_about_file(file, call);
}

static int give_descriptor(struct open_file *file, guest_address result)
{
    uint32_t number;
    int error = descriptors_add(file, 0, &number);
    return error ? error : irt_store_u32(result, number);
}

IRT_FUNCTION(int, posix_open, uint32_t folder, guest_address path, uint32_t flags,
             uint32_t permissions, guest_address result)
{
    if (!guest_writable(result, sizeof(uint32_t)))
        return EFAULT;
    struct broker_request request = request_to_create(BROKER_OPEN, permissions);
    request.open_flags = flags;
    struct open_file *file;
    int error = open_guest_path((struct guest_path){folder, path}, request, &file);
    return error ? error : give_descriptor(file, result);
}

IRT_FUNCTION(int, posix_stat, uint32_t number, guest_address path_or_null, bool follows,
             guest_address result)
{
    struct broker_stat stat;
    AUTO_RELEASE struct open_file *file = path_or_null ? NULL : descriptors_hold(number);
    struct guest_path path = {number, path_or_null};
    int error = path_or_null ? stat_guest_path(path, options_for(follows), &stat)
                             : file_stat(file, BROKER_POSIX, &stat);
    return error ? error : irt_store(result, &stat, sizeof stat);
}

IRT_FUNCTION(int, posix_stat_file_system, uint32_t number, guest_address path_or_null,
             guest_address result)
{
    struct broker_call call = {.request = {BROKER_STAT_FILE_SYSTEM, BROKER_POSIX}};
    int error = ask_about_path_or_file(number, path_or_null, &call);
    if (error)
        return error == EPERM ? ENOSYS : error; // a stream or a pipe is on none that the guest has
    return irt_store(result, &call.reply.file_system, sizeof call.reply.file_system);
}

IRT_FUNCTION(int, posix_access, uint32_t folder, guest_address path, bool follows, uint32_t access)
{
    struct broker_call call = {.request = {BROKER_ACCESS, options_for(follows), .access = access}};
    return ask_about((struct guest_path){folder, path}, &call);
}

IRT_FUNCTION(int, posix_change_mode, uint32_t number, guest_address path_or_null, bool follows,
             uint32_t permissions)
{
    struct broker_call call = {
        .request = {BROKER_CHANGE_MODE, options_for(follows), .permissions = permissions}};
    return ask_about_path_or_file(number, path_or_null, &call);
}

IRT_FUNCTION(int, posix_change_times, uint32_t number, guest_address path_or_null, bool follows,
             guest_address two_timespecs)
{
    struct guest_time times[2];
    if (!guest_read(two_timespecs, times, sizeof times))
        return EFAULT;
    struct broker_call call = {.request = {BROKER_CHANGE_TIMES, options_for(follows)}};
    for (size_t index = 0; index < COUNT_OF(times); index++)
        call.request.times[index] =
            (struct broker_time){times[index].seconds, times[index].fraction};
    return ask_about_path_or_file(number, path_or_null, &call);
}

IRT_FUNCTION(int, posix_make_node, uint32_t folder, guest_address path,
             uint32_t type_and_permissions)
{
    uint32_t type = type_and_permissions & S_IFMT;
    if (type != S_IFDIR && type != S_IFIFO)
        return EPERM;
    struct broker_call call = {
        .request = request_to_create(type == S_IFDIR ? BROKER_MAKE_FOLDER : BROKER_MAKE_FIFO,
                                     type_and_permissions)};
    return ask_about((struct guest_path){folder, path}, &call);
}

IRT_FUNCTION(int, posix_make_symlink, guest_address target, uint32_t folder, guest_address path)
{
    return make_guest_link(target, (struct guest_path){folder, path}, BROKER_POSIX);
}

IRT_FUNCTION(int, posix_read_link, uint32_t folder, guest_address path, guest_address buffer,
             uint32_t size, guest_address done)
{
    return read_guest_link((struct guest_path){folder, path}, BROKER_POSIX, buffer, size, done);
}

IRT_FUNCTION(int, posix_unlink, uint32_t folder, guest_address path, bool is_folder)
{
    struct broker_call call = {
        .request = {is_folder ? BROKER_REMOVE_FOLDER : BROKER_UNLINK, BROKER_POSIX}};
    return ask_about((struct guest_path){folder, path}, &call);
}

IRT_FUNCTION(int, posix_link, uint32_t folder, guest_address path, bool follows,
             uint32_t new_folder, guest_address new_path)
{
    struct broker_call call = {.request = {BROKER_LINK, options_for(follows)}};
    return ask_about_two((struct guest_path){folder, path},
                         (struct guest_path){new_folder, new_path}, &call);
}

IRT_FUNCTION(int, posix_rename, uint32_t folder, guest_address path, uint32_t new_folder,
             guest_address new_path)
{
    struct broker_call call = {.request = {BROKER_RENAME, BROKER_POSIX}};
    return ask_about_two((struct guest_path){folder, path},
                         (struct guest_path){new_folder, new_path}, &call);
}

IRT_FUNCTION(int, posix_change_folder, guest_address path)
{
    return change_working_folder(from_working_folder(path), BROKER_POSIX);
}

IRT_FUNCTION(uint32_t, posix_swap_umask, uint32_t mask)
{
    uint32_t old = atomic_exchange(&own_umask, mask & 0777);
    if (old != NO_UMASK)
        return old;
    struct broker_call call = {.request = {BROKER_GET_UMASK}};
    return broker_call(&call) == 0 ? call.reply.umask : 022;
}

IRT_FUNCTION(int, posix_open_temporary, guest_address result)
{
    if (!guest_writable(result, sizeof(uint32_t)))
        return EFAULT;
    struct broker_call call = {.request = {BROKER_OPEN_TEMPORARY, BROKER_KEEP_HANDLE}};
    int error = broker_call(&call);
    if (error)
        return error;
    disk_count(TEMPORARY_FILE_DISK, 0);
    return give_descriptor(file_create(&(struct open_file){.kind = FILE_REGULAR,
                                                           .descriptor = call.descriptors[0],
                                                           .handle = call.reply.handle,
                                                           .flags = O_RDWR,
                                                           .is_temporary = true}),
                           result);
}
