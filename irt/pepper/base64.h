// Base64, in which JSON carries an array buffer.
#pragma once

#include "irt/pepper/text.h"

void append_base64(struct line *line, const uint8_t *bytes, size_t size);

// Removes the white space from text that is followed by a zero byte, and returns its new length.
size_t base64_remove_spaces(char *text, size_t length);

// How many bytes the text holds, if it is base64.
size_t base64_decoded_size(const char *text, size_t length);

// False unless the text is base64, with its padding and with no white space.
bool base64_decode(const char *text, size_t length, uint8_t *bytes);
