// The sandbox's end of a lane of protocol/calls.h. It is for guest threads only.
#pragma once

#include "protocol/calls.h"

struct guest_range {
    uint32_t address, size;
};

struct lane {
    struct call_mailbox *mailbox; // null until it is connected
    enum call_connection number;
    uint32_t depth;
    uint32_t scratch[CALL_SCRATCH_COUNT]; // the address for each depth, or 0
};

// Return 0 or an errno.
int lane_publish(const struct call_label *label, uint32_t function);
int lane_serve(void);

// The lane that this thread is conversing on, or else the outward one once that is free. Null if
// the host takes no calls. lane_leave must follow unless it is null.
struct lane *lane_enter(void);
void lane_leave(void);

// Sends a request, serves the host's meanwhile, and leaves the answer in its place.
void lane_ask(struct lane *lane, struct call_message *message);

// Claims `size` bytes of the scratch of the lane's depth, and returns their address. It traps if
// there is no room.
uint32_t lane_reserve(struct lane *lane, uint64_t size);

// Whether the range lies in one buffer that the application has shared.
bool lane_is_shared(struct guest_range range);

// These trap unless the guest may access all of the bytes. The size includes the terminator.
uint32_t guest_string_size(uint32_t address);
void guest_copy(uint32_t to, uint32_t from, uint32_t size);
