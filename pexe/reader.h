// What the parts of the reader share. It has no users outside this folder.
#pragma once

#include "pexe/bit_reader.h"
#include "pexe/module.h"

// An entry of the file's type table.
struct wire_type {
    bool is_function;
    enum pexe_type type; // void for a function
    uint32_t signature;
};

struct pexe_encoding {
    struct bytes file;
    struct block_info info;
    ARRAY(struct wire_type) types;
};

// Each of these enters a block of the module and reads all of it.
bool read_types(struct bit_reader *reader, struct pexe_module *module);
bool read_globals(struct bit_reader *reader, struct pexe_module *module);
bool read_names(struct bit_reader *reader, struct pexe_module *module);

// Replaces what `body` holds. Afterwards every value id and block number in it is in range, and
// every block ends with its only terminator; the verifier checks the rest. The module gains the
// signatures of indirect calls that it lacks.
bool read_body(struct bit_reader *reader, struct pexe_module *module, uint32_t function,
               struct pexe_body *body);

// Any type but a function's; void too.
bool decode_type(const struct pexe_module *module, uint64_t id, enum pexe_type *type,
                 struct error *error);
bool decode_alignment(uint64_t stored, uint32_t *bytes, struct error *error);
