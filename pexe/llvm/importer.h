// What the parts of the finalizer share as they turn an LLVM module into a pexe_module.
#pragma once

#include "base/pointer_map.h"
#include "pexe/llvm/core.h"
#include "pexe/module.h"

#include <llvm-c/Target.h>

struct importer {
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    struct pexe_module module;
    struct pointer_map ids; // of functions and globals
    struct debug_writer *debug;
    struct error *error;
};

struct body_importer {
    struct importer *importer;
    struct pexe_body *body;
    struct error *error;
    struct pointer_map ids;              // of values, and the numbers of blocks
    ARRAY(LLVMValueRef) sources;         // of each instruction, for messages
    struct pexe_instruction instruction; // the one being imported
};

// A number, or an address and an offset from it.
struct folded {
    bool has_base;
    uint32_t base;
    uint64_t bits;
};

// import_value.c
bool import_type(LLVMTypeRef llvm_type, enum pexe_type *type, struct error *error);
bool import_signature(struct importer *importer, LLVMTypeRef llvm_type, uint32_t *index);
bool fold_constant(const struct importer *importer, LLVMValueRef constant, struct folded *folded);
bool fail_at(struct error *error, LLVMValueRef value); // quotes the value before the message

// import_global.c
bool import_global(struct importer *importer, LLVMValueRef variable, struct pexe_global *global);

// import_body.c
bool import_body(struct importer *importer, LLVMValueRef function, uint32_t index,
                 struct pexe_body *body);

// import_operand.c
bool is_copy(LLVMValueRef value); // whether it only passes its operand on, once pointers are i32
LLVMValueRef skip_copies(LLVMValueRef value);
void begin_instruction(struct body_importer *state);
void end_instruction(struct body_importer *state, LLVMValueRef source);
bool import_operand(struct body_importer *state, LLVMValueRef value, uint32_t *id);
bool add_operand(struct body_importer *state, LLVMValueRef value);
void add_constant_operand(struct body_importer *state, uint32_t number);

// import_instruction.c: fills in state->instruction, and appends its operands and edges.
bool import_instruction(struct body_importer *state, LLVMValueRef source);
