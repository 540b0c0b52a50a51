#include "programs/pnacl-run/keys.h"

#include "base/common.h"

#include <stdio.h>
#include <string.h>

enum usage {
    FIRST_ON_KEYPAD = 84,
    LAST_ON_KEYPAD = 99,
    FIRST_LEFT_MODIFIER = 224,
    FIRST_RIGHT_MODIFIER = 228,
};

// The keypad comes after the keys that type the same characters.
// clang-format off
static const struct key keys[] = {
    {"KeyA", 4, 65, 'a', 'A'}, {"KeyB", 5, 66, 'b', 'B'}, {"KeyC", 6, 67, 'c', 'C'},
    {"KeyD", 7, 68, 'd', 'D'}, {"KeyE", 8, 69, 'e', 'E'}, {"KeyF", 9, 70, 'f', 'F'},
    {"KeyG", 10, 71, 'g', 'G'}, {"KeyH", 11, 72, 'h', 'H'}, {"KeyI", 12, 73, 'i', 'I'},
    {"KeyJ", 13, 74, 'j', 'J'}, {"KeyK", 14, 75, 'k', 'K'}, {"KeyL", 15, 76, 'l', 'L'},
    {"KeyM", 16, 77, 'm', 'M'}, {"KeyN", 17, 78, 'n', 'N'}, {"KeyO", 18, 79, 'o', 'O'},
    {"KeyP", 19, 80, 'p', 'P'}, {"KeyQ", 20, 81, 'q', 'Q'}, {"KeyR", 21, 82, 'r', 'R'},
    {"KeyS", 22, 83, 's', 'S'}, {"KeyT", 23, 84, 't', 'T'}, {"KeyU", 24, 85, 'u', 'U'},
    {"KeyV", 25, 86, 'v', 'V'}, {"KeyW", 26, 87, 'w', 'W'}, {"KeyX", 27, 88, 'x', 'X'},
    {"KeyY", 28, 89, 'y', 'Y'}, {"KeyZ", 29, 90, 'z', 'Z'}, {"Digit1", 30, 49, '1', '!'},
    {"Digit2", 31, 50, '2', '@'}, {"Digit3", 32, 51, '3', '#'}, {"Digit4", 33, 52, '4', '$'},
    {"Digit5", 34, 53, '5', '%'}, {"Digit6", 35, 54, '6', '^'}, {"Digit7", 36, 55, '7', '&'},
    {"Digit8", 37, 56, '8', '*'}, {"Digit9", 38, 57, '9', '('}, {"Digit0", 39, 48, '0', ')'},
    {"Enter", 40, 13, '\r', '\r'}, {"Escape", 41, 27, 0, 0}, {"Backspace", 42, 8, 0, 0},
    {"Tab", 43, 9, 0, 0}, {"Space", 44, 32, ' ', ' '}, {"Minus", 45, 189, '-', '_'},
    {"Equal", 46, 187, '=', '+'}, {"BracketLeft", 47, 219, '[', '{'},
    {"BracketRight", 48, 221, ']', '}'}, {"Backslash", 49, 220, '\\', '|'},
    {"Semicolon", 51, 186, ';', ':'}, {"Quote", 52, 222, '\'', '"'},
    {"Backquote", 53, 192, '`', '~'}, {"Comma", 54, 188, ',', '<'}, {"Period", 55, 190, '.', '>'},
    {"Slash", 56, 191, '/', '?'}, {"CapsLock", 57, 20, 0, 0}, {"F1", 58, 112, 0, 0},
    {"F2", 59, 113, 0, 0}, {"F3", 60, 114, 0, 0}, {"F4", 61, 115, 0, 0}, {"F5", 62, 116, 0, 0},
    {"F6", 63, 117, 0, 0}, {"F7", 64, 118, 0, 0}, {"F8", 65, 119, 0, 0}, {"F9", 66, 120, 0, 0},
    {"F10", 67, 121, 0, 0}, {"F11", 68, 122, 0, 0}, {"F12", 69, 123, 0, 0},
    {"PrintScreen", 70, 44, 0, 0}, {"ScrollLock", 71, 145, 0, 0}, {"Pause", 72, 19, 0, 0},
    {"Insert", 73, 45, 0, 0}, {"Home", 74, 36, 0, 0}, {"PageUp", 75, 33, 0, 0},
    {"Delete", 76, 46, 0, 0}, {"End", 77, 35, 0, 0}, {"PageDown", 78, 34, 0, 0},
    {"ArrowRight", 79, 39, 0, 0}, {"ArrowLeft", 80, 37, 0, 0}, {"ArrowDown", 81, 40, 0, 0},
    {"ArrowUp", 82, 38, 0, 0}, {"NumLock", 83, 144, 0, 0}, {"NumpadDivide", 84, 111, '/', '/'},
    {"NumpadMultiply", 85, 106, '*', '*'}, {"NumpadSubtract", 86, 109, '-', '-'},
    {"NumpadAdd", 87, 107, '+', '+'}, {"NumpadEnter", 88, 13, '\r', '\r'},
    {"Numpad1", 89, 97, '1', '1'}, {"Numpad2", 90, 98, '2', '2'}, {"Numpad3", 91, 99, '3', '3'},
    {"Numpad4", 92, 100, '4', '4'}, {"Numpad5", 93, 101, '5', '5'}, {"Numpad6", 94, 102, '6', '6'},
    {"Numpad7", 95, 103, '7', '7'}, {"Numpad8", 96, 104, '8', '8'}, {"Numpad9", 97, 105, '9', '9'},
    {"Numpad0", 98, 96, '0', '0'}, {"NumpadDecimal", 99, 110, '.', '.'},
    {"IntlBackslash", 100, 226, 0, 0}, {"ContextMenu", 101, 93, 0, 0},
    {"ControlLeft", 224, 17, 0, 0}, {"ShiftLeft", 225, 16, 0, 0}, {"AltLeft", 226, 18, 0, 0},
    {"MetaLeft", 227, 91, 0, 0}, {"ControlRight", 228, 17, 0, 0}, {"ShiftRight", 229, 16, 0, 0},
    {"AltRight", 230, 18, 0, 0}, {"MetaRight", 231, 92, 0, 0},
};
// clang-format on

const struct key *key_with_usage(uint32_t usage)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->usage == usage)
            return key;
    return NULL;
}

const struct key *key_with_code(const char *code)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (strcasecmp(key->code, code) == 0)
            return key;
    return NULL;
}

const struct key *key_that_types(uint32_t character)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->plain &&
            ((uint32_t)key->plain == character || (uint32_t)key->shifted == character))
            return key;
    return NULL;
}

void key_describe(const struct key *key, pnacl_event *event)
{
    event->key.key_code = key->key_code;
    snprintf(event->key.code, sizeof event->key.code, "%s", key->code);
    if (key->usage >= FIRST_RIGHT_MODIFIER)
        event->modifiers |= PNACL_RIGHT_KEY;
    else if (key->usage >= FIRST_LEFT_MODIFIER)
        event->modifiers |= PNACL_LEFT_KEY;
    else if (key->usage >= FIRST_ON_KEYPAD && key->usage <= LAST_ON_KEYPAD)
        event->modifiers |= PNACL_ON_KEYPAD;
}

uint32_t key_modifier(const struct key *key)
{
    static const uint32_t modifiers[] = {PNACL_CONTROL, PNACL_SHIFT, PNACL_ALT, PNACL_META};
    return key->usage >= FIRST_LEFT_MODIFIER ? modifiers[key->usage % COUNT_OF(modifiers)] : 0;
}
