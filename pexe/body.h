// Builds a body, one instruction after another.
#pragma once

#include "pexe/module.h"

// Empties the body, keeping its memory, and defines the function's arguments.
void pexe_begin_body(const struct pexe_module *module, uint32_t function, struct pexe_body *body);

// The instruction gets the operands and edges from its first ones to the body's last.
// A terminator ends the block.
void pexe_append_instruction(struct pexe_body *body, struct pexe_instruction instruction);
