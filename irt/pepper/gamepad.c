// PPB_Gamepad.
#include "irt/pepper/gamepad.h"

#include "irt/pepper/function.h"
#include "protocol/player.h"
#include "sandbox/guest_clock.h"

// PP_GamepadsSampleData.
static struct {
    uint32_t count, padding;
    struct gamepad {
        uint32_t axis_count;
        float axes[16];
        uint32_t button_count;
        float buttons[32];
        double time_of_change;
        uint16_t name[128]; // UTF-16
        uint32_t is_connected, padding;
    } items[PLAYER_GAMEPAD_COUNT];
} gamepads;

_Static_assert(sizeof gamepads == 1896, "it is laid out as in a pexe");

void gamepad_update(const pnacl_event *event)
{
    struct gamepad *gamepad = &gamepads.items[event->gamepad.index];
    *gamepad = (struct gamepad){0};
    if (event->gamepad.is_connected) {
        gamepad->is_connected = true;
        gamepad->axis_count = event->gamepad.axis_count;
        gamepad->button_count = event->gamepad.button_count;
        gamepad->time_of_change = (double)guest_clock_now(CLOCK_MONOTONIC) / NANOSECONDS_PER_SECOND;
        memcpy(gamepad->axes, event->gamepad.axes, sizeof gamepad->axes);
        memcpy(gamepad->buttons, event->gamepad.buttons, sizeof gamepad->buttons);
        // Modules look for words such as "Xbox" in the name, so ASCII is enough.
        const unsigned char *name = (const unsigned char *)event->gamepad.name;
        for (size_t index = 0; name[index]; index++)
            gamepad->name[index] = name[index] < 0x80 ? name[index] : '?';
    }
    gamepads.count = PLAYER_GAMEPAD_COUNT;
    while (gamepads.count > 0 && !gamepads.items[gamepads.count - 1].is_connected)
        gamepads.count--;
}

static PEPPER_FUNCTION(void, sample, pp_instance instance, guest_address result)
{
    if (instance == THE_INSTANCE)
        copy_to_guest(result, &gamepads, sizeof gamepads);
    else
        memset(must_write(result, sizeof gamepads), 0, sizeof gamepads);
}

const struct irt_interface pepper_gamepad[] = {
    {"PPB_Gamepad;1.0", (irt_function *const[]){sample}, 1},
    {0},
};
