// The player's script: events that happen at given frames.
#pragma once

// Once the module is created. It does nothing if there is no script.
void script_start(void);
