// A verified pexe, with an address for each global and a number for each routine.
#pragma once

#include "pexe/debug_tail.h"
#include "pexe/module.h"
#include "protocol/guest.h"
#include "protocol/image.h"

// Routines are the module's functions, then these two for each signature.
enum routine_kind {
    ROUTINE_FUNCTION,
    ROUTINE_ADAPTER, // a guest_adapter: from slots to a native call
    ROUTINE_PACKER,  // from a native call to slots, for a SUPPORT_CALL
};

struct program {
    const struct pexe_module *module;
    enum image_target target;
    uint64_t cpu_features; // those that its code may use: see protocol/cpu.h
    uint32_t function_count, routine_count;
    uint32_t *global_addresses;
    uint32_t data_start, data_end;
    // The place of each function's first instruction, and then the end of the last function. Null
    // unless code is to record its places: see protocol/debug.h.
    uint32_t *first_places;
    struct debug_tail tail; // only for gdb
};

bool program_lay_out(struct program *program, const struct pexe_module *module,
                     enum image_target target, uint64_t cpu_features, struct error *error);

void program_number_places(struct program *program);

// The address of a function or a global, by its value id.
uint32_t program_address(const struct program *program, uint32_t value);

uint32_t program_glue_routine(const struct program *program, enum routine_kind kind,
                              uint32_t signature);
enum routine_kind program_routine_kind(const struct program *program, uint32_t routine);
uint32_t program_routine_signature(const struct program *program, uint32_t routine);

// An intrinsic has a number but no code.
bool program_routine_has_code(const struct program *program, uint32_t routine);

// A routine's symbol is its number, followed by a harmless form of its name for people to read.
struct routine_symbol {
    char text[96];
};

struct routine_symbol program_routine_symbol(const struct program *program, uint32_t routine);
bool program_parse_routine_symbol(const struct program *program, const char *symbol,
                                  uint32_t *routine);
