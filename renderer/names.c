#include "renderer/names.h"

#include "base/memory.h"
#include "renderer/errors.h"

#include <assert.h>
#include <string.h>

GLuint names_in_driver(const struct names *names, GLuint name)
{
    const struct name *found = names_find(names, name);
    return found ? found->in_driver : 0;
}

GLuint names_in_module(const struct names *names, GLuint in_driver)
{
    for (GLuint name = 1; in_driver != 0 && name < names->capacity; name++)
        if (names->items[name].in_driver == in_driver)
            return name;
    return 0;
}

struct name *names_claim(struct names *names, GLuint name)
{
    assert(name < GL_NAME_LIMIT);
    if (name == 0)
        return NULL;
    if (name >= names->capacity) {
        GLuint capacity = name < GL_NAME_LIMIT / 2 ? 2 * name : GL_NAME_LIMIT;
        names->items = reallocate(names->items, capacity, sizeof *names->items);
        memset(names->items + names->capacity, 0,
               (capacity - names->capacity) * sizeof *names->items);
        names->capacity = capacity;
    }
    names->items[name].is_used = true;
    return &names->items[name];
}

bool names_generate(struct names *names, GLsizei count, GLuint *generated)
{
    GLuint name = names->used_run;
    for (GLsizei index = 0; index < count; index++) {
        do
            name++;
        while (names_find(names, name));
        if (name >= GL_NAME_LIMIT)
            return refuse(GL_OUT_OF_MEMORY);
        generated[index] = name;
    }
    for (GLsizei index = 0; index < count; index++)
        names_claim(names, generated[index]);
    names->used_run = name;
    return true;
}

void names_forget(struct names *names, GLuint name)
{
    assert(names_find(names, name));
    names->items[name] = (struct name){0};
    if (name <= names->used_run)
        names->used_run = name - 1;
}

void names_delete(struct names *names, GLsizei count, const GLuint *deleted,
                  void (*destroy)(GLuint name))
{
    for (GLsizei index = 0; index < count; index++) {
        if (names_find(names, deleted[index])) {
            destroy(deleted[index]);
            names_forget(names, deleted[index]);
        }
    }
}

void names_free(struct names *names, void (*release)(struct name *name))
{
    for (GLuint name = 0; release && name < names->capacity; name++)
        if (names->items[name].is_used)
            release(&names->items[name]);
    free(names->items);
}
