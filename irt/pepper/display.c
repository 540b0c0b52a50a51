#include "irt/pepper/display.h"

#include "irt/pepper/frames.h"
#include "irt/pepper/input.h"
#include "irt/pepper/lifetime.h"
#include "sandbox/control.h"

void display_frame(const struct canvas *canvas, struct object *owner)
{
    const struct pepper_settings *settings = &control_settings()->pepper;
    uint32_t number = ++control_pepper_outcome()->frames;
    if (settings->flags & PEPPER_SAVE_FRAMES)
        save_frame(canvas, owner, number);
    if (settings->frame_limit != 0 && number == settings->frame_limit)
        end_run();
    input_allow();
}
