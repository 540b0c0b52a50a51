// Vertex arrays, buffers and draws.
#include "module.h"

#include <sys/mman.h>

static const GLubyte greens[4][4] = {
    {0, 255, 0, 255}, {0, 255, 0, 255}, {0, 255, 0, 255}, {0, 255, 0, 255}};
static const GLushort strip[] = {0, 1, 2, 3};

static void use_colours(void)
{
    use_fragment("", "gl_FragColor = value");
    glEnableVertexAttribArray(0);
    glVertexAttrib4f(1, 0, 1, 0, 1);
}

// Whether the whole surface is green. It is then cleared for the next draw.
static bool was_drawn(void)
{
    bool is_green = pixel(0, 0) == GREEN && pixel(SIDE - 1, SIDE - 1) == GREEN;
    clear_to(CLEAR);
    return is_green;
}

CASE(client_side_arrays_and_indices)
{
    struct {
        GLshort x, y;
        GLubyte colour[4];
    } vertices[1004] = {[1000] = {-1, -1, {0, 255, 0, 255}},
                        {1, -1, {0, 255, 0, 255}},
                        {-1, 1, {0, 255, 0, 255}},
                        {1, 1, {0, 255, 0, 255}}};
    const GLuint indices[] = {1000, 1001, 1002, 1003};
    use_colours();
    glVertexAttribPointer(0, 2, GL_SHORT, GL_FALSE, sizeof *vertices, vertices);
    glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof *vertices, vertices->colour);
    glEnableVertexAttribArray(1);
    GLuint bound = new_buffer(GL_ARRAY_BUFFER, 4, NULL);
    glDrawArrays(GL_TRIANGLE_STRIP, 1000, 4);
    CHECK(was_drawn());
    EQUAL(integer(GL_ARRAY_BUFFER_BINDING), bound);
    glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_INT, indices);
    CHECK(was_drawn());
    new_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices);
    glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_INT, NULL);
    CHECK(was_drawn());

    vertices[1003].x = -1; // each draw reads the array anew
    glDrawArrays(GL_TRIANGLE_STRIP, 1000, 4);
    CHECK(!was_drawn());
    void *pointer;
    glGetVertexAttribPointerv(1, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
    CHECK(pointer == vertices->colour);
}

// llvmpipe takes an offset of 2 GiB for a negative one, and would read far from the array.
CASE(a_client_side_array_has_a_longest_offset)
{
    const uint32_t address = 0x90000000, pointer = 0x10000;
    void *vertices = mmap((void *)address, sizeof square, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    CHECK(vertices == (void *)address);
    memcpy(vertices, square, sizeof square);
    use_colours();
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, (void *)pointer);
    RAISES(GL_INVALID_OPERATION, glDrawArrays(GL_TRIANGLE_STRIP, (address - pointer) / 8, 4));
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, (void *)(address - 0x3f000000));
    glDrawArrays(GL_TRIANGLE_STRIP, 0x3f000000 / 8, 4);
    CHECK(was_drawn());
}

CASE(draws_stay_within_their_buffers)
{
    use_colours();
    new_buffer(GL_ARRAY_BUFFER, sizeof square, square);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_BYTE, (const GLubyte[]){0, 1, 2, 3});
    CHECK(was_drawn());
    RAISES(GL_INVALID_OPERATION, glDrawArrays(GL_TRIANGLE_STRIP, 1, 4));
    RAISES(GL_INVALID_OPERATION, glDrawArrays(GL_POINTS, INT32_MAX, 2));
    RAISES(GL_INVALID_VALUE, glDrawArrays(GL_POINTS, -1, 1));
    RAISES(GL_INVALID_OPERATION, glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, NULL));
    RAISES(GL_INVALID_VALUE, glBufferSubData(GL_ARRAY_BUFFER, 1, sizeof square, square));

    new_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof strip, strip);
    glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, NULL);
    CHECK(was_drawn());
    RAISES(GL_INVALID_OPERATION, glDrawElements(GL_POINTS, 5, GL_UNSIGNED_SHORT, NULL));
    RAISES(GL_INVALID_OPERATION, glDrawElements(GL_POINTS, 1, GL_UNSIGNED_SHORT, (void *)1));
    glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, 6, 2, &(GLushort){4});
    RAISES(GL_INVALID_OPERATION, glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, NULL));
    glBufferData(GL_ARRAY_BUFFER, sizeof square - 1, square, GL_STREAM_DRAW);
    RAISES(GL_INVALID_OPERATION, glDrawArrays(GL_TRIANGLE_STRIP, 0, 4));
    GLint size;
    glGetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &size);
    EQUAL(size, sizeof square - 1);
}

