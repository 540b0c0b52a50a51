// Comes before every source of sandbox/ and irt/, so that they can share a program with the
// sanitizers and with runtime/.
#pragma once

// runtime/ has these names too.
#define lane_ask sandbox_lane_ask
#define lane_enter sandbox_lane_enter
#define lane_leave sandbox_lane_leave

#include "sandbox/processor.h"

// AddressSanitizer's own memory starts just below 2 GiB, so a guest gets as much as on a 32-bit
// target.
#undef GUEST_MEMORY_END
#undef RESERVATION_END
#define GUEST_MEMORY_END ((uint64_t)GUEST_32_BIT_MEMORY_SIZE)
#define RESERVATION_END (GUEST_MEMORY_END + GUEST_32_BIT_GUARD_SIZE)
