// Reading, writing and seeking at the position of a FILE_REGULAR. They return 0 or an errno.
#pragma once

#include "base/common.h"
#include "irt/descriptors.h"

int position_read(struct open_file *file, void *buffer, size_t size, size_t *done);
int position_write(struct open_file *file, struct bytes bytes, size_t *done);
int position_seek(struct open_file *file, int64_t offset, int whence, int64_t *position);

// For a system call that reads the position by itself.
void position_tell_kernel(struct open_file *file);
