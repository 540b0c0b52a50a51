#include "runtime/files/handles.h"

#include "base/common.h"

#include <limits.h>
#include <sys/resource.h>

// The descriptors are the application's, and guests must not use them up. The kernel always gives
// the lowest free number, so a high one shows that few are left, whoever holds the rest.
static int find_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur > INT_MAX)
        return INT_MAX;
    return (int)(limit.rlim_cur - limit.rlim_cur / 4);
}

bool handles_start(struct handles *handles, const struct tree *tree)
{
    pthread_mutex_init(&handles->lock, NULL);
    handles->descriptor_limit = INT_MAX;
    uint32_t number = BROKER_NO_HANDLE;
    handle_release(
        handles_add(handles, position_of_anchor(tree, tree->first_folder), true, &number));
    handles->descriptor_limit = find_descriptor_limit();
    return number == BROKER_FIRST_FOLDER;
}

void handles_free(struct handles *handles)
{
    for (size_t number = 0; number < COUNT_OF(handles->table); number++)
        handle_release(handles->table[number]);
    pthread_mutex_destroy(&handles->lock);
}

struct handle *handles_add(struct handles *handles, struct position position, bool is_folder,
                           uint32_t *number)
{
    if (position.descriptor >= handles->descriptor_limit)
        return NULL;
    struct handle *handle = malloc(sizeof *handle);
    if (!handle)
        return NULL;
    *handle = (struct handle){position, is_folder, .references = 2};
    pthread_mutex_lock(&handles->lock);
    while (handles->lowest_free < BROKER_HANDLE_LIMIT && handles->table[handles->lowest_free])
        handles->lowest_free++;
    bool has_room = handles->lowest_free < BROKER_HANDLE_LIMIT;
    if (has_room) {
        *number = handles->lowest_free;
        handles->table[*number] = handle;
    }
    pthread_mutex_unlock(&handles->lock);
    if (has_room)
        return handle;
    free(handle);
    return NULL;
}

bool handles_remove(struct handles *handles, uint32_t number)
{
    if (number == BROKER_FIRST_FOLDER || number >= BROKER_HANDLE_LIMIT)
        return false;
    pthread_mutex_lock(&handles->lock);
    struct handle *handle = handles->table[number];
    handles->table[number] = NULL;
    if (number < handles->lowest_free)
        handles->lowest_free = number;
    pthread_mutex_unlock(&handles->lock);
    bool was_open = handle != NULL;
    handle_release(handle);
    return was_open;
}

struct handle *handles_hold(struct handles *handles, uint32_t number)
{
    if (number >= BROKER_HANDLE_LIMIT)
        return NULL;
    pthread_mutex_lock(&handles->lock);
    struct handle *handle = handles->table[number];
    if (handle)
        handle->references++;
    pthread_mutex_unlock(&handles->lock);
    return handle;
}

void handle_release(struct handle *handle)
{
    if (!handle || --handle->references > 0)
        return;
    position_release(&handle->position);
    free(handle);
}
