// Relative URLs, as names of files.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether it has neither a scheme nor a host.
bool url_is_relative(const char *url);

// Drops the query and the fragment, and decodes the rest. False if no file can have that name, or
// if it does not fit.
bool url_to_path(const char *url, char *path, size_t capacity);
