// PPB_Messaging and PPB_Console. A message to the module goes to the handler that it registered,
// on that handler's own loop. Without one, it goes to PPP_Messaging on the main thread.
#include "irt/pepper/messaging.h"

#include "irt/pepper/completion.h"
#include "irt/pepper/json.h"
#include "irt/pepper/output.h"
#include "irt/pepper/packets.h"
#include "sandbox/control.h"

#include <assert.h>

#define BACKLOG_COUNT_LIMIT 256
#define BACKLOG_SIZE_LIMIT (64 * (size_t)KIB)

// PPP_MessageHandler;0.2, and where it runs.
struct handler {
    struct {
        pp_function handle, handle_blocking, destroy;
    } functions;
    guest_address user_data;
    struct loop *loop; // a reference; null if no handler is registered
};

// A message on its way to a handler's loop. It is an object so that it leaves the backlog when it
// is destroyed, which happens even if the loop is destroyed before it runs it.
struct delivery {
    struct object object;
    pp_function function;
    guest_address user_data;
};

static pp_function main_thread_function;
static struct handler handler;

// The messages that the handler has yet to finish. Once full, it takes no more until it is empty.
static struct {
    size_t count;
    size_t size; // of all that were added since it was last empty
    bool is_full;
    struct task waiting; // from post_when_ready_for_message; its `run` is null if there is none
} backlog;

void messaging_start(pp_function handle_message)
{
    main_thread_function = handle_message;
}

void post_when_ready_for_message(struct task task)
{
    assert(!backlog.waiting.run);
    if (backlog.is_full)
        backlog.waiting = task;
    else
        loop_post(main_loop(), task, 0);
}

// For a string that is to be a line, which gets its own newline.
static size_t size_without_newline(const struct string *string)
{
    bool has_newline = string->size > 0 && string->text[string->size - 1] == '\n';
    return has_newline ? string->size - 1 : string->size;
}

static bool write_message_line(struct value message, struct error *error)
{
    if (!check_json(message, error))
        return false;
    struct line *line = begin_message_line();
    if (message.type == VAR_STRING && control_settings()->pepper.flags & PEPPER_TEXT)
        line_append(line, message.string->text, size_without_newline(message.string));
    else
        append_json(line, message);
    line_end(line);
    return true;
}

static void post(struct value message)
{
    struct error error;
    bool is_sent = has_page() ? packet_send(&(struct packet){PACKET_MESSAGE, {message}, 1}, &error)
                              : write_message_line(message, &error);
    if (!is_sent)
        notice("dropped a message from the module: %s", error.message);
}

static bool write_reply(struct value reply, struct error *error)
{
    if (has_page())
        return packet_send(&(struct packet){PACKET_REPLY, {reply}, 1}, error);
    if (!check_json(reply, error))
        return false;
    struct line *line = begin_message_line();
    line_append_text(line, "{\"$reply\":");
    append_json(line, reply);
    line_append_text(line, "}");
    line_end(line);
    return true;
}

// The sender is waiting, so a reply that cannot be written becomes null.
static void post_reply(struct value reply)
{
    struct error error;
    if (!write_reply(reply, &error)) {
        notice("dropped a reply from the module: %s", error.message);
        write_reply(NULL_VALUE, &error);
    }
}

static union guest_slot push_var(struct value value)
{
    struct pp_var var = var_share(value);
    return slot_i32(guest_stack_push(&var, sizeof var));
}

static void destroy_delivery(void *object)
{
    (void)object;
    backlog.count--;
    if (backlog.count > 0)
        return;
    backlog.size = 0;
    backlog.is_full = false;
    if (backlog.waiting.run)
        loop_post(main_loop(), backlog.waiting, 0);
    backlog.waiting.run = NULL;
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
    struct value reply = var_read(response.i32);
    post_reply(reply);
    var_release_for_guest(reply);
    var_release_for_guest(task->value);
}

// False if the handler's loop has been destroyed.
static bool send_to_handler(struct message message)
{
    struct delivery *delivery = object_new(&delivery_class);
    delivery->user_data = handler.user_data;
    delivery->function = handler.functions.handle;
    struct task task = {.run = run_handler, .object = delivery, .value = value_hold(message.value)};
    if (message.is_blocking) {
        delivery->function = handler.functions.handle_blocking;
        task.run = run_blocking_handler;
    }
    backlog.count++;
    backlog.size += message.size;
    if (message.is_blocking || backlog.count >= BACKLOG_COUNT_LIMIT ||
        backlog.size >= BACKLOG_SIZE_LIMIT)
        backlog.is_full = true;
    return loop_post(handler.loop, task, 0);
}

