#include "pepper.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void post_type(var message)
{
    post(integer(message.type));
}

SCENARIO(types)
{
    on_message = post_type;
}

static int is_alive(var string)
{
    unsigned size;
    return vars->to_utf8(string, &size) != NULL;
}

SCENARIO(references)
{
    var string = text("kept"), array = arrays->create();
    vars->hold(string);
    vars->release(string);
    CHECK(is_alive(string) && arrays->set(array, 2, string));
    for (int excess = 0; excess < 5; excess++)
        vars->release(string);
    CHECK(is_text(arrays->get(array, 2), "kept"));
    vars->release(array);
    CHECK(!is_alive(string) && arrays->length(array) == 0);
    for (int round = 0; round < 2000; round++) {
        var other = text("other");
        CHECK(!is_alive(string));
        vars->release(other);
    }
    var live = text("live");
    CHECK(!arrays->set((var){ARRAY, .id = live.id}, 0, live));
    core->release((int)live.id);
    CHECK(is_text(live, "live"));

    int loop = loops->create(instance);
    var wrapped = vars->from_resource(loop);
    core->release(loop);
    CHECK(wrapped.type == RESOURCE && vars->to_resource(wrapped) == loop);
    core->release(loop);
    vars->release(wrapped);
    CHECK(vars->from_resource(loop).type == NULL_VAR);
    post(text("done"));
}

SCENARIO(strings)
{
    static const char *const invalid[] = {"\xff", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                                          "\xe2\x82"};
    for (unsigned index = 0; index < sizeof invalid / sizeof *invalid; index++)
        CHECK(text(invalid[index]).type == NULL_VAR);
    const struct {
        void *hold, *release;
        var (*from_utf8)(int module, const char *, unsigned);
    } *old = get_interface("PPB_Var;1.0");
    CHECK(is_text(old->from_utf8(1, "abc", 2), "ab") && is_text(vars->from_utf8(NULL, 0), ""));
    var string = text("done");
    unsigned size;
    memset((char *)vars->to_utf8(string, &size), 0xff, 4); // this copy is the module's own
    post(string);
}

SCENARIO(containers)
{
    var array = arrays->create(), dictionary = dictionaries->create();
    CHECK(arrays->set(array, 3, integer(7)) && arrays->length(array) == 4);
    CHECK(arrays->get(array, 1).type == UNDEFINED && arrays->get(array, 9).type == UNDEFINED);
    CHECK(arrays->set_length(array, 2) && arrays->set_length(array, 4));
    CHECK(arrays->get(array, 3).type == UNDEFINED);
    CHECK(!arrays->set_length(array, UINT32_MAX) && !arrays->set(array, UINT32_MAX, array));

    for (int index = 0; index < 4; index++)
        CHECK(dictionaries->set(dictionary, text((char[]){"bcab"[index], 0}), integer(index)));
    CHECK(!dictionaries->set(dictionary, integer(1), integer(1)));
    CHECK(dictionaries->get(dictionary, text("b")).integer == 3);
    dictionaries->remove(dictionary, text("c"));
    CHECK(dictionaries->has(dictionary, text("a")) && !dictionaries->has(dictionary, text("c")));
    var keys = dictionaries->keys(dictionary);
    CHECK(arrays->length(keys) == 2 && is_text(arrays->get(keys, 0), "a"));
    CHECK(dictionaries->keys(array).type == NULL_VAR);

    for (int round = 0; round < 2; round++) {
        var buffer = buffers->create(100);
        unsigned size;
        char *bytes = buffers->map(buffer);
        CHECK(buffers->length(buffer, &size) && size == 100 && bytes[99] == 0);
        bytes[99] = 1;
        buffers->unmap(buffer);
        vars->release(buffer);
        CHECK(!buffers->map(buffer));
    }
    CHECK(buffers->create(UINT32_MAX).type == NULL_VAR);
    post(text("done"));
}

// Each level holds the one below `width` times. It takes the reference to the innermost.
static var nest(var inner, int depth, unsigned width)
{
    for (int level = 0; level < depth; level++) {
        var outer = arrays->create();
        for (unsigned index = 0; index < width; index++)
            arrays->set(outer, index, inner);
        vars->release(inner);
        inner = outer;
    }
    return inner;
}

SCENARIO(awkward)
{
    var cycle = dictionaries->create(), stale = text("stale");
    dictionaries->set(cycle, text("self"), cycle);
    post(cycle);
    vars->release(stale);
    post(stale);
    post((var){.type = 99});
    post(nest(integer(0), 2, 2));
    post((var){DOUBLE, .real = NAN});
    post((var){DOUBLE, .real = -INFINITY});
    post((var){UNDEFINED});
    post(vars->from_resource(0));
}

SCENARIO(explosion)
{
    post(nest(buffers->create(1000), 60, 2));
    post(text("done"));
}

SCENARIO(hoard)
{
    for (;;)
        arrays->create();
}

// Makes many small records and frees them in a scattered order, but for one in every ARG2. Then
// posts how many mebibytes of buffers it can still fill.
SCENARIO(recycle)
{
    static var strings[1 << 17];
    static char letters[200];
    const unsigned count = sizeof strings / sizeof *strings;
    unsigned kept_one_in = (unsigned)number_attribute("ARG2");
    for (unsigned index = 0; index < count; index++)
        strings[index] = vars->from_utf8(letters, sizeof letters);
    for (unsigned step = 0; step < count; step++) {
        unsigned index = step * 40503 % count;
        if ((index + 1) % kept_one_in != 0)
            vars->release(strings[index]);
    }
    int filled = 0;
    for (var buffer; (buffer = buffers->create(1 << 20)).type == BUFFER; filled++)
        memset(buffers->map(buffer), 1, 1 << 20);
    post(integer(filled));
}

static const char *bytes_of(var message, unsigned *size)
{
    return buffers->length(message, size) ? buffers->map(message) : vars->to_utf8(message, size);
}

static void post_size(var message)
{
    unsigned size;
    CHECK(bytes_of(message, &size));
    post(integer((int)size));
}

SCENARIO(measure)
{
    on_message = post_size;
}

static var buffer_of_copies(var unit, unsigned size)
{
    unsigned done;
    const char *first = bytes_of(unit, &done);
    var buffer = buffers->create(size);
    char *bytes = buffers->map(buffer);
    CHECK(first && bytes && done <= size);
    memcpy(bytes, first, done);
    for (; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
    return buffer;
}

// Answers each message with the first one, repeated up to the size that the argument gives.
static void post_repeated(var message)
{
    static var buffer;
    unsigned size = (unsigned)number_attribute("ARG2");
    if (buffer.type == UNDEFINED)
        buffer = buffer_of_copies(message, size);
    if (message.type == STRING)
        post(vars->from_utf8(buffers->map(buffer), size));
    else
        messaging->post(instance, buffer);
}

SCENARIO(repeat)
{
    on_message = post_repeated;
}

SCENARIO(bad_pointer)
{
    vars->from_utf8((const char *)16, 4);
}

SCENARIO(console)
{
    const struct {
        void (*log)(int instance, int level, var value);
        void (*log_with_source)(int instance, int level, var source, var value);
    } *console = get_interface("PPB_Console;1.0");
    console->log(instance, 1, text("red \033[31m\n"));
    console->log_with_source(instance, 3, text("source"), nest(integer(0), 1, 2));
    printf("printed; input gives %d\n", getchar());
    fflush(stdout);
}
