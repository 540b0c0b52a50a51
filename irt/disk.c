#include "irt/disk.h"

#include "sandbox/broker.h"
#include "sandbox/control.h"

#include <pthread.h>

#define ALLOWANCE (32 * (int64_t)KIB)
#define BLOCK_SIZE 512U // the unit of a status's blocks

bool disk_is_limited(void)
{
    return control_settings()->write_limit != SANDBOX_UNLIMITED;
}

void disk_count(uint64_t taken, uint64_t charged)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int64_t unpaid; // negative while writes over old data have paid for more than they took
    if (!disk_is_limited() || taken == charged)
        return;
    pthread_mutex_lock(&lock);
    if (__builtin_add_overflow(unpaid, (int64_t)taken - (int64_t)charged, &unpaid))
        unpaid = 0;
    int64_t due = unpaid > ALLOWANCE ? unpaid - ALLOWANCE : 0;
    unpaid -= due;
    pthread_mutex_unlock(&lock);
    if (!charge_write_if_room((uint64_t)due))
        end_at_write_limit();
}

uint64_t disk_of_file(int descriptor)
{
    struct broker_stat stat;
    if (!disk_is_limited() || stat_descriptor(descriptor, &stat) != 0)
        return 0;
    // The count of blocks stops at a terabyte. From there on the size stands in for it.
    return stat.blocks == INT32_MAX ? (uint64_t)stat.size : (uint64_t)stat.blocks * BLOCK_SIZE;
}

// Growth past a block at each end, and one for the file's index, is somebody else's writing.
uint64_t disk_growth(int descriptor, uint64_t before, uint64_t size)
{
    struct broker_stat stat;
    uint64_t after = disk_of_file(descriptor);
    if (after <= before)
        return 0;
    uint64_t growth = after - before;
    if (growth <= size + 4 * (uint64_t)KIB || stat_descriptor(descriptor, &stat) != 0)
        return growth;
    uint64_t most = size + 3 * (uint64_t)stat.block_size;
    return growth < most ? growth : most;
}
