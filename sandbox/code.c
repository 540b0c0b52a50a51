// The checks here turn a damaged image into a message. They are no defence: an image is machine
// code, and only the filter holds it.
#include "sandbox/code.h"

#include "protocol/cpu.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/processor.h"

#include <string.h>

static struct bytes image;

static void require(bool condition, const char *complaint)
{
    if (!condition)
        end_with_message(SANDBOX_BAD_IMAGE, "the image %s", complaint);
}

const struct image_header *code_header(void)
{
    return (const struct image_header *)image.data;
}

struct bytes code_bytes(struct image_range range)
{
    require((uint64_t)range.offset + range.size <= image.size, "refers to bytes past its end");
    return (struct bytes){image.data + range.offset, range.size};
}

// All tables are of 32-bit fields.
static struct bytes table_at(struct image_range range)
{
    require(range.offset % sizeof(uint32_t) == 0, "has a misaligned table");
    return code_bytes(range);
}

uint32_t *code_counter(uint32_t function)
{
    return (uint32_t *)(void *)image.data - 1 - function;
}

// Moves the image to just above its counters. perf looks for a map of names only if it believes the
// memory to be anonymous, and it hears of mmap but not of mremap.
static void *move_above_counters(void *start, size_t size)
{
    const struct image_header *header = start;
    size_t below =
        (size_t)align_up(header->function_count * (uint64_t)sizeof(uint32_t), GUEST_PAGE_SIZE);
    uint8_t *area =
        mmap(NULL, below + size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED || mprotect(area, below, PROT_READ | PROT_WRITE) != 0)
        return MAP_FAILED;
    return mremap(start, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, area + below);
}

static void map_image(void)
{
    AUTO_CLOSE int descriptor = SANDBOX_IMAGE_DESCRIPTOR;
    off_t size = lseek(descriptor, 0, SEEK_END);
    require(size >= (off_t)sizeof(struct image_header), "is cut short");
    require(size <= IMAGE_SIZE_LIMIT, "is too large");
    void *start = mmap(NULL, (size_t)size, PROT_READ | PROT_EXEC, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED)
        end_with_errno("map the code");
    image = (struct bytes){start, (size_t)size};
}

static void check_header(const struct image_header *header)
{
    require(header->code_version == IMAGE_CODE_VERSION, "is for another version of the runtime");
    require(header->target == cpu_host_target(), "is for another kind of processor");
    require(header->size <= image.size, "is cut short");
    require(table_at(header->routines).size / sizeof(struct image_routine) >=
                header->function_count,
            "lacks some of its functions");
    uint64_t functions_end =
        GUEST_FUNCTION_BASE + (uint64_t)header->function_count * GUEST_FUNCTION_STRIDE;
    require(header->data_start >= functions_end && header->data_start % GUEST_PAGE_SIZE == 0 &&
                header->data_start <= header->data_end,
            "has its globals at an impossible address");
}

static void load_globals(const struct image_header *header)
{
    uint32_t size = header->data_end - header->data_start;
    if (header->data_end > GUEST_MEMORY_END - GUEST_PAGE_SIZE)
        end_with_message(SANDBOX_REFUSED, "its globals do not fit in guest memory");
    if (size > 0 && !memory_allocate_at(header->data_start, size))
        end_with_message(SANDBOX_REFUSED, "its %u KiB of globals do not fit in the memory limit",
                         size / KIB);

    struct bytes table = table_at(header->segments);
    const struct image_segment *segments = (const struct image_segment *)table.data;
    for (size_t index = 0; index < table.size / sizeof *segments; index++) {
        struct bytes bytes = code_bytes(segments[index].bytes);
        require(guest_write(segments[index].address, bytes.data, bytes.size),
                "has data outside its globals");
    }
}

void code_start(void)
{
    map_image();
    check_header(code_header());
    image.data = move_above_counters((void *)image.data, image.size);
    if (image.data == MAP_FAILED)
        end_with_errno("map the code");
    note_code_address(image.data);
    memory_start(code_header()->data_start);
    load_globals(code_header());
}

static const void *routine_code(const struct image_routine *routine)
{
    uint32_t offset = __atomic_load_n(&routine->code, __ATOMIC_ACQUIRE);
    return code_bytes((struct image_range){offset, 1}).data;
}

bool code_find_callable(uint32_t pointer, struct callable *callable)
{
    const struct image_header *header = code_header();
    const struct image_routine *routines = (const void *)(image.data + header->routines.offset);
    uint32_t function = (pointer - GUEST_FUNCTION_BASE) / GUEST_FUNCTION_STRIDE;
    if (pointer % GUEST_FUNCTION_STRIDE != 0 || function >= header->function_count ||
        routines[function].adapter == 0)
        return false;
    require(routines[function].adapter < header->routines.size / sizeof *routines,
            "lacks some of its adapters");
    callable->code = routine_code(&routines[function]);
    callable->adapter = (guest_adapter *)routine_code(&routines[routines[function].adapter]);
    return true;
}

const struct image_unit *code_next_unit(const struct image_unit *previous)
{
    uint32_t offset = previous ? previous->next : code_header()->first_unit;
    uint64_t end = __atomic_load_n(&code_header()->size, __ATOMIC_ACQUIRE);
    if (offset == 0 || (uint64_t)offset + sizeof *previous > end)
        return NULL;
    const struct image_unit *unit =
        (const void *)table_at((struct image_range){offset, sizeof *unit}).data;
    return !previous || unit > previous ? unit : NULL;
}

const struct image_unit *code_find_unit(uintptr_t address, uint32_t *routine)
{
    uintptr_t offset = address - (uintptr_t)image.data;
    if (offset >= image.size)
        return NULL;
    for (const struct image_unit *unit = NULL; (unit = code_next_unit(unit));) {
        struct bytes table = table_at(unit->symbols);
        const struct image_symbol *symbols = (const struct image_symbol *)table.data;
        for (size_t index = 0; index < table.size / sizeof *symbols; index++) {
            if (offset - symbols[index].code.offset < symbols[index].code.size) {
                *routine = symbols[index].routine;
                return unit;
            }
        }
    }
    return NULL;
}

const char *code_function_name(uint32_t function)
{
    struct bytes table = table_at(code_header()->names);
    const uint32_t *names = (const uint32_t *)table.data;
    if (function >= table.size / sizeof *names || names[function] == 0)
        return "";
    const uint8_t *name = code_bytes((struct image_range){names[function], 1}).data;
    require(memchr(name, 0, image.size - names[function]), "has a name with no end");
    return (const char *)name;
}
