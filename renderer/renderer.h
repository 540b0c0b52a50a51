// The renderer does a module's GL calls on Mesa. A driver is not safe on hostile input, so this is
// a confined process of its own, and every command is copied and checked before the driver sees it.
//
// A module sees OpenGL ES 2 with some extensions. The driver's context is OpenGL ES 3, which has
// all of those, and the checks keep the rest of it out of reach. Most checks are generated from
// protocol/gl.table. The files here have the ones that need to remember something:
//
//     the stream         input, reply
//     records            context, names, errors, budget
//     objects            buffers, vertex_arrays, textures, framebuffers, shaders, queries, state
//     shaders' text      language
//     drawing            draws
//     contexts           driver, contexts
#pragma once

#include "base/error.h"
#include "protocol/renderer.h"

// Loads the driver, and has it open all that it needs. Call it once, before confinement.
bool renderer_start(bool avoids_gpu, struct error *error);

// Hands back the last batch, and waits for the next. An empty one ends the stream.
typedef struct bytes batch_source(void);

// Does commands until the stream ends or makes no sense, and then destroys every context.
void renderer_serve(struct renderer_memory *memory, batch_source *next_batch);
