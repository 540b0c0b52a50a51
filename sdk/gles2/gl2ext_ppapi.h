/* OpenGL ES 2 for a Pepper module. Link with -lppapi_gles2.
 *
 * Call glInitializePPAPI once, make a context with PPB_Graphics3D, and give it to
 * glSetCurrentContextPPAPI. The functions of <GLES2/gl2.h> then draw with it, and so do those of
 * the extensions, which this header declares. */
#pragma once

#include <ppapi/c/ppb.h>
#include <ppapi/gles2/gl2ext_tables.h>

#ifndef GL_WRITE_ONLY
#define GL_WRITE_ONLY 0x88B9 /* for glMapBufferSubDataCHROMIUM and glMapTexSubImage2DCHROMIUM */
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Is given the second argument of PPP_InitializeModule. False if there is no PPB_OpenGLES2. */
GLboolean glInitializePPAPI(PPB_GetInterface get_interface);
GLboolean glTerminatePPAPI(void);

/* Each thread has a current context of its own, which is 0 at first. */
void glSetCurrentContextPPAPI(PP_Resource context);
PP_Resource glGetCurrentContextPPAPI(void);

#ifdef __cplusplus
}
#endif
