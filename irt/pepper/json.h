// Values as JSON.
#pragma once

#include "base/error.h"
#include "irt/pepper/text.h"
#include "irt/pepper/var.h"

// Arrays and dictionaries inside one another, in either direction.
#define NESTING_LIMIT 512

// `{"$blocking": M}` gives M, and sets `blocking`.
bool message_from_json(const char *text, size_t size, struct value *value, bool *blocking,
                       struct error *error);

// Fails on a cycle, or past a limit.
bool append_json(struct line *line, struct value value, struct error *error);
