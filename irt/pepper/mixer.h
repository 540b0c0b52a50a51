// Adds up the sound of all that plays, and sends it to the player.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define LARGEST_AUDIO_BUFFER 32768U // pairs

// One source of sound, from when it joins until it leaves.
struct voice {
    struct voice *next;
    uint32_t rate;
    uint64_t start;  // the position in the mix at which it began
    uint64_t taken;  // how many pairs it has given
    uint64_t made;   // how many pairs of the mix those have become
    int16_t last[2]; // pair that it gave
};

void mixer_join(struct voice *voice, uint32_t rate);
void mixer_leave(struct voice *voice);

// When the voice's next pair is to be heard, on the guest's CLOCK_MONOTONIC.
int64_t mixer_due_time(const struct voice *voice);

void mixer_add(struct voice *voice, const int16_t (*pairs)[2], uint32_t count);
