#include "renderer/state.h"

#include "gl/decoders.h"
#include "renderer/context.h"
#include "renderer/framebuffers.h"

#include <stdio.h>
#include <string.h>

#define MOST_VALUES 8 // of any one property

// What a module is offered, by all the names that Chrome had for it.
static const struct {
    const char *names;
    const char *needed; // of the driver; null if OpenGL ES 3 has it
} extensions[] = {
    {"GL_ANGLE_instanced_arrays GL_OES_vertex_array_object GL_EXT_occlusion_query_boolean", NULL},
    {"GL_EXT_framebuffer_blit GL_ANGLE_framebuffer_blit GL_EXT_framebuffer_multisample", NULL},
    {"GL_ANGLE_framebuffer_multisample GL_CHROMIUM_framebuffer_multisample", NULL},
    {"GL_CHROMIUM_map_sub GL_EXT_blend_minmax GL_EXT_texture_rg GL_OES_element_index_uint", NULL},
    {"GL_OES_depth24 GL_OES_packed_depth_stencil GL_OES_rgb8_rgba8 GL_OES_texture_npot", NULL},
    {"GL_OES_fbo_render_mipmap GL_EXT_sRGB", NULL},
    {"GL_OES_depth_texture GL_CHROMIUM_depth_texture GL_GOOGLE_depth_texture",
     "GL_OES_depth_texture"},
    {"GL_OES_standard_derivatives", "GL_OES_standard_derivatives"},
    {"GL_EXT_draw_buffers", "GL_EXT_draw_buffers"},
    {"GL_EXT_frag_depth", "GL_EXT_frag_depth"},
    {"GL_EXT_shader_texture_lod", "GL_EXT_shader_texture_lod"},
    {"GL_OES_texture_float", "GL_OES_texture_float"},
    {"GL_OES_texture_float_linear", "GL_OES_texture_float_linear"},
    {"GL_OES_texture_half_float", "GL_OES_texture_half_float"},
    {"GL_OES_texture_half_float_linear", "GL_OES_texture_half_float_linear"},
    {"GL_CHROMIUM_color_buffer_float_rgba", "GL_EXT_color_buffer_float"},
    {"GL_EXT_texture_filter_anisotropic", "GL_EXT_texture_filter_anisotropic"},
    {"GL_EXT_texture_format_BGRA8888", "GL_EXT_texture_format_BGRA8888"},
    {"GL_EXT_read_format_bgra", "GL_EXT_read_format_bgra"},
    {"GL_EXT_texture_compression_s3tc GL_EXT_texture_compression_dxt1 "
     "GL_CHROMIUM_texture_compression_dxt3 GL_CHROMIUM_texture_compression_dxt5",
     "GL_EXT_texture_compression_s3tc"},
    {"GL_OES_compressed_ETC1_RGB8_texture", "GL_OES_compressed_ETC1_RGB8_texture"},
};

bool driver_has(const char *extension)
{
    GLint count = 0;
    glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint index = 0; index < count; index++)
        if (strcmp((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)index), extension) == 0)
            return true;
    return false;
}

// Each name is followed by a space, as some modules expect.
static void list_extensions(char *text, size_t capacity)
{
    for (size_t index = 0; index < COUNT_OF(extensions); index++) {
        size_t length = strlen(text);
        if (!extensions[index].needed || driver_has(extensions[index].needed))
            snprintf(text + length, capacity - length, "%s ", extensions[index].names);
    }
}

static const char *string_for(GLenum name)
{
    switch (name) {
    case GL_VERSION: return "OpenGL ES 2.0 pnacl-run";
    case GL_SHADING_LANGUAGE_VERSION: return "OpenGL ES GLSL ES 1.00";
    case GL_EXTENSIONS: return "";
    default: return (const char *)glGetString(name);
    }
}

void perform_copy_string(GLenum name, GLsizei capacity, char *text)
{
    snprintf(text, (size_t)capacity, "%s", string_for(name));
    if (name == GL_EXTENSIONS && capacity > 0)
        list_extensions(text, (size_t)capacity);
}

