#include "runtime/module/live_code.h"

#include "runtime/memory_file.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static bool is_missing(const struct image *image, uint32_t routine)
{
    const struct image_progress *progress = image_progress(image, routine);
    return progress->tier == IMAGE_NOT_COMPILED && progress->instruction_count > 0;
}

// The file is sparse. It is mapped for writing before the seal that lets nobody else do so.
bool live_code_open(struct live_code *code, struct bytes image, size_t room, int *descriptor,
                    struct error *error)
{
    size_t capacity = room < IMAGE_SIZE_LIMIT - image.size ? image.size + room : IMAGE_SIZE_LIMIT;
    AUTO_CLOSE int file = memory_file_create("pnacl-code");
    if (file < 0 || !write_all(file, image.data, image.size) ||
        ftruncate(file, (off_t)capacity) != 0)
        return FAIL_ERRNO(error, "cannot hold the code");
    void *memory = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot hold the code");
    *code = (struct live_code){.capacity = capacity};
    if (!image_writer_open(&code->writer, memory, capacity, error))
        return false;
    if (!image_may_grow(&code->writer.image))
        return FAIL(error, "the image is not one that can grow");
    if (!memory_file_freeze(file))
        return FAIL_ERRNO(error, "cannot seal the code");
    for (uint32_t routine = 0; routine < code->writer.image.routine_count; routine++)
        code->missing_count += is_missing(&code->writer.image, routine);
    *descriptor = take_descriptor(&file);
    return true;
}

void live_code_close(struct live_code *code)
{
    if (code->writer.bytes)
        munmap(code->writer.bytes, code->capacity);
}

static void publish(struct live_code *code, const struct checked_unit *unit,
                    struct code_listener listener)
{
    const struct image *image = &code->writer.image;
    for (uint32_t index = 0; index < unit->symbol_count; index++) {
        struct image_symbol symbol = unit->symbols[index];
        if (!image_would_gain(image, unit, symbol))
            continue;
        bool was_missing = is_missing(image, symbol.routine);
        image_publish_symbol(&code->writer, unit, symbol);
        if (was_missing) {
            code->missing_count--;
            syscall(SYS_futex, &image_progress(image, symbol.routine)->tier, FUTEX_WAKE, INT_MAX);
        }
        listener.note(listener.context, unit, symbol.routine);
    }
}

bool live_code_install(struct live_code *code, const struct jit_delivery *delivery, int source,
                       struct code_listener listener, struct error *error)
{
    if (delivery->size > code->capacity)
        return FAIL(error, "its code is larger than the limit of %zu MiB", code->capacity / MIB);
    AUTO_FREE uint8_t *copy = malloc(delivery->size);
    if (!copy)
        return FAIL_ERRNO(error, "cannot hold the code");
    struct checked_unit delivered, unit;
    if (pread(source, copy, delivery->size, delivery->offset) != (ssize_t)delivery->size ||
        !image_check_unit((struct bytes){copy, delivery->size}, &delivered))
        return FAIL(error, "the loader made a malformed unit of code");
    if (!image_append_unit(&code->writer, &delivered, &unit, error) ||
        !image_bind_unit(&code->writer, &unit, error))
        return false;
    char *start = (char *)code->writer.bytes + unit.offset;
    __builtin___clear_cache(start, start + unit.header.size);
    publish(code, &unit, listener);
    return true;
}
