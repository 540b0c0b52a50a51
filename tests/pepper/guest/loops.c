#include "pepper.h"

#include <stdlib.h>
#include <unistd.h>

static void post_data(void *data, int result)
{
    CHECK(result == 0);
    post(integer((int)(intptr_t)data));
}

static callback posting(intptr_t number)
{
    return (callback){.function = post_data, .data = (void *)number};
}

static void *run_in_order(void *data)
{
    int loop = (int)(intptr_t)data;
    CHECK(!core->is_main_thread() && !loops->current() && loops->run(loop) == WRONG_THREAD);
    CHECK(loops->attach(loop) == 0 && loops->current() == loop);
    CHECK(loops->attach(loops->create(instance)) == IN_PROGRESS);
    CHECK(loops->run(loop) == 0);
    loops->post_work(loop, posting(3), 0);
    loops->post_quit(loop, 1);
    CHECK(loops->run(loop) == 0 && loops->post_work(loop, posting(-1), 0) == FAILED);
    core->call_on_main_thread(0, POST_RESULT, 4);
    core->call_on_main_thread(20, POST_RESULT, 5);
    return NULL;
}

SCENARIO(loops)
{
    int loop = loops->create(instance), first = loops->main();
    CHECK(core->is_main_thread() && loops->current() == first && core->time() > 1e9);
    CHECK(loops->run(first) == IN_PROGRESS && loops->post_quit(first, 0) == WRONG_THREAD);
    CHECK(loops->post_work(loop, BLOCK, 0) == BAD_ARGUMENT && loops->run(0) == BAD_RESOURCE);
    loops->post_work(loop, posting(-1), INT64_MAX);
    loops->post_work(loop, posting(1), 0);
    loops->post_quit(loop, 0);
    loops->post_work(loop, posting(2), 0);
    start_thread(run_in_order, (void *)(intptr_t)loop);
}

static void *sleep_then_post(void *data)
{
    int milliseconds = number_attribute("ARG2");
    sleep((unsigned)milliseconds / 1000);
    usleep((unsigned)milliseconds % 1000 * 1000);
    post(text("awake"));
    return data;
}

SCENARIO(sleep)
{
    start_thread(sleep_then_post, NULL);
}

SCENARIO(delay)
{
    core->call_on_main_thread(number_attribute("ARG2"), POST_RESULT, 7);
}

SCENARIO(unattended_loop)
{
    loops->post_work(loops->create(instance), posting(-1), 0);
}

static void *compute(void *data)
{
    for (double end = core->ticks() + 0.05; core->ticks() < end;)
        continue;
    post(text("computed"));
    return data;
}

SCENARIO(compute)
{
    start_thread(compute, NULL);
}

static void spin(void *data, int result)
{
    core->call_on_main_thread(0, (callback){.function = spin, .data = data}, result);
}

static void exit_with(var message)
{
    exit(message.integer);
}

SCENARIO(busy)
{
    on_message = exit_with;
    spin(NULL, 0);
}

static void handle(int id, void *data, const var *message)
{
    CHECK(!core->is_main_thread() && data == &instance);
    if (message->type == NULL_VAR)
        messaging->unregister_handler(id);
    else
        messaging->post(id, *message);
}

static void handle_blocking(int id, void *data, const var *message, var *response)
{
    const struct {
        int (*create)(int instance, int type), (*is)(int), (*open)(int, int64_t, callback);
    } *systems = get_interface("PPB_FileSystem;1.0");
    CHECK(data == &instance && response->type == UNDEFINED);
    CHECK(systems->open(systems->create(id, 2), 0, BLOCK) == WOULD_BLOCK_THREAD);
    *response = arrays->create();
    arrays->set(*response, 0, *message);
}

static void destroy(int id, void *data)
{
    CHECK(id == instance && data == &instance && !core->is_main_thread());
    post(text("destroyed"));
}

static void *serve(void *data)
{
    loops->attach((int)(intptr_t)data);
    loops->run((int)(intptr_t)data);
    return NULL;
}

SCENARIO(handler)
{
    static const struct message_handler handler = {handle, handle_blocking, destroy};
    int loop = loops->create(instance);
    CHECK(messaging->register_handler(instance, NULL, &handler, loops->main()) == WRONG_THREAD);
    CHECK(messaging->register_handler(instance, &instance, &handler, loop) == 0);
    start_thread(serve, (void *)(intptr_t)loop);
}

SCENARIO(await_events)
{
    int (*const *request)(int instance, unsigned classes) = get_interface("PPB_InputEvent;1.0");
    CHECK((*request)(instance, 1) == 0);
}
