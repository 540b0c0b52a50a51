// Occlusion queries.
#include "gl/decoders.h"
#include "renderer/context.h"

// 0, which the driver refuses, if the module has no such query.
static GLuint in_driver(GLuint query)
{
    return names_in_driver(&current->queries, query);
}

void perform_gen_queries(GLsizei count, GLuint *names)
{
    if (!names_generate(&current->queries, count, names))
        return;
    for (GLsizei index = 0; index < count; index++)
        glGenQueries(1, &names_find(&current->queries, names[index])->in_driver);
}

static void destroy_query(GLuint query)
{
    glDeleteQueries(1, &(GLuint){in_driver(query)});
}

void perform_delete_queries(GLsizei count, const GLuint *names)
{
    names_delete(&current->queries, count, names, destroy_query);
}

GLboolean perform_is_query(GLuint query)
{
    return glIsQuery(in_driver(query));
}

void perform_begin_query(GLenum target, GLuint query)
{
    glBeginQuery(target, in_driver(query));
}

void perform_get_queryiv(GLenum target, GLenum property, GLint *value)
{
    glGetQueryiv(target, property, value);
    *value = (GLint)names_in_module(&current->queries, (GLuint)*value);
}

// It always waits for the result, so that no run depends on how fast the driver is.
void perform_get_query_objectuiv(GLuint query, GLenum property, GLuint *value)
{
    glGetQueryObjectuiv(in_driver(query), GL_QUERY_RESULT, value);
    if (property == GL_QUERY_RESULT_AVAILABLE)
        *value = GL_TRUE;
}
