/* Input. A module requests classes of event, and PPP_InputEvent then gets each as a resource. */
#pragma once

#include "types.h"

typedef enum {
    PP_INPUTEVENT_CLASS_MOUSE = 1 << 0,
    PP_INPUTEVENT_CLASS_KEYBOARD = 1 << 1,
    PP_INPUTEVENT_CLASS_WHEEL = 1 << 2,
    PP_INPUTEVENT_CLASS_TOUCH = 1 << 3,
    PP_INPUTEVENT_CLASS_IME = 1 << 4
} PP_InputEvent_Class;

typedef enum {
    PP_INPUTEVENT_TYPE_UNDEFINED = -1,
    PP_INPUTEVENT_TYPE_MOUSEDOWN,
    PP_INPUTEVENT_TYPE_MOUSEUP,
    PP_INPUTEVENT_TYPE_MOUSEMOVE,
    PP_INPUTEVENT_TYPE_MOUSEENTER,
    PP_INPUTEVENT_TYPE_MOUSELEAVE,
    PP_INPUTEVENT_TYPE_WHEEL,
    PP_INPUTEVENT_TYPE_RAWKEYDOWN,
    PP_INPUTEVENT_TYPE_KEYDOWN,
    PP_INPUTEVENT_TYPE_KEYUP,
    PP_INPUTEVENT_TYPE_CHAR,
    PP_INPUTEVENT_TYPE_CONTEXTMENU,
    PP_INPUTEVENT_TYPE_IME_COMPOSITION_START,
    PP_INPUTEVENT_TYPE_IME_COMPOSITION_UPDATE,
    PP_INPUTEVENT_TYPE_IME_COMPOSITION_END,
    PP_INPUTEVENT_TYPE_IME_TEXT,
    PP_INPUTEVENT_TYPE_TOUCHSTART,
    PP_INPUTEVENT_TYPE_TOUCHMOVE,
    PP_INPUTEVENT_TYPE_TOUCHEND,
    PP_INPUTEVENT_TYPE_TOUCHCANCEL
} PP_InputEvent_Type;

typedef enum {
    PP_INPUTEVENT_MODIFIER_SHIFTKEY = 1 << 0,
    PP_INPUTEVENT_MODIFIER_CONTROLKEY = 1 << 1,
    PP_INPUTEVENT_MODIFIER_ALTKEY = 1 << 2,
    PP_INPUTEVENT_MODIFIER_METAKEY = 1 << 3,
    PP_INPUTEVENT_MODIFIER_ISKEYPAD = 1 << 4,
    PP_INPUTEVENT_MODIFIER_ISAUTOREPEAT = 1 << 5,
    PP_INPUTEVENT_MODIFIER_LEFTBUTTONDOWN = 1 << 6,
    PP_INPUTEVENT_MODIFIER_MIDDLEBUTTONDOWN = 1 << 7,
    PP_INPUTEVENT_MODIFIER_RIGHTBUTTONDOWN = 1 << 8,
    PP_INPUTEVENT_MODIFIER_CAPSLOCKKEY = 1 << 9,
    PP_INPUTEVENT_MODIFIER_NUMLOCKKEY = 1 << 10,
    PP_INPUTEVENT_MODIFIER_ISLEFT = 1 << 11,
    PP_INPUTEVENT_MODIFIER_ISRIGHT = 1 << 12
} PP_InputEvent_Modifier;

#define PPP_INPUT_EVENT_INTERFACE_0_1 "PPP_InputEvent;0.1"
#define PPP_INPUT_EVENT_INTERFACE PPP_INPUT_EVENT_INTERFACE_0_1
typedef struct PPP_InputEvent_0_1 {
    PP_Bool (*HandleInputEvent)(PP_Instance instance, PP_Resource event); /* it borrows the event */
} PPP_InputEvent;

