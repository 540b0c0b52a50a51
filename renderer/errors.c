#include "renderer/errors.h"

#include "gl/decoders.h"
#include "renderer/context.h"

static bool was_raised;

void raise_error(GLenum error)
{
    if (error < GL_INVALID_ENUM || error > GL_INVALID_FRAMEBUFFER_OPERATION)
        return;
    current->errors |= 1U << (error - GL_INVALID_ENUM);
    was_raised = true;
}

// Mesa keeps only one error at a time.
bool has_failed(void)
{
    raise_error(glGetError());
    return was_raised;
}

void watch_for_error(void)
{
    raise_error(glGetError());
    was_raised = false;
}

void perform_raise_error(GLenum error)
{
    raise_error(error);
}

GLenum perform_get_error(void)
{
    raise_error(glGetError());
    if (!current->errors)
        return GL_NO_ERROR;
    unsigned bit = (unsigned)__builtin_ctz(current->errors);
    current->errors &= ~(1U << bit);
    return GL_INVALID_ENUM + bit;
}
