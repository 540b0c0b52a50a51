// What all the targets share: libFuzzer's entry points, and ways to spend an input.
#pragma once

#include "base/common.h"

#include <stdbool.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Anything that fails this is a finding.
#define REQUIRE(condition) ((condition) ? (void)0 : report_finding(__FILE__, __LINE__, #condition))
_Noreturn void report_finding(const char *file, int line, const char *condition);

// Stands in for a function of the product's, given `-Wl,--wrap=original`.
#define REPLACES(original, replacement)                                                            \
    __typeof__(original)(replacement) __asm__("__wrap_" #original)

// These consume the start of the input, and give zeros once it is used up.
uint8_t take_byte(struct bytes *input);
struct bytes take_bytes(struct bytes *input, size_t most);
void take_into(struct bytes *input, void *target, size_t size);
uint64_t take_number(struct bytes *input); // mostly small, or at the edge of a range
#define TAKE_ONE_OF(input, array) ((array)[take_byte(input) % COUNT_OF(array)])

// A small number for the lower half of the bytes, and an edge for the upper.
uint64_t number_from_byte(uint8_t byte);

// Whether a terminal could show the text without acting on any of it.
bool is_printable(const char *text);
