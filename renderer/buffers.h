// Buffer objects.
#pragma once

#include "renderer/context.h"

// Makes a binding refer to another buffer, or to none.
void buffer_assign(struct buffer **binding, struct buffer *buffer);

void buffer_release_name(struct name *name);

// Finds the range of at least one index in the bound buffer. False, with an error raised, if the
// buffer does not hold them.
bool buffer_index_range(GLsizei count, GLenum type, GLuint offset, struct gl_index_range *range);
