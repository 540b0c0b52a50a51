#include "irt/paths.h"

#include "irt/disk.h"
#include "irt/interface.h"
#include "irt/open_file.h"
#include "sandbox/broker.h"
#include "sandbox/control.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define STATUS_FLAGS                                                                               \
    (BROKER_OPEN_ACCESS_MASK | BROKER_OPEN_APPEND | BROKER_OPEN_NONBLOCK | BROKER_OPEN_SYNC)

// Its first reference is never released.
static struct open_file first_folder = {FILE_PATH, .descriptor = -1, .handle = BROKER_FIRST_FOLDER,
                                        .references = 2};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards these two
static struct open_file *working_folder = &first_folder;
static char last_name[BROKER_PATH_SIZE]; // of a working folder

static struct open_file *hold_working_folder(void)
{
    pthread_mutex_lock(&lock);
    struct open_file *folder = working_folder;
    folder->references++;
    pthread_mutex_unlock(&lock);
    return folder;
}

// A path in our own memory, with the folder that it starts in held open.
struct copied_path {
    struct open_file *folder;
    uint32_t handle;
    char text[BROKER_PATH_SIZE];
};

static int copy_path(struct guest_path path, struct copied_path *copy)
{
    copy->folder = NULL;
    copy->handle = BROKER_NO_HANDLE;
    int error = guest_read_string(path.text, copy->text, sizeof copy->text);
    if (error || copy->text[0] == '/')
        return error;
    if (copy->text[0] == 0)
        return ENOENT;
    copy->folder =
        path.folder == WORKING_FOLDER ? hold_working_folder() : descriptors_hold(path.folder);
    if (!copy->folder)
        return EBADF;
    copy->handle = copy->folder->handle;
    return copy->handle == BROKER_NO_HANDLE ? ENOTDIR : 0;
}

static int ask(struct broker_call *call)
{
    output_flush(); // the call may be about the file that is standard output
    int error = broker_call(call);
    if (!error)
        disk_count(call->reply.disk_taken, 0);
    return error;
}

int ask_about(struct guest_path path, struct broker_call *call)
{
    struct copied_path copy;
    int error = copy_path(path, &copy);
    call->request.handle = copy.handle;
    call->path = copy.text;
    if (!error)
        error = ask(call);
    call->path = NULL;
    file_release(&copy.folder);
    return error;
}

int ask_about_two(struct guest_path path, struct guest_path second, struct broker_call *call)
{
    struct copied_path copy;
    int error = copy_path(second, &copy);
    call->request.second_handle = copy.handle;
    call->second_path = copy.text;
    if (!error || error == EBADF) // the broker finds that too, after any fault of the first path
        error = ask_about(path, call);
    call->second_path = NULL;
    file_release(&copy.folder);
    return error;
}

int ask_about_file(const struct open_file *file, struct broker_call *call)
{
    if (!file)
        return EBADF;
    if (file->handle == BROKER_NO_HANDLE)
        return file->kind == FILE_REGULAR ? ENFILE : EPERM;
    call->request.options |= BROKER_ON_HANDLE;
    call->request.handle = file->handle;
    return ask(call);
}

// A terminal that only standard input reaches is not the guest's to write to.
static struct open_file *hold_terminal(void)
{
    static const int preferred[] = {STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO};
    for (size_t index = 0; index < COUNT_OF(preferred); index++) {
        struct open_file *stream = descriptors_hold_stream(preferred[index]);
        if (stream && isatty(stream->descriptor))
            return stream;
        file_release(&stream);
    }
    return NULL;
}

// These devices are other names for descriptions that are open already.
static struct open_file *hold_alias(enum broker_kind kind)
{
    return kind == BROKER_TERMINAL ? hold_terminal()
                                   : descriptors_hold(kind - BROKER_STANDARD_INPUT);
}

static enum file_kind kind_of(enum broker_kind found, uint32_t flags)
{
    if (flags & BROKER_OPEN_PATH)
        return FILE_PATH;
    if (found >= BROKER_NULL)
        return FILE_DEVICE;
    return found == BROKER_FILE ? FILE_REGULAR : FILE_FOLDER;
}

int open_guest_path(struct guest_path path, struct broker_request request, struct open_file **file)
{
    struct broker_call call = {.request = request};
    call.request.operation = BROKER_OPEN;
    call.request.options |= BROKER_KEEP_HANDLE;
    int error = ask_about(path, &call);
    if (error)
        return error;
    enum broker_kind found = call.reply.kind;
    if (found >= BROKER_TERMINAL) {
        *file = hold_alias(found);
        return *file ? 0 : ENXIO;
    }
    uint32_t flags = request.open_flags;
    *file = file_create(&(struct open_file){
        .kind = kind_of(found, flags),
        .device = found,
        .descriptor = call.descriptors[0],
        .handle = call.reply.handle,
        .flags = flags & BROKER_OPEN_PATH ? BROKER_OPEN_PATH : flags & STATUS_FLAGS,
        .has_anchors = found == BROKER_ANCHORED_FOLDER,
    });
    return *file ? 0 : ENOMEM;
}

