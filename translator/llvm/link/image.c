#include "translator/llvm/link/image.h"

#include <string.h>
#include <sys/mman.h>

// Zeroes between two pieces of data are stored if there are fewer than this.
enum {
    SEGMENT_GAP = 4096
};

typedef ARRAY(struct image_segment) segment_list;

uint32_t image_reserve(struct image *image, size_t size, size_t alignment)
{
    uint64_t offset = align_up(image->header->size, alignment ? alignment : 1);
    if (offset + size > IMAGE_SIZE_LIMIT) {
        image->is_full = true;
        return image->header->routines.offset;
    }
    image->header->size = (uint32_t)(offset + size);
    return (uint32_t)offset;
}

bool image_check_size(const struct image *image, struct error *error)
{
    return !image->is_full || FAIL(error, "the translation is larger than the limit of %u MiB",
                                   IMAGE_SIZE_LIMIT / MIB);
}

static struct image_range reserve_table(struct image *image, size_t count, size_t size)
{
    return (struct image_range){image_reserve(image, count * size, 16), (uint32_t)(count * size)};
}

static void add_routines(struct image *image)
{
    const struct program *program = image->program;
    image->header->routines =
        reserve_table(image, program->routine_count, sizeof(struct image_routine));
    for (uint32_t i = 0; i < program->function_count; i++) {
        const struct pexe_function *function = &program->module->functions.items[i];
        if (function->is_address_taken || i == program->module->start)
            image_routines(image)[i].adapter =
                program_glue_routine(program, ROUTINE_ADAPTER, function->signature);
    }
}

static void add_names(struct image *image)
{
    const struct program *program = image->program;
    image->header->names = reserve_table(image, program->function_count, sizeof(uint32_t));
    uint32_t *names = image_at(image, image->header->names.offset);
    for (uint32_t i = 0; i < program->function_count; i++) {
        const char *name = program->module->functions.items[i].name;
        if (!name)
            continue;
        names[i] = image_reserve(image, strlen(name) + 1, 1);
        memcpy(image_at(image, names[i]), name, strlen(name) + 1);
    }
}

static void add_bytes(struct image *image, segment_list *segments, uint32_t address,
                      const void *bytes, uint32_t size)
{
    struct image_segment *last = segments->count ? &segments->items[segments->count - 1] : NULL;
    if (!last || address - (last->address + last->bytes.size) >= SEGMENT_GAP) {
        ARRAY_PUSH(*segments, (struct image_segment){address, {image->header->size, 0}});
        last = &segments->items[segments->count - 1];
    }
    uint32_t gap = address - (last->address + last->bytes.size);
    memcpy(image_at(image, image_reserve(image, (size_t)gap + size, 1) + gap), bytes, size);
    last->bytes.size += gap + size;
}

// Globals that hold data have rising addresses.
static void add_data(struct image *image)
{
    const struct program *program = image->program;
    const struct pexe_module *module = program->module;
    segment_list segments = {0};
    for (size_t i = 0; i < module->globals.count; i++) {
        const struct pexe_global *global = &module->globals.items[i];
        uint32_t address = program->global_addresses[i];
        for (uint32_t j = 0; j < global->initializer_count; j++) {
            const struct pexe_initializer *piece =
                &module->initializers.items[global->first_initializer + j];
            uint32_t word = piece->kind == PEXE_ADDRESS
                                ? program_address(program, piece->value) + piece->addend
                                : 0;
            if (piece->kind != PEXE_ZEROES && piece->size > 0)
                add_bytes(image, &segments, address,
                          piece->kind == PEXE_BYTES ? (const void *)piece->bytes : &word,
                          piece->size);
            address += piece->size;
        }
    }
    image->header->segments = reserve_table(image, segments.count, sizeof(struct image_segment));
    if (segments.items)
        memcpy(image_at(image, image->header->segments.offset), segments.items,
               image->header->segments.size);
    free(segments.items);
}

static void add_thunks(struct image *image)
{
    image->thunks = reserve_table(image, RUNTIME_CALL_COUNT, TARGET_THUNK_SIZE).offset;
    for (enum runtime_call call = 0; call < RUNTIME_CALL_COUNT; call++)
        image->machine->target->write_thunk(
            image_at(image, image_thunk(image, call)),
            (uint32_t)(offsetof(struct guest_thread_state, calls) + call * sizeof(uint64_t)));
}

static void add_stubs(struct image *image)
{
    const struct program *program = image->program;
    image->stubs = reserve_table(image, program->routine_count, TARGET_STUB_SIZE).offset;
    for (uint32_t routine = 0; routine < program->routine_count && !image->is_full; routine++) {
        uint32_t stub = image_stub(image, routine);
        image->machine->target->write_stub(image_at(image, stub), routine,
                                           (int32_t)(image_thunk(image, RUNTIME_COMPILE) - stub));
        image_routines(image)[routine].code = stub;
    }
}

bool image_begin(struct image *image, const struct program *program, const struct machine *machine,
                 bool is_for_jit, struct error *error)
{
    void *memory = mmap(NULL, IMAGE_SIZE_LIMIT, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *image = (struct image){
        .program = program, .machine = machine, .bytes = memory == MAP_FAILED ? NULL : memory};
    if (!image->bytes)
        return FAIL_ERRNO(error, "cannot reserve memory for the image");
    *image->header = (struct image_header){
        .code_version = IMAGE_CODE_VERSION,
        .target = program->target,
        .cpu_features = program->cpu_features,
        .size = IMAGE_ROUTINE_TABLE_OFFSET,
        .entry = program_address(program, program->module->start),
        .function_count = program->function_count,
        .data_start = program->data_start,
        .data_end = program->data_end,
    };
    add_routines(image);
    if (is_for_jit)
        image->header->progress =
            reserve_table(image, program->routine_count, sizeof(struct image_progress));
    add_names(image);
    add_data(image);
    add_thunks(image);
    if (is_for_jit)
        add_stubs(image);
    image->header->first_unit = image_reserve(image, 0, IMAGE_UNIT_ALIGNMENT);
    return image_check_size(image, error);
}

void image_free(struct image *image)
{
    if (image->bytes)
        munmap(image->bytes, IMAGE_SIZE_LIMIT);
}