// Chrome had these two to enable, and here they always are.
GLboolean perform_enable_feature(const char *feature)
{
    return strcmp(feature, "pepper3d_allow_buffers_on_multiple_targets") == 0 ||
           strcmp(feature, "pepper3d_support_fixed_attribs") == 0;
}

static GLsizei list_compressed_formats(GLint formats[static MOST_VALUES])
{
    GLsizei count = 0;
    if (driver_has("GL_EXT_texture_compression_s3tc"))
        for (GLint format = GL_COMPRESSED_RGB_S3TC_DXT1_EXT;
             format <= GL_COMPRESSED_RGBA_S3TC_DXT5_EXT; format++)
            formats[count++] = format;
    if (driver_has("GL_OES_compressed_ETC1_RGB8_texture"))
        formats[count++] = GL_ETC1_RGB8_OES;
    return count;
}

GLsizei value_count(GLenum property)
{
    switch (property) {
    case GL_SHADER_BINARY_FORMATS: return 0;
    case GL_ALIASED_LINE_WIDTH_RANGE:
    case GL_ALIASED_POINT_SIZE_RANGE:
    case GL_DEPTH_RANGE:
    case GL_MAX_VIEWPORT_DIMS: return 2;
    case GL_BLEND_COLOR:
    case GL_COLOR_CLEAR_VALUE:
    case GL_COLOR_WRITEMASK:
    case GL_CURRENT_VERTEX_ATTRIB:
    case GL_SCISSOR_BOX:
    case GL_VIEWPORT: return 4;
    case GL_COMPRESSED_TEXTURE_FORMATS: return list_compressed_formats((GLint[MOST_VALUES]){0});
    default: return 1;
    }
}

static GLint driver_limit_within(GLenum property, GLint own_limit)
{
    GLint limit = 0;
    glGetIntegerv(property, &limit);
    return limit < own_limit ? limit : own_limit;
}

// False, for the driver to answer, unless its answer would be wrong for the module.
static bool get_own_state(GLenum property, GLint values[static MOST_VALUES])
{
    switch (property) {
    case GL_COMPRESSED_TEXTURE_FORMATS: list_compressed_formats(values); break;
    case GL_NUM_COMPRESSED_TEXTURE_FORMATS:
        *values = value_count(GL_COMPRESSED_TEXTURE_FORMATS);
        break;
    case GL_SHADER_BINARY_FORMATS:
    case GL_NUM_SHADER_BINARY_FORMATS: *values = 0; break;
    case GL_VERTEX_ARRAY_BINDING: *values = (GLint)current->vertex_array->name; break;
    case GL_READ_FRAMEBUFFER_BINDING:
    case GL_DRAW_FRAMEBUFFER_BINDING: *values = (GLint)bound_framebuffer(property); break;
    case GL_MAX_VERTEX_ATTRIBS: *values = GL_ATTRIBUTE_LIMIT; break;
    case GL_MAX_SAMPLES: *values = driver_limit_within(property, GL_SAMPLE_LIMIT); break;
    case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS:
    case GL_MAX_TEXTURE_IMAGE_UNITS:
    case GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS:
        *values = driver_limit_within(property, GL_TEXTURE31 - GL_TEXTURE0 + 1);
        break;
    case GL_MAX_CUBE_MAP_TEXTURE_SIZE:
    case GL_MAX_RENDERBUFFER_SIZE:
    case GL_MAX_TEXTURE_SIZE: *values = driver_limit_within(property, GL_SIDE_LIMIT); break;
    default: return false;
    }
    return true;
}

void perform_get_integerv(GLenum property, GLint *values)
{
    if (!get_own_state(property, values))
        glGetIntegerv(property, values);
}

void perform_get_floatv(GLenum property, GLfloat *values)
{
    GLint own[MOST_VALUES] = {0};
    if (get_own_state(property, own))
        for (size_t index = 0; index < MOST_VALUES; index++)
            values[index] = (GLfloat)own[index];
    else
        glGetFloatv(property, values);
}

void perform_get_booleanv(GLenum property, GLboolean *values)
{
    GLint own[MOST_VALUES] = {0};
    if (get_own_state(property, own))
        for (size_t index = 0; index < MOST_VALUES; index++)
            values[index] = own[index] != 0;
    else
        glGetBooleanv(property, values);
}
