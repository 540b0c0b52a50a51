#include "pepper.h"

#include <stdlib.h>
#include <string.h>

enum {
    READ = 1,
    WRITE = 2,
    CREATE = 4,
    TRUNCATE = 8,
    EXCLUSIVE = 16,
    APPEND = 32
};
enum {
    PERSISTENT = 2
};

static const struct {
    int (*create)(int instance, int type), (*is)(int), (*open)(int, int64_t, callback);
} *systems;

static const struct {
    int (*create)(int system, const char *path), (*is)(int), (*system_type)(int);
    var (*name)(int), (*path)(int);
    int (*parent)(int), (*make_folder)(int, int flags, callback);
    int (*touch)(int, double accessed, double modified, callback), (*remove)(int, callback);
    int (*rename)(int, int target, callback), (*query)(int, file_info *, callback);
    int (*list)(int, array_output, callback);
} *refs;

static const struct {
    int (*create)(int instance), (*is)(int), (*open)(int, int ref, int flags, callback);
    int (*query)(int, file_info *, callback), (*touch)(int, double, double, callback);
    int (*read)(int, int64_t offset, char *, int size, callback);
    int (*write)(int, int64_t offset, const char *, int size, callback);
    int (*set_length)(int, int64_t, callback), (*flush)(int, callback);
    void (*close)(int);
    int (*read_to_array)(int, int64_t offset, int size, array_output *, callback);
} *files;

static const struct {
    int (*create)(int instance), (*is)(int), (*set)(int, int property, var);
    int (*add_data)(int, const void *, unsigned), (*add_file)(int, int, int64_t, int64_t, double);
} *requests;

static const struct {
    int (*create)(int instance), (*is)(int), (*open)(int, int request, callback);
    int (*follow_redirect)(int, callback), (*uploaded)(int, int64_t *, int64_t *);
    int (*downloaded)(int, int64_t *, int64_t *), (*response)(int);
    int (*read)(int, char *, int size, callback), (*finish_streaming)(int, callback);
    void (*close)(int);
} *loaders;

static const struct {
    int (*is)(int);
    var (*get)(int, int property);
    int (*file)(int);
} *responses;

static int file_system;
static int output[16];
static unsigned output_count;

static void *give_room(void *data, unsigned count, unsigned size)
{
    CHECK(core->time() > 0 && count * size <= sizeof output);
    output_count = count;
    return data;
}

static void find_interfaces(void)
{
    systems = get_interface("PPB_FileSystem;1.0");
    refs = get_interface("PPB_FileRef;1.2");
    files = get_interface("PPB_FileIO;1.1");
    requests = get_interface("PPB_URLRequestInfo;1.0");
    loaders = get_interface("PPB_URLLoader;1.0");
    responses = get_interface("PPB_URLResponseInfo;1.0");
    file_system = systems->create(instance, PERSISTENT);
}

static int ref(const char *path)
{
    return refs->create(file_system, path);
}

static int try_open(const char *path, int flags)
{
    return files->open(files->create(instance), ref(path), flags, BLOCK);
}

