// Calls that take a path, all of which the host carries out. The path is the first argument.
#include "irt/interface.h"
#include "irt/output.h"
#include "irt/paths.h"
#include "irt/time.h"
#include "sandbox/broker.h"

#include <fcntl.h>
#include <string.h>

#define KNOWN_OPEN_FLAGS                                                                           \
    (BROKER_OPEN_ACCESS_MASK | BROKER_OPEN_CREATE | BROKER_OPEN_EXCLUSIVE | BROKER_OPEN_TRUNCATE | \
     BROKER_OPEN_APPEND | BROKER_OPEN_NONBLOCK | BROKER_OPEN_SYNC | BROKER_OPEN_DIRECTORY |        \
     BROKER_OPEN_NOFOLLOW)

static int ask_about(uint32_t path, struct broker_request *request, struct broker_reply *reply,
                     int *descriptor)
{
    int error = read_guest_path(path, request->path);
    return error ? error : broker_call(request, reply, descriptor);
}

static union guest_slot act_on(uint32_t path, struct broker_request *request)
{
    int error = read_guest_path(path, request->path);
    return irt_result(error ? error : ask_broker(request));
}

// (, flags, mode, *descriptor)
static union guest_slot open_path(const union guest_slot *arguments)
{
    struct broker_request request = {.operation = BROKER_OPEN,
                                     .flags = arguments[1].i32 & KNOWN_OPEN_FLAGS,
                                     .mode = arguments[2].i32};
    struct broker_reply reply;
    int descriptor;
    uint32_t number;
    if (!guest_writable(arguments[3].i32, sizeof number))
        return irt_result(EFAULT);
    bool writable = (request.flags & BROKER_OPEN_ACCESS_MASK) != O_RDONLY;
    int error = ask_about(arguments[0].i32, &request, &reply, &descriptor);
    if (!error)
        error = descriptors_add(descriptor, request.path, writable, &number);
    return error ? irt_result(error) : irt_give_u32(arguments[3].i32, number);
}

// (, *stat)
static union guest_slot give_status(enum broker_operation operation,
                                    const union guest_slot *arguments)
{
    struct broker_request request = {.operation = operation};
    struct broker_reply reply;
    int error = ask_about(arguments[0].i32, &request, &reply, NULL);
    return error ? irt_result(error) : irt_give(arguments[1].i32, &reply.stat, sizeof reply.stat);
}

static union guest_slot get_status(const union guest_slot *arguments)
{
    return give_status(BROKER_STAT, arguments);
}

static union guest_slot get_link_status(const union guest_slot *arguments)
{
    return give_status(BROKER_LSTAT, arguments);
}

// (, mode)
static union guest_slot act_with_mode(enum broker_operation operation,
                                      const union guest_slot *arguments)
{
    return act_on(arguments[0].i32,
                  &(struct broker_request){.operation = operation, .mode = arguments[1].i32});
}

static union guest_slot make_folder(const union guest_slot *arguments)
{
    return act_with_mode(BROKER_MKDIR, arguments);
}

static union guest_slot change_mode(const union guest_slot *arguments)
{
    return act_with_mode(BROKER_CHMOD, arguments);
}

static union guest_slot check_access(const union guest_slot *arguments)
{
    return act_with_mode(BROKER_ACCESS, arguments);
}

static union guest_slot remove_folder(const union guest_slot *arguments)
{
    return act_on(arguments[0].i32, &(struct broker_request){.operation = BROKER_RMDIR});
}

static union guest_slot remove_file(const union guest_slot *arguments)
{
    return act_on(arguments[0].i32, &(struct broker_request){.operation = BROKER_UNLINK});
}

static union guest_slot enter_folder(const union guest_slot *arguments)
{
    struct broker_request request = {0};
    int error = read_guest_path(arguments[0].i32, request.path);
    return irt_result(error ? error : change_working_folder(&request));
}

// (*buffer, size)
static union guest_slot name_working_folder(const union guest_slot *arguments)
{
    char path[BROKER_PATH_SIZE];
    get_working_folder(path);
    size_t size = strlen(path) + 1;
    return size > arguments[1].i32 ? irt_result(ERANGE) : irt_give(arguments[0].i32, path, size);
}

// (, i64 size)
static union guest_slot resize(const union guest_slot *arguments)
{
    struct broker_request request = {.operation = BROKER_OPEN, .flags = O_WRONLY};
    struct broker_reply reply;
    AUTO_CLOSE int descriptor = -1;
    int error = ask_about(arguments[0].i32, &request, &reply, &descriptor);
    return irt_result(error ? error : output_resize(descriptor, (int64_t)arguments[1].i64));
}

// (, *new path)
static union guest_slot act_on_two(enum broker_operation operation,
                                   const union guest_slot *arguments)
{
    struct broker_request request = {.operation = operation};
    int error = read_guest_path(arguments[1].i32, request.second_path);
    return error ? irt_result(error) : act_on(arguments[0].i32, &request);
}

static union guest_slot make_link(const union guest_slot *arguments)
{
    return act_on_two(BROKER_LINK, arguments);
}

static union guest_slot rename_path(const union guest_slot *arguments)
{
    return act_on_two(BROKER_RENAME, arguments);
}

// (*contents, *path)
static union guest_slot make_symbolic_link(const union guest_slot *arguments)
{
    struct broker_request request = {.operation = BROKER_SYMLINK};
    int error =
        guest_read_string(arguments[0].i32, request.second_path, sizeof request.second_path);
    return error ? irt_result(error) : act_on(arguments[1].i32, &request);
}

// (, *buffer, size, *done)
static union guest_slot read_link(const union guest_slot *arguments)
{
    struct broker_request request = {.operation = BROKER_READLINK};
    struct broker_reply reply;
    int error = ask_about(arguments[0].i32, &request, &reply, NULL);
    if (error)
        return irt_result(error);
    size_t size = strnlen(reply.text, sizeof reply.text);
    if (size > arguments[2].i32)
        size = arguments[2].i32;
    if (!guest_write(arguments[1].i32, reply.text, size))
        return irt_result(EFAULT);
    return irt_give_u32(arguments[3].i32, (uint32_t)size);
}

// (, *two timevals or null)
static union guest_slot set_times(const union guest_slot *arguments)
{
    struct broker_request request = {.operation = BROKER_UTIMES};
    struct guest_time times[2] = {0};
    if (arguments[1].i32 == 0)
        request.flags = BROKER_TIMES_NOW;
    else if (!guest_read(arguments[1].i32, times, sizeof times))
        return irt_result(EFAULT);
    for (size_t index = 0; index < COUNT_OF(times); index++) {
        int64_t nanoseconds = times[index].fraction * INT64_C(1000);
        if (nanoseconds < 0 || nanoseconds >= NANOSECONDS_PER_SECOND)
            return irt_result(EINVAL);
        request.times[index] = (struct broker_time){times[index].seconds, nanoseconds};
    }
    return act_on(arguments[0].i32, &request);
}

static irt_function *const functions[] = {
    open_path,   get_status,   make_folder,     remove_folder, enter_folder, name_working_folder,
    remove_file, resize,       get_link_status, make_link,     rename_path,  make_symbolic_link,
    change_mode, check_access, read_link,       set_times,
};

const struct irt_interface irt_filename[] = {
    {"nacl-irt-filename-0.1", functions, 2},
    {"nacl-irt-dev-filename-0.2", functions, 7},
    {"nacl-irt-dev-filename-0.3", functions, 16},
    {0},
};
