#include "renderer/buffers.h"

#include "base/memory.h"
#include "gl/decoders.h"
#include "renderer/budget.h"
#include "renderer/errors.h"

#define CACHE_BITS 12

// Most draws use the same indices in every frame.
static struct cached_range {
    uint64_t version; // of the buffer
    GLuint offset;
    GLsizei count;
    GLenum type;
    struct gl_index_range range;
} cache[1 << CACHE_BITS];

static uint64_t last_version;

void buffer_assign(struct buffer **binding, struct buffer *buffer)
{
    struct buffer *old = *binding;
    *binding = buffer;
    if (buffer)
        buffer->references++;
    if (old && --old->references == 0)
        free(old);
}

void buffer_release_name(struct name *name)
{
    buffer_assign(&name->buffer, NULL);
}

static struct buffer **binding_of(GLenum target)
{
    return target == GL_ARRAY_BUFFER ? &current->array_buffer : &current->vertex_array->indices;
}

void perform_gen_buffers(GLsizei count, GLuint *names)
{
    names_generate(&current->shared->buffers, count, names);
}

void perform_bind_buffer(GLenum target, GLuint buffer)
{
    struct name *name = names_claim(&current->shared->buffers, buffer);
    if (name && !name->buffer) {
        buffer_assign(&name->buffer, allocate(1, sizeof *name->buffer));
        name->buffer->name = buffer;
    }
    buffer_assign(binding_of(target), name ? name->buffer : NULL);
    glBindBuffer(target, buffer);
}

static void unbind(struct buffer **binding, const struct buffer *buffer)
{
    if (*binding == buffer)
        buffer_assign(binding, NULL);
}

// The driver goes on to take a detached attribute's offset for an address. No draw reads it, since
// the attribute now has neither a buffer nor a client-side array.
static void destroy_buffer(GLuint buffer)
{
    struct name *name = names_find(&current->shared->buffers, buffer);
    unbind(&current->array_buffer, name->buffer);
    unbind(&current->vertex_array->indices, name->buffer);
    for (unsigned index = 0; index < GL_ATTRIBUTE_LIMIT; index++)
        unbind(&current->vertex_array->attributes[index].buffer, name->buffer);
    buffer_release_name(name);
    glDeleteBuffers(1, &buffer);
}

void perform_delete_buffers(GLsizei count, const GLuint *names)
{
    names_delete(&current->shared->buffers, count, names, destroy_buffer);
}

void perform_buffer_data(GLenum target, GLint size, const void *data, GLenum usage)
{
    struct buffer *buffer = *binding_of(target);
    if (!buffer) {
        raise_error(GL_INVALID_OPERATION);
    } else if ((uint32_t)size > buffer->size && !budget_allows((uint32_t)size - buffer->size)) {
        raise_error(GL_OUT_OF_MEMORY);
    } else {
        watch_for_error();
        glBufferData(target, size, data, usage);
        buffer->size = has_failed() ? 0 : (uint32_t)size;
        buffer->version = ++last_version;
    }
}

void perform_buffer_sub_data(GLenum target, GLint offset, GLint size, const void *data)
{
    struct buffer *buffer = *binding_of(target);
    if (!buffer) {
        raise_error(GL_INVALID_OPERATION);
    } else if ((int64_t)offset + size > buffer->size) {
        raise_error(GL_INVALID_VALUE);
    } else {
        glBufferSubData(target, offset, size, data);
        buffer->version = ++last_version;
    }
}

bool buffer_index_range(GLsizei count, GLenum type, GLuint offset, struct gl_index_range *range)
{
    const struct buffer *buffer = current->vertex_array->indices;
    uint64_t size = (uint64_t)count * gl_index_size(type);
    bool is_aligned = (offset & (gl_index_size(type) - 1)) == 0;
    if (!buffer || size == 0 || !is_aligned || offset + size > buffer->size)
        return refuse(GL_INVALID_OPERATION);

    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = ((buffer->version << 40) + (size << 20) + offset) * golden_ratio;
    struct cached_range *entry = &cache[hash >> (64 - CACHE_BITS)];
    if (entry->version != buffer->version || entry->offset != offset || entry->count != count ||
        entry->type != type) {
        const void *indices = glMapBufferRange(GL_ELEMENT_ARRAY_BUFFER, (GLintptr)offset,
                                               (GLsizeiptr)size, GL_MAP_READ_BIT);
        if (!indices)
            return refuse(GL_OUT_OF_MEMORY);
        *entry = (struct cached_range){buffer->version, offset, count, type,
                                       gl_find_index_range(indices, type, (uint32_t)count)};
        glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
    }
    *range = entry->range;
    return true;
}

void perform_index_range(GLsizei count, GLenum type, GLuint offset, GLuint *range)
{
    struct gl_index_range found = {0};
    buffer_index_range(count, type, offset, &found);
    range[0] = found.lowest;
    range[1] = found.highest;
}