#define PPB_INPUT_EVENT_INTERFACE_1_0 "PPB_InputEvent;1.0"
#define PPB_INPUT_EVENT_INTERFACE PPB_INPUT_EVENT_INTERFACE_1_0
typedef struct PPB_InputEvent_1_0 {
    int32_t (*RequestInputEvents)(PP_Instance instance, uint32_t classes);
    int32_t (*RequestFilteringInputEvents)(PP_Instance instance, uint32_t classes);
    void (*ClearInputEventRequest)(PP_Instance instance, uint32_t classes);
    PP_Bool (*IsInputEvent)(PP_Resource resource);
    PP_InputEvent_Type (*GetType)(PP_Resource event);
    PP_TimeTicks (*GetTimeStamp)(PP_Resource event);
    uint32_t (*GetModifiers)(PP_Resource event);
} PPB_InputEvent;

typedef enum {
    PP_INPUTEVENT_MOUSEBUTTON_NONE = -1,
    PP_INPUTEVENT_MOUSEBUTTON_LEFT,
    PP_INPUTEVENT_MOUSEBUTTON_MIDDLE,
    PP_INPUTEVENT_MOUSEBUTTON_RIGHT
} PP_InputEvent_MouseButton;

#define PPB_MOUSE_INPUT_EVENT_INTERFACE_1_1 "PPB_MouseInputEvent;1.1"
#define PPB_MOUSE_INPUT_EVENT_INTERFACE PPB_MOUSE_INPUT_EVENT_INTERFACE_1_1
typedef struct PPB_MouseInputEvent_1_1 {
    PP_Resource (*Create)(PP_Instance instance, PP_InputEvent_Type type, PP_TimeTicks time,
                          uint32_t modifiers, PP_InputEvent_MouseButton button,
                          const struct PP_Point *position, int32_t clicks,
                          const struct PP_Point *movement);
    PP_Bool (*IsMouseInputEvent)(PP_Resource resource);
    PP_InputEvent_MouseButton (*GetButton)(PP_Resource event);
    struct PP_Point (*GetPosition)(PP_Resource event);
    int32_t (*GetClickCount)(PP_Resource event);
    struct PP_Point (*GetMovement)(PP_Resource event);
} PPB_MouseInputEvent;

#define PPB_WHEEL_INPUT_EVENT_INTERFACE_1_0 "PPB_WheelInputEvent;1.0"
#define PPB_WHEEL_INPUT_EVENT_INTERFACE PPB_WHEEL_INPUT_EVENT_INTERFACE_1_0
typedef struct PPB_WheelInputEvent_1_0 {
    PP_Resource (*Create)(PP_Instance instance, PP_TimeTicks time, uint32_t modifiers,
                          const struct PP_FloatPoint *delta, const struct PP_FloatPoint *ticks,
                          PP_Bool by_page);
    PP_Bool (*IsWheelInputEvent)(PP_Resource resource);
    struct PP_FloatPoint (*GetDelta)(PP_Resource event); /* positive is left and up */
    struct PP_FloatPoint (*GetTicks)(PP_Resource event);
    PP_Bool (*GetScrollByPage)(PP_Resource event);
} PPB_WheelInputEvent;

#define PPB_KEYBOARD_INPUT_EVENT_INTERFACE_1_2 "PPB_KeyboardInputEvent;1.2"
#define PPB_KEYBOARD_INPUT_EVENT_INTERFACE PPB_KEYBOARD_INPUT_EVENT_INTERFACE_1_2
typedef struct PPB_KeyboardInputEvent_1_2 {
    PP_Resource (*Create)(PP_Instance instance, PP_InputEvent_Type type, PP_TimeTicks time,
                          uint32_t modifiers, uint32_t key_code, struct PP_Var text,
                          struct PP_Var code);
    PP_Bool (*IsKeyboardInputEvent)(PP_Resource resource);
    uint32_t (*GetKeyCode)(PP_Resource event);            /* such as 65 for A */
    struct PP_Var (*GetCharacterText)(PP_Resource event); /* of a CHAR event */
    struct PP_Var (*GetCode)(PP_Resource event);          /* such as "KeyA" */
} PPB_KeyboardInputEvent;

struct PP_TouchPoint {
    uint32_t id;
    struct PP_FloatPoint position, radius;
    float rotation_angle, pressure;
};

PP_INLINE struct PP_TouchPoint PP_MakeTouchPoint(void)
{
    struct PP_TouchPoint point = {0, {0, 0}, {0, 0}, 0, 0};
    return point;
}

