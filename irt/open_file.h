// What can be done with an open file description, for each kind of it. Native Client's interfaces
// and pnacl-irt-posix share these. They return 0 or an errno, and give EBADF for a null file.
#pragma once

#include "base/common.h"
#include "irt/descriptors.h"
#include "irt/output.h"
#include "sandbox/irt_function.h"

// `offset` is where in the file, or AT_FILE_POSITION.
int file_read(struct open_file *file, void *buffer, size_t size, int64_t offset, size_t *done);
int file_write(struct open_file *file, struct bytes bytes, int64_t offset, size_t *done);

// For a socket, with the flags of recv and send.
int file_receive(struct open_file *file, void *buffer, size_t size, int flags, size_t *done);
int file_send(struct open_file *file, struct bytes bytes, int flags, size_t *done);

int file_seek(struct open_file *file, int64_t offset, int whence, int64_t *position);

// `options` is 0 or BROKER_POSIX.
int file_stat(const struct open_file *file, uint32_t options, struct broker_stat *stat);

int file_resize(struct open_file *file, int64_t size);

// As Linux's fallocate.
int file_allocate(struct open_file *file, int mode, int64_t offset, int64_t size);

// Charges for all that the guest could do with a mapping, since its stores cannot be counted.
// `*charged` is to be refunded from the write limit if the mapping fails.
int file_pay_for_mapping(struct open_file *file, int64_t offset, uint32_t size, bool is_shared,
                         uint64_t *charged);

// Fills the buffer with Linux's struct dirent64.
int file_list(struct open_file *file, void *buffer, size_t size, size_t *done);

// The descriptor for a call that any real file can answer, such as fsync. Gives EINVAL if it has
// none.
int file_descriptor(const struct open_file *file, int *descriptor);

// file_read and file_write with a guest's arguments. They store the count at `done`.
int read_for_guest(uint32_t number, guest_address address, uint32_t size, int64_t offset,
                   guest_address done);
int write_for_guest(uint32_t number, guest_address address, uint32_t size, int64_t offset,
                    guest_address done);
