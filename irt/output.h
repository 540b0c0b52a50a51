// Writing on the guest's behalf, within the write limit. Calls return 0 or an errno.
#pragma once

#include "base/common.h"

#include <stdbool.h>

#define AT_FILE_POSITION INT64_C(-1)

// Writes everything unless there is an error, which it returns only if it wrote nothing. It ends
// the run at the write limit. `offset` is where in the file, or AT_FILE_POSITION.
int output_write(int descriptor, struct bytes bytes, int64_t offset, size_t *done);

// The same for the guest's own write calls. A rapid run of short writes to standard output is
// batched, for a millisecond at most.
int output_write_batched(int descriptor, struct bytes bytes, size_t *done);

// Whether any of these has had bytes to write.
bool output_has_begun(void);

// Sends the batch. Whatever could show that it is late must call this first.
void output_flush(void);

// Growth counts against the write limit.
int output_resize(int descriptor, int64_t size);

// A guest cannot poll, so a stream that was inherited as non-blocking is waited for. Whether a call
// that has just failed should be made again.
bool should_retry(int descriptor, short event);
