// The calls whose data does not travel as it stands: strings, long reads and mapped ranges.
#include "gl/encoders.h"
#include "irt/pepper/gl/stream.h"
#include "irt/pepper/heap.h"

#define STRING_SIZE (2 * (GLsizei)KIB)

// Guest memory that stands for part of a buffer or a texture, and is sent when it is unmapped.
struct mapped_range {
    struct mapped_range *next;
    guest_address address;
    uint32_t size;
    bool is_texture;
    GLenum target;
    GLint offset; // in a buffer
    GLint level, x, y;
    GLsizei width, height;
    GLenum format, type;
    GLint alignment;
};

void intercept_flush(struct gl_context *context)
{
    encode_flush(context);
    stream_flush();
}

void intercept_pixel_storei(struct gl_context *context, GLenum property, GLint value)
{
    encode_pixel_storei(context, property, value);
    if (property == GL_PACK_ALIGNMENT && gl_is_alignment(value))
        context->pack_alignment = value;
    if (property == GL_UNPACK_ALIGNMENT && gl_is_alignment(value))
        context->unpack_alignment = value;
}

// A reply has room for only so many rows. It is copied whole, so rows with padding between them,
// which must be left alone, go one at a time.
void intercept_read_pixels(struct gl_context *context, GLint x, GLint y, GLsizei width,
                           GLsizei height, GLenum format, GLenum type, guest_address pixels)
{
    int64_t step = gl_row_step(context->pack_alignment, width, format, type);
    if (step > 0 && height <= GL_SIDE_LIMIT && y < GL_COORDINATE_LIMIT && pixels != 0) {
        bool is_padded = step != gl_row_step(1, width, format, type);
        GLsizei rows = is_padded ? 1 : (GLsizei)(GL_RESULT_LIMIT / step);
        for (; height > rows; height -= rows) {
            encode_read_pixels(context, x, y, width, rows, format, type, pixels);
            y += rows;
            pixels += (uint32_t)(rows * step);
        }
    }
    encode_read_pixels(context, x, y, width, height, format, type, pixels);
}

// Each string has one place in guest memory, which all contexts share for the whole run.
GLuint intercept_get_string(struct gl_context *context, GLenum name)
{
    static const GLenum names[] = {GL_VENDOR, GL_RENDERER, GL_VERSION, GL_EXTENSIONS,
                                   GL_SHADING_LANGUAGE_VERSION};
    static struct {
        guest_address address;
        uint32_t connection; // that it came from
    } strings[COUNT_OF(names)];
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        if (names[index] != name)
            continue;
        if (!strings[index].address)
            strings[index].address = heap_must_allocate(STRING_SIZE);
        if (strings[index].connection != context->connection)
            encode_copy_string(context, name, STRING_SIZE, strings[index].address);
        strings[index].connection = context->connection;
        return strings[index].address;
    }
    encode_raise_error(context, GL_INVALID_ENUM);
    return 0;
}

void intercept_shader_source(struct gl_context *context, GLuint shader, GLsizei count,
                             guest_address strings, guest_address lengths)
{
    if (count < 0) {
        encode_raise_error(context, GL_INVALID_VALUE);
        return;
    }
    for (uint32_t index = 0; index < (uint32_t)count; index++) {
        guest_address text;
        GLint length = -1;
        copy_from_guest(strings + index * (uint32_t)sizeof text, &text, sizeof text);
        if (lengths)
            copy_from_guest(lengths + index * (uint32_t)sizeof length, &length, sizeof length);
        if (text && length < 0)
            length = (GLint)must_measure(text, GL_RESULT_LIMIT);
        if (text)
            encode_shader_source_part(context, shader, false, length, text);
    }
    encode_shader_source_part(context, shader, true, 0, 0);
}

// There is no format of binary shader.
void intercept_shader_binary(struct gl_context *context, GLsizei count, guest_address shaders,
                             GLenum format, guest_address binary, GLsizei length)
{
    (void)shaders, (void)format, (void)binary;
    encode_raise_error(context, count < 0 || length < 0 ? GL_INVALID_VALUE : GL_INVALID_ENUM);
}

static guest_address map(struct gl_context *context, struct mapped_range range, int64_t size,
                         GLenum access)
{
    if (access != GL_WRITE_ONLY_OES || size < 0) {
        encode_raise_error(context, size < 0 ? GL_INVALID_VALUE : GL_INVALID_ENUM);
        return 0;
    }
    struct mapped_range *record = size <= GL_ARRAY_LIMIT ? record_try(sizeof *record) : NULL;
    range.size = (uint32_t)size;
    range.address = record ? heap_allocate(range.size) : 0;
    if (!record || !range.address) {
        record_free(record);
        encode_raise_error(context, GL_OUT_OF_MEMORY);
        return 0;
    }
    range.next = context->mapped_ranges;
    *record = range;
    context->mapped_ranges = record;
    return range.address;
}

static void free_range(struct mapped_range **link)
{
    struct mapped_range *range = *link;
    *link = range->next;
    heap_free(range->address, range->size);
    record_free(range);
}

void gl_drop_mapped_ranges(struct gl_context *context)
{
    while (context->mapped_ranges)
        free_range(&context->mapped_ranges);
}

static void send_texture_range(struct gl_context *context, const struct mapped_range *range)
{
    GLint alignment = context->unpack_alignment;
    intercept_pixel_storei(context, GL_UNPACK_ALIGNMENT, range->alignment);
    encode_tex_sub_image_2d(context, range->target, range->level, range->x, range->y, range->width,
                            range->height, range->format, range->type, range->address);
    intercept_pixel_storei(context, GL_UNPACK_ALIGNMENT, alignment);
}

static void unmap(struct gl_context *context, guest_address address, bool is_texture)
{
    struct mapped_range **link = &context->mapped_ranges;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    const struct mapped_range *range = *link;
    if (!range || range->is_texture != is_texture) {
        encode_raise_error(context, GL_INVALID_VALUE);
        return;
    }
    if (is_texture)
        send_texture_range(context, range);
    else
        encode_buffer_sub_data(context, range->target, range->offset, (GLint)range->size, address);
    free_range(link);
}

GLuint intercept_map_buffer_sub_data(struct gl_context *context, GLuint target, GLint offset,
                                     GLint size, GLenum access)
{
    struct mapped_range range = {.target = target, .offset = offset};
    return map(context, range, offset < 0 ? -1 : size, access);
}

void intercept_unmap_buffer_sub_data(struct gl_context *context, guest_address memory)
{
    unmap(context, memory, false);
}

GLuint intercept_map_tex_sub_image_2d(struct gl_context *context, GLenum target, GLint level,
                                      GLint x, GLint y, GLsizei width, GLsizei height,
                                      GLenum format, GLenum type, GLenum access)
{
    struct mapped_range range = {
        .is_texture = true,
        .target = target,
        .level = level,
        .x = x,
        .y = y,
        .width = width,
        .height = height,
        .format = format,
        .type = type,
        .alignment = context->unpack_alignment,
    };
    int64_t size = gl_image_size(range.alignment, width, height, format, type);
    bool is_valid = level >= 0 && x >= 0 && y >= 0 && (size > 0 || width == 0 || height == 0);
    return map(context, range, is_valid ? size : -1, access);
}

void intercept_unmap_tex_sub_image_2d(struct gl_context *context, guest_address memory)
{
    unmap(context, memory, true);
}
