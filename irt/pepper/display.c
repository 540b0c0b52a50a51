// The pace of an animation is set by when its flushes complete. A flush waits for all of these:
//
// - The player, if it takes frames, is done with the newest. It has at most one at a time, and a
//   frame that comes meanwhile replaces any other that waits.
// - The frame's 1/60 s has passed, if a clock sets the pace.
// - The script has no event left for this frame.
#include "irt/pepper/display.h"

#include "irt/pepper/frames.h"
#include "irt/pepper/input.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/output.h"
#include "irt/pepper/player.h"
#include "irt/pepper/view.h"
#include "sandbox/control.h"
#include "sandbox/guest_clock.h"

#include <math.h>

static struct {
    struct object *bound;        // a reference, or null
    const struct canvas *unsent; // the bound one's, if the player has yet to get it
    bool is_with_player;
    uint32_t timers;        // that have yet to run
    int64_t last_timer_due; // on the guest's clock, as is the next
    int64_t last_frame_time;
    uint64_t pause_frame;
    struct completion **flushes;
    size_t flush_count, flush_capacity;
} display = {.last_frame_time = VIRTUAL_TIME_START, .pause_frame = DISPLAY_NEVER};

// Under a tiny write limit nothing is said, so that this line is not what passes the limit.
static void hint_once(void)
{
    static bool has_hinted;
    const struct sandbox_settings *settings = control_settings();
    if (has_hinted || settings->pepper.flags & PEPPER_SAVE_FRAMES ||
        player_has(PLAYER_IS_PRESENT) || settings->write_limit < KIB)
        return;
    has_hinted = true;
    notice("the module paints; play it with --window, or save its frames with --frames DIR");
}

bool display_bind(struct object *owner)
{
    if (owner == display.bound)
        return false;
    object_release(display.bound);
    display.bound = object_hold(owner);
    display.unsent = NULL;
    hint_once();
    return true;
}

bool display_wants_pixels(const struct object *owner)
{
    return owner == display.bound && (control_settings()->pepper.flags & PEPPER_SAVE_FRAMES ||
                                      player_has(PLAYER_TAKES_FRAMES));
}

void display_forget(const struct object *owner)
{
    if (owner == display.bound)
        display.unsent = NULL;
    save_waiting_frame();
}

int64_t display_last_frame_time(void)
{
    return display.last_frame_time;
}

// The module chooses these numbers. One that is not a number comes out as the least.
static float within_reach(float number)
{
    return fminf(fmaxf(number, -PLAYER_FARTHEST), PLAYER_FARTHEST);
}

// While the player has a frame, that counts as a running thread. So the run is not idle, and
// virtual time stands still.
static void send_frame(void)
{
    const struct canvas *canvas = display.unsent;
    if (!canvas || display.is_with_player)
        return;
    struct pp_size shown = canvas->scale > 0 ? canvas->size : view_size();
    float scale = canvas->scale > 0 ? canvas->scale : 1;
    player_send_frame(canvas, (struct player_frame){
                                  .width = (uint32_t)canvas->size.width,
                                  .height = (uint32_t)canvas->size.height,
                                  .is_opaque = canvas->opaque,
                                  .number = control_pepper_outcome()->frames,
                                  .left = within_reach(canvas->left),
                                  .top = within_reach(canvas->top),
                                  .shown_width = within_reach((float)shown.width * scale),
                                  .shown_height = within_reach((float)shown.height * scale),
                              });
    display.unsent = NULL;
    display.is_with_player = true;
    waits_count_running();
}

static bool must_wait(void)
{
    return display.is_with_player || display.timers > 0 ||
           control_pepper_outcome()->frames >= display.pause_frame;
}

// A deferred completion counts as a running thread, which would stop the clock that it waits for.
// So these are taken out of the count until they finish.
static void hold_flush(struct completion *completion)
{
    if (!completion_is_deferred(completion))
        completion_defer(completion);
    display.flushes = record_make_room(display.flushes, display.flush_count,
                                       &display.flush_capacity, sizeof *display.flushes);
    display.flushes[display.flush_count++] = completion;
    waits_count_stopped();
}

static void finish_flushes(void)
{
    if (must_wait())
        return;
    for (size_t index = 0; index < display.flush_count; index++) {
        waits_count_running();
        completion_finish(display.flushes[index], PP_OK);
    }
    display.flush_count = 0;
}

void display_frame_done(void)
{
    display.is_with_player = false;
    send_frame();
    finish_flushes();
    waits_count_stopped();
}

void display_pause_at(uint64_t frame)
{
    display.pause_frame = frame;
    finish_flushes();
}

static void run_timer(const struct task *task)
{
    (void)task;
    display.timers--;
    finish_flushes();
}

// A virtual frame takes exactly its period. Real frames keep to the clock only if sound or a script
// must keep step with them, and no player sets their pace; otherwise they come as fast as they can.
static void set_timer(int64_t now)
{
    int64_t *due = &display.last_timer_due;
    if (guest_clock_is_virtual())
        *due = (*due > now ? *due : now) + FRAME_PERIOD;
    else if (player_has(PLAYER_TAKES_SAMPLES | PLAYER_HAS_SCRIPT) &&
             !player_has(PLAYER_TAKES_FRAMES))
        *due = *due + FRAME_PERIOD > now ? *due + FRAME_PERIOD : now;
    else
        return;
    display.timers++;
    loop_post_at(main_loop(), (struct task){.run = run_timer}, *due);
}

int32_t display_flush(struct object *owner, const struct canvas *canvas,
                      struct completion *completion)
{
    if (owner != display.bound)
        return PP_OK;
    const struct pepper_settings *settings = &control_settings()->pepper;
    uint32_t number = ++control_pepper_outcome()->frames;
    if (settings->flags & PEPPER_SAVE_FRAMES)
        save_frame(canvas, owner, number);
    if (player_has(PLAYER_TAKES_FRAMES)) {
        display.unsent = canvas;
        send_frame();
    }
    if (settings->frame_limit != 0 && number == settings->frame_limit)
        end_run();
    input_allow();
    display.last_frame_time = guest_clock_now(CLOCK_MONOTONIC);
    set_timer(display.last_frame_time);
    if (!completion || !must_wait())
        return PP_OK;
    hold_flush(completion);
    return PP_PENDING;
}
