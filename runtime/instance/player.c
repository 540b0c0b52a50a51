// One thread reads what the sandbox sends, checks it, and calls the application. Sending never
// blocks and so needs no thread: the protocol keeps the socket from filling.
#include "runtime/instance/player.h"

#include "base/file.h"
#include "protocol/pepper.h"
#include "protocol/player.h"
#include "runtime/memory_file.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#define PIXEL_SIZE 4U
#define DEFAULT_SIDE 512U // of the view: some modules can paint only a power of two

void player_initialize(struct player *player, pnacl_instance *instance,
                       struct sandbox_process *sandbox)
{
    *player = (struct player){.instance = instance,
                              .sandbox = sandbox,
                              .script = -1,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .socket = -1};
}

static bool write_scripted_event(int file, const pnacl_event *event, struct failure *failure)
{
    bool is_message = event->kind == PNACL_EVENT_MESSAGE;
    const char *text = is_message ? event->message : "";
    if (!text)
        return MISUSE(failure, "a message is null");
    if (!is_message && !event_check(event, failure))
        return false;
    pnacl_event copy;
    event_copy_used_parts(&copy, event);
    if (is_message)
        copy.reserved[0] = strlen(text);
    if (!write_all(file, &copy, sizeof copy) || !write_all(file, text, strlen(text)))
        return FAIL_ERRNO(&failure->error, "cannot keep it");
    return true;
}

static bool write_script(struct player *player, struct failure *failure)
{
    const pnacl_event *events = player->options.script;
    player->script = memory_file_create("pnacl-script");
    if (player->script < 0)
        return FAIL_ERRNO(&failure->error, "cannot keep the script");
    for (size_t index = 0; index < player->options.script_length; index++) {
        if (index > 0 && events[index].frame < events[index - 1].frame)
            return MISUSE(failure, "event %zu of the script is out of order", index);
        if (!write_scripted_event(player->script, &events[index], failure))
            return FAIL_WITHIN(&failure->error, "event %zu of the script", index);
    }
    if (!memory_file_freeze(player->script) || lseek(player->script, 0, SEEK_SET) != 0)
        return FAIL_ERRNO(&failure->error, "cannot keep the script");
    return true;
}

static uint32_t flags_of(const pnacl_player *options)
{
    return PLAYER_IS_PRESENT | (options->frame ? PLAYER_TAKES_FRAMES : 0U) |
           (options->samples ? PLAYER_TAKES_SAMPLES : 0U) |
           (options->request ? PLAYER_TAKES_REQUESTS : 0U) |
           (options->script_length ? PLAYER_HAS_SCRIPT : 0U) |
           (options->is_interactive ? PLAYER_IS_INTERACTIVE : 0U) |
           (options->starts_unfocused ? PLAYER_STARTS_UNFOCUSED : 0U) |
           (options->virtual_time ? PLAYER_VIRTUAL_TIME : 0U);
}

bool player_open(struct player *player, const pnacl_instance_options *options,
                 struct failure *failure)
{
    if (!options_import(&player->options, sizeof player->options, options->player, failure))
        return false;
    player->first_view = (pnacl_view){
        .width = options->view_width ? options->view_width : DEFAULT_SIDE,
        .height = options->view_height ? options->view_height : DEFAULT_SIDE,
    };
    if (player->options.view)
        player->first_view = *player->options.view;
    player->flags = options->player ? flags_of(&player->options) : 0;
    player->memory_limit = options->memory ? options->memory : UINT64_MAX;
    if (!event_check(&(pnacl_event){PNACL_EVENT_VIEW, .view = player->first_view}, failure))
        return false;
    return player->flags & PLAYER_HAS_SCRIPT ? write_script(player, failure) : true;
}

