// Writing on the guest's behalf, within the write limit. Calls return 0 or an errno.
#pragma once

#include "base/common.h"

#include <stdbool.h>

#define AT_FILE_POSITION INT64_C(-1)

// Writes everything unless there is an error, which it returns only if it wrote nothing. It ends
// the run at the write limit. `offset` is where in the file, or AT_FILE_POSITION.
int output_write(int descriptor, struct bytes bytes, int64_t offset, size_t *done);

// The same for a standard stream, whose disk is not measured. It may give EINTR. A rapid run of
// short writes to standard output is batched, for a millisecond at most.
int output_write_batched(int descriptor, struct bytes bytes, size_t *done);

// Whether any of these has had bytes to write.
bool output_has_begun(void);

// Sends the batch. Whatever could show that it is late must call this first.
void output_flush(void);

// Growth counts against the write limit.
int output_resize(int descriptor, int64_t size);
int output_allocate(int descriptor, int mode, int64_t offset, int64_t size); // as fallocate

// Whether reading (POLLIN) or writing (POLLOUT) a little would not wait.
bool is_ready(int descriptor, short event);

// A stream that was inherited as non-blocking is waited for. Whether a call
// that has just failed should be made again.
bool should_retry(int descriptor, short event);
