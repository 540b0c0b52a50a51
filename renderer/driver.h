// Mesa, through EGL's surfaceless platform, which has no connection to any display.
#pragma once

#include "base/error.h"
#include "protocol/gl.h"

#include <EGL/egl.h>

extern EGLDisplay driver;

bool driver_start(bool avoids_gpu, struct error *error);

// `buffers` is a set of enum gl_surface_buffer. Both return null if the driver cannot do it.
EGLConfig driver_choose_configuration(GLbitfield buffers);
EGLContext driver_create_context(EGLConfig configuration, EGLContext sharer);
