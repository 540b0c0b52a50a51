// Messages can be long, and decoding one character at a time is too slow for them. But nearly all
// of any text needs neither repair nor escapes. So two scans skip over such text 16 bytes at a
// time, and base/text.h judges each character that they stop at.
#include "irt/pepper/text.h"

#include "base/text.h"

#include <assert.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\uFFFD"

// The compiler's vectors. Comparing one gives a mask, whose bytes are 0xff where the test holds.
typedef uint8_t chunk __attribute__((vector_size(16)));
typedef int8_t mask __attribute__((vector_size(16)));

#define LOOKAHEAD 4 // from the first byte of the longest character to the byte after it

static chunk chunk_at(const char *text)
{
    chunk bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

// The index of the first byte that is set, or 16. Every target is little-endian.
static size_t first_set(mask bytes)
{
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    if (halves[0])
        return (size_t)__builtin_ctzll(halves[0]) / 8;
    return halves[1] ? 8 + (size_t)__builtin_ctzll(halves[1]) / 8 : 16;
}

// This takes a byte or a chunk.
#define IS_CONTINUATION(byte) (((byte) & 0xc0) == 0x80)

// Marks the first byte of each character in the chunk that may not be UTF-8.
static mask may_be_malformed(const char *text)
{
    chunk first = chunk_at(text), second = chunk_at(text + 1);
    mask has_two = first >= 0xc0, has_three = first >= 0xe0, has_four = first >= 0xf0;

    // A first byte says how many continuation bytes follow it, and exactly so many must.
    mask marks = ~IS_CONTINUATION(first) & (has_two ^ IS_CONTINUATION(second));
    marks |= has_two & (has_three ^ IS_CONTINUATION(chunk_at(text + 2)));
    marks |= has_three & (has_four ^ IS_CONTINUATION(chunk_at(text + 3)));
    marks |= has_four & IS_CONTINUATION(chunk_at(text + 4));

    marks |= (first & 0xfe) == 0xc0;             // overlong
    marks |= (first == 0xe0) & (second < 0xa0);  // overlong
    marks |= (first == 0xf0) & (second < 0x90);  // overlong
    marks |= (first == 0xed) & (second >= 0xa0); // a surrogate
    marks |= first >= 0xf4;                      // near or past the last character
    return marks;
}

// As utf8_length, but it may stop early.
static size_t skip_utf8(const char *text, size_t size)
{
    if (size == 0 || IS_CONTINUATION(text[0]))
        return 0;
    size_t at = 0;
    for (; size - at >= sizeof(chunk) + LOOKAHEAD; at += sizeof(chunk)) {
        mask not_ascii = (chunk_at(text + at) | chunk_at(text + at + 1)) >= 0x80;
        if (first_set(not_ascii) == sizeof(chunk))
            continue;
        size_t length = first_set(may_be_malformed(text + at));
        if (length < sizeof(chunk))
            return at + length;
    }
    while (at < size && IS_CONTINUATION(text[at])) // the last chunk checked these
        at++;
    while (at < size && (uint8_t)text[at] < 0x80)
        at++;
    return at;
}

size_t utf8_length(const char *text, size_t size)
{
    size_t at = skip_utf8(text, size);
    while (at < size) {
        uint32_t character;
        size_t length = utf8_decode(text + at, size - at, &character);
        if (length == 0)
            break;
        at += length;
        at += skip_utf8(text + at, size - at);
    }
    return at;
}

// Marks the first byte of each character in the chunk that may not be plain.
static inline mask may_need_escape(const char *text)
{
    chunk first = chunk_at(text), second = chunk_at(text + 1);
    mask marks = (first < ' ') | (first == '"') | (first == '\\') | (first == 0x7f);
    marks |= (first == 0xc2) & (second < 0xa0);  // the controls U+0080 to U+009F
    marks |= (first == 0xd8) & (second == 0x9c); // U+061C, a mark of direction
    marks |= (first == 0xe2) & (second < 0x82);  // U+2000 to U+207F, with the other such marks
    return marks;
}

size_t plain_length(const char *text, size_t size)
{
    size_t at = 0;
    for (; size - at > sizeof(chunk); at += sizeof(chunk)) {
        size_t length = first_set(may_need_escape(text + at));
        if (length < sizeof(chunk))
            return at + length;
    }
    char last[sizeof(chunk) + 1] = {0}; // the scan stops at the first of these zeros, if not before
    memcpy(last, text + at, size - at);
    return at + first_set(may_need_escape(last));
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

void line_flush(struct line *line)
{
    line->write((struct bytes){(const uint8_t *)line->data, line->size});
    line->size = 0;
}

void line_append(struct line *line, const void *data, size_t size)
{
    if (size > sizeof line->data - line->size)
        line_flush(line);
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
    line_flush(line);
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
