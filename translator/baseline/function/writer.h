// What the files of this folder share. Each file uses only those that are listed before it.
#pragma once

#include "translator/baseline/generate/calls.h"
#include "translator/baseline/generate/conditions.h"
#include "translator/baseline/plan/folding.h"
#include "translator/resumable.h"

#define NO_BLOCK UINT32_MAX

struct written_block {
    struct label start;
    // The latest way into it from a block whose edge has moves. That block's number is plus one.
    struct label edge;
    uint32_t edge_source;
};

// Code that is seldom run, or that would be in the way, is written after the blocks.
struct later_edge {
    struct label label;
    uint32_t from, to;
};

struct later_report {
    struct label label, back;
    uint32_t block;
};

struct function_writer {
    struct generator *generator;
    const struct plan *plan;
    const struct pexe_body *body;
    const struct pexe_signature *signature;
    struct written_block *blocks;
    uint32_t block, next_block; // the one being written, and the one after it or NO_BLOCK
    ARRAY(struct later_edge) later_edges;
    ARRAY(struct later_report) later_reports;

    // For a function that calls setjmp.
    struct resumable resumable;
    struct label resume;
    struct label *site_labels; // just after each site
};

// operands.c. Reading an operand may write code, and overwrite the scratch register for addresses.
void note_place(struct function_writer *writer, const struct pexe_instruction *instruction);
struct operand home_of_value(const struct function_writer *writer, uint32_t index);
struct operand read_value(struct function_writer *writer, uint32_t id);
struct operand read_operand(struct function_writer *writer,
                            const struct pexe_instruction *instruction, uint32_t index);
// The guest memory at an address, or a variable's home.
struct operand read_memory(struct function_writer *writer, uint32_t address);
struct condition read_condition(struct function_writer *writer, uint32_t id);
struct condition read_comparison(struct function_writer *writer,
                                 const struct pexe_instruction *comparison);
void put_sum(struct function_writer *writer, unsigned result, struct sum sum);
void add_value_argument(struct function_writer *writer, struct call *call, uint32_t id);
// Does nothing for a value that has no home.
void write_value(struct function_writer *writer, uint32_t index, struct operand source);

// guest_stack.c
void put_guest_frame(struct function_writer *writer);
void put_dynamic_alloca(struct function_writer *writer, const struct pexe_instruction *alloca,
                        unsigned result);
void put_stack_restore(struct function_writer *writer, struct operand pointer);

// setjmp.c
bool put_resumable_wrapper(struct function_writer *writer);
void put_resumable_entry(struct function_writer *writer);
void put_setjmp(struct function_writer *writer, const struct pexe_instruction *call);
void put_resumable_return(struct function_writer *writer, struct operand result);
void put_resumptions(struct function_writer *writer);

// heat.c
void put_heat_count(struct function_writer *writer, uint32_t block);
void put_heat_reports(struct function_writer *writer);

// block_operations.c
void put_block_operation(struct function_writer *writer, const struct pexe_instruction *call,
                         enum pexe_intrinsic intrinsic);

// intrinsics.c
void put_intrinsic(struct function_writer *writer, const struct pexe_instruction *call,
                   enum pexe_intrinsic intrinsic, unsigned result);

// operations.c. Both fail, with no code, where the slow way is needed. The first takes the ids of
// two vectors, and the second any call.
bool put_constant_shift(struct function_writer *writer, enum pexe_binary_operation operation,
                        unsigned lane_bits, unsigned result, uint32_t value, uint32_t counts);
bool put_reserved_operation(struct function_writer *writer, const struct pexe_instruction *call,
                            unsigned result);

// instructions.c. It takes any instruction but a phi or a terminator, and tells whether the code
// goes on after it.
bool put_instruction(struct function_writer *writer, const struct pexe_instruction *instruction);

// terminators.c
void put_terminator(struct function_writer *writer, const struct pexe_instruction *terminator);
void put_later_edges(struct function_writer *writer);
