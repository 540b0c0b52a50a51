#include "irt/descriptors.h"

#include "base/common.h"
#include "irt/output.h"

#include <pthread.h>
#include <string.h>

static struct open_file streams[] = {
    {STDIN_FILENO, .references = 1},
    {STDOUT_FILENO, .references = 1, .writable = true},
    {STDERR_FILENO, .references = 1, .writable = true},
};

static struct open_file *table[GUEST_DESCRIPTOR_LIMIT] = {&streams[0], &streams[1], &streams[2]};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct open_file *descriptors_hold(uint32_t number)
{
    if (number >= GUEST_DESCRIPTOR_LIMIT)
        return NULL;
    pthread_mutex_lock(&lock);
    struct open_file *file = table[number];
    if (file)
        file->references++;
    pthread_mutex_unlock(&lock);
    return file;
}

void descriptors_release(struct open_file **file)
{
    if (!*file || --(*file)->references > 0)
        return;
    output_flush();
    close((*file)->descriptor);
    if ((*file)->path) {
        free((*file)->path);
        free(*file);
    }
}

// These two take over the caller's reference.

static int put_at_lowest(struct open_file *file, uint32_t *number)
{
    pthread_mutex_lock(&lock);
    for (*number = 0; *number < GUEST_DESCRIPTOR_LIMIT && table[*number];)
        ++*number;
    bool has_room = *number < GUEST_DESCRIPTOR_LIMIT;
    if (has_room)
        table[*number] = file;
    pthread_mutex_unlock(&lock);
    if (!has_room)
        descriptors_release(&file);
    return has_room ? 0 : EMFILE;
}

static bool replace(uint32_t number, struct open_file *file)
{
    pthread_mutex_lock(&lock);
    AUTO_RELEASE struct open_file *old = table[number];
    table[number] = file;
    pthread_mutex_unlock(&lock);
    return old != NULL;
}

int descriptors_add(int descriptor, const char *path, bool writable, uint32_t *number)
{
    struct open_file *file = malloc(sizeof *file);
    char *copy = strdup(path);
    if (!file || !copy) {
        free(file);
        free(copy);
        close(descriptor);
        return ENOMEM;
    }
    *file = (struct open_file){descriptor, .references = 1, .writable = writable, .path = copy};
    return put_at_lowest(file, number);
}

int descriptors_close(uint32_t number)
{
    return number < GUEST_DESCRIPTOR_LIMIT && replace(number, NULL) ? 0 : EBADF;
}

int descriptors_duplicate(uint32_t number, uint32_t *copy)
{
    struct open_file *file = descriptors_hold(number);
    return file ? put_at_lowest(file, copy) : EBADF;
}

int descriptors_duplicate_to(uint32_t number, uint32_t copy)
{
    struct open_file *file = copy < GUEST_DESCRIPTOR_LIMIT ? descriptors_hold(number) : NULL;
    if (!file)
        return EBADF;
    replace(copy, file);
    return 0;
}

void descriptors_take_streams(void)
{
    output_flush();
    for (size_t index = 0; index < COUNT_OF(streams); index++)
        streams[index].references++;
    streams[STDIN_FILENO].descriptor = ENDED_INPUT;
    streams[STDOUT_FILENO].descriptor = STDERR_FILENO;
}
