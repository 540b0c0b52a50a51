// What a module can ask about its context.
#pragma once

#include "protocol/gl.h"

// How many values glGetIntegerv, glGetVertexAttribiv and their like give for a valid property.
GLsizei value_count(GLenum property);

// Whether the current driver context has this extension.
bool driver_has(const char *extension);
