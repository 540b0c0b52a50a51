// Gamepads, which a module polls.
#pragma once

#include "runtime/pnacl.h"

void gamepad_update(const pnacl_event *event);
