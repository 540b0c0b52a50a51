// What Pepper writes. It all counts against the write limit.
#pragma once

#include "base/error.h"
#include "irt/pepper/text.h"

// Returns 0 or an errno.
int write_whole(int descriptor, struct bytes bytes);

// Each starts a line, of standard output or of standard error. Call line_end before the lock is
// let go, and before another is started.
struct line *begin_message_line(void);
struct line *begin_console_line(void);

// Tells the user, on standard error, what Chrome would have put in the page's console.
PRINTF_LIKE(1) void notice(const char *format, ...);
