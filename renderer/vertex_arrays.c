#include "renderer/vertex_arrays.h"

#include "base/memory.h"
#include "gl/decoders.h"
#include "renderer/budget.h"
#include "renderer/buffers.h"
#include "renderer/errors.h"

void vertex_array_drop_buffers(struct vertex_array *array)
{
    buffer_assign(&array->indices, NULL);
    for (unsigned index = 0; index < GL_ATTRIBUTE_LIMIT; index++)
        buffer_assign(&array->attributes[index].buffer, NULL);
}

void vertex_array_release_name(struct name *name)
{
    vertex_array_drop_buffers(name->vertex_array);
    free(name->vertex_array);
}

void perform_gen_vertex_arrays(GLsizei count, GLuint *names)
{
    const uint64_t size_in_driver = 4 * (uint64_t)KIB;
    if (!budget_allows((uint64_t)count * (sizeof(struct vertex_array) + size_in_driver))) {
        raise_error(GL_OUT_OF_MEMORY);
        return;
    }
    if (!names_generate(&current->vertex_arrays, count, names))
        return;
    for (GLsizei index = 0; index < count; index++) {
        struct name *name = names_find(&current->vertex_arrays, names[index]);
        name->vertex_array = allocate(1, sizeof *name->vertex_array);
        name->vertex_array->name = names[index];
        glGenVertexArrays(1, &name->in_driver);
        if (!name->in_driver)
            abort(); // binding 0 in its place would put the checks out of step with the driver
    }
}

void perform_bind_vertex_array(GLuint array)
{
    const struct name *name = names_find(&current->vertex_arrays, array);
    if (array != 0 && !name) {
        raise_error(GL_INVALID_OPERATION);
        return;
    }
    current->vertex_array = name ? name->vertex_array : &current->default_vertex_array;
    glBindVertexArray(name ? name->in_driver : 0);
}

static void destroy_vertex_array(GLuint array)
{
    struct name *name = names_find(&current->vertex_arrays, array);
    if (current->vertex_array == name->vertex_array)
        perform_bind_vertex_array(0);
    glDeleteVertexArrays(1, &name->in_driver);
    vertex_array_release_name(name);
}

void perform_delete_vertex_arrays(GLsizei count, const GLuint *names)
{
    names_delete(&current->vertex_arrays, count, names, destroy_vertex_array);
}

GLboolean perform_is_vertex_array(GLuint array)
{
    const struct name *name = names_find(&current->vertex_arrays, array);
    return name && glIsVertexArray(name->in_driver);
}

// The driver learns of these two only in a draw, once the array has been checked.
void perform_enable_vertex_attrib_array(GLuint index)
{
    current->vertex_array->enabled |= 1U << index;
}

void perform_disable_vertex_attrib_array(GLuint index)
{
    current->vertex_array->enabled &= ~(1U << index);
}

void perform_vertex_attrib_pointer(GLuint index, GLint components, GLenum type,
                                   GLboolean normalized, GLsizei stride, GLuint pointer)
{
    bool is_client_side = !current->array_buffer && pointer != 0;
    if (is_client_side && current->vertex_array != &current->default_vertex_array) {
        raise_error(GL_INVALID_OPERATION);
        return;
    }
    struct attribute *attribute = &current->vertex_array->attributes[index];
    buffer_assign(&attribute->buffer, current->array_buffer);
    attribute->is_client_side = is_client_side;
    attribute->pointer = pointer;
    attribute->components = components;
    attribute->type = type;
    attribute->normalized = normalized;
    attribute->stride = stride;
    attribute->layout = gl_layout_of(components, type, stride, attribute->layout.divisor);
    glVertexAttribPointer(index, components, type, normalized, stride,
                          is_client_side ? NULL : (const void *)(uintptr_t)pointer);
}

void perform_vertex_attrib_divisor(GLuint index, GLuint divisor)
{
    current->vertex_array->attributes[index].layout.divisor = divisor;
    glVertexAttribDivisor(index, divisor);
}

void perform_get_vertex_attribiv(GLuint index, GLenum property, GLint *values)
{
    if (property == GL_VERTEX_ATTRIB_ARRAY_ENABLED)
        *values = (GLint)(current->vertex_array->enabled >> index & 1);
    else
        glGetVertexAttribiv(index, property, values);
}

void perform_get_vertex_attribfv(GLuint index, GLenum property, GLfloat *values)
{
    if (property == GL_VERTEX_ATTRIB_ARRAY_ENABLED)
        *values = (GLfloat)(current->vertex_array->enabled >> index & 1);
    else
        glGetVertexAttribfv(index, property, values);
}

void perform_get_vertex_attrib_pointerv(GLuint index, GLenum property, GLuint *pointer)
{
    (void)property;
    *pointer = current->vertex_array->attributes[index].pointer;
}
