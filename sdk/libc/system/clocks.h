#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// The one of the IRT's four clocks that stands for this one, or the same number if there is none.
int __nearest_clock(int clock);

bool __is_duration(const struct timespec *time);

// The time on a clock at which `duration` from now will have passed.
struct timespec __deadline_after(int clock, struct timespec duration);

// Nanoseconds saturate at INT64_MAX. A negative number of them is no time at all.
int64_t __nanoseconds_now(int clock);
int64_t __nanoseconds_of(struct timespec time);
struct timespec __timespec_from(int64_t nanoseconds);
