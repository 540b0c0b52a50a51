#include "irt/pepper/text.h"

#include "base/text.h"

#include <assert.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\uFFFD"

// The bytes are signed, so those that are not ASCII are less than a space.
typedef int8_t sixteen_bytes __attribute__((vector_size(16)));
#define IS_SPECIAL(bytes)                                                                          \
    (((bytes) < ' ') | ((bytes) == '"') | ((bytes) == '\\') | ((bytes) == 0x7f))

size_t plain_length(const char *text, size_t size)
{
    size_t at = 0;
    for (; size - at >= sizeof(sixteen_bytes); at += sizeof(sixteen_bytes)) {
        sixteen_bytes bytes;
        memcpy(&bytes, text + at, sizeof bytes);
        sixteen_bytes special = IS_SPECIAL(bytes); // 0xff for each such byte
        uint64_t halves[2];                        // little-endian, on every target
        memcpy(halves, &special, sizeof halves);
        if (halves[0])
            return at + (size_t)__builtin_ctzll(halves[0]) / 8;
        if (halves[1])
            return at + 8 + (size_t)__builtin_ctzll(halves[1]) / 8;
    }
    while (at < size && !IS_SPECIAL((int8_t)text[at]))
        at++;
    return at;
}

// How many bytes at the start are UTF-8.
static size_t utf8_length(const char *text, size_t size)
{
    size_t at = 0;
    while (at < size) {
        uint32_t character;
        size_t length = utf8_decode(text + at, size - at, &character);
        if (length == 0)
            break;
        at += length;
        if (length == 1)
            at += plain_length(text + at, size - at);
    }
    return at;
}

bool is_utf8(const char *text, size_t size)
{
    return utf8_length(text, size) == size;
}

// Returns the new size of the copy.
static size_t add_to_copy(char *target_or_null, size_t copied, const char *text, size_t size)
{
    if (target_or_null)
        memcpy(target_or_null + copied, text, size);
    return copied + size;
}

size_t repair_utf8(const char *text, size_t size, char *target_or_null)
{
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        size_t length = utf8_length(text + at, size - at);
        copied = add_to_copy(target_or_null, copied, text + at, length);
        at += length;
        if (at < size) {
            copied = add_to_copy(target_or_null, copied, REPLACEMENT_CHARACTER,
                                 strlen(REPLACEMENT_CHARACTER));
            at++;
        }
    }
    return copied;
}

static void write_piece(struct line *line)
{
    line->write((struct bytes){(const uint8_t *)line->data, line->size});
    line->size = 0;
}

void line_append(struct line *line, const void *data, size_t size)
{
    if (size > sizeof line->data - line->size)
        write_piece(line);
    if (size > sizeof line->data) {
        line->write((struct bytes){data, size});
    } else {
        memcpy(line->data + line->size, data, size);
        line->size += size;
    }
}

void line_append_text(struct line *line, const char *text)
{
    line_append(line, text, strlen(text));
}

void line_end(struct line *line)
{
    line_append_text(line, "\n");
    write_piece(line);
}

enum escaping {
    FOR_TERMINAL,
    FOR_JSON
};

static bool needs_escape(uint32_t character, enum escaping escaping)
{
    if (character == '"' || character == '\\' || character == '\n' || character == '\t')
        return escaping == FOR_JSON;
    return !character_is_printable(character);
}

static void append_escape(struct line *line, uint32_t character)
{
    static const char letters[0x80] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    if (character < sizeof letters && letters[character]) {
        line_append(line, (char[]){'\\', letters[character]}, 2);
        return;
    }
    assert(character <= 0xffff);
    char escape[6] = {'\\', 'u'};
    for (unsigned digit = 0; digit < 4; digit++)
        escape[5 - digit] = "0123456789abcdef"[character >> 4 * digit & 0xf];
    line_append(line, escape, sizeof escape);
}

static void append_escaped(struct line *line, const char *text, size_t size, enum escaping escaping)
{
    size_t copied = 0;
    for (size_t at = plain_length(text, size); at < size;) {
        uint32_t character;
        size_t length = utf8_decode(text + at, size - at, &character);
        assert(length > 0);
        if (needs_escape(character, escaping)) {
            line_append(line, text + copied, at - copied);
            append_escape(line, character);
            copied = at + length;
        }
        at += length;
        if (length == 1)
            at += plain_length(text + at, size - at);
    }
    line_append(line, text + copied, size - copied);
}

void append_printable(struct line *line, const char *text, size_t size)
{
    append_escaped(line, text, size, FOR_TERMINAL);
}

void append_quoted(struct line *line, const char *text, size_t size)
{
    line_append_text(line, "\"");
    append_escaped(line, text, size, FOR_JSON);
    line_append_text(line, "\"");
}
