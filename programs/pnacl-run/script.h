// The file of --events: JSON Lines, which docs/guides/pepper.md describes.
#pragma once

#include "base/memory.h"
#include "runtime/pnacl.h"

struct script {
    ARRAY(pnacl_event) events;
};

// With `has_text_messages`, each message must be a string. An error names the line.
bool script_parse(const char *text, size_t size, bool has_text_messages, struct script *script,
                  struct error *error);
void script_free(struct script *script);