// Given these calls, Mesa takes the offset for an address, and crashes.
CASE(a_deleted_buffer_under_an_enabled_attribute)
{
    use_colours();
    GLuint buffer = new_buffer(GL_ARRAY_BUFFER, sizeof square, square);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, (void *)0x7ff00000);
    CHECK(glIsBuffer(buffer));
    glDeleteBuffers(1, &buffer);
    CHECK(!glIsBuffer(buffer));
    RAISES(GL_INVALID_OPERATION, glDrawArrays(GL_TRIANGLE_STRIP, 0, 4));
    draw_square();
    CHECK(was_drawn());
}

CASE(an_unused_attribute_may_be_too_short)
{
    use_colours();
    new_buffer(GL_ARRAY_BUFFER, 1, NULL);
    glVertexAttribPointer(5, 4, GL_FLOAT, GL_FALSE, 0, (void *)1000);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexAttribPointer(6, 4, GL_FLOAT, GL_FALSE, 0, (void *)1000);
    glEnableVertexAttribArray(5);
    glEnableVertexAttribArray(6);
    draw_square();
    CHECK(was_drawn());
    GLint is_enabled;
    glGetVertexAttribiv(5, GL_VERTEX_ATTRIB_ARRAY_ENABLED, &is_enabled);
    CHECK(is_enabled);
    glDisableVertexAttribArray(5);
    glGetVertexAttribiv(5, GL_VERTEX_ATTRIB_ARRAY_ENABLED, &is_enabled);
    CHECK(!is_enabled);
}

static bool current_value_is(GLfloat x, GLfloat y, GLfloat z, GLfloat w)
{
    GLfloat value[4];
    glGetVertexAttribfv(2, GL_CURRENT_VERTEX_ATTRIB, value);
    return value[0] == x && value[1] == y && value[2] == z && value[3] == w;
}

CASE(constant_attributes)
{
    const GLfloat values[] = {5, 6, 7, 8};
    CHECK((glVertexAttrib1f(2, 2), current_value_is(2, 0, 0, 1)));
    CHECK((glVertexAttrib2f(2, 2, 3), current_value_is(2, 3, 0, 1)));
    CHECK((glVertexAttrib3f(2, 2, 3, 4), current_value_is(2, 3, 4, 1)));
    CHECK((glVertexAttrib1fv(2, values), current_value_is(5, 0, 0, 1)));
    CHECK((glVertexAttrib2fv(2, values), current_value_is(5, 6, 0, 1)));
    CHECK((glVertexAttrib3fv(2, values), current_value_is(5, 6, 7, 1)));
    CHECK((glVertexAttrib4fv(2, values), current_value_is(5, 6, 7, 8)));
    RAISES(GL_INVALID_VALUE, glVertexAttrib4f((GLuint)-1, 0, 0, 0, 0));
    RAISES(GL_INVALID_VALUE, glEnableVertexAttribArray(16));
}

