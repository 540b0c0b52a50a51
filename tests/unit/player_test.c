// libpnacl's player, as an application sees it. The module is tests/pepper/probe/.
#include "runtime/instance/event_queue.h"
#include "tests/unit/embedding.h"

#include <semaphore.h>
#include <stdio.h>

static struct {
    sem_t arrived; // a frame or a request
    _Atomic int frame_count;
    pnacl_frame frame;
    pnacl_request request;
} seen;

static void take_frame(void *context, pnacl_instance *instance, const pnacl_frame *frame)
{
    (void)context, (void)instance;
    seen.frame = *frame;
    seen.frame_count++;
    sem_post(&seen.arrived);
}

static void take_request(void *context, pnacl_instance *instance, const pnacl_request *request)
{
    (void)context, (void)instance;
    seen.request = *request;
    sem_post(&seen.arrived);
}

static pnacl_instance *start(pnacl_player player)
{
    pnacl_module *module = load_image(BUILD_FOLDER "/tests/pepper/probe.image", REAL_HELPERS);
    player.size = sizeof player;
    seen.frame_count = 0;
    sem_init(&seen.arrived, 0, 0);
    pnacl_instance *instance = pnacl_instance_start(
        module,
        OPTIONS(.player = &player, .text_messages = true,
                .streams = {{.kind = PNACL_STREAM_MESSAGES}, {.kind = PNACL_STREAM_BUFFER}}),
        &error);
    pnacl_module_free(module);
    return instance;
}

static void tell(pnacl_instance *instance, const char *message_or_null)
{
    assert_true(pnacl_instance_post(instance, message_or_null, PATIENCE, &error));
}

static const char *output_at_end(pnacl_instance *instance)
{
    tell(instance, NULL);
    assert_int_equal(outcome_of(instance)->ending, PNACL_EXITED);
    return pnacl_instance_output(instance, STDOUT_FILENO, NULL);
}

TEST(the_application_sets_the_pace)
{
    pnacl_instance *instance = must(start((pnacl_player){.frame = take_frame}));
    tell(instance, "animate 3 5");
    for (int number = 1; number <= 3; number++) {
        sem_wait(&seen.arrived);
        assert_null(pnacl_instance_wait(instance, 0.02));
        assert_int_equal(seen.frame_count, number);
        const pnacl_frame *frame = &seen.frame;
        assert_true(frame->width == 4 && frame->height == 2 && frame->is_opaque);
        assert_true(frame->shown_width == 20 && frame->shown_height == 10);
        assert_int_equal(frame->number, number);
        assert_memory_equal(frame->pixels + 28, ((uint8_t[]){(uint8_t)number, 0, 255, 255}), 4);
        pnacl_instance_frame_done(instance);
    }
    assert_contains(output_at_end(instance), "painted 3");
    pnacl_instance_frame_done(instance); // too often, and too late
    assert_false(pnacl_instance_send(instance, &(pnacl_event){PNACL_EVENT_FOCUS}, &error));
    assert_int_equal(error.kind, PNACL_ERROR_ENDED);
    pnacl_instance_free(instance);
}

TEST(requests_are_answered_by_the_application)
{
    pnacl_view view = {.width = 7, .scale = 2};
    pnacl_instance *instance = must(
        start((pnacl_player){.request = take_request, .view = &view, .starts_unfocused = true}));
    sem_wait(&seen.arrived);
    assert_int_equal(seen.request.input_classes, 15);
    tell(instance, "cursor 37");
    sem_wait(&seen.arrived);
    assert_string_equal(seen.request.cursor.name, "none");
    tell(instance, "lock");
    sem_wait(&seen.arrived);
    assert_true(seen.request.kind == PNACL_REQUEST_POINTER_LOCK && seen.request.on);
    assert_true(pnacl_instance_send(instance, &(pnacl_event){PNACL_EVENT_POINTER_LOCK}, &error));
    assert_string_equal(output_at_end(instance),
                        "view 7x0 scale 2 fullscreen 0\ncursor 1\nlocked -2\n");
    pnacl_instance_free(instance);
}

TEST(a_module_that_is_behind_builds_no_long_queue)
{
    pnacl_instance *instance = must(start((pnacl_player){.request = take_request}));
    sem_wait(&seen.arrived);
    tell(instance, "block");
    sem_wait(&seen.arrived);
    pnacl_event move = {PNACL_EVENT_MOUSE_MOVE, .mouse.movement_x = 1};
    for (int count = 0; count < 100000; count++)
        assert_true(pnacl_instance_send(instance, &move, &error));
    int keys = 0;
    while (pnacl_instance_send(instance, &(pnacl_event){PNACL_EVENT_KEY_UP, .key = {0}}, &error))
        keys++;
    assert_int_equal(error.kind, PNACL_ERROR_BUSY);
    assert_int_equal(keys, 1023);
    pnacl_instance_free(instance);
}

TEST(bad_events_are_refused)
{
    const pnacl_event bad[] = {
        {0},
        {PNACL_EVENT_MESSAGE},
        {PNACL_EVENT_MOUSE_DOWN, .mouse.button = 4},
        {PNACL_EVENT_CHARACTER, .character = 0xd800},
        {PNACL_EVENT_GAMEPAD, .gamepad.index = 4},
        {PNACL_EVENT_VIEW, .view.width = 16385},
    };
    pnacl_instance *instance = must(start((pnacl_player){0}));
    for (const pnacl_event *event = bad; event < bad + COUNT_OF(bad); event++) {
        assert_false(pnacl_instance_send(instance, event, &error));
        assert_int_equal(error.kind, PNACL_ERROR_USAGE);
        assert_null(start((pnacl_player){.script = event, .script_length = 1}));
        assert_int_equal(error.kind, PNACL_ERROR_USAGE);
    }
    pnacl_instance_free(instance);
}

TEST(what_an_application_leaves_unset_is_not_sent)
{
    const uint8_t litter = 0xa5;
    pnacl_event event, copy;
    memset(&event, litter, sizeof event);
    event.kind = PNACL_EVENT_GAMEPAD;
    event.modifiers = event.frame = event.gamepad.index = 0;
    event.gamepad.is_connected = true;
    event.gamepad.axis_count = 1;
    event.gamepad.button_count = 0;
    event.gamepad.axes[0] = 1;
    strcpy(event.gamepad.name, "pad");
    event_copy_used_parts(&copy, &event);
    assert_null(memchr(&copy, litter, sizeof copy));
    assert_true(copy.gamepad.is_connected && copy.gamepad.axes[0] == 1);
    assert_string_equal(copy.gamepad.name, "pad");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_application_sets_the_pace),
        cmocka_unit_test(requests_are_answered_by_the_application),
        cmocka_unit_test(a_module_that_is_behind_builds_no_long_queue),
        cmocka_unit_test(bad_events_are_refused),
        cmocka_unit_test(what_an_application_leaves_unset_is_not_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
