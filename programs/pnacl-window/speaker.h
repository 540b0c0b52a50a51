// The sound card.
#pragma once

#include "runtime/pnacl.h"

void speaker_start(void);

// It opens the device for the first piece. If there is none, the user is told once.
void speaker_play(const pnacl_samples *samples);
