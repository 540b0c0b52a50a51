#include "loader/orders.h"

#include "loader/host.h"
#include "translator/program_image.h"

#include <assert.h>

void orders_begin(const struct program *program, const struct loader_request *request)
{
    if (request->needs_image) {
        struct contents image;
        struct error error;
        if (!program_begin_image(program, &image, &error))
            host_conclude(LOADER_REFUSED, &error);
        host_write((struct bytes){image.data, image.size});
        free(image.data);
    }
    host_send(&(struct loader_message){.kind = LOADER_DONE});
}

// The host goes by the image's own tables, so it orders only what exists.
struct jit_order orders_take(const struct program *program)
{
    struct jit_order order;
    host_receive(&order, sizeof order);
    assert(order.routine_count > 0 && order.routine_count <= JIT_ORDER_LIMIT);
    for (uint32_t i = 0; i < order.routine_count; i++)
        assert(order.routines[i] < program->routine_count &&
               program_routine_has_code(program, order.routines[i]));
    return order;
}
