// The debug information that `pnacl-cc -g` puts after a module; protocol/debug.h says how it is
// found. It is a header and the tables that the header lists, all of little-endian 32-bit numbers.
//
// The tables that lead from an instruction to its line need no LLVM. Types and the like are only
// for gdb, and stay as LLVM's own metadata: DEBUG_METADATA is the bitcode of a module that has
// nothing else, and a `node` is an index in its named metadata DEBUG_NODES.
#pragma once

#include "base/common.h"

#include <stdbool.h>

#define DEBUG_TAIL_VERSION 1U
#define DEBUG_NODES "pnacl.nodes"
#define DEBUG_COMPILE_UNITS "pnacl.units"
#define DEBUG_NO_NODE UINT32_MAX

enum debug_table {
    DEBUG_FUNCTIONS,
    DEBUG_STRETCHES,
    DEBUG_LOCATIONS,
    DEBUG_SCOPES,
    DEBUG_TEXT, // zero-ended strings, known by their offsets; the first is empty
    DEBUG_VARIABLES,
    DEBUG_GLOBALS,
    DEBUG_METADATA,
    DEBUG_TABLE_COUNT
};

struct debug_header {
    uint32_t version;
    struct {
        uint32_t offset, size; // in bytes, from the header's start
    } tables[DEBUG_TABLE_COUNT];
};

// One for each of the pexe's functions, up to the last that has a body.
struct debug_function {
    uint32_t scope, line; // where it begins
    uint32_t first_variable, variable_count;
};

// The instructions from this place up to that of the next stretch.
struct debug_stretch {
    uint32_t place;
    uint32_t location;
};

// Location zero stands for none, as in a function's prologue.
struct debug_location {
    uint32_t scope, line, column;
    uint32_t caller; // the location of the call that this was inlined at: an earlier one, or zero
};

// A function, or a block of one. That of a function without debug information has only a name.
struct debug_scope {
    uint32_t name, file; // the name is the function's, demangled
    uint32_t node;
};

// A local variable that lives in guest memory.
struct debug_variable {
    uint32_t node, location;
    uint32_t address;     // the index of the instruction that gives it, in its function
    uint32_t is_argument; // `address` is the index of an argument instead
    uint32_t is_indirect; // what is at that address is a pointer to the variable
};

struct debug_global {
    uint32_t node;
    uint32_t global; // its index in the pexe
};

// A tail is hostile, so its tables are read only through these functions. An item that does not
// exist reads as zeros.
struct debug_tail {
    struct bytes tables[DEBUG_TABLE_COUNT];
};

// Fails if the tail is of another version, or is cut short.
bool debug_tail_open(struct debug_tail *tail, struct bytes bytes);

uint32_t debug_count(const struct debug_tail *tail, enum debug_table table);
struct debug_function debug_function_at(const struct debug_tail *tail, uint32_t index);
struct debug_scope debug_scope_at(const struct debug_tail *tail, uint32_t index);
struct debug_variable debug_variable_at(const struct debug_tail *tail, uint32_t index);
struct debug_global debug_global_at(const struct debug_tail *tail, uint32_t index);
// Following `caller` always leads to zero.
struct debug_location debug_location_at(const struct debug_tail *tail, uint32_t index);
const char *debug_text_at(const struct debug_tail *tail, uint32_t offset);

// The index of an instruction's location.
uint32_t debug_locate(const struct debug_tail *tail, uint32_t place);
