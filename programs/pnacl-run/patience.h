// pnacl-run's own output may go to a pipe that the guest has filled and that nobody reads. With
// --timeout, or after a signal, it must not wait for that pipe for ever.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// From that many seconds on, a write that blocks gives up. Safe in a signal handler.
void patience_limit(double seconds);

// Returns false with errno set: ETIMEDOUT if it gave up. Safe in a signal handler.
bool write_patiently(int descriptor, const void *data, size_t size);
