// What the parts of the printer share.
#pragma once

#include "pexe/intrinsics.h"
#include "pexe/print.h"

void print_quoted(const uint8_t *bytes, size_t size, FILE *out);
// A function or a global: its name, or else its id.
void print_symbol(const struct pexe_module *module, uint32_t id, FILE *out);
void print_address(const struct pexe_module *module, uint32_t id, FILE *out); // as an i32
void print_body(const struct pexe_module *module, uint32_t function, FILE *out);

static inline const char *letter_type_name(char letter)
{
    return letter == 'p' ? "ptr" : pexe_types[pexe_letter_type(letter)].name;
}
