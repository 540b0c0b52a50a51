#include "translator/program_image.h"

#include "image/stubs.h"
#include "image/writer.h"

#include <assert.h>
#include <string.h>

enum {
    SEGMENT_GAP = 4096, // zeroes between two pieces of data are stored if there are fewer than this
    TABLE_ALIGNMENT = 16,
    GLUE_INSTRUCTION_COUNT = 4,
};

typedef ARRAY(struct image_segment) segment_list;

// The part of an image that comes before its units.
struct draft {
    const struct program *program;
    struct image_header header;
    uint8_t *bytes; // they move as the draft grows
    size_t capacity;
    bool is_full;
};

// Appends zeroes, and returns their offset. What does not fit is left out.
static uint32_t reserve(struct draft *draft, size_t size, size_t alignment)
{
    uint64_t offset = align_up(draft->header.size, alignment), end = offset + size;
    if (draft->is_full || end > IMAGE_SIZE_LIMIT) {
        draft->is_full = true;
        return 0;
    }
    if (end > draft->capacity) {
        draft->capacity = (size_t)(end + end / 2);
        draft->bytes = reallocate(draft->bytes, draft->capacity, 1);
    }
    memset(draft->bytes + draft->header.size, 0, (size_t)end - draft->header.size);
    draft->header.size = (uint32_t)end;
    return (uint32_t)offset;
}

static void fill(struct draft *draft, size_t offset, const void *data, size_t size)
{
    if (!draft->is_full && size > 0)
        memcpy(draft->bytes + offset, data, size);
}

static struct image_range reserve_table(struct draft *draft, size_t count, size_t size)
{
    return (struct image_range){reserve(draft, count * size, TABLE_ALIGNMENT),
                                (uint32_t)(count * size)};
}

static void add_progress(struct draft *draft)
{
    const struct program *program = draft->program;
    struct image_progress progress = {0};
    draft->header.progress = reserve_table(draft, program->routine_count, sizeof progress);
    for (uint32_t i = 0; i < program->routine_count; i++) {
        progress.instruction_count = i < program->function_count
                                         ? program->module->functions.items[i].instruction_count
                                         : GLUE_INSTRUCTION_COUNT;
        fill(draft, draft->header.progress.offset + i * sizeof progress, &progress,
             sizeof progress);
    }
}

static void add_names(struct draft *draft)
{
    const struct program *program = draft->program;
    draft->header.names = reserve_table(draft, program->function_count, sizeof(uint32_t));
    for (uint32_t i = 0; i < program->function_count; i++) {
        const char *name = program->module->functions.items[i].name;
        if (!name)
            continue;
        uint32_t offset = reserve(draft, strlen(name) + 1, 1);
        fill(draft, offset, name, strlen(name));
        fill(draft, draft->header.names.offset + i * sizeof offset, &offset, sizeof offset);
    }
}

static void add_bytes(struct draft *draft, segment_list *segments, uint32_t address,
                      const void *bytes, uint32_t size)
{
    struct image_segment *last = segments->count ? &segments->items[segments->count - 1] : NULL;
    if (!last || address - (last->address + last->bytes.size) >= SEGMENT_GAP) {
        ARRAY_PUSH(*segments, (struct image_segment){address, {draft->header.size, 0}});
        last = &segments->items[segments->count - 1];
    }
    uint32_t gap = address - (last->address + last->bytes.size);
    fill(draft, (size_t)reserve(draft, (size_t)gap + size, 1) + gap, bytes, size);
    last->bytes.size += gap + size;
}

// Globals that hold data have rising addresses.
static void add_data(struct draft *draft)
{
    const struct program *program = draft->program;
    const struct pexe_module *module = program->module;
    segment_list segments = {0};
    for (size_t i = 0; i < module->globals.count; i++) {
        const struct pexe_global *global = &module->globals.items[i];
        uint32_t address = program->global_addresses[i];
        for (uint32_t j = 0; j < global->initializer_count; j++) {
            const struct pexe_initializer *part =
                &module->initializers.items[global->first_initializer + j];
            if (part->kind == PEXE_ADDRESS) {
                uint32_t word = program_address(program, part->value) + part->addend;
                add_bytes(draft, &segments, address, &word, sizeof word);
            } else if (part->kind == PEXE_BYTES && part->size > 0) {
                add_bytes(draft, &segments, address, part->bytes, part->size);
            }
            address += part->size;
        }
    }
    draft->header.segments = reserve_table(draft, segments.count, sizeof(struct image_segment));
    fill(draft, draft->header.segments.offset, segments.items, draft->header.segments.size);
    free(segments.items);
}

