#include "runtime/module/live_code.h"

#include "base/file.h"
#include "protocol/image.h"
#include "runtime/memory_file.h"

#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

// The file is sparse. It is mapped for writing before the seal that lets nobody else do so.
bool live_code_open(struct live_code *code, struct bytes image, size_t room, int *descriptor,
                    struct error *error)
{
    size_t capacity = room < IMAGE_SIZE_LIMIT - image.size ? image.size + room : IMAGE_SIZE_LIMIT;
    AUTO_CLOSE int file = memory_file_create("pnacl-code");
    void *memory = MAP_FAILED;
    if (file >= 0 && write_all(file, image.data, image.size) &&
        ftruncate(file, (off_t)capacity) == 0)
        memory = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory != MAP_FAILED)
        *code = (struct live_code){memory, image.size, capacity};
    if (memory == MAP_FAILED || !memory_file_freeze(file))
        return FAIL_ERRNO(error, "cannot hold the code");
    *descriptor = take_descriptor(&file);
    return true;
}

void live_code_close(struct live_code *code)
{
    if (code->memory)
        munmap(code->memory, code->capacity);
}

static bool is_well_formed(const struct live_code *code, const struct jit_update *update)
{
    if (update->size < code->size || update->patch_count > JIT_PATCH_LIMIT)
        return false;
    for (uint32_t i = 0; i < update->patch_count; i++) {
        uint64_t offset = update->patches[i].offset;
        if (offset % sizeof(uint64_t) != 0 || offset < sizeof(struct image_header) ||
            offset + sizeof(uint64_t) > update->size)
            return false;
    }
    return true;
}

static void make_executable(uint8_t *start, size_t size)
{
    __builtin___clear_cache((char *)start, (char *)start + size);
}

bool live_code_update(struct live_code *code, const struct jit_update *update, int source,
                      struct error *error)
{
    if (update->size > code->capacity)
        return FAIL(error, "its code is larger than the JIT's limit of %zu MiB",
                    code->capacity / MIB);
    uint8_t *end = code->memory + code->size;
    size_t added = update->size - code->size;
    if (!is_well_formed(code, update) ||
        pread(source, end, added, (off_t)code->size) != (ssize_t)added)
        return FAIL(error, "the loader sent a malformed update");
    make_executable(end, added);
    code->size = update->size;
    __atomic_store_n(&((struct image_header *)(void *)code->memory)->size, update->size,
                     __ATOMIC_RELEASE);

    void *place = NULL;
    for (uint32_t i = 0; i < update->patch_count; i++) {
        place = code->memory + update->patches[i].offset;
        __atomic_store_n((uint64_t *)place, update->patches[i].value, __ATOMIC_RELEASE);
        make_executable(place, sizeof(uint64_t));
    }
    if (place)
        syscall(SYS_futex, place, FUTEX_WAKE, INT_MAX);
    return true;
}
