// What the baseline compiler decides about a function before it writes any code.
//
// A pexe is already optimised and in SSA form, so it is never rewritten. The plan only annotates
// it: which instructions become part of their user's machine instruction, and where each value
// lives. A value has one home for its whole life, a register or a place in the native frame. So
// code for one block can be written with no knowledge of any other, and an edge needs moves only
// for phis. Each step takes time about linear in the function's size.
#pragma once

#include "pexe/query.h"
#include "translator/baseline/native_frame.h"
#include "translator/guest_frame.h"
#include "translator/loops.h"
#include "translator/program.h"

#define NO_VALUE UINT32_MAX

// Frequencies are estimates of how often code runs, with this for once in each call.
#define ENTRY_FREQUENCY INT64_C(4096)

// The plan's values are the body's, by their index there, and then these.
enum {
    GUEST_FRAME_ADDRESS,
    CALLERS_GUEST_STACK, // the guest stack pointer to put back on return
    EXTRA_VALUE_COUNT
};

struct planned_value {
    // A folded value has no home and no code of its own. Each user works it out.
    bool is_folded;
    uint8_t type;            // an enum pexe_type: for a variable, what it holds
    uint8_t home_register;   // or NO_REGISTER, if its home is in the frame
    uint8_t wanted_register; // that it arrives in or is passed in, or NO_REGISTER
    uint32_t home_offset;
    uint32_t use_count;
    uint32_t foldable_use_count; // the uses that can take a value plus a constant as it is

    // It is live from the first of these positions to the second. If they are equal, nothing uses
    // it, and it has no home.
    uint32_t start, end;
    int64_t weight;    // the sum of the frequencies of its definition and its uses
    int64_t frequency; // of its definition
    uint32_t web;      // leads to a value that stands for all those that phis join it with
    uint32_t donor;    // an operand whose register would suit it, or NO_VALUE
};

// What a phi takes on the edge from one block.
struct phi_input {
    uint32_t block, phi; // the phi's block, and its index in the values
    uint32_t id;
};

struct planned_block {
    int64_t frequency;
    bool is_usual;  // some path reaches it that takes no unlikely edge
    uint32_t work;  // for the entry and the top of a loop, the instructions of an average pass
    uint32_t start; // the position at which its phis are defined; one follows for each instruction
    uint32_t first_input, input_count; // that it gives to its successors, sorted by their blocks
};

struct planned_position {
    int64_t calls_before;    // the sum of the frequencies of the calls at earlier positions
    uint64_t kept_registers; // those that a call here must save and restore
};

struct plan {
    const struct program *program;
    const struct register_facts *registers;
    uint32_t function;
    struct pexe_body body;
    struct loops loops;
    struct guest_frame guest_frame;

    uint32_t value_count;
    struct planned_value *values;
    struct planned_block *blocks;
    struct phi_input *phi_inputs;
    uint32_t position_count;
    struct planned_position *positions;
    index_list defined; // the values that are not folded, by their start

    struct native_frame frame;
    bool has_vectors;
    uint32_t kept_offsets[REGISTER_COUNT]; // where a register waits during a call
    uint32_t reported_offset;              // the last word reserved: see struct guest_heat_report
    uint32_t resumable_offset; // the address of the slots, in a function that calls setjmp
};

// The plan depends on nothing but these arguments.
void plan_make(struct plan *plan, const struct program *program,
               const struct register_facts *registers, uint32_t function);
void plan_free(struct plan *plan);

static inline uint32_t plan_extra_value(const struct plan *plan, unsigned which)
{
    return (uint32_t)plan->body.values.count + which;
}

// The id must be that of an argument or a result.
static inline struct planned_value *plan_value(const struct plan *plan, uint32_t id)
{
    return &plan->values[id - plan->body.first_value_id];
}

static inline bool plan_is_folded(const struct plan *plan, uint32_t id)
{
    return id >= plan->body.first_value_id && plan_value(plan, id)->is_folded;
}

// The instruction that gives a folded value, or null for any other value.
static inline const struct pexe_instruction *plan_folded_definition(const struct plan *plan,
                                                                    uint32_t id)
{
    return plan_is_folded(plan, id) ? pexe_definition(&plan->body, id) : NULL;
}

static inline struct frame_alloca plan_alloca(const struct plan *plan, uint32_t id)
{
    return guest_frame_alloca(&plan->guest_frame, &plan->body, id);
}

// The bits of a value that is known now: a literal, or the address of a function or a global.
static inline uint64_t plan_constant_bits(const struct plan *plan, uint32_t id)
{
    return id < plan->body.first_value_id ? program_address(plan->program, id)
                                          : pexe_literal_bits(&plan->body, id);
}

static inline bool value_has_home(const struct planned_value *value)
{
    return value->end > value->start;
}

static inline uint32_t plan_position(const struct plan *plan, uint32_t block,
                                     const struct pexe_instruction *instruction)
{
    return plan->blocks[block].start + 1 +
           (uint32_t)(instruction - pexe_block_start(&plan->body, block));
}

// The bytes of a register that a call saves and restores.
static inline unsigned plan_kept_size(const struct plan *plan, unsigned number)
{
    return number >= FIRST_FLOAT_REGISTER && plan->has_vectors ? 16 : 8;
}

// Whether optimised code could take over a running call at one of its loops.
static inline bool plan_can_hand_over(const struct plan *plan)
{
    return plan->loops.greatest_depth > 0 && !plan->guest_frame.calls_setjmp;
}