int stat_guest_path(struct guest_path path, uint32_t options, struct broker_stat *stat)
{
    struct broker_call call = {.request = {BROKER_STAT, options}};
    int error = ask_about(path, &call);
    *stat = call.reply.stat;
    if (error || call.reply.kind < BROKER_TERMINAL)
        return error;
    AUTO_RELEASE struct open_file *file = hold_alias(call.reply.kind);
    return file ? file_stat(file, options, stat) : 0;
}

int make_guest_link(guest_address target, struct guest_path path, uint32_t options)
{
    char text[BROKER_PATH_SIZE];
    int error = guest_read_string(target, text, sizeof text);
    struct broker_call call = {.request = {BROKER_MAKE_SYMLINK, options}, .second_path = text};
    return error ? error : ask_about(path, &call);
}

int read_guest_link(struct guest_path path, uint32_t options, guest_address buffer, uint32_t size,
                    guest_address done)
{
    char text[BROKER_PATH_SIZE];
    struct broker_call call = {.request = {BROKER_READ_LINK, options | BROKER_NO_FOLLOW},
                               .text = text};
    int error = ask_about(path, &call);
    if (error)
        return error;
    uint32_t length = (uint32_t)strnlen(text, size < sizeof text ? size : sizeof text);
    return guest_write(buffer, text, length) ? irt_store_u32(done, length) : EFAULT;
}

static int adopt_working_folder(uint32_t handle)
{
    struct open_file *folder =
        file_create(&(struct open_file){FILE_PATH, .descriptor = -1, .handle = handle});
    if (!folder)
        return ENOMEM;
    pthread_mutex_lock(&lock);
    struct open_file *old = working_folder;
    working_folder = folder;
    pthread_mutex_unlock(&lock);
    file_release(&old);
    return 0;
}

int change_working_folder(struct guest_path path, uint32_t options)
{
    struct broker_call call = {.request = {BROKER_ENTER_FOLDER, options}};
    int error = ask_about(path, &call);
    return error ? error : adopt_working_folder(call.reply.handle);
}

int enter_open_folder(const struct open_file *folder)
{
    if (!folder)
        return EBADF;
    if (folder->handle == BROKER_NO_HANDLE)
        return ENOTDIR;
    struct broker_call call = {.request = {BROKER_ENTER_FOLDER, .handle = folder->handle},
                               .path = "."};
    int error = ask(&call);
    return error ? error : adopt_working_folder(call.reply.handle);
}

int name_working_folder(char path[BROKER_PATH_SIZE])
{
    AUTO_RELEASE struct open_file *folder = hold_working_folder();
    if (folder == &first_folder) { // the guest cannot move that
        int length = snprintf(path, BROKER_PATH_SIZE, "%s", control_working_folder());
        return length < BROKER_PATH_SIZE ? 0 : ENAMETOOLONG;
    }
    pthread_mutex_lock(&lock);
    stpcpy(path, last_name);
    pthread_mutex_unlock(&lock);
    struct broker_call call = {
        .request = {BROKER_NAME_FOLDER, .handle = folder->handle}, .path = path, .text = path};
    int error = ask(&call);
    if (error)
        return error;
    pthread_mutex_lock(&lock);
    stpcpy(last_name, path);
    pthread_mutex_unlock(&lock);
    return 0;
}

int path_open(const char *path, uint32_t flags, int *descriptor)
{
    struct broker_call call = {.request = {BROKER_OPEN, .permissions = 0666, .open_flags = flags},
                               .path = path};
    int error = ask(&call);
    *descriptor = call.descriptors[0];
    return error;
}

int path_stat(const char *path, struct broker_stat *stat)
{
    struct broker_call call = {.request = {BROKER_STAT}, .path = path};
    int error = ask(&call);
    *stat = call.reply.stat;
    return error;
}

int path_make_folder(const char *path)
{
    return ask(&(struct broker_call){{BROKER_MAKE_FOLDER, .permissions = 0777}, .path = path});
}

int path_remove(const char *path)
{
    int error = ask(&(struct broker_call){.request.operation = BROKER_UNLINK, .path = path});
    if (error != EISDIR)
        return error;
    return ask(&(struct broker_call){.request.operation = BROKER_REMOVE_FOLDER, .path = path});
}

int path_rename(const char *path, const char *new_path)
{
    return ask(&(struct broker_call){
        .request.operation = BROKER_RENAME, .path = path, .second_path = new_path});
}

int path_set_times(const char *path, struct broker_time accessed, struct broker_time modified)
{
    return ask(
        &(struct broker_call){{BROKER_CHANGE_TIMES, .times = {accessed, modified}}, .path = path});
}
