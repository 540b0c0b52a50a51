// Messages as lines of JSON. docs/guides/pepper.md says what stands for each type of value.
#pragma once

#include "base/error.h"
#include "irt/pepper/text.h"
#include "irt/pepper/var.h"

#define MESSAGE_LIMIT (512U << 20) // bytes, in either direction

// The reason to give when a message cannot be made.
#define NO_ROOM "it does not fit in the module's memory"

// It overwrites the line. `{"$blocking": M}` gives M, and sets
// `is_blocking`.
bool message_from_json(struct slice line, struct value *value, bool *is_blocking,
                       struct error *error);

// Fails if the value contains itself, or if its JSON would pass the limit even with no escapes and
// with one digit for each number.
bool check_json(struct value value, struct error *error);

// The value must have passed that check since the lock was taken.
void append_json(struct line *line, struct value value);
