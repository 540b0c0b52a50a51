#include "irt/pepper/gl/context.h"

#include "gl/commands.h"
#include "irt/pepper/gl/stream.h"

struct gl_context *gl_contexts[GL_CONTEXT_LIMIT + 1];

static const struct gl_context *selected;

bool gl_select(const struct gl_context *context)
{
    if (context->connection != stream_connection())
        return false;
    if (context != selected)
        stream_write((const uint32_t[]){COMMAND_SELECT_CONTEXT, context->number},
                     2 * sizeof(uint32_t));
    selected = context;
    return true;
}

void gl_forget_selection(void)
{
    selected = NULL;
}

struct gl_context *gl_enter(pp_resource resource)
{
    gl_lock();
    for (uint32_t number = 1; number <= GL_CONTEXT_LIMIT; number++) {
        struct gl_context *context = gl_contexts[number];
        if (context && context->resource == resource)
            return gl_select(context) ? context : NULL;
    }
    return NULL;
}
