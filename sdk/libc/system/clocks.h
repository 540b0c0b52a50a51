#pragma once

#include <time.h>

// Gives the wall-clock time at which `duration` from now will have passed.
struct timespec __deadline_after(struct timespec duration);

// Gives how long clock_nanosleep is to wait. Returns 0 or a negative errno.
long __sleep_duration(int clock, int flags, const struct timespec *time, struct timespec *duration);