typedef enum {
    PP_TOUCHLIST_TYPE_TOUCHES,
    PP_TOUCHLIST_TYPE_CHANGEDTOUCHES,
    PP_TOUCHLIST_TYPE_TARGETTOUCHES
} PP_TouchListType;

#define PPB_TOUCH_INPUT_EVENT_INTERFACE_1_0 "PPB_TouchInputEvent;1.0"
#define PPB_TOUCH_INPUT_EVENT_INTERFACE_1_4 "PPB_TouchInputEvent;1.4"
#define PPB_TOUCH_INPUT_EVENT_INTERFACE PPB_TOUCH_INPUT_EVENT_INTERFACE_1_4
typedef struct PPB_TouchInputEvent_1_4 {
    PP_Resource (*Create)(PP_Instance instance, PP_InputEvent_Type type, PP_TimeTicks time,
                          uint32_t modifiers);
    void (*AddTouchPoint)(PP_Resource event, PP_TouchListType list,
                          const struct PP_TouchPoint *point);
    PP_Bool (*IsTouchInputEvent)(PP_Resource resource);
    uint32_t (*GetTouchCount)(PP_Resource event, PP_TouchListType list);
    struct PP_TouchPoint (*GetTouchByIndex)(PP_Resource event, PP_TouchListType list,
                                            uint32_t index);
    struct PP_TouchPoint (*GetTouchById)(PP_Resource event, PP_TouchListType list, uint32_t id);
    struct PP_FloatPoint (*GetTouchTiltByIndex)(PP_Resource event, PP_TouchListType list,
                                                uint32_t index);
    struct PP_FloatPoint (*GetTouchTiltById)(PP_Resource event, PP_TouchListType list, uint32_t id);
} PPB_TouchInputEvent;

#define PPB_IME_INPUT_EVENT_INTERFACE_1_0 "PPB_IMEInputEvent;1.0"
#define PPB_IME_INPUT_EVENT_INTERFACE PPB_IME_INPUT_EVENT_INTERFACE_1_0
typedef struct PPB_IMEInputEvent_1_0 {
    PP_Resource (*Create)(PP_Instance instance, PP_InputEvent_Type type, PP_TimeTicks time,
                          struct PP_Var text, uint32_t segment_count,
                          const uint32_t segment_offsets[], int32_t target_segment,
                          uint32_t selection_start, uint32_t selection_end);
    PP_Bool (*IsIMEInputEvent)(PP_Resource resource);
    struct PP_Var (*GetText)(PP_Resource event);
    uint32_t (*GetSegmentNumber)(PP_Resource event);
    uint32_t (*GetSegmentOffset)(PP_Resource event, uint32_t index);
    int32_t (*GetTargetSegment)(PP_Resource event);
    void (*GetSelection)(PP_Resource event, uint32_t *start, uint32_t *end);
} PPB_IMEInputEvent;

#define PPB_MOUSELOCK_INTERFACE_1_0 "PPB_MouseLock;1.0"
#define PPB_MOUSELOCK_INTERFACE PPB_MOUSELOCK_INTERFACE_1_0
typedef struct PPB_MouseLock_1_0 {
    int32_t (*LockMouse)(PP_Instance instance, struct PP_CompletionCallback callback);
    void (*UnlockMouse)(PP_Instance instance);
} PPB_MouseLock;

#define PPP_MOUSELOCK_INTERFACE_1_0 "PPP_MouseLock;1.0"
#define PPP_MOUSELOCK_INTERFACE PPP_MOUSELOCK_INTERFACE_1_0
typedef struct PPP_MouseLock_1_0 {
    void (*MouseLockLost)(PP_Instance instance);
} PPP_MouseLock;

