// Native Client's calls that take a path.
#include "irt/interface.h"
#include "irt/open_file.h"
#include "irt/paths.h"
#include "irt/time.h"

#include <fcntl.h>
#include <string.h>

static IRT_FUNCTION(int, open_path, guest_address path, uint32_t flags, uint32_t permissions,
                    guest_address result)
{
    uint32_t number;
    if (!guest_writable(result, sizeof number))
        return EFAULT;
    struct broker_request request = {.open_flags = flags & ~(uint32_t)BROKER_OPEN_PATH,
                                     .permissions = permissions};
    struct open_file *file;
    int error = open_guest_path(from_working_folder(path), request, &file);
    if (!error)
        error = descriptors_add(file, 0, &number);
    return error ? error : irt_store_u32(result, number);
}

static int give_status(guest_address path, uint32_t options, guest_address result)
{
    struct broker_stat stat;
    int error = stat_guest_path(from_working_folder(path), options, &stat);
    return error ? error : irt_store(result, &stat, sizeof stat);
}

static IRT_FUNCTION(int, get_status, guest_address path, guest_address result)
{
    return give_status(path, 0, result);
}

static IRT_FUNCTION(int, get_link_status, guest_address path, guest_address result)
{
    return give_status(path, BROKER_NO_FOLLOW, result);
}

static int act_on(guest_address path, struct broker_request request)
{
    return ask_about(from_working_folder(path), &(struct broker_call){.request = request});
}

static IRT_FUNCTION(int, make_folder, guest_address path, uint32_t permissions)
{
    return act_on(path, (struct broker_request){BROKER_MAKE_FOLDER, .permissions = permissions});
}

static IRT_FUNCTION(int, change_mode, guest_address path, uint32_t permissions)
{
    return act_on(path, (struct broker_request){BROKER_CHANGE_MODE, .permissions = permissions});
}

static IRT_FUNCTION(int, check_access, guest_address path, uint32_t access)
{
    return act_on(path, (struct broker_request){BROKER_ACCESS, .access = access});
}

static IRT_FUNCTION(int, remove_folder, guest_address path)
{
    return act_on(path, (struct broker_request){.operation = BROKER_REMOVE_FOLDER});
}

static IRT_FUNCTION(int, remove_file, guest_address path)
{
    return act_on(path, (struct broker_request){.operation = BROKER_UNLINK});
}

static IRT_FUNCTION(int, enter_folder, guest_address path)
{
    return change_working_folder(from_working_folder(path), 0);
}

static IRT_FUNCTION(int, get_working_folder, guest_address buffer, uint32_t capacity)
{
    char path[BROKER_PATH_SIZE];
    int error = name_working_folder(path);
    if (error)
        return error;
    size_t size = strlen(path) + 1;
    return size > capacity ? ERANGE : irt_store(buffer, path, size);
}

static IRT_FUNCTION(int, resize, guest_address path, int64_t size)
{
    AUTO_RELEASE struct open_file *file = NULL;
    struct broker_request request = {.open_flags = O_WRONLY};
    int error = open_guest_path(from_working_folder(path), request, &file);
    return error ? error : file_resize(file, size);
}

static int act_on_two(guest_address path, guest_address new_path, enum broker_operation operation)
{
    struct broker_call call = {.request = {.operation = operation, .options = BROKER_NO_FOLLOW}};
    return ask_about_two(from_working_folder(path), from_working_folder(new_path), &call);
}

static IRT_FUNCTION(int, make_link, guest_address path, guest_address new_path)
{
    return act_on_two(path, new_path, BROKER_LINK);
}

static IRT_FUNCTION(int, rename_path, guest_address path, guest_address new_path)
{
    return act_on_two(path, new_path, BROKER_RENAME);
}

static IRT_FUNCTION(int, make_symbolic_link, guest_address target, guest_address path)
{
    return make_guest_link(target, from_working_folder(path), 0);
}

static IRT_FUNCTION(int, read_link, guest_address path, guest_address buffer, uint32_t size,
                    guest_address done)
{
    return read_guest_link(from_working_folder(path), 0, buffer, size, done);
}

static IRT_FUNCTION(int, set_times, guest_address path, guest_address two_timevals_or_null)
{
    struct broker_request request = {BROKER_CHANGE_TIMES,
                                     .times = {{0, UTIME_NOW}, {0, UTIME_NOW}}};
    if (!two_timevals_or_null)
        return act_on(path, request);
    struct guest_time times[2];
    if (!guest_read(two_timevals_or_null, times, sizeof times))
        return EFAULT;
    for (size_t index = 0; index < COUNT_OF(times); index++) {
        int64_t nanoseconds = times[index].fraction * INT64_C(1000);
        if (nanoseconds < 0 || nanoseconds >= NANOSECONDS_PER_SECOND)
            return EINVAL;
        request.times[index] = (struct broker_time){times[index].seconds, nanoseconds};
    }
    return act_on(path, request);
}

static irt_function *const functions[] = {
    open_path,   get_status,   make_folder,     remove_folder, enter_folder, get_working_folder,
    remove_file, resize,       get_link_status, make_link,     rename_path,  make_symbolic_link,
    change_mode, check_access, read_link,       set_times,
};

const struct irt_interface irt_filename[] = {
    {"nacl-irt-filename-0.1", functions, 2},
    {"nacl-irt-dev-filename-0.2", functions, 7},
    {"nacl-irt-dev-filename-0.3", functions, 16},
    {0},
};
