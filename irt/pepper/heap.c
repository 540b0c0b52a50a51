#include "irt/pepper/heap.h"

#include "irt/pepper/objects.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/traps.h"

#include <string.h>

// Small blocks come in powers of two. A larger one has a mapping to itself.
#define SMALLEST_BLOCK 16U
#define BLOCK_SIZES 12
#define LARGEST_BLOCK (SMALLEST_BLOCK << (BLOCK_SIZES - 1))

static struct free_blocks {
    uint32_t *addresses;
    size_t count, capacity;
} free_blocks[BLOCK_SIZES];

static unsigned size_index(uint32_t size)
{
    unsigned index = 0;
    while (SMALLEST_BLOCK << index < size)
        index++;
    return index;
}

static void add_block(struct free_blocks *list, uint32_t address)
{
    list->addresses =
        record_make_room(list->addresses, list->count, &list->capacity, sizeof address);
    list->addresses[list->count++] = address;
}

uint32_t heap_allocate(uint32_t size)
{
    if (size > LARGEST_BLOCK)
        return memory_allocate(size);
    unsigned index = size_index(size);
    struct free_blocks *list = &free_blocks[index];
    if (!list->count) {
        uint32_t page = memory_allocate(GUEST_PAGE_SIZE);
        if (!page)
            return 0;
        for (uint32_t offset = 0; offset < GUEST_PAGE_SIZE; offset += SMALLEST_BLOCK << index)
            add_block(list, page + offset);
    }
    uint32_t address = list->addresses[--list->count];
    memset(must_write(address, size), 0, size);
    return address;
}

void heap_free(uint32_t address, uint32_t size)
{
    if (address && size > LARGEST_BLOCK)
        memory_unmap(address, size);
    else if (address)
        add_block(&free_blocks[size_index(size)], address);
}

uint32_t heap_must_allocate(uint32_t size)
{
    uint32_t address = heap_allocate(size);
    if (!address)
        end_with_message(SANDBOX_FAILED, "Pepper's tables do not fit in the module's memory");
    return address;
}

static _Noreturn void trap_at(uint32_t address)
{
    trap_with_detail(TRAP_MEMORY_ACCESS, "address 0x%08x, in a Pepper call", address);
}

const void *must_read(uint32_t address, uint64_t size)
{
    const void *memory = guest_readable(address, size);
    if (!memory)
        trap_at(address);
    return memory;
}

void *must_write(uint32_t address, uint64_t size)
{
    void *memory = guest_writable(address, size);
    if (!memory)
        trap_at(address);
    return memory;
}

void copy_from_guest(uint32_t address, void *to, size_t size)
{
    memcpy(to, must_read(address, size), size);
}

void copy_to_guest(uint32_t address, const void *from, size_t size)
{
    memcpy(must_write(address, size), from, size);
}
