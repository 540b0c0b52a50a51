// Client-side arrays and indices. They are in guest memory, and only a draw shows how long they
// are. So the sandbox follows the calls that set them up, and sends what each draw will read.
//
// The renderer checks all this again. Where a call is in error, the sandbox may go on to send too
// little, and a draw then fails.
#include "gl/encoders.h"
#include "irt/pepper/heap.h"

#include <string.h>

static struct vertex_array *find_vertex_array(struct gl_context *context, GLuint name)
{
    if (name == 0)
        return &context->default_vertex_array;
    bool exists = name < context->vertex_array_capacity && context->vertex_arrays[name].exists;
    return exists ? &context->vertex_arrays[name] : NULL;
}

static GLuint *index_buffer_of(struct gl_context *context)
{
    return &find_vertex_array(context, context->vertex_array)->index_buffer;
}

static GLuint name_at(guest_address names, GLsizei index)
{
    GLuint name = 0;
    if (names)
        copy_from_guest(names + (uint32_t)index * (uint32_t)sizeof name, &name, sizeof name);
    return name;
}

void intercept_gen_vertex_arrays(struct gl_context *context, GLsizei count, guest_address names)
{
    encode_gen_vertex_arrays(context, count, names);
    for (GLsizei index = 0; count <= GL_NAMES_AT_ONCE && index < count; index++) {
        size_t name = name_at(names, index), old = context->vertex_array_capacity;
        if (name == 0 || name >= GL_NAME_LIMIT)
            return;
        if (name >= old) {
            context->vertex_arrays = must_have(
                record_resize(context->vertex_arrays, 2 * name * sizeof(struct vertex_array)));
            memset(context->vertex_arrays + old, 0, (2 * name - old) * sizeof(struct vertex_array));
            context->vertex_array_capacity = 2 * name;
        }
        context->vertex_arrays[name] = (struct vertex_array){.exists = true};
    }
}

void intercept_delete_vertex_arrays(struct gl_context *context, GLsizei count, guest_address names)
{
    encode_delete_vertex_arrays(context, count, names);
    for (GLsizei index = 0; names && index < count; index++) {
        GLuint name = name_at(names, index);
        if (name != 0 && find_vertex_array(context, name))
            context->vertex_arrays[name].exists = false;
        if (name == context->vertex_array)
            context->vertex_array = 0;
    }
}

void intercept_bind_vertex_array(struct gl_context *context, GLuint array)
{
    encode_bind_vertex_array(context, array);
    if (find_vertex_array(context, array))
        context->vertex_array = array;
}

void intercept_bind_buffer(struct gl_context *context, GLenum target, GLuint buffer)
{
    encode_bind_buffer(context, target, buffer);
    if (target == GL_ARRAY_BUFFER && buffer < GL_NAME_LIMIT)
        context->array_buffer = buffer;
    if (target == GL_ELEMENT_ARRAY_BUFFER && buffer < GL_NAME_LIMIT)
        *index_buffer_of(context) = buffer;
}

void intercept_delete_buffers(struct gl_context *context, GLsizei count, guest_address names)
{
    encode_delete_buffers(context, count, names);
    for (GLsizei index = 0; names && index < count; index++) {
        GLuint name = name_at(names, index);
        if (name == context->array_buffer)
            context->array_buffer = 0;
        if (name == *index_buffer_of(context))
            *index_buffer_of(context) = 0;
    }
}

// The attribute's bit in the context's sets, or 0 if a call that names it leaves those alone.
static uint32_t bit_of(const struct gl_context *context, GLuint index)
{
    return context->vertex_array == 0 && index < GL_ATTRIBUTE_LIMIT ? 1U << index : 0;
}

void intercept_enable_vertex_attrib_array(struct gl_context *context, GLuint index)
{
    encode_enable_vertex_attrib_array(context, index);
    context->enabled |= bit_of(context, index);
}

void intercept_disable_vertex_attrib_array(struct gl_context *context, GLuint index)
{
    encode_disable_vertex_attrib_array(context, index);
    context->enabled &= ~bit_of(context, index);
}

void intercept_vertex_attrib_divisor(struct gl_context *context, GLuint index, GLuint divisor)
{
    encode_vertex_attrib_divisor(context, index, divisor);
    if (bit_of(context, index))
        context->attributes[index].layout.divisor = divisor;
}