enum PP_MouseCursor_Type {
    PP_MOUSECURSOR_TYPE_CUSTOM = -1,
    PP_MOUSECURSOR_TYPE_POINTER,
    PP_MOUSECURSOR_TYPE_CROSS,
    PP_MOUSECURSOR_TYPE_HAND,
    PP_MOUSECURSOR_TYPE_IBEAM,
    PP_MOUSECURSOR_TYPE_WAIT,
    PP_MOUSECURSOR_TYPE_HELP,
    PP_MOUSECURSOR_TYPE_EASTRESIZE,
    PP_MOUSECURSOR_TYPE_NORTHRESIZE,
    PP_MOUSECURSOR_TYPE_NORTHEASTRESIZE,
    PP_MOUSECURSOR_TYPE_NORTHWESTRESIZE,
    PP_MOUSECURSOR_TYPE_SOUTHRESIZE,
    PP_MOUSECURSOR_TYPE_SOUTHEASTRESIZE,
    PP_MOUSECURSOR_TYPE_SOUTHWESTRESIZE,
    PP_MOUSECURSOR_TYPE_WESTRESIZE,
    PP_MOUSECURSOR_TYPE_NORTHSOUTHRESIZE,
    PP_MOUSECURSOR_TYPE_EASTWESTRESIZE,
    PP_MOUSECURSOR_TYPE_NORTHEASTSOUTHWESTRESIZE,
    PP_MOUSECURSOR_TYPE_NORTHWESTSOUTHEASTRESIZE,
    PP_MOUSECURSOR_TYPE_COLUMNRESIZE,
    PP_MOUSECURSOR_TYPE_ROWRESIZE,
    PP_MOUSECURSOR_TYPE_MIDDLEPANNING,
    PP_MOUSECURSOR_TYPE_EASTPANNING,
    PP_MOUSECURSOR_TYPE_NORTHPANNING,
    PP_MOUSECURSOR_TYPE_NORTHEASTPANNING,
    PP_MOUSECURSOR_TYPE_NORTHWESTPANNING,
    PP_MOUSECURSOR_TYPE_SOUTHPANNING,
    PP_MOUSECURSOR_TYPE_SOUTHEASTPANNING,
    PP_MOUSECURSOR_TYPE_SOUTHWESTPANNING,
    PP_MOUSECURSOR_TYPE_WESTPANNING,
    PP_MOUSECURSOR_TYPE_MOVE,
    PP_MOUSECURSOR_TYPE_VERTICALTEXT,
    PP_MOUSECURSOR_TYPE_CELL,
    PP_MOUSECURSOR_TYPE_CONTEXTMENU,
    PP_MOUSECURSOR_TYPE_ALIAS,
    PP_MOUSECURSOR_TYPE_PROGRESS,
    PP_MOUSECURSOR_TYPE_NODROP,
    PP_MOUSECURSOR_TYPE_COPY,
    PP_MOUSECURSOR_TYPE_NONE,
    PP_MOUSECURSOR_TYPE_NOTALLOWED,
    PP_MOUSECURSOR_TYPE_ZOOMIN,
    PP_MOUSECURSOR_TYPE_ZOOMOUT,
    PP_MOUSECURSOR_TYPE_GRAB,
    PP_MOUSECURSOR_TYPE_GRABBING
};

/* Only a custom cursor has an image, of at most 32 by 32 pixels, and a hot spot. */
#define PPB_MOUSECURSOR_INTERFACE_1_0 "PPB_MouseCursor;1.0"
#define PPB_MOUSECURSOR_INTERFACE PPB_MOUSECURSOR_INTERFACE_1_0
typedef struct PPB_MouseCursor_1_0 {
    PP_Bool (*SetCursor)(PP_Instance instance, enum PP_MouseCursor_Type type, PP_Resource image,
                         const struct PP_Point *hot_spot);
} PPB_MouseCursor;

struct PP_GamepadSampleData {
    uint32_t axes_length;
    float axes[16]; /* from -1 to 1 */
    uint32_t buttons_length;
    float buttons[32]; /* from 0 to 1 */
    double timestamp;
    uint16_t id[128]; /* its name, in UTF-16 */
    PP_Bool connected;
    char unused_pad_[4];
};

struct PP_GamepadsSampleData {
    uint32_t length;
    char unused_pad_[4];
    struct PP_GamepadSampleData items[4];
};

#define PPB_GAMEPAD_INTERFACE_1_0 "PPB_Gamepad;1.0"
#define PPB_GAMEPAD_INTERFACE PPB_GAMEPAD_INTERFACE_1_0
typedef struct PPB_Gamepad_1_0 {
    void (*Sample)(PP_Instance instance, struct PP_GamepadsSampleData *gamepads);
} PPB_Gamepad;
