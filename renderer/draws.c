// Draws. The driver trusts an attribute's pointer and a draw's indices, so each draw first finds
// which vertices it reads, and checks that every array that the program uses has them. Only those
// arrays are enabled in the driver. A module may leave others enabled, and too short.
//
// A client-side array is in guest memory. The sandbox sends the part that a draw reads just before
// the draw, and the driver reads our copy of that.
#include "base/memory.h"
#include "gl/decoders.h"
#include "renderer/buffers.h"
#include "renderer/errors.h"

#include <string.h>

struct client_array {
    uint8_t *bytes;
    size_t capacity;
    struct gl_span span; // of the guest's array; empty unless it was sent for the coming draw
};

static struct client_array client_arrays[GL_ATTRIBUTE_LIMIT], client_indices;
static bool has_client_arrays;

static void keep(struct client_array *array, GLuint start, GLint size, const void *bytes)
{
    // The driver fetches whole vectors, and so can read a little past the last element.
    const size_t slack = 64, kept_capacity = MIB;
    size_t needed = (size_t)size + slack;
    if (needed > array->capacity || (array->capacity > kept_capacity && needed < kept_capacity)) {
        free(array->bytes);
        array->bytes = allocate(needed, 1);
        array->capacity = needed;
    }
    memcpy(array->bytes, bytes, (size_t)size);
    array->span = (struct gl_span){start, (uint64_t)start + (uint64_t)size};
    has_client_arrays = true;
}

void perform_client_array(GLuint index, GLuint start, GLint size, const void *bytes)
{
    keep(&client_arrays[index], start, size, bytes);
}

void perform_client_indices(GLint size, const void *bytes)
{
    keep(&client_indices, 0, size, bytes);
}

static void forget_client_arrays(void)
{
    if (!has_client_arrays)
        return;
    for (unsigned index = 0; index < GL_ATTRIBUTE_LIMIT; index++)
        client_arrays[index].span = (struct gl_span){0};
    client_indices.span = (struct gl_span){0};
    has_client_arrays = false;
}

// The driver wants the address of element 0, which may lie before the copy.
static void point_at_copy(GLuint index, const struct attribute *attribute)
{
    const struct client_array *copy = &client_arrays[index];
    if (current->array_buffer)
        glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexAttribPointer(index, attribute->components, attribute->type, attribute->normalized,
                          attribute->stride,
                          (const void *)((uintptr_t)copy->bytes - (uintptr_t)copy->span.start));
    if (!current->array_buffer)
        return;
    // Another context may have deleted the buffer, and its name may now be another's.
    GLuint name = current->array_buffer->name;
    const struct name *entry = names_find(&current->shared->buffers, name);
    perform_bind_buffer(GL_ARRAY_BUFFER,
                        entry && entry->buffer == current->array_buffer ? name : 0);
}

static bool prepare_attribute(GLuint index, struct gl_index_range range, GLsizei instances)
{
    const struct attribute *attribute = &current->vertex_array->attributes[index];
    struct gl_span span = gl_span_of(attribute->layout, range, (uint32_t)instances);
    if (attribute->buffer)
        return attribute->pointer + span.end <= attribute->buffer->size;
    struct gl_span sent = client_arrays[index].span;
    if (!attribute->is_client_side || span.start < sent.start || span.end > sent.end)
        return false;
    if (span.end > GL_ARRAY_LIMIT) // llvmpipe's offsets from element 0 are signed, in 32 bits
        return false;
    point_at_copy(index, attribute);
    return true;
}

static GLuint lowest_member(uint32_t set)
{
    return (GLuint)__builtin_ctz(set);
}

static bool prepare_attributes(struct gl_index_range range, GLsizei instances)
{
    struct vertex_array *array = current->vertex_array;
    const struct name *program = names_find(&current->shared->objects, current->program);
    if (!program)
        return refuse(GL_INVALID_OPERATION);
    uint32_t used = array->enabled & program->attributes;
    for (uint32_t rest = used; rest; rest &= rest - 1)
        if (!prepare_attribute(lowest_member(rest), range, instances))
            return refuse(GL_INVALID_OPERATION);
    for (uint32_t rest = used & ~array->enabled_in_driver; rest; rest &= rest - 1)
        glEnableVertexAttribArray(lowest_member(rest));
    for (uint32_t rest = ~used & array->enabled_in_driver; rest; rest &= rest - 1)
        glDisableVertexAttribArray(lowest_member(rest));
    array->enabled_in_driver = used;
    return true;
}

void perform_draw_arrays_instanced(GLenum mode, GLint first, GLsizei count, GLsizei instances)
{
    struct gl_index_range range = {(uint32_t)first, (uint32_t)first + (uint32_t)count - 1};
    if (count > INT32_MAX - first)
        raise_error(GL_INVALID_OPERATION);
    else if (count > 0 && instances > 0 && prepare_attributes(range, instances))
        glDrawArraysInstanced(mode, first, count, instances);
    forget_client_arrays();
}

void perform_draw_arrays(GLenum mode, GLint first, GLsizei count)
{
    perform_draw_arrays_instanced(mode, first, count, 1);
}

static bool find_index_range(GLsizei count, GLenum type, GLuint offset,
                             struct gl_index_range *range)
{
    if (current->vertex_array->indices)
        return buffer_index_range(count, type, offset, range);
    if ((uint64_t)count * gl_index_size(type) > client_indices.span.end)
        return refuse(GL_INVALID_OPERATION);
    *range = gl_find_index_range(client_indices.bytes, type, (uint32_t)count);
    return true;
}

void perform_draw_elements_instanced(GLenum mode, GLsizei count, GLenum type, GLuint indices,
                                     GLsizei instances)
{
    struct gl_index_range range;
    if (count > 0 && instances > 0 && find_index_range(count, type, indices, &range) &&
        prepare_attributes(range, instances)) {
        const void *pointer = current->vertex_array->indices ? (const void *)(uintptr_t)indices
                                                             : client_indices.bytes;
        glDrawElementsInstanced(mode, count, type, pointer, instances);
    }
    forget_client_arrays();
}

void perform_draw_elements(GLenum mode, GLsizei count, GLenum type, GLuint indices)
{
    perform_draw_elements_instanced(mode, count, type, indices, 1);
}
