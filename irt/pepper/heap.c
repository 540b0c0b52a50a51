#include "irt/pepper/heap.h"

#include "irt/pepper/records.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/traps.h"

#include <string.h>

// Small blocks come in powers of two. A larger one has a mapping to itself.
#define SMALLEST_BLOCK 16U
#define BLOCK_SIZES 12
#define LARGEST_BLOCK (SMALLEST_BLOCK << (BLOCK_SIZES - 1))

static struct free_blocks {
    guest_address *addresses;
    size_t count, capacity;
} free_blocks[BLOCK_SIZES];

static unsigned size_index(uint32_t size)
{
    unsigned index = 0;
    while (SMALLEST_BLOCK << index < size)
        index++;
    return index;
}

static void add_block(struct free_blocks *list, guest_address address)
{
    list->addresses =
        record_make_room(list->addresses, list->count, &list->capacity, sizeof address);
    list->addresses[list->count++] = address;
}

guest_address heap_allocate(uint32_t size)
{
    if (size > LARGEST_BLOCK)
        return memory_allocate(size);
    unsigned index = size_index(size);
    struct free_blocks *list = &free_blocks[index];
    if (!list->count) {
        guest_address page = memory_allocate(GUEST_PAGE_SIZE);
        if (!page)
            return 0;
        for (uint32_t offset = 0; offset < GUEST_PAGE_SIZE; offset += SMALLEST_BLOCK << index)
            add_block(list, page + offset);
    }
    guest_address address = list->addresses[--list->count];
    memset(must_write(address, size), 0, size);
    return address;
}

void heap_free(guest_address address, uint32_t size)
{
    if (!address)
        return;
    if (size > LARGEST_BLOCK)
        memory_unmap(address, size);
    else
        add_block(&free_blocks[size_index(size)], address);
}

guest_address heap_must_allocate(uint32_t size)
{
    guest_address address = heap_allocate(size);
    if (!address)
        end_with_message(SANDBOX_FAILED, "Pepper's tables do not fit in the module's memory");
    return address;
}

static _Noreturn void trap_at(guest_address address)
{
    trap_with_detail(TRAP_MEMORY_ACCESS, "address 0x%08x, in a Pepper call", address);
}

const void *must_read(guest_address address, uint64_t size)
{
    const void *memory = guest_readable(address, size);
    if (!memory)
        trap_at(address);
    return memory;
}

void *must_write(guest_address address, uint64_t size)
{
    void *memory = guest_writable(address, size);
    if (!memory)
        trap_at(address);
    return memory;
}

uint32_t must_measure(guest_address string, uint32_t limit)
{
    uint32_t length = 0;
    while (length < limit && *(const char *)must_read(string + length, 1))
        length++;
    return length;
}

void *copy_from_guest(guest_address address, void *to, size_t size)
{
    return memcpy(to, must_read(address, size), size);
}

void copy_to_guest(guest_address address, const void *from, size_t size)
{
    memcpy(must_write(address, size), from, size);
}
