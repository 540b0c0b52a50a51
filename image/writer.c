#include "image/writer.h"

#include "image/fixup.h"
#include "image/stubs.h"

#include <assert.h>
#include <string.h>

enum {
    LARGEST_ALIGNMENT = 4096
};

static struct image_header *stored_header(const struct image_writer *writer)
{
    return (struct image_header *)(void *)writer->bytes;
}

// The reader has found these places, and the writer's memory is the same but writable.
static struct image_routine *routine_of(const struct image_writer *writer, uint32_t routine)
{
    assert(routine < writer->image.routine_count);
    return (struct image_routine *)image_routine(&writer->image, routine);
}

static struct image_progress *progress_of(const struct image_writer *writer, uint32_t routine)
{
    assert(routine < writer->image.routine_count && image_may_grow(&writer->image));
    return (struct image_progress *)image_progress(&writer->image, routine);
}

bool image_writer_open(struct image_writer *writer, uint8_t *memory, size_t capacity,
                       struct error *error)
{
    writer->bytes = memory;
    capacity = capacity < IMAGE_SIZE_LIMIT ? capacity : IMAGE_SIZE_LIMIT;
    if (!image_open(&writer->image, (struct bytes){memory, capacity}, error))
        return false;
    const struct image_header *header = &writer->image.header;
    if (!image_may_grow(&writer->image))
        return true;
    // Publishing writes to these tables, and must not change the header's size by that.
    if (header->routines.offset < sizeof *header || header->progress.offset < sizeof *header)
        return FAIL(error, "the image has a misplaced table");
    if (!image_target_has_jit(header->target))
        return FAIL(error, "the image is for a processor that has no JIT");
    return true;
}

static uint32_t alignment_of(const struct checked_unit *unit)
{
    uint32_t alignment = IMAGE_UNIT_ALIGNMENT;
    while (alignment < unit->header.alignment && alignment < LARGEST_ALIGNMENT)
        alignment *= 2;
    return alignment;
}

size_t image_room_for_unit(const struct checked_unit *unit)
{
    return (size_t)unit->header.size + alignment_of(unit);
}

bool image_append_unit(struct image_writer *writer, const struct checked_unit *unit,
                       struct checked_unit *appended, struct error *error)
{
    struct image_unit header = unit->header;
    header.older_loop_entry = 0;
    if (!image_may_grow(&writer->image) && header.fixups.offset > 0) {
        header.size = (uint32_t)align_up(header.fixups.offset, IMAGE_UNIT_ALIGNMENT);
        header.fixups = (struct image_range){0};
    }
    uint32_t end = image_size(&writer->image), start = (uint32_t)align_up(end, alignment_of(unit));
    if ((uint64_t)start + header.size > writer->image.bytes.size)
        return FAIL(error, "its code is larger than the limit of %zu MiB",
                    writer->image.bytes.size / MIB);
    if (start > end)
        memcpy(writer->bytes + end, &(struct image_unit){.size = start - end}, sizeof header);
    memcpy(writer->bytes + start, unit->bytes, header.size);
    memcpy(writer->bytes + start, &header, sizeof header);
    if (!image_check_unit((struct bytes){writer->bytes + start, header.size}, appended))
        return FAIL(error, "the loader made a malformed unit of code");
    appended->offset = start;
    appended->fixups = unit->fixups;
    appended->fixup_count = unit->fixup_count;
    __atomic_store_n(&stored_header(writer)->size, start + header.size, __ATOMIC_RELEASE);
    return true;
}

// Code that will not be replaced is called directly, and any other through its stub.
static uint32_t locate_routine(const struct image_writer *writer, uint32_t routine)
{
    if (image_may_grow(&writer->image) && progress_of(writer, routine)->tier != IMAGE_OPTIMISED)
        return stub_offset(&writer->image.header, routine);
    return routine_of(writer, routine)->code;
}

static bool find_destination(const struct image_writer *writer, const struct checked_unit *unit,
                             struct image_fixup fixup, int64_t *destination)
{
    uint32_t index = (uint32_t)fixup.which;
    if (fixup.destination == FIXUP_TO_IMAGE)
        *destination = fixup.which;
    else if (fixup.destination == FIXUP_TO_UNIT)
        *destination = (int64_t)unit->offset + fixup.which;
    else if (fixup.destination == FIXUP_TO_ROUTINE && index < writer->image.routine_count)
        *destination = locate_routine(writer, index);
    else if (fixup.destination == FIXUP_TO_THUNK && index < SUPPORT_CALL_COUNT)
        *destination = thunk_offset(&writer->image.header, index);
    else
        return false;
    return true;
}

bool image_bind_unit(struct image_writer *writer, const struct checked_unit *unit,
                     struct error *error)
{
    for (uint32_t index = 0; index < unit->fixup_count; index++) {
        struct image_fixup fixup = unit->fixups[index];
        int64_t destination;
        if (fixup.place < sizeof unit->header ||
            fixup.place > unit->header.size - sizeof(uint32_t) ||
            fixup.encoding >= FIXUP_ENCODING_COUNT ||
            !find_destination(writer, unit, fixup, &destination))
            return FAIL(error, "the loader made a malformed fixup");
        if (!fixup_apply(fixup.encoding, writer->bytes, unit->offset + fixup.place, destination))
            return FAIL(error, "the code is too large for this target's branches to span it");
    }
    return true;
}

