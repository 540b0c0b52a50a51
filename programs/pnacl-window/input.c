#include "programs/pnacl-window/input.h"

#include "base/text.h"
#include "programs/pnacl-run/keys.h"
#include "programs/pnacl-window/gamepads.h"

// If the module is too far behind, or has ended, the event is lost.
static void send_event(const struct input *input, pnacl_event event)
{
    event.modifiers |= input->key_modifiers | input->mouse.held;
    pnacl_instance_send(input->instance, &event, NULL);
}

static uint32_t modifiers_of(unsigned state)
{
    return (state & KMOD_SHIFT ? PNACL_SHIFT : 0U) | (state & KMOD_CTRL ? PNACL_CONTROL : 0U) |
           (state & KMOD_ALT ? PNACL_ALT : 0U) | (state & KMOD_GUI ? PNACL_META : 0U) |
           (state & KMOD_CAPS ? PNACL_CAPS_LOCK : 0U) | (state & KMOD_NUM ? PNACL_NUM_LOCK : 0U);
}

// A key's code says where it is, but its key code follows the layout: on a French keyboard, KeyQ
// has the key code of A. The row of digits keeps its key codes in every layout.
static uint32_t key_code_of(const SDL_Keysym *symbol, const struct key *key)
{
    // End, down, page down, left, clear, right, home, up, page up, insert and delete.
    static const uint8_t without_num_lock[] = {35, 40, 34, 37, 12, 39, 36, 38, 33, 45, 46};
    SDL_Scancode place = symbol->scancode;
    if (place >= SDL_SCANCODE_KP_1 && place <= SDL_SCANCODE_KP_PERIOD && !(symbol->mod & KMOD_NUM))
        return without_num_lock[place - SDL_SCANCODE_KP_1];
    if (place >= SDL_SCANCODE_1 && place <= SDL_SCANCODE_0)
        return key->key_code;
    const struct key *alike = key_that_types((uint32_t)symbol->sym);
    return alike ? alike->key_code : key->key_code;
}

static void forward_key(struct input *input, const SDL_KeyboardEvent *given)
{
    input->key_modifiers = modifiers_of(given->keysym.mod);
    const struct key *key = key_with_usage(given->keysym.scancode);
    if (!key)
        return;
    pnacl_event event = {given->type == SDL_KEYDOWN ? PNACL_EVENT_KEY_DOWN : PNACL_EVENT_KEY_UP,
                         given->repeat ? PNACL_REPEATED : 0U, .key = {0}};
    key_describe(key, &event);
    event.key.key_code = key_code_of(&given->keysym, key);
    send_event(input, event);
    if (given->type == SDL_KEYDOWN && key->plain == '\r') // to SDL, Enter types nothing
        send_event(input, (pnacl_event){PNACL_EVENT_CHARACTER, event.modifiers, .character = '\r'});
}

static void forward_text(const struct input *input, const char *text)
{
    pnacl_event event = {.kind = PNACL_EVENT_CHARACTER};
    for (size_t length; *text && (length = utf8_decode(text, strlen(text), &event.character)) > 0;
         text += length)
        send_event(input, event);
}

// While the pointer is locked, its position stays as it was.
static void forward_mouse(struct input *input, pnacl_event event)
{
    if (SDL_GetRelativeMouseMode()) {
        event.mouse.x = input->mouse.x;
        event.mouse.y = input->mouse.y;
    } else {
        event.mouse.movement_x = event.mouse.movement_y = 0;
    }
    mouse_follow(&input->mouse, &event);
    send_event(input, event);
}

static void forward_motion(struct input *input, const SDL_MouseMotionEvent *given)
{
    forward_mouse(input, (pnacl_event){PNACL_EVENT_MOUSE_MOVE,
                                       .mouse = {given->x, given->y, given->xrel, given->yrel}});
}

// SDL numbers the three buttons as the library does.
static void forward_button(struct input *input, const SDL_MouseButtonEvent *given)
{
    if (given->button < SDL_BUTTON_LEFT || given->button > SDL_BUTTON_RIGHT)
        return;
    bool is_down = given->type == SDL_MOUSEBUTTONDOWN;
    pnacl_event event = {
        is_down ? PNACL_EVENT_MOUSE_DOWN : PNACL_EVENT_MOUSE_UP,
        .mouse = {given->x, given->y, .button = given->button,
                  .clicks = given->clicks < 3 ? given->clicks : 3},
    };
    forward_mouse(input, event);
    if (is_down && given->button == SDL_BUTTON_RIGHT && !SDL_GetRelativeMouseMode())
        forward_mouse(input,
                      (pnacl_event){PNACL_EVENT_CONTEXT_MENU, .mouse = {given->x, given->y}});
}

static void forward_crossing(const struct input *input, pnacl_event_kind kind)
{
    pnacl_event event = {kind, .mouse = {0}};
    SDL_GetMouseState(&event.mouse.x, &event.mouse.y);
    send_event(input, event);
}

static void forward_finger(const struct input *input, pnacl_event_kind kind,
                           const SDL_TouchFingerEvent *given)
{
    float x = given->x * (float)input->view->width, y = given->y * (float)input->view->height;
    send_event(input, (pnacl_event){kind, .touch = {(uint32_t)given->fingerId, x, y, 1, 1, 0,
                                                    given->pressure}});
}

static bool is_from_wanted_touch(const struct input *input, uint32_t mouse)
{
    return mouse == SDL_TOUCH_MOUSEID && input->wants_touches;
}

void input_forward(struct input *input, const SDL_Event *event)
{
    pnacl_event gamepad;
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP: forward_key(input, &event->key); break;
    case SDL_TEXTINPUT: forward_text(input, event->text.text); break;
    case SDL_MOUSEMOTION:
        if (!is_from_wanted_touch(input, event->motion.which))
            forward_motion(input, &event->motion);
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (!is_from_wanted_touch(input, event->button.which))
            forward_button(input, &event->button);
        break;
    case SDL_MOUSEWHEEL:
        send_event(input, wheel_event(0 - event->wheel.preciseX, event->wheel.preciseY));
        break;
    case SDL_FINGERDOWN: forward_finger(input, PNACL_EVENT_TOUCH_START, &event->tfinger); break;
    case SDL_FINGERMOTION: forward_finger(input, PNACL_EVENT_TOUCH_MOVE, &event->tfinger); break;
    case SDL_FINGERUP: forward_finger(input, PNACL_EVENT_TOUCH_END, &event->tfinger); break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_ENTER)
            forward_crossing(input, PNACL_EVENT_MOUSE_ENTER);
        else if (event->window.event == SDL_WINDOWEVENT_LEAVE)
            forward_crossing(input, PNACL_EVENT_MOUSE_LEAVE);
        break;
    default:
        if (gamepad_translate(event, &gamepad))
            pnacl_instance_send(input->instance, &gamepad, NULL);
    }
}
