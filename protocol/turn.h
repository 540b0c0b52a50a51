// Whose turn it is to use some memory that the host and the sandbox share. A side that waits spins
// at first, so a quick exchange needs no system call. The other side may write anything here: that
// can make a wait end early or last longer, and does no other harm.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum side {
    SIDE_HOST,
    SIDE_SANDBOX
};

struct turn {
    _Atomic uint32_t holder;        // an enum side, and a flag if the other side sleeps on it
    _Atomic uint16_t processors[2]; // where each side last ran, plus one
};

// Hands the turn to the other side.
void turn_pass(struct turn *turn, enum side self);

// Spins for a few tens of microseconds at most. Returns whether the turn has come.
bool turn_spin(struct turn *turn, enum side self);

// Sleeps for at most `timeout`, unless that is null, and perhaps for less. It does not sleep if
// `*cancelled`, which may be null, was set before turn_interrupt. Returns whether the turn has
// come.
bool turn_sleep(struct turn *turn, enum side self, const _Atomic bool *cancelled,
                const struct timespec *timeout);

// Wakes a side whose partner has died, and gives it the turn.
void turn_interrupt(struct turn *turn, enum side side);
