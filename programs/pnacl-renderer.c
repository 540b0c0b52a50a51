// The process that does a module's GL calls. protocol/renderer.h says how the host starts it.
#include "base/status.h"
#include "confine/confine.h"
#include "confine/lifeline.h"
#include "protocol/channel.h"
#include "renderer/budget.h"
#include "renderer/renderer.h"

#include <stdio.h>
#include <sys/mman.h>

// What the kernel's limit allows for memory that is mapped later, but hardly touched.
#define UNTOUCHED_MEMORY (UINT64_C(128) * MIB)

static struct renderer_memory *memory;

static void report_failure(const struct error *error)
{
    snprintf(memory->failure, sizeof memory->failure, "%s", error->message);
}

static struct bytes next_batch(void)
{
    static uint32_t taken;
    static struct renderer_batch *batch;
    if (batch) {
        memory->memory_used = budget_used();
        turn_pass(&batch->turn, SIDE_RENDERER);
    }
    batch = &memory->batches[taken++ % RENDERER_BATCH_COUNT];
    if (!turn_spin(&batch->turn, SIDE_RENDERER))
        while (!turn_sleep(&batch->turn, SIDE_RENDERER, NULL, NULL))
            continue;
    uint32_t size = batch->size;
    return (struct bytes){batch->bytes, size <= RENDERER_BATCH_SIZE ? size : 0};
}

static bool set_up(struct error *error)
{
    struct renderer_settings settings;
    if (channel_receive(RENDERER_SOCKET_DESCRIPTOR, &settings, sizeof settings, NULL) !=
        sizeof settings)
        return FAIL(error, "the renderer got no settings");
    if (!lifeline_hold(RENDERER_LIFELINE_DESCRIPTOR, error) ||
        !renderer_start(settings.avoids_gpu, error))
        return false;
    // The limit is on top of what is mapped by now. Most of that is the stacks of Mesa's threads,
    // which depend on the machine's processors and on `ulimit -s`.
    struct confinement limits = {
        .cpu_seconds = settings.cpu_seconds, .filter = &renderer_filter, .report = report_failure};
    if (settings.memory_limit)
        limits.memory = settings.memory_limit + budget_mapped() + UNTOUCHED_MEMORY;
    return confine(limits, error);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        puts("pnacl-renderer " PNACL_VERSION " draws 3D for pnacl-run and libpnacl.");
        return 0;
    }
    memory = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED,
                  RENDERER_MEMORY_DESCRIPTOR, 0);
    if (memory == MAP_FAILED)
        return STATUS_FAILED;
    close(RENDERER_MEMORY_DESCRIPTOR);

    struct error error;
    if (set_up(&error)) {
        channel_send(RENDERER_SOCKET_DESCRIPTOR, &(struct renderer_notice){0},
                     sizeof(struct renderer_notice), -1);
        renderer_serve(memory, next_batch);
        error_set(&error, "the renderer got a command that makes no sense");
    }
    report_failure(&error);
    _exit(STATUS_FAILED);
}
