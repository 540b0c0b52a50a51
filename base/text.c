#include "base/text.h"

#include <stdio.h>
#include <string.h>

size_t utf8_decode(const char *text, size_t size, uint32_t *character)
{
    static const uint32_t smallest_of_length[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint32_t first = (uint8_t)text[0];
    *character = first;
    if (first < 0x80)
        return 1;
    size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf4 || length > size)
        return 0;
    uint32_t code = first & (0x7fU >> length);
    for (size_t index = 1; index < length; index++) {
        if ((text[index] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((uint8_t)text[index] & 0x3fU);
    }
    *character = code;
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    bool is_valid = code >= smallest_of_length[length] && code <= 0x10ffff && !is_surrogate;
    return is_valid ? length : 0;
}

bool character_is_printable(uint32_t character)
{
    bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);
    bool controls_layout = character == 0x61c || character == 0x200e || character == 0x200f ||
                           (character >= 0x2028 && character <= 0x202e) ||
                           (character >= 0x2066 && character <= 0x2069);
    return !is_control && !controls_layout;
}

void text_make_printable(char *text, size_t size, const char *kept)
{
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = utf8_decode(text + at, size - at, &character);
        if (length > 0 && character_is_printable(character))
            at += length;
        else if (text[at] != 0 && strchr(kept, text[at]))
            at++;
        else
            text[at++] = '?';
    }
}

void text_copy_printable(char *target, size_t capacity, const char *source, size_t size)
{
    size = strnlen(source, size < capacity ? size : capacity - 1);
    memmove(target, source, size);
    target[size] = 0;
    text_make_printable(target, size, "");
}

struct excerpt text_excerpt(const char *text)
{
    struct excerpt excerpt;
    size_t length = strnlen(text, sizeof excerpt.text - sizeof "...");
    text_copy_printable(excerpt.text, sizeof excerpt.text, text, length);
    if (text[length])
        memcpy(excerpt.text + length, "...", sizeof "...");
    return excerpt;
}

size_t character_to_utf8(uint32_t character, char text[static 4])
{
    static const uint8_t first_byte[] = {0, 0xc0, 0xe0, 0xf0};
    size_t following = 3;
    if (character < 0x80)
        following = 0;
    else if (character < 0x800)
        following = 1;
    else if (character < 0x10000)
        following = 2;
    text[0] = (char)(first_byte[following] | character >> 6 * following);
    for (size_t index = 1; index <= following; index++)
        text[index] = (char)(0x80 | (character >> 6 * (following - index) & 0x3f));
    return following + 1;
}

struct frame_text text_describe_frame(const char *function, const char *file, uint32_t line)
{
    struct frame_text frame;
    if (!file)
        snprintf(frame.text, sizeof frame.text, "%s", function);
    else if (line == 0)
        snprintf(frame.text, sizeof frame.text, "%s at %s", function, file);
    else
        snprintf(frame.text, sizeof frame.text, "%s at %s:%u", function, file, (unsigned)line);
    return frame;
}
