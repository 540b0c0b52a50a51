// UTF-8, and the lines of output that are built from it.
#pragma once

#include "base/common.h"

#include <stdbool.h>

// How many bytes at the start are whole characters of UTF-8.
size_t utf8_length(const char *text, size_t size);

static inline bool is_utf8(const char *text, size_t size)
{
    return utf8_length(text, size) == size;
}

// How many bytes at the start of UTF-8 text are plain: printable, and neither `"` nor `\`. It may
// stop early, at a character that is not ASCII.
size_t plain_length(const char *text, size_t size);

// Copies text with U+FFFD in place of each byte that is not UTF-8, and returns the size of the
// copy. With a null target it only measures.
size_t repair_utf8(const char *text, size_t size, char *target_or_null);

// A line is written out in pieces as it is built, so one of any length needs no more memory.
struct line {
    void (*write)(struct bytes piece);
    size_t size;
    char data[64 * KIB];
};

void line_append(struct line *line, const void *data, size_t size);
void line_append_text(struct line *line, const char *text);
void line_flush(struct line *line); // writes what is left
// Adds a newline, and flushes.
void line_end(struct line *line);

// Both escape the characters that could mislead a terminal. The first keeps tabs and newlines, and
// the second makes a JSON string. The text must be UTF-8.
void append_printable(struct line *line, const char *text, size_t size);
void append_quoted(struct line *line, const char *text, size_t size);