static void send_to_main_thread(struct message message)
{
    struct error error;
    if (message.is_blocking && has_page()) {
        packet_send(&(struct packet){.kind = PACKET_REPLY}, &error);
    } else if (message.is_blocking) {
        notice("the module has no handler for blocking messages");
        post_reply(NULL_VALUE);
    } else if (main_thread_function) {
        // Unlike a registered handler, this function owns the reference that it is given.
        CALL_UNLOCKED(main_thread_function, slot_i32(THE_INSTANCE), push_var(message.value));
    }
}

void deliver_message(struct message message)
{
    bool is_sent = handler.loop ? send_to_handler(message) : false;
    if (!is_sent)
        send_to_main_thread(message);
    value_release(message.value);
}

static void run_queued_message(const struct task *task)
{
    deliver_message((struct message){.value = value_hold(task->value)});
}

// A blocking message that has no handler is answered at once, so no module code runs here.
void queue_message(struct message message)
{
    if (handler.loop && send_to_handler(message))
        value_release(message.value);
    else if (message.is_blocking)
        deliver_message(message);
    else
        loop_post(main_loop(), (struct task){.run = run_queued_message, .value = message.value}, 0);
}

static PEPPER_FUNCTION(void, post_message, pp_instance instance, struct value message)
{
    if (instance != THE_INSTANCE)
        notice("dropped a message from the module: it names no instance");
    else if (message.is_invalid)
        notice("dropped a message from the module: its var is invalid, or has been released");
    else
        post(message);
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

static PEPPER_FUNCTION(int32_t, register_handler, pp_instance instance, guest_address user_data,
                       guest_address functions, struct loop *loop)
{
    if (instance != THE_INSTANCE || !functions)
        return PP_BAD_ARGUMENT;
    struct handler given = {.user_data = user_data};
    copy_from_guest(functions, &given.functions, sizeof given.functions);
    if (!given.functions.handle || !given.functions.handle_blocking || !given.functions.destroy)
        return PP_BAD_ARGUMENT;
    if (!loop)
        return PP_BAD_RESOURCE;
    if (loop == main_loop())
        return PP_WRONG_THREAD;
    given.loop = object_hold(loop);
    replace_handler(given);
    return PP_OK;
}

static PEPPER_FUNCTION(void, unregister_handler, pp_instance instance)
{
    if (instance == THE_INSTANCE)
        replace_handler((struct handler){0});
}

static void log_line(const struct string *source_or_null, struct value value)
{
    struct line *line = begin_console_line();
    struct error error;
    if (source_or_null && source_or_null->size > 0) {
        append_printable(line, source_or_null->text, source_or_null->size);
        line_append_text(line, ": ");
    }
    if (value.type == VAR_STRING)
        append_printable(line, value.string->text, size_without_newline(value.string));
    else if (value.type == VAR_UNDEFINED)
        line_append_text(line, "undefined");
    else if (check_json(value, &error))
        append_json(line, value);
    else
        line_append_text(line, "...");
    line_end(line);
}

static void log_at(int32_t level, struct string *source_or_null, struct value value)
{
    struct packet packet = {
        PACKET_LOG, {{VAR_INT32, .integer = level}, value_of_object(source_or_null), value}, 3};
    struct error error;
    if (!has_page() || !packet_send(&packet, &error))
        log_line(source_or_null, value);
}

static PEPPER_FUNCTION(void, log_value, pp_instance instance, int32_t level, struct value value)
{
    (void)instance;
    log_at(level, NULL, value);
}

static PEPPER_FUNCTION(void, log_with_source, pp_instance instance, int32_t level,
                       struct string *source, struct value value)
{
    (void)instance;
    log_at(level, source, value);
}

static irt_function *const messaging[] = {post_message, register_handler, unregister_handler};
static irt_function *const console[] = {log_value, log_with_source};

const struct irt_interface pepper_messaging[] = {
    {"PPB_Messaging;1.0", messaging, 1},
    {"PPB_Messaging;1.2", messaging, COUNT_OF(messaging)},
    {"PPB_Console;1.0", console, COUNT_OF(console)},
    {0},
};
