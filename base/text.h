// Text that a pexe, a guest or a confined process chose, on its way into a message or a log. This
// is the one place that decides what is UTF-8, and which characters could mislead a terminal.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Returns the length of the first character, or 0 if it is malformed, overlong or a surrogate.
// The size is at least 1.
size_t utf8_decode(const char *text, size_t size, uint32_t *character);

// Returns how many bytes it wrote.
size_t character_to_utf8(uint32_t character, char text[static 4]);

// False for control characters, for line and paragraph separators, and for the marks that make a
// terminal reorder what follows.
bool character_is_printable(uint32_t character);

// Turns each byte that is not part of a printable character into '?', except for the ASCII
// characters in `kept`, such as "\n\t".
void text_make_printable(char *text, size_t size, const char *kept);

// Copies text that may lack its terminator, and makes it one printable line. The source and the
// target may be the same buffer.
void text_copy_printable(char *target, size_t capacity, const char *source, size_t size);

// The start of a text, as one printable line that is short enough to quote in a message.
struct excerpt {
    char text[160];
};

struct excerpt text_excerpt(const char *text);

// "FUNCTION at FILE:LINE", without the file if that is null, and without the line if that is zero.
struct frame_text {
    char text[544];
};

struct frame_text text_describe_frame(const char *function, const char *file, uint32_t line);
