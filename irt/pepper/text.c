#include "irt/pepper/text.h"

#include "irt/pepper/objects.h"

#include <stdio.h>
#include <string.h>

char *line_extend(struct line *line, size_t size)
{
    if (size > LINE_LIMIT - line->size)
        line->overflowed = true;
    if (line->overflowed)
        return NULL;
    if (line->size + size >= line->capacity) {
        size_t capacity = 2 * line->size + size + 128;
        char *data = record_resize(line->data, capacity);
        if ((line->overflowed = !data))
            return NULL;
        line->data = data;
        line->capacity = capacity;
    }
    line->size += size;
    return line->data + line->size - size;
}

void line_append(struct line *line, const void *data, size_t size)
{
    char *room = line_extend(line, size);
    if (room)
        memcpy(room, data, size);
}

void line_append_text(struct line *line, const char *text)
{
    line_append(line, text, strlen(text));
}

void line_free(struct line *line)
{
    record_free(line->data);
    *line = (struct line){0};
}

// Returns the length of the first character, or 0 if it is malformed, overlong or a surrogate.
static size_t decode(const char *text, size_t size, uint32_t *character)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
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
    return code < least[length] || code > 0x10ffff || (code & ~0x7ffU) == 0xd800 ? 0 : length;
}

bool is_utf8(const char *text, size_t size)
{
    uint32_t character;
    for (size_t at = 0, length; at < size; at += length)
        if (!(length = decode(text + at, size - at, &character)))
            return false;
    return true;
}

enum escaping {
    ESCAPE_NOTHING,
    ESCAPE_FOR_TERMINAL,
    ESCAPE_FOR_JSON
};

// Line and paragraph separators, and the marks that make a terminal reorder what follows.
static bool controls_layout(uint32_t character)
{
    return character == 0x61c || character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static bool needs_escape(uint32_t character, enum escaping escaping)
{
    if (character == '"' || character == '\\' || character == '\n' || character == '\t')
        return escaping == ESCAPE_FOR_JSON;
    return (character < ' ' || (character >= 0x7f && character < 0xa0) ||
            controls_layout(character)) &&
           escaping != ESCAPE_NOTHING;
}

static void append_escape(struct line *line, uint32_t character)
{
    static const char letters[0x80] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    char escape[16] = {'\\', letters[character < sizeof letters ? character : 0]};
    if (!escape[1])
        snprintf(escape, sizeof escape, "\\u%04x", character);
    line_append_text(line, escape);
}

static void append_escaped(struct line *line, const char *text, size_t size, enum escaping escaping)
{
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = decode(text + at, size - at, &character);
        if (length && !needs_escape(character, escaping)) {
            at += length;
            continue;
        }
        line_append(line, text + copied, at - copied);
        if (length)
            append_escape(line, character);
        else
            line_append_text(line, "\uFFFD");
        copied = at += length ? length : 1;
    }
    line_append(line, text + copied, size - copied);
}

void append_repaired(struct line *line, const char *text, size_t size)
{
    append_escaped(line, text, size, ESCAPE_NOTHING);
}

void append_printable(struct line *line, const char *text, size_t size)
{
    append_escaped(line, text, size, ESCAPE_FOR_TERMINAL);
}

void append_quoted(struct line *line, const char *text, size_t size)
{
    line_append_text(line, "\"");
    append_escaped(line, text, size, ESCAPE_FOR_JSON);
    line_append_text(line, "\"");
}
