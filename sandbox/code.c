// The checks here turn a damaged image into a message. They are no defence: an image is machine
// code, and only the filter holds it.
#include "sandbox/code.h"

#include "protocol/cpu.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/processor.h"

static struct image image;

static void require(bool condition, const char *complaint)
{
    if (!condition)
        end_with_message(SANDBOX_BAD_IMAGE, "the image %s", complaint);
}

const struct image *code_image(void)
{
    return &image;
}

const void *code_at(uint32_t offset)
{
    require(offset < image.bytes.size, "refers to bytes past its end");
    return image.bytes.data + offset;
}

static void *map_or_end(void *address, size_t size, int protection, int flags, int file,
                        uint32_t offset)
{
    void *start = mmap(address, size, protection, flags, file, offset);
    if (start == MAP_FAILED)
        end_with_errno("map the code");
    return start;
}

// mprotect would do, but for perf. That looks for a map of names only if it believes the code to be
// in anonymous memory, and it hears of mmap and mprotect, but not of mremap.
static void make_code_executable(int file)
{
    uint32_t offset = image.header.thunks;
    size_t size = image.bytes.size - offset;
    void *place = (uint8_t *)image.bytes.data + offset;
    require(offset % (uint32_t)getpagesize() == 0, "has its code in the middle of a page");
    // gdb can write its breakpoints only into a private copy.
    int sharing = control_settings()->is_debugged ? MAP_PRIVATE : MAP_SHARED;
    void *code = map_or_end(NULL, size, PROT_READ | PROT_EXEC, sharing, file, offset);
    map_or_end(place, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (mremap(code, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED)
        end_with_errno("map the code");
}

static void map_image(void)
{
    AUTO_CLOSE int file = SANDBOX_IMAGE_DESCRIPTOR;
    off_t size = lseek(file, 0, SEEK_END);
    require(size > 0, "is cut short");
    require(size <= IMAGE_SIZE_LIMIT, "is too large");
    uintptr_t address =
        control_settings()->is_debugged ? SANDBOX_DEBUGGED_CODE_ADDRESS : IMAGE_ADDRESS;
    int flags = address ? MAP_SHARED | MAP_FIXED_NOREPLACE : MAP_SHARED;
    const uint8_t *start = map_or_end((void *)address, (size_t)size, PROT_READ, flags, file, 0);
    struct error error;
    if (!image_open(&image, (struct bytes){start, (size_t)size}, &error))
        end_with_message(SANDBOX_BAD_IMAGE, "%s", error.message);
    require(image.header.target == cpu_host_target(), "is for another kind of processor");
    make_code_executable(file);
}

static void load_globals(const struct image_header *header)
{
    uint32_t size = header->data_end - header->data_start;
    if (header->data_end > GUEST_MEMORY_END - GUEST_PAGE_SIZE)
        end_with_message(SANDBOX_REFUSED, "its globals do not fit in guest memory");
    if (size > 0 && !memory_allocate_at(header->data_start, size))
        end_without_memory("its globals");

    const struct image_segment *segments = image_bytes_at(&image, header->segments);
    for (size_t index = 0; index < header->segments.size / sizeof *segments; index++) {
        struct image_segment segment = segments[index];
        const void *bytes = image_bytes_at(&image, segment.bytes);
        require(bytes != NULL, "refers to bytes past its end");
        require(guest_write(segment.address, bytes, segment.bytes.size),
                "has data outside its globals");
    }
}

void code_start(void)
{
    map_image();
    note_code_address(image.bytes.data);
    memory_start(image.header.data_start);
    load_globals(&image.header);
}

static const void *code_of(const struct image_routine *routine)
{
    return code_at(__atomic_load_n(&routine->code, __ATOMIC_ACQUIRE));
}

bool code_find_callable(uint32_t pointer, struct callable *callable)
{
    uint32_t number = (pointer - GUEST_FUNCTION_BASE) / GUEST_FUNCTION_STRIDE;
    if (pointer % GUEST_FUNCTION_STRIDE != 0 || number >= image.header.function_count)
        return false;
    const struct image_routine *function = image_routine(&image, number);
    if (function->adapter == 0)
        return false;
    const struct image_routine *adapter = image_routine(&image, function->adapter);
    require(adapter != NULL, "lacks some of its adapters");
    callable->code = code_of(function);
    callable->adapter = (guest_adapter *)code_of(adapter);
    return true;
}

bool code_find_routine(uintptr_t address, struct checked_unit *unit, uint32_t *routine)
{
    return image_find_code(&image, address - (uintptr_t)image.bytes.data, unit, routine);
}
