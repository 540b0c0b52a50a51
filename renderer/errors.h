// The current context's GL errors: the renderer's own, and the driver's.
#pragma once

#include "protocol/gl.h"

void raise_error(GLenum error);

// For `return refuse(GL_INVALID_VALUE)` in a check.
static inline bool refuse(GLenum error)
{
    raise_error(error);
    return false;
}

// has_failed tells whether anything has raised an error since watch_for_error.
void watch_for_error(void);
bool has_failed(void);