CASE(instances)
{
    const GLfloat shifts[] = {-1, 1};
    use_program("attribute vec2 position; attribute float extra; void main() {"
                "gl_Position = vec4(position.x + extra, position.y, 0, 1); }",
                "void main() { gl_FragColor = vec4(0, 1, 0, 1); }");
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, square);
    glVertexAttribPointer(1, 1, GL_FLOAT, GL_FALSE, 0, shifts);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glVertexAttribDivisorANGLE(1, 1);
    glDrawArraysInstancedANGLE(GL_TRIANGLE_STRIP, 0, 4, 1);
    CHECK(!was_drawn());
    glDrawArraysInstancedANGLE(GL_TRIANGLE_STRIP, 0, 4, 2);
    CHECK(was_drawn());
    new_buffer(GL_ARRAY_BUFFER, sizeof shifts, shifts);
    glVertexAttribPointer(1, 1, GL_FLOAT, GL_FALSE, 0, NULL);
    glDrawElementsInstancedANGLE(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, strip, 2);
    CHECK(was_drawn());
    RAISES(GL_INVALID_OPERATION, glDrawArraysInstancedANGLE(GL_TRIANGLE_STRIP, 0, 4, 3));
}

CASE(vertex_array_objects)
{
    GLuint array;
    use_fragment("", "gl_FragColor = value");
    glGenVertexArraysOES(1, &array);
    glBindVertexArrayOES(array);
    CHECK(glIsVertexArrayOES(array));
    EQUAL(integer(GL_VERTEX_ARRAY_BINDING_OES), array);
    RAISES(GL_INVALID_OPERATION, glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, square));
    RAISES(GL_INVALID_OPERATION, glBindVertexArrayOES(array + 1));
    GLuint buffer = new_buffer(GL_ARRAY_BUFFER, sizeof square, square);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    new_buffer(GL_ARRAY_BUFFER, sizeof greens, greens);
    glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, NULL);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);

    glBindVertexArrayOES(0);
    new_buffer(GL_ELEMENT_ARRAY_BUFFER, 1, NULL);
    glDeleteBuffers(1, &buffer); // an array that is not bound keeps it
    glBindVertexArrayOES(array);
    glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, strip);
    CHECK(was_drawn());
    glDeleteVertexArraysOES(1, &array);
    CHECK(!glIsVertexArrayOES(array));
    EQUAL(integer(GL_VERTEX_ARRAY_BINDING_OES), 0);
}

CASE(mapped_buffers)
{
    use_colours();
    new_buffer(GL_ARRAY_BUFFER, 8 + sizeof square, NULL);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, (void *)8);
    void *memory = glMapBufferSubDataCHROMIUM(GL_ARRAY_BUFFER, 8, sizeof square, GL_WRITE_ONLY);
    memcpy(memory, square, sizeof square);
    glUnmapBufferSubDataCHROMIUM(memory);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    CHECK(was_drawn());
    RAISES(GL_INVALID_VALUE, glUnmapBufferSubDataCHROMIUM(memory));
    RAISES(GL_INVALID_ENUM, CHECK(!glMapBufferSubDataCHROMIUM(GL_ARRAY_BUFFER, 0, 4, 0)));
}

static GLuint any_samples_passed(GLuint query)
{
    GLint active;
    GLuint is_available, result;
    glBeginQueryEXT(GL_ANY_SAMPLES_PASSED_EXT, query);
    glGetQueryivEXT(GL_ANY_SAMPLES_PASSED_EXT, GL_CURRENT_QUERY_EXT, &active);
    EQUAL(active, query);
    draw_square();
    glEndQueryEXT(GL_ANY_SAMPLES_PASSED_EXT);
    glGetQueryObjectuivEXT(query, GL_QUERY_RESULT_AVAILABLE_EXT, &is_available);
    glGetQueryObjectuivEXT(query, GL_QUERY_RESULT_EXT, &result);
    CHECK(is_available);
    return result;
}

CASE(occlusion_queries)
{
    GLuint query;
    use_colours();
    glGenQueriesEXT(1, &query);
    glEnable(GL_DEPTH_TEST);
    CHECK(any_samples_passed(query));
    CHECK(!any_samples_passed(query)); // it is no nearer than the first
    CHECK(glIsQueryEXT(query));
    glDeleteQueriesEXT(1, &query);
    CHECK(!glIsQueryEXT(query));
    RAISES(GL_INVALID_OPERATION, glBeginQueryEXT(GL_ANY_SAMPLES_PASSED_EXT, query));
}
