// Framebuffers and renderbuffers.
#pragma once

#include "renderer/context.h"

// The names that the driver has bound, for restore_framebuffers.
struct framebuffer_bindings {
    GLuint read, draw, renderbuffer;
};

struct framebuffer_bindings save_framebuffers(void);
void restore_framebuffers(struct framebuffer_bindings bindings);

// The module's name for the one at GL_READ_FRAMEBUFFER_BINDING or GL_DRAW_FRAMEBUFFER_BINDING.
GLuint bound_framebuffer(GLenum binding);

// For the end of the current context. Mesa would keep them for the contexts that share with it.
void destroy_all_framebuffers(void);

// Gives every buffer of the draw framebuffer its first contents, whatever the masks and the
// scissor.
void clear_framebuffer(void);

// Call this before reading pixels, and restore_framebuffers afterwards. If the read framebuffer is
// a multisampled surface, it binds one with the average of the samples in its place.
void resolve_for_reading(void);

// Makes room for that average, when the surface has a new size.
void resize_resolved_framebuffer(void);
