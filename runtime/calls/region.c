// The sandbox says where it has mapped a region, and may lie, but a guest's range only ever becomes
// a pointer within the host's own mapping.
#include "runtime/calls/region.h"

#include "protocol/guest.h"
#include "runtime/calls/lane.h"
#include "runtime/memory_file.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

bool take_room(_Atomic uint64_t *room, uint64_t size)
{
    uint64_t left = *room;
    while (size <= left)
        if (atomic_compare_exchange_weak(room, &left, left - size))
            return true;
    return false;
}

void region_release(struct calls *calls, struct region *region)
{
    pthread_mutex_lock(&calls->lock);
    bool is_last = --region->references == 0;
    pthread_mutex_unlock(&calls->lock);
    if (!is_last)
        return;
    if (region->data)
        munmap(region->data, region->size);
    calls->region_room += region->size;
    free(region);
}

static bool fail_for_room(uint64_t size, struct failure *failure)
{
    return FAIL_AS(failure, PNACL_ERROR_NO_ROOM,
                   "the guest's memory has no room for %" PRIu64 " more bytes", size);
}

static bool map_in_both(struct lane *lane, struct region *region, uint64_t needed,
                        struct failure *failure)
{
    int file;
    region->data = memory_file_share("pnacl-shared", region->size, &file);
    if (!region->data) {
        failure->kind = PNACL_ERROR_SYSTEM;
        return FAIL_ERRNO(&failure->error, "cannot share memory with the sandbox");
    }
    lane->offer = file;
    struct call_message message = {
        .kind = CALL_MAP, .count = 2, .number = region->depth, .words = {region->size, needed}};
    bool answered = lane_ask(lane, &message, failure);
    file = atomic_exchange(&lane->offer, -1);
    close_descriptor(&file);
    if (!answered)
        return false;
    if (message.number != 0)
        return fail_for_room(needed, failure);
    if (message.words[0] == 0 || message.words[0] > UINT32_MAX - region->size)
        return lane_reject(lane, failure);
    region->address = (uint32_t)message.words[0];
    return true;
}

// A region for `needed` bytes, and `spare` more.
static struct region *create(struct lane *lane, uint32_t depth, uint64_t needed, uint64_t spare,
                             struct failure *failure)
{
    struct calls *calls = lane->calls;
    uint64_t size = align_up(needed ? needed + spare : 1, GUEST_PAGE_SIZE);
    struct region *region = malloc(sizeof *region);
    if (!region || needed > calls->largest_buffer || !take_room(&calls->region_room, size)) {
        free(region);
        fail_for_room(needed, failure);
        return NULL;
    }
    *region = (struct region){.size = (uint32_t)size, .depth = depth, .references = 1};
    if (!map_in_both(lane, region, needed, failure)) {
        region_release(calls, region);
        return NULL;
    }
    pthread_mutex_lock(&calls->lock);
    region->next = calls->regions;
    calls->regions = region;
    pthread_mutex_unlock(&calls->lock);
    return region;
}

// Takes the region that starts there off the list; null if there is none.
static struct region *unlist(struct calls *calls, const void *data)
{
    pthread_mutex_lock(&calls->lock);
    struct region **link = &calls->regions;
    while (*link && (*link)->data != data)
        link = &(*link)->next;
    struct region *region = *link;
    if (region)
        *link = region->next;
    pthread_mutex_unlock(&calls->lock);
    return region;
}

// For a region that is on no list.
static bool unmap_in_both(struct lane *lane, struct region *region, struct failure *failure)
{
    struct call_message message = {.kind = CALL_UNMAP,
                                   .count = 2,
                                   .number = region->depth,
                                   .words = {region->address, region->size}};
    bool answered = lane_ask(lane, &message, failure);
    region_release(lane->calls, region);
    return answered;
}

