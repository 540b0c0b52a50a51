#include "irt/descriptors.h"

#include "base/common.h"
#include "irt/output.h"
#include "sandbox/broker.h"
#include "sandbox/control.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>

#define STREAM(number, access)                                                                     \
    {FILE_STREAM, .descriptor = (number), .handle = BROKER_NO_HANDLE, .flags = (access),           \
     .references = 1}

// The guest may read any of them that the kernel lets it, but never writes to its input.
static struct open_file streams[] = {
    STREAM(STDIN_FILENO, O_RDONLY),
    STREAM(STDOUT_FILENO, O_RDWR),
    STREAM(STDERR_FILENO, O_RDWR),
};

static struct open_file *_Atomic table[GUEST_DESCRIPTOR_LIMIT] = {&streams[0], &streams[1],
                                                                  &streams[2]};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool has_record_locks;

static void close_description(const struct open_file *file)
{
    output_flush();
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file_is_writable(file) || file->was_locked)
        broker_release(file->handle);
    else
        broker_release_later(file->handle);
    if (file->memory > 0 && !file->was_mapped)
        refund_memory(file->memory);
}

struct open_file *file_create(const struct open_file *model)
{
    struct open_file *file = malloc(sizeof *file);
    if (!file) {
        close_description(model);
        return NULL;
    }
    *file = *model;
    file->references = 1;
    pthread_mutex_init(&file->position_lock, NULL);
    return file;
}

void file_release(struct open_file **file)
{
    if (!*file || --(*file)->references > 0)
        return;
    close_description(*file);
    if ((*file)->kind != FILE_STREAM)
        free(*file); // NOLINT(clang-analyzer-unix.Malloc): the static ones are all streams
}

struct open_file *descriptors_hold_stream(int stream)
{
    struct open_file *file = &streams[stream];
    for (uint32_t count = file->references; count > 0;)
        if (atomic_compare_exchange_weak(&file->references, &count, count + 1))
            return file;
    return NULL;
}

struct open_file *descriptors_hold(uint32_t number)
{
    if (number >= GUEST_DESCRIPTOR_LIMIT)
        return NULL;
    // A stream is never freed, so holding one needs no lock.
    for (int stream = 0; stream < (int)COUNT_OF(streams); stream++)
        if (table[number] == &streams[stream] && descriptors_hold_stream(stream))
            return &streams[stream];
    pthread_mutex_lock(&lock);
    struct open_file *file = table[number];
    if (file)
        file->references++;
    pthread_mutex_unlock(&lock);
    return file;
}

uint32_t descriptors_stream_number(const struct open_file *file)
{
    return (uint32_t)(file - streams);
}

int descriptors_add(struct open_file *file, uint32_t lowest, uint32_t *number)
{
    if (!file)
        return ENOMEM;
    pthread_mutex_lock(&lock);
    for (*number = lowest; *number < GUEST_DESCRIPTOR_LIMIT && table[*number];)
        ++*number;
    bool has_room = *number < GUEST_DESCRIPTOR_LIMIT;
    if (has_room)
        table[*number] = file;
    pthread_mutex_unlock(&lock);
    if (!has_room)
        file_release(&file);
    return has_room ? 0 : EMFILE;
}

void descriptors_note_record_lock(void)
{
    has_record_locks = true;
}

// Takes over the caller's reference. Returns whether the number was in use.
static bool replace(uint32_t number, struct open_file *file)
{
    pthread_mutex_lock(&lock);
    AUTO_RELEASE struct open_file *old = table[number];
    table[number] = file;
    pthread_mutex_unlock(&lock);
    // Duplicates share one real descriptor, so the kernel does not see this close.
    if (old && has_record_locks && old->kind == FILE_REGULAR)
        fcntl(old->descriptor, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return old != NULL;
}

int descriptors_close(uint32_t number)
{
    return number < GUEST_DESCRIPTOR_LIMIT && replace(number, NULL) ? 0 : EBADF;
}

int descriptors_duplicate(uint32_t number, uint32_t lowest, uint32_t *copy)
{
    struct open_file *file = descriptors_hold(number);
    return file ? descriptors_add(file, lowest, copy) : EBADF;
}

int descriptors_duplicate_to(uint32_t number, uint32_t copy)
{
    struct open_file *file = copy < GUEST_DESCRIPTOR_LIMIT ? descriptors_hold(number) : NULL;
    if (!file)
        return EBADF;
    if (number == copy)
        file_release(&file);
    else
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
