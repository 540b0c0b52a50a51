// Virtual time, in which a run repeats exactly.
#pragma once

// Makes the guest's clocks virtual, and starts the thread that advances them.
void timekeeper_start(void);
