/* PPB_OpenGLES2DrawBuffers_Dev is declared with the other tables. */
#include <ppapi/c/ppb_opengles2.h>