static void reserve_thunks_and_stubs(struct draft *draft, bool may_grow)
{
    size_t largest_page = draft->program->target == IMAGE_AARCH64 ? 64 * KIB : 4 * KIB;
    size_t stub_count = may_grow ? draft->program->routine_count : 0;
    draft->header.thunks = reserve(draft, (size_t)SUPPORT_CALL_COUNT * THUNK_SIZE, largest_page);
    draft->header.stubs = reserve(draft, stub_count * STUB_SIZE, STUB_SIZE);
    draft->header.first_unit = reserve(draft, 0, IMAGE_UNIT_ALIGNMENT);
}

static void write_routines(struct draft *draft, bool may_grow)
{
    const struct program *program = draft->program;
    struct image_routine *routines = (void *)(draft->bytes + draft->header.routines.offset);
    for (uint32_t i = 0; i < program->function_count; i++) {
        const struct pexe_function *function = &program->module->functions.items[i];
        if (function->is_address_taken || i == program->module->start)
            routines[i].adapter =
                program_glue_routine(program, ROUTINE_ADAPTER, function->signature);
    }
    for (uint32_t i = 0; may_grow && i < program->routine_count; i++) {
        stub_write(&draft->header, draft->bytes, i);
        routines[i].code = stub_offset(&draft->header, i);
    }
}

static bool make_empty_image(const struct program *program, bool may_grow, struct contents *image,
                             struct error *error)
{
    struct draft draft = {
        .program = program,
        .header = {.code_version = IMAGE_CODE_VERSION,
                   .target = program->target,
                   .cpu_features = program->cpu_features,
                   .entry = program_address(program, program->module->start),
                   .function_count = program->function_count,
                   .data_start = program->data_start,
                   .data_end = program->data_end},
    };
    reserve(&draft, IMAGE_ROUTINE_TABLE_OFFSET, 1);
    draft.header.routines =
        reserve_table(&draft, program->routine_count, sizeof(struct image_routine));
    if (may_grow)
        add_progress(&draft);
    add_names(&draft);
    add_data(&draft);
    reserve_thunks_and_stubs(&draft, may_grow);
    if (draft.is_full) {
        free(draft.bytes);
        return FAIL(error, "the translation is larger than the limit of %u MiB",
                    IMAGE_SIZE_LIMIT / MIB);
    }
    assert(draft.header.routines.offset == IMAGE_ROUTINE_TABLE_OFFSET);
    fill(&draft, 0, &draft.header, sizeof draft.header);
    write_routines(&draft, may_grow);
    for (enum support_call call = 0; call < SUPPORT_CALL_COUNT; call++)
        thunk_write(&draft.header, draft.bytes, call);
    *image = (struct contents){draft.bytes, draft.header.size};
    return true;
}

bool program_begin_image(const struct program *program, struct contents *image, struct error *error)
{
    return make_empty_image(program, true, image, error);
}

static bool add_units(struct image_writer *writer, struct checked_unit *units, size_t count,
                      struct error *error)
{
    for (struct checked_unit *unit = units; unit < units + count; unit++) {
        struct checked_unit original = *unit;
        if (!image_append_unit(writer, &original, unit, error))
            return false;
        for (uint32_t i = 0; i < unit->symbol_count; i++)
            if (unit->symbols[i].is_entry)
                image_publish_symbol(writer, unit, unit->symbols[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (!image_bind_unit(writer, &units[i], error))
            return false;
    return true;
}

bool program_link_image(const struct program *program, const struct contents *units, size_t count,
                        struct contents *image, struct error *error)
{
    struct contents empty;
    if (!make_empty_image(program, false, &empty, error))
        return false;
    AUTO_FREE struct checked_unit *checked = allocate(count, sizeof *checked);
    size_t capacity = empty.size;
    for (size_t i = 0; i < count; i++) {
        if (!image_check_unit((struct bytes){units[i].data, units[i].size}, &checked[i]))
            abort(); // this process has just built it
        capacity += image_room_for_unit(&checked[i]);
    }
    uint8_t *memory = memcpy(allocate(capacity, 1), empty.data, empty.size);
    free(empty.data);
    struct image_writer writer;
    if (!image_writer_open(&writer, memory, capacity, error) ||
        !add_units(&writer, checked, count, error)) {
        free(memory);
        return false;
    }
    *image = (struct contents){memory, image_size(&writer.image)};
    return true;
}
