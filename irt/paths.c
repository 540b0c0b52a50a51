#include "irt/paths.h"

#include "irt/output.h"
#include "sandbox/broker.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"

#include <pthread.h>
#include <string.h>

static char working_folder[BROKER_PATH_SIZE]; // empty until the guest changes it
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void copy_path(char to[BROKER_PATH_SIZE], const char *from)
{
    size_t length = strnlen(from, BROKER_PATH_SIZE - 1);
    *(char *)mempcpy(to, from, length) = 0;
}

void get_working_folder(char path[BROKER_PATH_SIZE])
{
    pthread_mutex_lock(&lock);
    copy_path(path, working_folder[0] ? working_folder : control_working_folder());
    pthread_mutex_unlock(&lock);
}

int change_working_folder(struct broker_request *request)
{
    struct broker_reply reply;
    request->operation = BROKER_FIND_FOLDER;
    int error = broker_call(request, &reply, NULL);
    if (error)
        return error;
    pthread_mutex_lock(&lock);
    copy_path(working_folder, reply.text);
    pthread_mutex_unlock(&lock);
    return 0;
}

int read_guest_path(uint32_t address, char path[BROKER_PATH_SIZE])
{
    output_flush(); // the path may lead to the file that is standard output
    char given[BROKER_PATH_SIZE];
    int error = guest_read_string(address, given, sizeof given);
    if (error || given[0] == 0)
        return error ? error : ENOENT;
    size_t length = 0;
    if (given[0] != '/') {
        get_working_folder(path);
        length = strlen(path);
        if (strcmp(path, "/") != 0)
            path[length++] = '/';
    }
    size_t size = strlen(given) + 1;
    if (length + size > BROKER_PATH_SIZE)
        return ENAMETOOLONG;
    memcpy(path + length, given, size);
    return 0;
}

int path_of_file(const struct open_file *file, char path[BROKER_PATH_SIZE])
{
    if (!file->path)
        return EPERM;
    struct broker_request request = {.operation = BROKER_STAT};
    struct broker_reply reply;
    struct broker_stat stat;
    copy_path(request.path, file->path);
    copy_path(path, file->path);
    int error = stat_descriptor(file->descriptor, &stat);
    if (!error)
        error = broker_call(&request, &reply, NULL);
    if (!error && (stat.device != reply.stat.device || stat.inode != reply.stat.inode))
        error = ENOENT;
    return error;
}

int ask_broker(const struct broker_request *request)
{
    struct broker_reply reply;
    return broker_call(request, &reply, NULL);
}