// With the lock. The socket can be full only if the sandbox claims events that it has not read.
static void send_now(struct player *player, const pnacl_event *event)
{
    pnacl_event copy;
    event_copy_used_parts(&copy, event);
    if (send(player->socket, &copy, sizeof copy, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return;
    if (errno != EPIPE && errno != ECONNRESET)
        sandbox_end(player->sandbox, errno == EAGAIN ? VERDICT_BAD_MESSAGE : VERDICT_HOST_FAILED);
}

static void send_from_queue(struct player *player)
{
    while (player->socket >= 0 && player->events_under_way < PLAYER_EVENT_WINDOW &&
           player->queue.count > 0) {
        send_now(player, event_queue_take(&player->queue));
        player->events_under_way++;
    }
}

bool player_send_event(struct player *player, const pnacl_event *event, struct failure *failure)
{
    if (!player->flags)
        return MISUSE(failure, "the instance has no player");
    if (!event_check(event, failure))
        return false;
    pthread_mutex_lock(&player->lock);
    bool is_added = player->has_ended
                        ? FAIL_AS(failure, PNACL_ERROR_ENDED, "the instance has ended")
                        : event_queue_add(&player->queue, event, failure);
    send_from_queue(player);
    pthread_mutex_unlock(&player->lock);
    return is_added;
}

void player_frame_done(struct player *player)
{
    pthread_mutex_lock(&player->lock);
    if (player->has_frame)
        send_now(player, &(pnacl_event){.kind = PLAYER_FRAME_DONE});
    player->has_frame = false;
    pthread_mutex_unlock(&player->lock);
}

// Each of the take_ functions returns false if the message breaks the protocol.

static bool take_acknowledgement(struct player *player)
{
    pthread_mutex_lock(&player->lock);
    bool is_expected = player->events_under_way > 0;
    if (is_expected) {
        player->events_under_way--;
        send_from_queue(player);
    }
    pthread_mutex_unlock(&player->lock);
    return is_expected;
}

static bool is_side(uint32_t pixels)
{
    return pixels > 0 && pixels <= PEPPER_MAX_SIDE;
}

static bool is_between(float least, float number)
{
    return number >= least && number <= PLAYER_FARTHEST;
}

static bool take_frame(struct player *player, const struct player_frame *sent)
{
    if (!player->options.frame || !is_side(sent->width) || !is_side(sent->height) ||
        !is_between(-PLAYER_FARTHEST, sent->left) || !is_between(-PLAYER_FARTHEST, sent->top) ||
        !is_between(0, sent->shown_width) || !is_between(0, sent->shown_height))
        return false;
    pthread_mutex_lock(&player->lock);
    bool is_good = !player->has_frame &&
                   (uint64_t)sent->width * sent->height * PIXEL_SIZE <= player->pixels_size;
    player->has_frame = player->has_frame || is_good;
    pnacl_frame frame = {player->pixels,       sent->width,        sent->height,
                         sent->is_opaque != 0, sent->left,         sent->top,
                         sent->shown_width,    sent->shown_height, sent->number};
    pthread_mutex_unlock(&player->lock);
    if (is_good)
        player->options.frame(player->options.context, player->instance, &frame);
    return is_good;
}

static bool take_samples(struct player *player, const struct player_samples *sent)
{
    if (player->sample_rate == 0 && is_sample_rate(sent->rate))
        player->sample_rate = sent->rate;
    if (!player->options.samples || sent->rate == 0 || sent->rate != player->sample_rate ||
        sent->pair_count == 0 || sent->position < player->sample_position ||
        sent->position > INT64_MAX)
        return false;
    player->sample_position = sent->position + sent->pair_count;
    pnacl_samples samples = {sent->pairs[0], sent->pair_count, sent->rate, sent->position};
    player->options.samples(player->options.context, player->instance, &samples);
    return true;
}

static bool describe_cursor(const struct player_request *sent, pnacl_request *request)
{
    // CSS has no cursors for panning, so others stand in for the nine before "move".
    static const char *const names[PLAYER_CURSOR_COUNT] = {
        "default",       "crosshair",  "pointer",      "text",      "wait",        "help",
        "e-resize",      "n-resize",   "ne-resize",    "nw-resize", "s-resize",    "se-resize",
        "sw-resize",     "w-resize",   "ns-resize",    "ew-resize", "nesw-resize", "nwse-resize",
        "col-resize",    "row-resize", "all-scroll",   "e-resize",  "n-resize",    "ne-resize",
        "nw-resize",     "s-resize",   "se-resize",    "sw-resize", "w-resize",    "move",
        "vertical-text", "cell",       "context-menu", "alias",     "progress",    "no-drop",
        "copy",          "none",       "not-allowed",  "zoom-in",   "zoom-out",    "grab",
        "grabbing"};
    if (sent->value >= 0 && sent->value < PLAYER_CURSOR_COUNT) {
        request->cursor.name = names[sent->value];
        return true;
    }
    request->cursor.pixels = (const uint8_t *)sent->pixels;
    request->cursor.width = sent->width;
    request->cursor.height = sent->height;
    request->cursor.hot_x = sent->hot_x;
    request->cursor.hot_y = sent->hot_y;
    return sent->value == PLAYER_CURSOR_IMAGE && is_cursor_shape(sent);
}

static bool take_request(struct player *player, const struct player_request *sent)
{
    const unsigned known_classes =
        PNACL_INPUT_MOUSE | PNACL_INPUT_KEYBOARD | PNACL_INPUT_WHEEL | PNACL_INPUT_TOUCH;
    pnacl_request request = {.kind = sent->kind};
    switch (sent->kind) {
    case PNACL_REQUEST_INPUT: request.input_classes = (unsigned)sent->value & known_classes; break;
    case PNACL_REQUEST_POINTER_LOCK:
    case PNACL_REQUEST_FULLSCREEN: request.on = sent->value != 0; break;
    case PNACL_REQUEST_CURSOR:
        if (!describe_cursor(sent, &request))
            return false;
        break;
    default: return false;
    }
    if (player->options.request)
        player->options.request(player->options.context, player->instance, &request);
    return player->options.request != NULL;
}

static bool take_message(struct player *player, const struct player_message *message)
{
    switch (message->kind) {
    case PLAYER_EVENT_TAKEN: return take_acknowledgement(player);
    case PLAYER_FRAME: return take_frame(player, &message->frame);
    case PLAYER_SAMPLES: return take_samples(player, &message->samples);
    case PLAYER_REQUEST: return take_request(player, &message->request);
    default: return false;
    }
}

// A peer that dies with events unread leaves an error, which is reported once and before the
// messages that it did send. Those are still wanted: they have the last frame.
static ssize_t receive(int socket, struct player_message *message)
{
    ssize_t size;
    do
        size = recv(socket, message, sizeof *message, MSG_TRUNC);
    while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    return size;
}

static void *serve(void *argument)
{
    struct player *player = argument;
    struct metered_thread entry;
    meter_join(&player->sandbox->host_work, &entry);
    struct player_message message = {0};
    for (ssize_t size; (size = receive(player->socket, &message)) > 0;) {
        if ((size_t)size > sizeof message || (uint64_t)size != player_message_size(&message) ||
            !take_message(player, &message)) {
            sandbox_end(player->sandbox, VERDICT_BAD_MESSAGE);
            break;
        }
    }
    meter_leave(&player->sandbox->host_work, &entry);
    return NULL;
}

static int connect_sandbox(struct player *player, int *descriptor)
{
    int ends[2];
    struct error error;
    if (player->socket >= 0)
        return EEXIST;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    player->socket = ends[0];
    *descriptor = ends[1];
    send_now(player, &(pnacl_event){PNACL_EVENT_VIEW, .view = player->first_view});
    send_from_queue(player);
    player->has_thread = thread_start(&player->thread, serve, player, &error);
    return player->has_thread ? 0 : EAGAIN;
}

static int replace_frame_memory(struct player *player, uint32_t size, int *descriptor)
{
    if (!player->options.frame || player->has_frame)
        return EPERM;
    if (size == 0 || size > PEPPER_MAX_SIDE * PEPPER_MAX_SIDE * PIXEL_SIZE ||
        size > player->memory_limit)
        return ENOMEM;
    if (player->pixels)
        munmap(player->pixels, player->pixels_size);
    player->pixels = memory_file_share("pnacl-frame", size, descriptor);
    player->pixels_size = player->pixels ? size : 0;
    return player->pixels ? 0 : errno;
}

int player_act(struct player *player, const struct service_request *request, int *descriptor)
{
    if (!player->flags)
        return EPERM;
    if (request->operation == SERVICE_OPEN_SCRIPT) {
        *descriptor = take_descriptor(&player->script);
        return *descriptor < 0 ? ENOENT : 0;
    }
    pthread_mutex_lock(&player->lock);
    int error = request->operation == SERVICE_CONNECT_PLAYER
                    ? connect_sandbox(player, descriptor)
                    : replace_frame_memory(player, request->memory_size, descriptor);
    pthread_mutex_unlock(&player->lock);
    return error;
}

void player_finish(struct player *player)
{
    pthread_mutex_lock(&player->lock);
    player->has_ended = true;
    pthread_mutex_unlock(&player->lock);
    if (!player->has_thread)
        return;
    shutdown(player->socket, SHUT_RD); // the far end may be in a reply that was never read
    pthread_join(player->thread, NULL);
}

void player_free(struct player *player)
{
    close_descriptor(&player->socket);
    close_descriptor(&player->script);
    free(player->queue.events);
    if (player->pixels)
        munmap(player->pixels, player->pixels_size);
}
