#include "image/reader.h"

#include "image/stubs.h"

#include <string.h>

enum {
    SMALLEST_PAGE = 4096
};

static bool lies_within(struct image_range range, uint64_t size)
{
    return (uint64_t)range.offset + range.size <= size;
}

// All tables are of 32-bit fields.
static bool is_table_within(struct image_range range, uint64_t size)
{
    return range.offset % sizeof(uint32_t) == 0 && lies_within(range, size);
}

static bool check_tables(const struct image *image, struct error *error)
{
    const struct image_header *header = &image->header;
    const struct image_range tables[] = {header->routines, header->segments, header->names,
                                         header->progress};
    for (size_t index = 0; index < COUNT_OF(tables); index++)
        if (!is_table_within(tables[index], header->thunks))
            return FAIL(error, "the image has a misaligned or misplaced table");
    if (image->routine_count < header->function_count)
        return FAIL(error, "the image lacks some of its functions");
    if (image_may_grow(image) &&
        header->progress.size / sizeof(struct image_progress) != image->routine_count)
        return FAIL(error, "the image lacks the progress of some of its routines");
    return true;
}

static bool check_executable_part(const struct image *image, struct error *error)
{
    const struct image_header *header = &image->header;
    uint64_t stub_count = image_may_grow(image) ? image->routine_count : 0;
    bool is_aligned = header->thunks % SMALLEST_PAGE == 0 && header->stubs % STUB_SIZE == 0 &&
                      header->first_unit % IMAGE_UNIT_ALIGNMENT == 0 &&
                      header->size % IMAGE_UNIT_ALIGNMENT == 0;
    bool is_in_order =
        header->thunks > 0 &&
        header->thunks + (uint64_t)SUPPORT_CALL_COUNT * THUNK_SIZE <= header->stubs &&
        header->stubs + stub_count * STUB_SIZE <= header->first_unit &&
        header->first_unit <= header->size;
    if (!is_aligned || !is_in_order)
        return FAIL(error, "the image has its code in an impossible place");
    return true;
}

static bool check_globals(const struct image_header *header, struct error *error)
{
    uint64_t functions_end =
        GUEST_FUNCTION_BASE + (uint64_t)header->function_count * GUEST_FUNCTION_STRIDE;
    if (header->data_start < functions_end || header->data_start % GUEST_PAGE_SIZE != 0 ||
        header->data_start > header->data_end)
        return FAIL(error, "the image has its globals at an impossible address");
    return true;
}

bool image_open(struct image *image, struct bytes bytes, struct error *error)
{
    *image = (struct image){.bytes = bytes};
    struct image_header *header = &image->header;
    if (bytes.size < sizeof *header)
        return FAIL(error, "the image is cut short");
    if (bytes.size > IMAGE_SIZE_LIMIT)
        return FAIL(error, "the image is too large");
    if ((uintptr_t)bytes.data % sizeof(uint64_t) != 0)
        return FAIL(error, "the image is misaligned");
    memcpy(header, bytes.data, sizeof *header);
    if (header->code_version != IMAGE_CODE_VERSION)
        return FAIL(error, "the image is for another version of the runtime");
    if (header->size > bytes.size)
        return FAIL(error, "the image is cut short");
    image->routine_count = header->routines.size / (uint32_t)sizeof(struct image_routine);
    return check_tables(image, error) && check_executable_part(image, error) &&
           check_globals(header, error);
}

uint32_t image_size(const struct image *image)
{
    const struct image_header *header = (const void *)image->bytes.data;
    uint32_t size = __atomic_load_n(&header->size, __ATOMIC_ACQUIRE);
    return size < image->bytes.size ? size : (uint32_t)image->bytes.size;
}

const void *image_bytes_at(const struct image *image, struct image_range range)
{
    return lies_within(range, image->bytes.size) ? image->bytes.data + range.offset : NULL;
}

