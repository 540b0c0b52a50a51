#include "sandbox/processor.h"

#ifdef __arm__

#include "sandbox/code.h"
#include "sandbox/memory.h"
#include "sandbox/traps.h"

#include <string.h>
#include <ucontext.h>

#define INDEX_ENTRY_SIZE 8
#define THUMB_STATE 0x20
#define PUSH 0xe92d // the upper half of an instruction, in either state
#define SHORT_PUSH 0xb400
#define SHORT_PUSH_MASK 0xfe00

SUPPORT_ARMV7_HELPERS(DECLARE_HELPER)

// The C library's memmove and memset have no unwind tables, so a fault inside them would have no
// backtrace. These find the bad page first.
static void require_pages(const void *start, size_t size, bool writing)
{
    uint32_t address = (uintptr_t)start, end = address + size;
    for (; address < end; address = (address | (GUEST_PAGE_SIZE - 1)) + 1)
        if (!(writing ? guest_writable(address, 1) : guest_readable(address, 1)))
            trap_at_address(address);
}

// LLVM calls them for its own data on the native stack too.
static void check_range(const void *start, size_t size, bool writing)
{
    if ((uintptr_t)start < GUEST_MEMORY_END)
        require_pages(start, size, writing);
}

static void *checked_memmove(void *to, const void *from, size_t size)
{
    check_range(from, size, false);
    check_range(to, size, true);
    return memmove(to, from, size);
}

static void *checked_memset(void *to, int byte, size_t size)
{
    check_range(to, size, true);
    return memset(to, byte, size);
}

bool processor_adopt_thread(struct guest_thread_state *state)
{
    uint64_t *helper = &state->calls[SUPPORT_FIRST_HELPER];
    SUPPORT_ARMV7_HELPERS(STORE_HELPER)
    state->calls[SUPPORT_MEMMOVE] = (uintptr_t)checked_memmove;
    state->calls[SUPPORT_MEMSET] = (uintptr_t)checked_memset;
    __asm__ volatile("mcr p15, 0, %0, c13, c0, 2" : : "r"(state));
    return true;
}

static bool is_at_push(const mcontext_t *machine)
{
    const uint16_t *halves = (const uint16_t *)machine->arm_pc;
    if (!(machine->arm_cpsr & THUMB_STATE))
        return halves[1] == PUSH;
    return halves[0] == PUSH || (halves[0] & SHORT_PUSH_MASK) == SHORT_PUSH;
}

// The unwinder takes every address for a return address. And the tables describe a function only
// after its prologue, so if the stack overflowed in the push that begins one, start from its
// caller.
void processor_note_fault(void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    if (is_at_push(machine))
        machine->arm_pc = machine->arm_lr;
    else
        machine->arm_pc += 2;
}

// Replaces the C library's, through which libgcc finds the table for an address.
const void *find_unwind_index(uintptr_t address, int *count) __asm__("__gnu_Unwind_Find_exidx");

const void *find_unwind_index(uintptr_t address, int *count)
{
    extern const uint8_t own_start[] __asm__("__exidx_start"), own_end[] __asm__("__exidx_end");
    struct bytes table = {own_start, (size_t)(own_end - own_start)};
    struct checked_unit unit;
    if (code_find_routine(address, &unit, &(uint32_t){0}))
        table = unit.unwind_table;
    *count = (int)(table.size / INDEX_ENTRY_SIZE);
    return table.data;
}

#endif