bool image_would_gain(const struct image *image, const struct checked_unit *unit,
                      struct image_symbol symbol)
{
    const struct image_unit *header = &unit->header;
    if (symbol.routine >= image->routine_count || symbol.code.offset >= header->size ||
        header->tier < IMAGE_BASELINE || header->tier > IMAGE_OPTIMISED)
        return false;
    if (!image_may_grow(image))
        return symbol.is_entry;
    if (header->loop_block)
        return unit->symbol_count == 1 &&
               !image_find_loop_entry(image, symbol.routine, header->loop_block);
    return symbol.is_entry && header->tier > image_progress(image, symbol.routine)->tier;
}

// protocol/jit.h explains the order of these stores.
void image_publish_symbol(struct image_writer *writer, const struct checked_unit *unit,
                          struct image_symbol symbol)
{
    uint32_t code = unit->offset + symbol.code.offset;
    if (!image_may_grow(&writer->image)) {
        routine_of(writer, symbol.routine)->code = code;
        return;
    }
    struct image_progress *progress = progress_of(writer, symbol.routine);
    if (unit->header.loop_block) {
        struct image_unit *header = (void *)(writer->bytes + unit->offset);
        header->older_loop_entry = progress->loop_entry;
        __atomic_store_n(&progress->loop_entry, unit->offset, __ATOMIC_RELEASE);
        return;
    }
    stub_redirect(&writer->image.header, writer->bytes, symbol.routine, code);
    __atomic_store_n(&routine_of(writer, symbol.routine)->code, code, __ATOMIC_RELEASE);
    __atomic_store_n(&progress->tier, unit->header.tier, __ATOMIC_RELEASE);
}

// Merging -----------------------------------------------------------------------------------------

static void remove_all_units(struct image_writer *writer)
{
    const struct image_header *header = &writer->image.header;
    stored_header(writer)->size = header->first_unit;
    for (uint32_t routine = 0; routine < writer->image.routine_count; routine++) {
        stub_write(header, writer->bytes, routine);
        routine_of(writer, routine)->code = stub_offset(header, routine);
        progress_of(writer, routine)->tier = IMAGE_NOT_COMPILED;
        progress_of(writer, routine)->loop_entry = 0;
    }
}

// No call is under way in a new image, so a loop entry is of use only beside baseline code.
static bool is_worth_keeping(const struct image *image, const struct checked_unit *unit)
{
    for (uint32_t index = 0; index < unit->symbol_count; index++)
        if (image_would_gain(image, unit, unit->symbols[index]) &&
            image_progress(image, unit->symbols[index].routine)->tier != IMAGE_OPTIMISED)
            return true;
    return false;
}

static bool take_units(struct image_writer *writer, const struct image *source,
                       bool only_optimised_routines, struct error *error)
{
    for (struct checked_unit unit = {0}, copy; image_next_unit(source, &unit);) {
        bool is_optimised = unit.header.tier == IMAGE_OPTIMISED && !unit.header.loop_block;
        if ((only_optimised_routines && !is_optimised) || !is_worth_keeping(&writer->image, &unit))
            continue;
        if (!image_append_unit(writer, &unit, &copy, error))
            return false;
        for (uint32_t index = 0; index < copy.symbol_count; index++)
            if (image_would_gain(&writer->image, &copy, copy.symbols[index]))
                image_publish_symbol(writer, &copy, copy.symbols[index]);
    }
    return true;
}

// Optimised routines go first, so that what they have replaced is left behind.
static bool merge_into(struct image_writer *writer, const struct image *sources, size_t count,
                       struct error *error)
{
    remove_all_units(writer);
    for (size_t index = 0; index < count; index++)
        if (!take_units(writer, &sources[index], true, error))
            return false;
    for (size_t index = 0; index < count; index++)
        if (!take_units(writer, &sources[index], false, error))
            return false;
    for (struct checked_unit unit = {0}; image_next_unit(&writer->image, &unit);)
        if (!image_bind_unit(writer, &unit, error))
            return false;
    return true;
}

bool image_merge(const struct image *sources, size_t count, struct contents *merged,
                 struct error *error)
{
    assert(count > 0 && image_may_grow(&sources[0]));
    struct image_header header = sources[0].header;
    header.size = header.first_unit;
    uint64_t capacity = header.size;
    for (size_t index = 0; index < count; index++)
        for (struct checked_unit unit = {0}; image_next_unit(&sources[index], &unit);)
            capacity += image_room_for_unit(&unit);
    capacity = capacity < IMAGE_SIZE_LIMIT ? capacity : IMAGE_SIZE_LIMIT;
    uint8_t *memory = calloc((size_t)capacity, 1);
    if (!memory)
        return FAIL_ERRNO(error, "cannot hold the image");
    memcpy(memory, sources[0].bytes.data, header.size);
    memcpy(memory, &header, sizeof header);
    struct image_writer writer;
    if (!image_writer_open(&writer, memory, (size_t)capacity, error) ||
        !merge_into(&writer, sources, count, error)) {
        free(memory);
        return false;
    }
    *merged = (struct contents){memory, image_size(&writer.image)};
    return true;
}
