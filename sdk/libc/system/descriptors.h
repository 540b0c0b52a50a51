// What the IRT does not tell about a descriptor: its flags, and the path that it was opened by.
#pragma once

#include <stdbool.h>
#include <stddef.h>

void __remember_descriptor(int number, const char *path, int flags);

// Makes the remembered paths absolute, before the current folder changes.
void __anchor_descriptor_paths(void);

// Copies the path to a buffer of PATH_MAX bytes. Returns its length, or a negative errno.
long __descriptor_path(int number, char *buffer);

// Whether O_APPEND was set after the file was opened, so that the runtime does not know of it.
bool __descriptor_needs_seek_to_end(int number);
