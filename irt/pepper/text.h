// UTF-8, and the lines of output that are built from it. None of this needs the lock.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LINE_LIMIT (512U << 20) // bytes in a line of input or of output

// Starts as {0}. Once it passes the limit or memory runs out, appending does nothing.
struct line {
    char *data;
    size_t size, capacity;
    bool overflowed;
};

// Adds `size` bytes for the caller to fill, with room for one more after them, or returns null.
char *line_extend(struct line *line, size_t size);
void line_append(struct line *line, const void *data, size_t size);
void line_append_text(struct line *line, const char *text);
void line_free(struct line *line);

bool is_utf8(const char *text, size_t size);

// Each of these appends text with U+FFFD in place of any byte that is not UTF-8.
void append_repaired(struct line *line, const char *text, size_t size);
// Control characters but tab and newline become escapes.
void append_printable(struct line *line, const char *text, size_t size);
// As a JSON string.
void append_quoted(struct line *line, const char *text, size_t size);
