// The module paints at a screen's pace, whatever the page does. The page has at most one picture on
// its way, and when it has drawn that it gets the newest. So a slow page misses frames, and nothing
// queues up.
#include "programs/pnacl-serve/presenter.h"

#include "base/clock.h"

#include <string.h>

#define FRAME_PERIOD (NANOSECONDS_PER_SECOND / 60)
#define HIDDEN_FRAME_PERIOD (NANOSECONDS_PER_SECOND / 10)
#define SOUND_BACKLOG_LIMIT (16 * (size_t)MIB) // past this, sound would come too late to play

// With the lock.
static void send_changes(struct presenter *presenter)
{
    if (presenter->is_page_drawing || presenter->is_closed)
        return;
    struct parcel *picture = screen_take_changes(&presenter->screen);
    presenter->is_page_drawing = picture != NULL;
    outbox_post_now(presenter->outbox, picture);
}

void presenter_picture_drawn(struct presenter *presenter)
{
    pthread_mutex_lock(&presenter->lock);
    presenter->is_page_drawing = false;
    send_changes(presenter);
    pthread_mutex_unlock(&presenter->lock);
}

void presenter_redraw(struct presenter *presenter)
{
    pthread_mutex_lock(&presenter->lock);
    struct screen *screen = &presenter->screen;
    screen->changed = (struct area){0, 0, screen->shape.width, screen->shape.height};
    send_changes(presenter);
    pthread_mutex_unlock(&presenter->lock);
}

// Returns the instance that painted it, or null once the presenter is closed.
static pnacl_instance *take_frame(struct presenter *presenter)
{
    pthread_mutex_lock(&presenter->lock);
    while (!presenter->waiting && !presenter->is_closed)
        pthread_cond_wait(&presenter->changed, &presenter->lock);
    pnacl_instance *instance = presenter->is_closed ? NULL : presenter->waiting;
    presenter->waiting = NULL;
    if (instance) {
        screen_paint(&presenter->screen, &presenter->frame);
        send_changes(presenter);
    }
    pthread_mutex_unlock(&presenter->lock);
    return instance;
}

// A module that is late goes on at once, and does not hurry afterwards to catch up.
static void *paint(void *argument)
{
    struct presenter *presenter = argument;
    int64_t due = 0;
    for (pnacl_instance *instance; (instance = take_frame(presenter));) {
        due += presenter->is_page_hidden ? HIDDEN_FRAME_PERIOD : FRAME_PERIOD;
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if (due > now)
            nanosleep(&(struct timespec){.tv_nsec = (long)(due - now)}, NULL);
        else
            due = now;
        pnacl_instance_frame_done(instance);
    }
    return NULL;
}

static void on_frame(void *context, pnacl_instance *instance, const pnacl_frame *frame)
{
    struct presenter *presenter = context;
    pthread_mutex_lock(&presenter->lock);
    presenter->waiting = instance;
    presenter->frame = *frame;
    pthread_mutex_unlock(&presenter->lock);
    pthread_cond_signal(&presenter->changed);
}

static void on_samples(void *context, pnacl_instance *instance, const pnacl_samples *samples)
{
    (void)instance;
    struct presenter *presenter = context;
    if (outbox_size(presenter->outbox) > SOUND_BACKLOG_LIMIT)
        return;
    struct {
        uint32_t kind, rate;
        double position;
    } header = {PARCEL_SOUND, samples->rate, (double)samples->position};
    size_t size = samples->pair_count * 2 * sizeof *samples->pairs;
    struct parcel *parcel = parcel_new(sizeof header + size);
    if (parcel)
        memcpy(mempcpy(parcel->data, &header, sizeof header), samples->pairs, size);
    outbox_post_now(presenter->outbox, parcel);
}

static json_t *describe_cursor(const pnacl_request *request)
{
    if (request->cursor.name)
        return json_pack("{ss ss}", "kind", "cursor", "name", request->cursor.name);
    json_t *pixels = json_array();
    for (size_t index = 0; index < (size_t)request->cursor.width * request->cursor.height;
         index++) {
        uint32_t pixel;
        memcpy(&pixel, request->cursor.pixels + index * sizeof pixel, sizeof pixel);
        json_array_append_new(pixels, json_integer(canvas_pixel(pixel)));
    }
    return json_pack("{ss so si si si}", "kind", "cursor", "pixels", pixels, "width",
                     request->cursor.width, "x", request->cursor.hot_x, "y", request->cursor.hot_y);
}

static json_t *describe_request(const pnacl_request *request)
{
    switch (request->kind) {
    case PNACL_REQUEST_INPUT:
        return json_pack("{ss si}", "kind", "input", "classes", request->input_classes);
    case PNACL_REQUEST_CURSOR: return describe_cursor(request);
    case PNACL_REQUEST_POINTER_LOCK: return json_pack("{ss sb}", "kind", "lock", "on", request->on);
    case PNACL_REQUEST_FULLSCREEN:
        return json_pack("{ss sb}", "kind", "fullscreen", "on", request->on);
    default: return NULL;
    }
}

static void on_request(void *context, pnacl_instance *instance, const pnacl_request *request)
{
    (void)instance;
    const struct presenter *presenter = context;
    outbox_post_json(presenter->outbox, describe_request(request));
}

pnacl_player presenter_as_player(struct presenter *presenter)
{
    return (pnacl_player){.size = sizeof(pnacl_player),
                          .context = presenter,
                          .frame = on_frame,
                          .samples = on_samples,
                          .request = on_request,
                          .starts_unfocused = true,
                          .is_interactive = true};
}

bool presenter_open(struct presenter *presenter, struct outbox *outbox)
{
    *presenter = (struct presenter){
        .outbox = outbox, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return pthread_create(&presenter->painter, NULL, paint, presenter) == 0;
}

void presenter_close(struct presenter *presenter)
{
    pthread_mutex_lock(&presenter->lock);
    presenter->is_closed = true;
    pthread_mutex_unlock(&presenter->lock);
    pthread_cond_signal(&presenter->changed);
    pthread_join(presenter->painter, NULL);
    free(presenter->screen.pixels);
}
