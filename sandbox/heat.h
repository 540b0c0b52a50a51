// The sandbox's side of protocol/heat.h.
#pragma once

#include "protocol/heat.h"

// processors/jit_entry.c saves the registers and calls this. Returns a loop entry, or null.
const void *heat_report(uint64_t place, uint32_t frame_size,
                        const struct saved_registers *registers, uint8_t *frame);
