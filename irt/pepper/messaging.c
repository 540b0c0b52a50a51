// PPB_Messaging and PPB_Console.
#include "irt/pepper/messaging.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/input.h"
#include "irt/pepper/json.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/output.h"
#include "sandbox/control.h"

#include <string.h>

#define BACKLOG_LIMIT 256

// PPP_MessageHandler;0.2, and where it runs.
struct handler {
    struct {
        uint32_t handle, handle_blocking, destroy;
    } functions;
    uint32_t user_data;
    struct loop *loop; // null if none is registered
};

// A message on its way to a handler's loop. It leaves the backlog by being destroyed, which
// happens even if the loop never runs it.
struct delivery {
    struct object object;
    uint32_t function, user_data;
};

static uint32_t main_thread_function;
static struct handler handler;
static uint32_t backlog;

void messaging_start(uint32_t function)
{
    main_thread_function = function;
}

static bool append_message(struct line *line, struct value message, struct error *error)
{
    if (message.type != VAR_STRING || !(control_settings()->pepper.flags & PEPPER_TEXT))
        return append_json(line, message, error);
    const struct string *string = message.string;
    bool has_newline = string->size && string->text[string->size - 1] == '\n';
    line_append(line, string->text, string->size - has_newline);
    return !line->overflowed || FAIL(error, "it passes the memory limit");
}

static void post(struct value message)
{
    struct line line = {0};
    struct error error;
    if (append_message(&line, message, &error))
        write_line(STDOUT_FILENO, &line);
    else
        notice("dropped a message from the module: %s", error.message);
    line_free(&line);
}

// The sender is waiting for a line, so a reply that cannot be written becomes null.
static void post_reply(struct value reply)
{
    struct line line = {0};
    struct error error;
    line_append_text(&line, "{\"$reply\":");
    if (!append_json(&line, reply, &error)) {
        notice("dropped a reply from the module: %s", error.message);
        line_free(&line);
        line_append_text(&line, "{\"$reply\":null");
    }
    line_append_text(&line, "}");
    write_line(STDOUT_FILENO, &line);
}

static union guest_slot push_var(struct value value)
{
    struct pp_var var = var_share(value);
    return slot_i32(guest_stack_push(&var, sizeof var));
}

static void destroy_delivery(void *object)
{
    (void)object;
    if (--backlog == 0)
        input_pause(false);
}

static const struct object_class delivery_class = {.size = sizeof(struct delivery),
                                                   .destroy = destroy_delivery};

static void run_handler(const struct task *task)
{
    const struct delivery *delivery = task->object;
    CALL_UNLOCKED(delivery->function, slot_i32(THE_INSTANCE), slot_i32(delivery->user_data),
                  push_var(task->value));
    var_release_for_guest(task->value);
}

static void run_blocking_handler(const struct task *task)
{
    const struct delivery *delivery = task->object;
    union guest_slot response = push_var(UNDEFINED_VALUE);
    handling_blocking_message = true;
    CALL_UNLOCKED(delivery->function, slot_i32(THE_INSTANCE), slot_i32(delivery->user_data),
                  push_var(task->value), response);
    handling_blocking_message = false;
    struct value reply;
    var_read(response.i32, &reply);
    post_reply(reply);
    var_release_for_guest(reply);
    var_release_for_guest(task->value);
}

// False if the handler's loop has been destroyed.
static bool send_to_handler(struct value message, bool blocking)
{
    struct delivery *delivery = object_new(&delivery_class);
    delivery->function = blocking ? handler.functions.handle_blocking : handler.functions.handle;
    delivery->user_data = handler.user_data;
    if (++backlog >= BACKLOG_LIMIT || blocking)
        input_pause(true);
    struct task task = {.run = blocking ? run_blocking_handler : run_handler,
                        .object = delivery,
                        .value = value_hold(message)};
    return loop_post(handler.loop, task, 0);
}

