// Memory that the host and the guest both map: the application's shared buffers, and the scratch
// that other bytes are copied through. The sandbox says where it has mapped a region, and may lie,
// but a guest's range only ever becomes a pointer within the host's own mapping.
#include "runtime/calls/calls.h"

#include "protocol/guest.h"
#include "runtime/instance/instance.h"
#include "runtime/memory_file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

static bool take_room(pnacl_instance *instance, uint64_t size)
{
    pthread_mutex_lock(&instance->lock);
    bool has_room = size <= instance->calls.region_room;
    instance->calls.region_room -= has_room ? size : 0;
    pthread_mutex_unlock(&instance->lock);
    return has_room;
}

void region_release(pnacl_instance *instance, struct region *region)
{
    pthread_mutex_lock(&instance->lock);
    bool is_last = --region->references == 0;
    instance->calls.region_room += is_last ? region->size : 0;
    pthread_mutex_unlock(&instance->lock);
    if (!is_last)
        return;
    if (region->data)
        munmap(region->data, region->size);
    free(region);
}

static bool fail_for_room(uint64_t size, struct failure *failure)
{
    failure->kind = PNACL_ERROR_NO_ROOM;
    return FAIL(&failure->error, "the guest's memory has no room for %" PRIu64 " more bytes", size);
}

static bool map_in_both(struct lane *lane, struct region *region, uint32_t depth,
                        struct failure *failure)
{
    int file;
    region->data = memory_file_share("pnacl-shared", region->size, &file);
    if (!region->data)
        return FAIL_ERRNO(&failure->error, "cannot share memory with the sandbox");
    lane->offer = file;
    struct call_message message = {
        .kind = CALL_MAP, .count = 1, .number = depth, .words = {region->size}};
    bool answered = lane_ask(lane, &message, failure);
    file = atomic_exchange(&lane->offer, -1);
    close_descriptor(&file);
    if (!answered || message.number != 0)
        return answered && fail_for_room(region->size, failure);
    region->address = (uint32_t)message.words[0];
    return (region->address && message.words[0] <= UINT32_MAX - region->size) ||
           lane_reject(lane, failure);
}

static struct region *create(struct lane *lane, uint32_t depth, uint64_t wanted,
                             struct failure *failure)
{
    pnacl_instance *instance = lane->instance;
    uint64_t size = align_up(wanted ? wanted : 1, GUEST_PAGE_SIZE);
    struct region *region = malloc(sizeof *region);
    if (!region || size < wanted || !take_room(instance, size)) {
        free(region);
        fail_for_room(wanted, failure);
        return NULL;
    }
    *region = (struct region){
        .size = (uint32_t)size, .is_scratch = depth != CALL_NOT_SCRATCH, .references = 1};
    if (!map_in_both(lane, region, depth, failure)) {
        region_release(instance, region);
        return NULL;
    }
    pthread_mutex_lock(&instance->lock);
    region->next = instance->calls.regions;
    instance->calls.regions = region;
    pthread_mutex_unlock(&instance->lock);
    return region;
}

// Takes the region that starts there off the list; null if there is none.
static struct region *unlist(pnacl_instance *instance, const void *data)
{
    pthread_mutex_lock(&instance->lock);
    struct region **link = &instance->calls.regions;
    while (*link && (*link)->data != data)
        link = &(*link)->next;
    struct region *region = *link;
    if (region)
        *link = region->next;
    pthread_mutex_unlock(&instance->lock);
    return region;
}

static bool unmap_in_guest(struct lane *lane, const struct region *region, struct failure *failure)
{
    struct call_message message = {
        .kind = CALL_UNMAP, .count = 2, .words = {region->address, region->size}};
    return lane_ask(lane, &message, failure);
}

struct region *region_reserve(struct lane *lane, uint32_t depth, uint64_t size,
                              struct failure *failure)
{
    struct region *old = lane->scratch[depth];
    if (old && size <= old->size)
        return old;
    if (old) {
        lane->scratch[depth] = NULL;
        bool is_alive = unmap_in_guest(lane, old, failure);
        unlist(lane->instance, old->data);
        region_release(lane->instance, old);
        if (!is_alive)
            return NULL;
    }
    return lane->scratch[depth] = create(lane, depth, size, failure);
}

static bool holds(uint64_t start, uint64_t length, uint64_t address, uint64_t size)
{
    return address >= start && address - start < length && size <= length - (address - start);
}

struct region *region_hold(pnacl_instance *instance, uint64_t address, uint64_t size)
{
    pthread_mutex_lock(&instance->lock);
    struct region *region = instance->calls.regions;
    while (region && !holds(region->address, region->size, address, size))
        region = region->next;
    if (region)
        region->references++;
    pthread_mutex_unlock(&instance->lock);
    return region;
}

uint32_t region_address_of(pnacl_instance *instance, const void *data, size_t size)
{
    uint32_t address = 0;
    pthread_mutex_lock(&instance->lock);
    for (struct region *region = instance->calls.regions; region; region = region->next)
        if (holds((uintptr_t)region->data, region->size, (uintptr_t)data, size))
            address = region->address + (uint32_t)((const uint8_t *)data - region->data);
    pthread_mutex_unlock(&instance->lock);
    return address;
}

char *region_copy_string(pnacl_instance *instance, uint64_t address)
{
    struct region *region = region_hold(instance, address, 1);
    if (!region) {
        errno = EFAULT;
        return NULL;
    }
    size_t offset = (size_t)(address - region->address), room = region->size - offset;
    const char *text = (const char *)region->data + offset;
    size_t length = strnlen(text, room);
    char *copy = length < room ? strndup(text, length) : NULL;
    region_release(instance, region);
    errno = length < room ? ENOMEM : EFAULT;
    return copy;
}

void regions_free(pnacl_instance *instance)
{
    for (struct region *region; (region = instance->calls.regions);) {
        instance->calls.regions = region->next;
        region_release(instance, region);
    }
}

void *pnacl_shared_create(pnacl_instance *instance, size_t size, double seconds, pnacl_error *error)
{
    struct failure failure = {0};
    struct visit visit;
    struct region *region = NULL;
    if (lane_enter(instance, seconds, &visit, &failure)) {
        region = create(visit.lane, CALL_NOT_SCRATCH, size, &failure);
        lane_leave(&visit);
    }
    if (!region)
        failure_export(&failure, error);
    return region ? region->data : NULL;
}

uint32_t pnacl_shared_address(pnacl_instance *instance, const void *pointer)
{
    return region_address_of(instance, pointer, 1);
}

void pnacl_shared_free(pnacl_instance *instance, void *buffer, double seconds)
{
    struct failure ignored = {0};
    struct visit visit;
    struct region *region = unlist(instance, buffer);
    if (!region)
        return;
    if (lane_enter(instance, seconds, &visit, &ignored)) {
        unmap_in_guest(visit.lane, region, &ignored);
        lane_leave(&visit);
    }
    region_release(instance, region);
}