// A scratch at least doubles, if the guest has the room, so that calls of rising sizes do not each
// fill new pages. The sandbox takes the spare part back if the guest comes to need it.
static struct region *replace_scratch(struct lane *lane, uint32_t depth, uint64_t size,
                                      struct failure *failure)
{
    struct region *old = lane->scratch[depth];
    uint64_t doubled = old ? 2 * (uint64_t)scratch_size(lane->mailbox, depth) : 0;
    lane->scratch[depth] = NULL;
    if (old && !unmap_in_both(lane, unlist(lane->calls, old->data), failure))
        return NULL;
    for (uint64_t spare = doubled > size ? doubled - size : 0;; spare /= 4) {
        spare -= spare % GUEST_PAGE_SIZE;
        lane->scratch[depth] = create(lane, depth, size, spare, failure);
        if (lane->scratch[depth] || spare == 0 || failure->kind == PNACL_ERROR_ENDED)
            return lane->scratch[depth];
    }
}

struct region *region_reserve(struct lane *lane, uint32_t depth, uint64_t size,
                              struct failure *failure)
{
    assert(depth < CALL_SCRATCH_COUNT);
    struct region *scratch = lane->scratch[depth];
    if (scratch && size <= scratch->size && scratch_claim(lane->mailbox, depth, (uint32_t)size))
        return scratch;
    return replace_scratch(lane, depth, size, failure);
}

static bool holds(uint64_t start, uint64_t length, uint64_t address, uint64_t size)
{
    return address >= start && address - start < length && size <= length - (address - start);
}

// A newer region may lie where the sandbox has trimmed a scratch, so the first match is the one.
struct region *region_hold(struct calls *calls, uint64_t address, uint64_t size)
{
    pthread_mutex_lock(&calls->lock);
    struct region *region = calls->regions;
    while (region && !holds(region->address, region->size, address, size))
        region = region->next;
    if (region)
        region->references++;
    pthread_mutex_unlock(&calls->lock);
    return region;
}

uint32_t region_address_of(struct calls *calls, const void *data, size_t size)
{
    uint32_t address = 0;
    pthread_mutex_lock(&calls->lock);
    for (struct region *region = calls->regions; region; region = region->next)
        if (holds((uintptr_t)region->data, region->size, (uintptr_t)data, size))
            address = region->address + (uint32_t)((const uint8_t *)data - region->data);
    pthread_mutex_unlock(&calls->lock);
    return address;
}

char *region_copy_string(struct calls *calls, uint64_t address)
{
    struct region *region = region_hold(calls, address, 1);
    if (!region) {
        errno = EFAULT;
        return NULL;
    }
    size_t offset = (size_t)(address - region->address), room = region->size - offset;
    const char *text = (const char *)region->data + offset;
    size_t length = strnlen(text, room);
    char *copy = length < room ? strndup(text, length) : NULL;
    region_release(calls, region);
    errno = length < room ? ENOMEM : EFAULT;
    return copy;
}

bool regions_unmap_abandoned(struct lane *lane, struct failure *failure)
{
    struct calls *calls = lane->calls;
    while (calls->abandoned) {
        pthread_mutex_lock(&calls->lock);
        struct region *region = calls->abandoned;
        if (region)
            calls->abandoned = region->next;
        pthread_mutex_unlock(&calls->lock);
        if (region && !unmap_in_both(lane, region, failure))
            return false;
    }
    return true;
}

void *shared_buffer_create(struct calls *calls, size_t size, double seconds,
                           struct failure *failure)
{
    struct visit visit;
    if (!lane_enter(calls, seconds, &visit, failure))
        return NULL;
    struct region *region = NULL;
    if (regions_unmap_abandoned(visit.lane, failure))
        region = create(visit.lane, CALL_NOT_SCRATCH, size, 0, failure);
    lane_leave(&visit);
    return region ? region->data : NULL;
}

void shared_buffer_free(struct calls *calls, void *buffer, double seconds)
{
    struct region *region = unlist(calls, buffer);
    if (!region)
        return;
    pthread_mutex_lock(&calls->lock);
    region->next = calls->abandoned;
    calls->abandoned = region;
    pthread_mutex_unlock(&calls->lock);

    struct failure ignored = {0};
    struct visit visit;
    if (lane_enter(calls, seconds, &visit, &ignored)) {
        regions_unmap_abandoned(visit.lane, &ignored);
        lane_leave(&visit);
    }
}

static void release_list(struct calls *calls, struct region *region)
{
    for (struct region *next; region; region = next) {
        next = region->next;
        region_release(calls, region);
    }
}

void regions_free(struct calls *calls)
{
    release_list(calls, calls->regions);
    release_list(calls, calls->abandoned);
}
