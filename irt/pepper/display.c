#include "irt/pepper/display.h"

#include "irt/pepper/frames.h"
#include "irt/pepper/input.h"
#include "irt/pepper/lifetime.h"
#include "sandbox/control.h"

static struct object *bound; // a reference, or null

bool display_bind(struct object *owner)
{
    if (owner == bound)
        return false;
    object_release(bound);
    bound = object_hold(owner);
    return true;
}

bool display_wants_pixels(const struct object *owner)
{
    return owner == bound && control_settings()->pepper.flags & PEPPER_SAVE_FRAMES;
}

int32_t display_flush(struct object *owner, const struct canvas *canvas,
                      struct completion *completion)
{
    (void)completion;
    if (owner != bound)
        return PP_OK;
    const struct pepper_settings *settings = &control_settings()->pepper;
    uint32_t number = ++control_pepper_outcome()->frames;
    if (settings->flags & PEPPER_SAVE_FRAMES)
        save_frame(canvas, owner, number);
    if (settings->frame_limit != 0 && number == settings->frame_limit)
        end_run();
    input_allow();
    return PP_OK;
}

void display_forget(const struct object *owner)
{
    (void)owner;
    save_waiting_frame();
}
