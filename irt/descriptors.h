// The guest's descriptor table. Its numbers are not the process's, so a guest can name none of the
// runtime's descriptors. Calls return 0 or an errno.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GUEST_DESCRIPTOR_LIMIT 1024U

// In place of a descriptor: reading it gives no bytes.
#define ENDED_INPUT (-1)

// What one or more guest descriptors refer to.
struct open_file {
    _Atomic int descriptor;
    _Atomic uint32_t references;
    bool writable;
    char *path; // the guest path that it was opened by, or null for a standard stream
};

// Adds a file at the lowest free number. It takes the descriptor, even if it fails.
int descriptors_add(int descriptor, const char *path, bool writable, uint32_t *number);
int descriptors_close(uint32_t number);
int descriptors_duplicate(uint32_t number, uint32_t *copy);
int descriptors_duplicate_to(uint32_t number, uint32_t copy);

// Null for a bad number. The file stays open until it is released, even if the guest closes it.
struct open_file *descriptors_hold(uint32_t number);
void descriptors_release(struct open_file **file);
#define AUTO_RELEASE __attribute__((cleanup(descriptors_release)))

// Leaves the process's standard input and output to the runtime, open for good. The guest's input
// is then at its end, and what it writes to its output goes to standard error.
void descriptors_take_streams(void);
