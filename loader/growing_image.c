#include "loader/growing_image.h"

#include "loader/host.h"

#include <string.h>
#include <time.h>

static struct image_progress *progress_of(const struct image *image, uint32_t routine)
{
    return (struct image_progress *)image_at(image, image->header->progress.offset) + routine;
}

static void write_from(const struct image *image, uint32_t offset)
{
    struct error error;
    if (lseek(LOADER_OUTPUT_DESCRIPTOR, offset, SEEK_SET) < 0 ||
        !write_all(LOADER_OUTPUT_DESCRIPTOR, image_at(image, offset),
                   image->header->size - offset)) {
        error_set_errno(&error, "cannot write the translation");
        host_conclude(LOADER_FAILED, &error);
    }
}

// The same translator made the earlier image from the same pexe, so it begins as a new one does.
void growing_image_open(struct growing_image *growing, const struct program *program,
                        const struct machine *machine)
{
    struct error error;
    pthread_mutex_init(&growing->lock, NULL);
    if (!image_begin(&growing->image, program, machine, true, &error) ||
        !linker_open(&growing->linker, &growing->image, &error))
        host_conclude(LOADER_REFUSED, &error);
    if (pread(LOADER_OUTPUT_DESCRIPTOR, growing->image.bytes, IMAGE_SIZE_LIMIT, 0) <= 0)
        write_from(&growing->image, 0);
}

static struct image_progress read_progress(struct growing_image *growing, uint32_t routine)
{
    pthread_mutex_lock(&growing->lock);
    struct image_progress progress = *progress_of(&growing->image, routine);
    pthread_mutex_unlock(&growing->lock);
    return progress;
}

enum image_tier growing_image_tier(struct growing_image *growing, uint32_t routine)
{
    return read_progress(growing, routine).tier;
}

uint32_t growing_image_loop_block(struct growing_image *growing, uint32_t function)
{
    return read_progress(growing, function).loop.block;
}

static void add_patch(const struct image *image, struct jit_update *update, const void *place)
{
    struct jit_patch *patch = &update->patches[update->patch_count++];
    patch->offset = (uint32_t)((const uint8_t *)place - image->bytes);
    memcpy(&patch->value, place, sizeof patch->value);
}

// The tier goes last, since a waiting thread takes it to mean that the rest is done.
static void publish_routine(struct image *image, struct jit_update *update)
{
    const struct image_routine *routine = &image_routines(image)[update->routine];
    uint32_t stub = image_stub(image, update->routine);
    image->machine->target->redirect_stub(image_at(image, stub), (int32_t)(routine->code - stub));
    progress_of(image, update->routine)->tier = update->tier;
    add_patch(image, update, image_at(image, stub));
    add_patch(image, update, routine);
    add_patch(image, update, &progress_of(image, update->routine)->tier);
}

static void publish_loop(struct image *image, struct jit_update *update, uint32_t code)
{
    struct image_loop_entry *entry = &progress_of(image, update->routine)->loop;
    *entry = (struct image_loop_entry){update->loop_block, code};
    add_patch(image, update, entry);
}

static void send_update(const struct image *image, struct jit_update update)
{
    update.size = image->header->size;
    host_send(&(struct loader_message){.kind = LOADER_UPDATE, .update = update});
}

// Code that will not be replaced is called directly, and any other through its stub.
static uint32_t locate_routine(const struct image *image, uint32_t routine)
{
    bool is_final = progress_of(image, routine)->tier == IMAGE_OPTIMISED;
    return is_final ? image_routines(image)[routine].code : image_stub(image, routine);
}

static uint32_t link_and_publish(struct growing_image *growing, struct contents object,
                                 struct jit_update update)
{
    struct image *image = &growing->image;
    struct error error;
    uint32_t old_size = image->header->size;
    const struct image_unit *unit = linker_add(&growing->linker, object, &error);
    if (!unit)
        host_conclude(LOADER_REFUSED, &error);
    uint32_t code =
        ((const struct image_symbol *)image_at(image, unit->symbols.offset))->code.offset;
    if (update.loop_block)
        publish_loop(image, &update, code);
    else
        publish_routine(image, &update);
    if (!linker_bind_calls(&growing->linker, locate_routine, &error))
        host_conclude(LOADER_REFUSED, &error);
    write_from(image, old_size);
    send_update(image, update);
    return code;
}

static uint32_t microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000000 + (uint32_t)now.tv_nsec / 1000;
}

uint32_t growing_image_add(struct growing_image *growing, struct compiler *compiler,
                           const struct unit *unit, enum image_tier tier)
{
    struct contents object;
    struct error error;
    uint32_t start = microseconds();
    if (!compile_unit(compiler, unit, COMPILE_OBJECT, &object, &error))
        host_conclude(LOADER_REFUSED, &error);
    struct jit_update update = {.routine = unit->first_routine,
                                .tier = tier,
                                .loop_block = unit->loop_block,
                                .microseconds = microseconds() - start};
    pthread_mutex_lock(&growing->lock);
    uint32_t code = link_and_publish(growing, object, update);
    pthread_mutex_unlock(&growing->lock);
    free(object.data);
    return code;
}

void growing_image_offer_loop(struct growing_image *growing, uint32_t function,
                              struct image_loop_entry entry)
{
    struct jit_update update = {
        .routine = function, .tier = IMAGE_OPTIMISED, .loop_block = entry.block};
    pthread_mutex_lock(&growing->lock);
    publish_loop(&growing->image, &update, entry.code);
    send_update(&growing->image, update);
    pthread_mutex_unlock(&growing->lock);
}
