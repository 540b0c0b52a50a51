// Vertex array objects, and their attributes.
#pragma once

#include "renderer/context.h"

void vertex_array_drop_buffers(struct vertex_array *array);
void vertex_array_release_name(struct name *name);
