// Standard input, as messages. Once it has ended and the module is idle, the run ends.
#pragma once

void input_start(void);

// A page would not write to a module that was still starting. So messages wait until the module is
// first idle, or for a moment, or until this is called.
void input_allow(void);