void deliver_message(struct value message, bool blocking)
{
    bool sent = handler.loop && send_to_handler(message, blocking);
    if (!sent && blocking) {
        notice("the module has no handler for blocking messages");
        post_reply(NULL_VALUE);
    } else if (!sent && main_thread_function) {
        // Unlike a registered handler, this function owns the reference that it is given.
        CALL_UNLOCKED(main_thread_function, slot_i32(THE_INSTANCE), push_var(message));
    }
    value_release(message);
}

// (instance, *message)
static union guest_slot post_message(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct value message;
    if (arguments[0].i32 != THE_INSTANCE)
        notice("dropped a message from the module: it names no instance");
    else if (!var_read(arguments[1].i32, &message))
        notice("dropped a message from the module: its var is invalid, or has been released");
    else
        post(message);
    return NO_RESULT;
}

static void run_destroy(const struct task *task)
{
    CALL_UNLOCKED(task->callback.function, slot_i32(THE_INSTANCE),
                  slot_i32(task->callback.user_data));
}

static void replace_handler(struct handler replacement)
{
    if (handler.loop) {
        struct pp_callback destroy = {handler.functions.destroy, handler.user_data, 0};
        loop_post(handler.loop, (struct task){.run = run_destroy, .callback = destroy}, 0);
        object_release(handler.loop);
    }
    handler = replacement;
}

// (instance, user data, *functions, loop)
static union guest_slot register_handler(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct handler given = {.user_data = arguments[1].i32,
                            .loop = object_find(arguments[3].i32, &loop_class)};
    if (arguments[2].i32)
        copy_from_guest(arguments[2].i32, &given.functions, sizeof given.functions);
    if (arguments[0].i32 != THE_INSTANCE || !given.functions.handle ||
        !given.functions.handle_blocking || !given.functions.destroy)
        return slot_result(PP_BAD_ARGUMENT);
    if (!given.loop)
        return slot_result(PP_BAD_RESOURCE);
    if (given.loop == main_loop())
        return slot_result(PP_WRONG_THREAD);
    object_hold(given.loop);
    replace_handler(given);
    return slot_result(PP_OK);
}

// (instance)
static union guest_slot unregister_handler(const union guest_slot *arguments)
{
    HOLD_LOCK;
    if (arguments[0].i32 == THE_INSTANCE)
        replace_handler((struct handler){0});
    return NO_RESULT;
}

static void append_for_console(struct line *line, uint32_t var)
{
    struct value value;
    struct error error;
    var_read(var, &value);
    if (value.type == VAR_STRING)
        append_printable(line, value.string->text, value.string->size);
    else if (value.type == VAR_UNDEFINED)
        line_append_text(line, "undefined");
    else if (!append_json(line, value, &error))
        line_append_text(line, "...");
}

static union guest_slot log_line(uint32_t source, uint32_t value)
{
    HOLD_LOCK;
    struct line line = {0};
    const struct string *name = source ? var_object(source, VAR_STRING) : NULL;
    if (name && name->size) {
        append_printable(&line, name->text, name->size);
        line_append_text(&line, ": ");
    }
    append_for_console(&line, value);
    if (line.size && line.data[line.size - 1] == '\n')
        line.size--;
    write_line(STDERR_FILENO, &line);
    return NO_RESULT;
}

// (instance, level, *value)
static union guest_slot log_value(const union guest_slot *arguments)
{
    return log_line(0, arguments[2].i32);
}

// (instance, level, *source, *value)
static union guest_slot log_with_source(const union guest_slot *arguments)
{
    return log_line(arguments[2].i32, arguments[3].i32);
}

static irt_function *const messaging[] = {post_message, register_handler, unregister_handler};
static irt_function *const console[] = {log_value, log_with_source};

const struct irt_interface pepper_messaging[] = {
    {"PPB_Messaging;1.0", messaging, 1},
    {"PPB_Messaging;1.2", messaging, COUNT_OF(messaging)},
    {"PPB_Console;1.0", console, COUNT_OF(console)},
    {0},
};