static void write_and_read(void)
{
    int file = files->create(instance), log = files->create(instance);
    char bytes[16];
    file_info info = {0};
    CHECK(files->read(file, 0, bytes, 1, BLOCK) == FAILED);
    CHECK(files->open(file, ref("/a/b/note"), READ | WRITE | CREATE, BLOCK) == 0);
    CHECK(files->write(file, 0, "hello world", 11, BLOCK) == 11);
    CHECK(files->write(file, 1, "a", 1, BLOCK) == 1 && files->set_length(file, 5, BLOCK) == 0);
    CHECK(files->open(log, ref("/a/b/note"), APPEND, BLOCK) == 0);
    CHECK(files->write(log, 0, "!", 1, BLOCK) == 1 && files->flush(log, BLOCK) == 0);
    CHECK(files->read(log, 0, bytes, 1, BLOCK) == FAILED);
    CHECK(files->write(file, 0, NULL, 1, BLOCK) == FAILED);
    CHECK(files->read(file, 0, NULL, 1, BLOCK) == FAILED);
    CHECK(files->set_length(file, -1, BLOCK) == FAILED);
    CHECK(files->read(file, 1, bytes, sizeof bytes, BLOCK) == 5 && memcmp(bytes, "allo!", 5) == 0);
    CHECK(files->read_to_array(file, 4, 99, &(array_output){give_room, output}, BLOCK) == 2);
    CHECK(output_count == 2 && memcmp(output, "o!", 2) == 0);
    CHECK(files->touch(file, 5, 1000.5, BLOCK) == 0 && files->query(file, &info, BLOCK) == 0);
    CHECK(info.size == 6 && info.modified == 1000.5 && info.system_type == PERSISTENT);
    files->close(file);
    CHECK(files->query(file, &info, BLOCK) == FAILED);
}

static void *use_files(void *data)
{
    file_info info = {0};
    CHECK(systems->open(file_system, 0, POST_RESULT) == NO_MESSAGE_LOOP);
    CHECK(systems->open(0, 0, POST_RESULT) == BAD_RESOURCE);
    CHECK(systems->open(file_system, 0, BLOCK) == 0);
    CHECK(!ref("relative") && !ref("/../outside") && !ref("/a/.."));
    CHECK(is_text(refs->name(ref("/a/b/")), "b") && is_text(refs->name(ref("/")), "/"));
    CHECK(is_text(refs->path(refs->parent(ref("/a"))), "/"));
    CHECK(refs->make_folder(ref("/a/b"), 0, BLOCK) == FILE_NOT_FOUND);
    CHECK(refs->make_folder(ref("/a/b"), 1, BLOCK) == 0);
    CHECK(refs->make_folder(ref("/a"), 0, BLOCK) == 0);
    CHECK(refs->make_folder(ref("/a"), 2, BLOCK) == FILE_EXISTS);
    write_and_read();
    CHECK(try_open("/absent", READ) == FILE_NOT_FOUND && try_open("/a", READ) == NOT_A_FILE);
    CHECK(try_open("/a/b/note", WRITE | CREATE | EXCLUSIVE) == FILE_EXISTS);
    CHECK(try_open("/a/b/note", READ | TRUNCATE) == BAD_ARGUMENT);
    CHECK(refs->list(ref("/a"), (array_output){give_room, output}, BLOCK) == 0);
    CHECK(output_count == 1 && is_text(refs->path(output[0]), "/a/b") && output[1] == 1);
    CHECK(refs->list(ref("/a"), (array_output){0}, BLOCK) == BAD_ARGUMENT);
    CHECK(refs->remove(ref("/a/b"), BLOCK) == FAILED);
    CHECK(refs->rename(ref("/a/b/note"), ref("/a/kept"), BLOCK) == 0);
    CHECK(refs->remove(ref("/a/b"), BLOCK) == 0);
    CHECK(refs->query(ref("/a/b"), &info, BLOCK) == FILE_NOT_FOUND);
    post(text("done"));
    return data;
}

SCENARIO(files)
{
    find_interfaces();
    start_thread(use_files, NULL);
}

SCENARIO(create_file)
{
    find_interfaces();
    CHECK(systems->open(file_system, 0, POST_RESULT) == PENDING);
    CHECK(files->open(files->create(instance), ref("/new"), WRITE | CREATE, POST_RESULT) ==
          PENDING);
}

SCENARIO(aborts)
{
    find_interfaces();
    int closed = files->create(instance), released = files->create(instance);
    files->open(closed, ref("/new"), WRITE | CREATE, POST_RESULT);
    files->open(released, ref("/new"), READ, POST_RESULT);
    files->close(closed);
    core->release(released);
    CHECK(files->flush(file_system, POST_RESULT) == PENDING);
}

