#include "renderer/renderer.h"

#include "gl/decoders.h"
#include "renderer/budget.h"
#include "renderer/context.h"
#include "renderer/driver.h"
#include "renderer/input.h"
#include "renderer/reply.h"

#include <stdatomic.h>

bool renderer_start(bool avoids_gpu, struct error *error)
{
    return budget_start(error) && driver_start(avoids_gpu, error);
}

static bool is_possible(uint32_t command)
{
    return current ? command < COMMAND_COUNT : command <= COMMAND_SELECT_CONTEXT;
}

void renderer_serve(struct renderer_memory *memory, batch_source *next_batch)
{
    shared_memory = memory;
    input_start(next_batch);
    for (uint32_t done = 1;; done++) {
        uint32_t command;
        input_read(&command, sizeof command);
        if (input_has_ended() || !is_possible(command))
            break;
        decoders[command]();
        input_release_array();
        atomic_store_explicit(&memory->progress, done, memory_order_relaxed);
    }
    for (GLuint number = 1; number <= GL_CONTEXT_LIMIT; number++)
        perform_destroy_context(number);
}
