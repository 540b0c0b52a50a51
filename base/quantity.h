// Sizes, counts and times as people write them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Bytes, such as 4096, 64k, 1.5G or 10MiB. All the units are powers of 1024.
bool parse_size(const char *text, uint64_t *size);

// A positive whole number.
bool parse_count(const char *text, uint32_t *count);

// Positive seconds, such as 10, 0.5, 250ms or 2m.
bool parse_duration(const char *text, double *seconds);
