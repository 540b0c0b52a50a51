// What the Pepper host writes.
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "irt/pepper/text.h"

// Within the write limit. Returns 0 or an errno.
int write_whole(int descriptor, struct bytes bytes);

// Ends the line, writes it to a standard stream, and frees it.
void write_line(int stream, struct line *line);

// Tells the user, on standard error, what Chrome would have put in the page's console.
PRINTF_LIKE(1) void notice(const char *format, ...);