static void post_flush_result(void *data, int result)
{
    (void)data;
    post(text("flushed"));
    post(integer(result));
}

// The callback must come although the file is closed at once.
static void flush_and_close(void *file, int result)
{
    CHECK(result == 0);
    CHECK(files->flush((int)(intptr_t)file, (callback){.function = post_flush_result}) == PENDING);
    files->close((int)(intptr_t)file);
    CHECK(files->open(files->create(instance), ref("/new"), READ, POST_RESULT) == PENDING);
}

SCENARIO(flush)
{
    find_interfaces();
    int file = files->create(instance);
    callback next = {.function = flush_and_close, .data = (void *)(intptr_t)file};
    files->open(file, ref("/new"), WRITE | CREATE, next);
}

static void *flush_and_wait(void *data)
{
    int file = files->create(instance);
    post(integer(files->open(file, ref("/new"), WRITE | CREATE, BLOCK)));
    post_flush_result(data, files->flush(file, BLOCK));
    return data;
}

SCENARIO(blocking_flush)
{
    find_interfaces();
    start_thread(flush_and_wait, NULL);
}

static void create_in(var message)
{
    file_system = vars->to_resource(arrays->get(message, 0));
    CHECK(systems->is(file_system));
    files->open(files->create(instance), ref("/new"), WRITE | CREATE, POST_RESULT);
}

SCENARIO(receive_file_system)
{
    find_interfaces();
    on_message = create_in;
}

static void *destroy_loop_and_give_room(void *data, unsigned count, unsigned size)
{
    CHECK(loops->post_quit(loops->current(), 1) == 0 && loops->run(loops->current()) == 0);
    return give_room(data, count, size);
}

static void *lose_loop(void *data)
{
    loops->attach(loops->create(instance));
    array_output room = {destroy_loop_and_give_room, output};
    post(integer(refs->list(ref("/"), room, POST_RESULT)));
    return data;
}

SCENARIO(lose_loop)
{
    find_interfaces();
    start_thread(lose_loop, NULL);
}

static var read_body(int loader, int response)
{
    char body[64];
    int size = 0, file = files->create(instance);
    if (attribute("to_file")) {
        CHECK(loaders->finish_streaming(loader, BLOCK) == 0);
        CHECK(files->open(file, responses->file(response), WRITE, BLOCK) == NO_ACCESS);
        CHECK(files->open(file, responses->file(response), READ, BLOCK) == 0);
        size = files->read(file, 0, body, sizeof body, BLOCK);
        loaders->close(loader);
        CHECK(loaders->finish_streaming(loader, BLOCK) == ABORTED);
    } else {
        for (int count; (count = loaders->read(loader, body + size, 3, BLOCK)) > 0;)
            size += count;
    }
    return vars->from_utf8(body, (unsigned)size);
}

// Posts an error, or else the status, the headers and the body.
static void *fetch(void *data)
{
    int request = requests->create(instance), loader = loaders->create(instance);
    CHECK(requests->set(request, 0, text(attribute("ARG2"))) &&
          !requests->set(request, 0, integer(1)));
    CHECK(requests->set(request, 1, text(attribute("ARG3"))));
    CHECK(requests->set(request, 3, (var){BOOL, .integer = attribute("to_file") != NULL}));
    CHECK(requests->add_file(request, ref("/"), -1, 0, 0) &&
          !requests->add_file(request, ref("/"), -1, 1, 0));
    int result = loaders->open(loader, request, BLOCK), response = loaders->response(loader);
    post(result ? integer(result) : responses->get(response, 3));
    if (!result) {
        CHECK(loaders->follow_redirect(loader, BLOCK) == IN_PROGRESS);
        post(responses->get(response, 5));
        post(read_body(loader, response));
    }
    return data;
}

SCENARIO(fetch)
{
    find_interfaces();
    start_thread(fetch, NULL);
}
