// What a page tells the server, as JSON in the text messages of its WebSocket. The page is not
// trusted, so every number is brought into its range.
#pragma once

#include "runtime/pnacl.h"

#include <jansson.h>

#define COMMAND_LIMIT (4U << 20) // bytes

// Whether the command's "kind" is this.
bool command_is(const json_t *command, const char *kind);

// False unless the command is an event.
bool event_from_command(const json_t *command, pnacl_event *event);

pnacl_view view_from_json(const json_t *view);

// The NAME=VALUE strings of a "start" command, which they point into, in an array for free().
const char **attributes_from_command(const json_t *command);