const struct image_routine *image_routine(const struct image *image, uint32_t routine)
{
    const struct image_routine *table = image_bytes_at(image, image->header.routines);
    return routine < image->routine_count ? &table[routine] : NULL;
}

const struct image_progress *image_progress(const struct image *image, uint32_t routine)
{
    const struct image_progress *table = image_bytes_at(image, image->header.progress);
    return image_may_grow(image) && routine < image->routine_count ? &table[routine] : NULL;
}

const char *image_function_name(const struct image *image, uint32_t function)
{
    const uint32_t *table = image_bytes_at(image, image->header.names);
    if (function >= image->header.names.size / sizeof *table)
        return "";
    uint32_t offset = table[function], end = image->header.thunks;
    if (offset == 0 || offset >= end || !memchr(image->bytes.data + offset, 0, end - offset))
        return "";
    return (const char *)image->bytes.data + offset;
}

bool image_check_unit(struct bytes bytes, struct checked_unit *unit)
{
    struct image_unit header;
    if (bytes.size < sizeof header)
        return false;
    memcpy(&header, bytes.data, sizeof header);
    if (header.size == 0 || header.size % IMAGE_UNIT_ALIGNMENT != 0 || header.size > bytes.size ||
        !is_table_within(header.unwind_table, header.size) ||
        !is_table_within(header.symbols, header.size) ||
        !is_table_within(header.fixups, header.size) || !lies_within(header.places, header.size))
        return false;
    *unit = (struct checked_unit){
        .bytes = bytes.data,
        .header = header,
        .unwind_table = {bytes.data + header.unwind_table.offset, header.unwind_table.size},
        .places = {bytes.data + header.places.offset, header.places.size},
        .symbols = (const void *)(bytes.data + header.symbols.offset),
        .fixups = (const void *)(bytes.data + header.fixups.offset),
        .symbol_count = header.symbols.size / (uint32_t)sizeof(struct image_symbol),
        .fixup_count = header.fixups.size / (uint32_t)sizeof(struct image_fixup),
    };
    return true;
}

static bool read_unit_at(const struct image *image, uint32_t offset, struct checked_unit *unit)
{
    uint32_t end = image_size(image);
    if (offset >= end || offset % IMAGE_UNIT_ALIGNMENT != 0 ||
        !image_check_unit((struct bytes){image->bytes.data + offset, end - offset}, unit))
        return false;
    unit->offset = offset;
    return true;
}

bool image_next_unit(const struct image *image, struct checked_unit *unit)
{
    uint32_t next = unit->bytes ? unit->offset + unit->header.size : image->header.first_unit;
    return read_unit_at(image, next, unit);
}

bool image_find_code(const struct image *image, uintptr_t offset, struct checked_unit *unit,
                     uint32_t *routine)
{
    for (*unit = (struct checked_unit){0}; image_next_unit(image, unit);) {
        uintptr_t inner = offset - unit->offset;
        for (uint32_t index = 0; inner < unit->header.size && index < unit->symbol_count; index++) {
            const struct image_symbol *symbol = &unit->symbols[index];
            if (inner - symbol->code.offset < symbol->code.size) {
                *routine = symbol->routine;
                return true;
            }
        }
    }
    return false;
}

uint32_t image_find_loop_entry(const struct image *image, uint32_t function, uint32_t block)
{
    const struct image_progress *progress = image_progress(image, function);
    uint32_t offset = progress ? __atomic_load_n(&progress->loop_entry, __ATOMIC_ACQUIRE) : 0;
    for (struct checked_unit unit; offset && read_unit_at(image, offset, &unit);) {
        if (unit.header.loop_block == block && unit.symbol_count == 1 &&
            unit.symbols->code.offset < unit.header.size)
            return offset + unit.symbols->code.offset;
        // An older unit is at a lower offset, so the list cannot go round in a circle.
        offset = unit.header.older_loop_entry < offset ? unit.header.older_loop_entry : 0;
    }
    return 0;
}
