// The script is played by one task, which posts itself to the main loop again and again. So the run
// cannot end as idle before the script does.
//
// The display holds a frame's completion back while events for that frame remain. Before each
// event, the module finishes whatever the one before made it do. With virtual time, that makes the
// whole run repeat.
//
// A module that paints only when something changes, or never, would not reach the next event's
// frame. So while it shows none, the frames that it might have shown are counted by the clock.
#include "irt/pepper/script.h"

#include "irt/pepper/display.h"
#include "irt/pepper/events.h"
#include "irt/pepper/json.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/messaging.h"
#include "irt/pepper/player.h"
#include "sandbox/control.h"
#include "sandbox/guest_clock.h"
#include "sandbox/services.h"

// These are in ticks of 1/60 s.
#define PAINTING_PATIENCE 60  // a module that is not idle, and shows no frame
#define DIALOGUE_PATIENCE 120 // one that has not begun, and may be waiting for standard input

// In tries, which in real time are a millisecond apart: a module that never stops working.
#define SETTLING_PATIENCE 2000

static struct {
    int file;
    pnacl_event next;
    uint32_t frames_seen; // at the last tick
    uint64_t skipped;     // frames that the clock has counted
    uint32_t quiet_ticks; // since the last frame, and not yet counted as skipped
    uint32_t dialogue_ticks, settling_tries;
    bool has_stopped_painting;
} script;

static void play(const struct task *task);

static void play_after(int64_t delay)
{
    loop_post_at(main_loop(), (struct task){.run = play}, guest_clock_now(CLOCK_MONOTONIC) + delay);
}

// A memory file gives all that is asked of it. Returns false at its end.
static bool read_script(void *bytes, size_t size)
{
    return read(script.file, bytes, size) == (ssize_t)size;
}

static void pause_display(void)
{
    display_pause_at(script.next.frame > script.skipped ? script.next.frame - script.skipped : 0);
}

static void move_to_next_event(void)
{
    if (read_script(&script.next, sizeof script.next)) {
        pause_display();
        play_after(0);
    } else {
        display_pause_at(DISPLAY_NEVER);
        close_descriptor(&script.file);
    }
}

static bool play_message(size_t size, struct error *error)
{
    struct text_block *block = text_block_new(record_new(size + 1), size + 1);
    object_release(block); // it lives until the lock is let go, or for as long as a string needs it
    struct slice line = {block, block->data, size};
    struct message message = {.size = size};
    if (!read_script(line.text, size))
        return FAIL(error, "it is cut short");
    if (control_settings()->pepper.flags & PEPPER_TEXT)
        message.value = string_new(line.text, size);
    else if (!message_from_json(line, &message.value, &message.is_blocking, error))
        return false;
    deliver_message(message);
    return true;
}

static void play_next_event(void)
{
    struct error error;
    if (script.next.kind != PNACL_EVENT_MESSAGE) {
        event_apply(&script.next);
    } else if (!play_message((size_t)script.next.reserved[0], &error)) {
        error_add_context(&error, "the message for frame %u", script.next.frame);
        fail_soon(&error);
        return;
    }
    move_to_next_event();
}

// Gives other threads time to finish, and returns whether the module has nothing left to do now.
static bool settle(void)
{
    static _Atomic uint32_t never;
    int64_t unused;
    if (guest_clock_is_virtual() && !waits_all_blocked(&unused)) {
        pepper_unlock();
        wait_in_guest_time(&never, 0, CLOCK_MONOTONIC, 0); // until the next standstill
        pepper_lock();
    } else if (!waits_all_blocked(&unused)) {
        sleep_unlocked(NANOSECONDS_PER_MILLISECOND);
        return false;
    }
    return loop_next_due(main_loop()) > guest_clock_now(CLOCK_MONOTONIC);
}

static bool is_idle(void)
{
    int64_t deadline;
    return loop_next_due(main_loop()) == NO_DEADLINE && waits_all_blocked(&deadline) &&
           deadline > clock_now(CLOCK_MONOTONIC) + IDLE_HORIZON;
}

static bool may_await_dialogue(void)
{
    return script.frames_seen == 0 && !lifetime_input_has_ended() &&
           script.dialogue_ticks < DIALOGUE_PATIENCE;
}

// One tick passes while the next event's frame is still to come.
static void wait_for_frames(uint32_t frames)
{
    if (frames != script.frames_seen) {
        script.frames_seen = frames;
        script.quiet_ticks = 0;
        script.has_stopped_painting = false;
    } else if (!is_idle() && !script.has_stopped_painting) {
        script.has_stopped_painting = ++script.quiet_ticks >= PAINTING_PATIENCE;
    } else if (may_await_dialogue()) {
        script.dialogue_ticks++;
        sleep_unlocked(FRAME_PERIOD);
        play_after(0);
        return;
    } else {
        script.skipped += script.quiet_ticks + 1;
        script.quiet_ticks = 0;
        pause_display();
    }
    play_after(FRAME_PERIOD);
}

static bool next_event_is_due(void)
{
    return control_pepper_outcome()->frames + script.skipped >= script.next.frame;
}

// With virtual time even counting frames must wait for the module, or the count could vary.
static void play(const struct task *task)
{
    (void)task;
    if (guest_clock_is_virtual() || next_event_is_due()) {
        if (settle()) {
            script.settling_tries = 0;
        } else if (script.settling_tries < SETTLING_PATIENCE) {
            script.settling_tries++;
            play_after(0);
            return;
        }
    }
    if (next_event_is_due())
        play_next_event();
    else
        wait_for_frames(control_pepper_outcome()->frames);
}

void script_start(void)
{
    if (!player_has(PLAYER_HAS_SCRIPT))
        return;
    errno = service_call((struct service_request){.operation = SERVICE_OPEN_SCRIPT}, &script.file);
    if (errno)
        end_with_errno("open the script");
    move_to_next_event();
}