void intercept_vertex_attrib_pointer(struct gl_context *context, GLuint index, GLint components,
                                     GLenum type, GLboolean normalized, GLsizei stride,
                                     guest_address pointer)
{
    encode_vertex_attrib_pointer(context, index, components, type, normalized, stride, pointer);
    uint32_t bit = bit_of(context, index);
    if (!bit || gl_element_size(components, type) == 0 || stride < 0 || stride > GL_STRIDE_LIMIT)
        return;
    struct client_attribute *attribute = &context->attributes[index];
    attribute->pointer = pointer;
    attribute->layout = gl_layout_of(components, type, stride, attribute->layout.divisor);
    if (context->array_buffer == 0 && pointer != 0)
        context->client_side |= bit;
    else
        context->client_side &= ~bit;
}

static uint32_t client_arrays_in_use(const struct gl_context *context)
{
    return context->vertex_array == 0 ? context->enabled & context->client_side : 0;
}

// An array that cannot be read is left out, since the program may not use it.
static void send_client_arrays(struct gl_context *context, struct gl_index_range range,
                               GLsizei instances)
{
    for (uint32_t rest = client_arrays_in_use(context); rest; rest &= rest - 1) {
        GLuint index = (GLuint)__builtin_ctz(rest);
        const struct client_attribute *attribute = &context->attributes[index];
        struct gl_span span = gl_span_of(attribute->layout, range, (uint32_t)instances);
        uint64_t size = span.end - span.start;
        guest_address start = attribute->pointer + (uint32_t)span.start;
        if (attribute->pointer + span.end <= UINT32_MAX && size <= GL_ARRAY_LIMIT &&
            guest_readable(start, size))
            encode_client_array(context, index, (GLuint)span.start, (GLint)size, start);
    }
}

static void prepare_arrays(struct gl_context *context, GLint first, GLsizei count,
                           GLsizei instances)
{
    struct gl_index_range range = {(uint32_t)first, (uint32_t)first + (uint32_t)count - 1};
    if (first >= 0 && count > 0 && instances > 0)
        send_client_arrays(context, range, instances);
}

void intercept_draw_arrays(struct gl_context *context, GLenum mode, GLint first, GLsizei count)
{
    prepare_arrays(context, first, count, 1);
    encode_draw_arrays(context, mode, first, count);
}

void intercept_draw_arrays_instanced(struct gl_context *context, GLenum mode, GLint first,
                                     GLsizei count, GLsizei instances)
{
    prepare_arrays(context, first, count, instances);
    encode_draw_arrays_instanced(context, mode, first, count, instances);
}

// Only the renderer has the indices that are in a buffer.
static struct gl_index_range ask_for_index_range(struct gl_context *context, GLsizei count,
                                                 GLenum type, GLuint offset)
{
    struct gl_index_range range = {0};
    guest_address answer = guest_stack_push(&range, sizeof range);
    encode_index_range(context, count, type, offset, answer);
    copy_from_guest(answer, &range, sizeof range);
    return range.lowest <= range.highest ? range : (struct gl_index_range){0};
}

static void prepare_elements(struct gl_context *context, GLsizei count, GLenum type,
                             guest_address indices, GLsizei instances)
{
    int64_t size = (int64_t)count * gl_index_size(type);
    if (size <= 0 || size > GL_ARRAY_LIMIT || instances <= 0)
        return;
    if (*index_buffer_of(context) != 0) {
        if (client_arrays_in_use(context))
            send_client_arrays(context, ask_for_index_range(context, count, type, indices),
                               instances);
        return;
    }
    const void *bytes = guest_readable(indices, (uint64_t)size);
    if (!bytes)
        return;
    encode_client_indices(context, (GLint)size, indices);
    if (client_arrays_in_use(context))
        send_client_arrays(context, gl_find_index_range(bytes, type, (uint32_t)count), instances);
}

void intercept_draw_elements(struct gl_context *context, GLenum mode, GLsizei count, GLenum type,
                             guest_address indices)
{
    prepare_elements(context, count, type, indices, 1);
    encode_draw_elements(context, mode, count, type, indices);
}

void intercept_draw_elements_instanced(struct gl_context *context, GLenum mode, GLsizei count,
                                       GLenum type, guest_address indices, GLsizei instances)
{
    prepare_elements(context, count, type, indices, instances);
    encode_draw_elements_instanced(context, mode, count, type, indices, instances);
}
