// What the files of this folder share. Each file uses only those that are listed before it.
#pragma once

#include "base/pointer_map.h"
#include "pexe/query.h"
#include "pexe/types.h"
#include "translator/guest_frame.h"
#include "translator/llvm/lower/lower.h"
#include "translator/loops.h"
#include "translator/resumable.h"

#define FUNCTION_ATTRIBUTE_LIMIT 10
#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

// A function's quick paths, as a function of their own: see quick_paths.c.
struct quick_copy {
    uint32_t routine;
    LLVMValueRef function;
};

// Builds the IR of one unit.
struct emitter {
    const struct program *program;
    const struct machine *machine;
    const struct target *target;
    const struct unit *unit;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef types[PEXE_TYPE_COUNT];
    LLVMTypeRef i8, i32, i64, pointer, address; // the last is an integer as wide as a pointer
    LLVMValueRef guest_memory, image;
    LLVMAttributeRef attributes[FUNCTION_ATTRIBUTE_LIMIT];
    unsigned attribute_count;
    struct describer *describer;            // null if the unit needs no debug locations
    struct pointer_map quick_copies;        // by struct pexe_function; null if it can have none
    ARRAY(struct quick_copy) wanted_copies; // those that have no body yet
};

struct lowered_value {
    LLVMValueRef value;
    // A native alloca that holds the value instead, because code can resume where it is live. For a
    // variable of the guest frame, it holds what the variable does. LLVM turns homes into SSA.
    LLVMValueRef home;
};

struct lowered_block {
    LLVMBasicBlockRef first, last;         // checks split a block
    LLVMValueRef latest_phi, latest_value; // what it last gave to a phi of a successor
    LLVMBasicBlockRef side_entrance;       // from which a loop entry comes to it
};

// Builds the IR of one function.
struct lowering {
    struct emitter *emit;
    LLVMBuilderRef builder;
    uint32_t routine;
    const struct pexe_signature *signature;
    struct pexe_body body;
    struct loops loops;
    struct guest_frame guest_frame;
    LLVMValueRef function;
    struct lowered_value *values;
    struct lowered_block *blocks;
    LLVMBasicBlockRef traps[TRAP_KIND_COUNT];

    uint32_t block;              // that is being lowered
    unsigned copy_count;         // of its calls to quick copies
    LLVMBasicBlockRef slow_path; // in a quick copy, stands for each block that is left out

    LLVMValueRef stack_to_restore; // on return, if the function moves the guest stack pointer

    // For a function that calls setjmp.
    struct resumable resumable;
    LLVMValueRef slots, resume_switch;

    // For a loop entry.
    point_list entered_loops; // the tops of its loop, and of those around that
    LLVMValueRef is_entering; // an alloca: whether the code has yet to reach its loop
};

// emitter.c
LLVMValueRef constant_i32(const struct emitter *emit, uint64_t value);
LLVMValueRef constant_splat(LLVMTypeRef type, uint64_t value);
LLVMTypeRef signature_type(const struct emitter *emit, uint32_t signature);
LLVMValueRef declare_inlined(struct emitter *emit, uint32_t signature); // with no name
LLVMValueRef declare_routine(struct emitter *emit, uint32_t routine);
LLVMValueRef declare_function(struct emitter *emit, const char *name, LLVMTypeRef type);
LLVMBasicBlockRef append_block(const struct emitter *emit, LLVMValueRef function);
void begin_definition(struct emitter *emit, LLVMValueRef function);
LLVMValueRef emit_offset(const struct emitter *emit, LLVMValueRef pointer, int64_t offset);
LLVMValueRef emit_thread_field(struct emitter *emit, size_t offset);
// These three take and give values of the pexe's types, and pass them as translator/convention.h
// says. The call changes the array.
LLVMValueRef emit_parameter(const struct emitter *emit, LLVMValueRef function, uint32_t index,
                            enum pexe_type type);
LLVMValueRef emit_guest_call(const struct emitter *emit, uint32_t signature, LLVMValueRef callee,
                             LLVMValueRef *arguments, bool is_tail_call);
void emit_guest_return(const struct emitter *emit, enum pexe_type type, LLVMValueRef result);
LLVMValueRef emit_support_call(struct emitter *emit, enum support_call call, LLVMTypeRef result,
                               LLVMValueRef *arguments, unsigned count);
LLVMValueRef emit_intrinsic(struct emitter *emit, const char *name, LLVMTypeRef *overloads,
                            size_t overload_count, LLVMValueRef *arguments, unsigned count);
// For an intrinsic that is overloaded on the type of its first argument alone.
LLVMValueRef emit_operation(struct emitter *emit, const char *name, LLVMValueRef *arguments,
                            unsigned count);
void expect_branch(const struct emitter *emit, LLVMValueRef branch, bool is_taken);
LLVMValueRef emit_branch(const struct emitter *emit, LLVMValueRef condition,
                         LLVMBasicBlockRef if_true, LLVMBasicBlockRef if_false);
void emit_unlikely_branch(const struct emitter *emit, LLVMValueRef condition,
                          LLVMBasicBlockRef rare, LLVMBasicBlockRef usual);

#define THREAD_FIELD(emit, field)                                                                  \
    emit_thread_field(emit, offsetof(struct guest_thread_state, field))

// slots.c
LLVMValueRef emit_slots(const struct emitter *emit, size_t count);
LLVMValueRef emit_slot_address(const struct emitter *emit, LLVMValueRef slots, size_t index);
void emit_slot_clear(const struct emitter *emit, LLVMValueRef slot);
void emit_slot_store(const struct emitter *emit, LLVMValueRef slot, enum pexe_type type,
                     LLVMValueRef value);
LLVMValueRef emit_slot_load(const struct emitter *emit, LLVMValueRef slot, enum pexe_type type);
void emit_return_slot(const struct emitter *emit, LLVMValueRef slot, enum pexe_type type);

// values.c
LLVMValueRef use_value(struct lowering *lowering, uint32_t id);
LLVMValueRef use_operand(struct lowering *lowering, const struct pexe_instruction *instruction,
                         uint32_t index);
void define_value(struct lowering *lowering, uint32_t index, LLVMValueRef value);
void give_home(struct lowering *lowering, uint32_t index);
enum pexe_type held_type(const struct lowering *lowering, uint32_t index);
void save_value(struct lowering *lowering, uint32_t index, LLVMValueRef slot);
void restore_value(struct lowering *lowering, uint32_t index, LLVMValueRef slot);

// traps.c
LLVMBasicBlockRef trap_block(struct lowering *lowering, enum trap_kind kind);
void isolate_slow_instruction(struct lowering *lowering);
void trap_if(struct lowering *lowering, LLVMValueRef condition, enum trap_kind kind);
LLVMBasicBlockRef insert_block(struct lowering *lowering);

// halves.c. The second saturates, and gives 0 for a NaN.
LLVMValueRef emit_float_from_halves(const struct emitter *emit, LLVMValueRef value,
                                    enum pexe_type type, bool is_signed);
LLVMValueRef emit_halves_from_float(struct emitter *emit, LLVMValueRef value, bool is_signed);

// arithmetic.c
LLVMValueRef lower_binary(struct lowering *lowering, const struct pexe_instruction *instruction);
LLVMValueRef lower_cast(struct lowering *lowering, const struct pexe_instruction *instruction);
LLVMValueRef lower_compare(struct lowering *lowering, const struct pexe_instruction *instruction);

// memory.c
LLVMValueRef lower_address(struct lowering *lowering, uint32_t id);
LLVMValueRef lower_load(struct lowering *lowering, const struct pexe_instruction *instruction);
void lower_store(struct lowering *lowering, const struct pexe_instruction *instruction);
void lower_memory_move(struct lowering *lowering, const struct pexe_instruction *call);
void lower_memory_set(struct lowering *lowering, const struct pexe_instruction *call);

// stack.c
void house_variables(struct lowering *lowering);
void lower_frame(struct lowering *lowering);
LLVMValueRef lower_dynamic_alloca(struct lowering *lowering, const struct pexe_instruction *alloca);
LLVMValueRef emit_stack_pointer(struct emitter *emit);
void emit_set_stack_pointer(struct emitter *emit, LLVMValueRef value);
void lower_stack_restore(struct lowering *lowering, LLVMValueRef value);

// setjmp.c
void begin_resumable_function(struct lowering *lowering);
LLVMValueRef lower_setjmp(struct lowering *lowering, const struct pexe_instruction *call);
void emit_resumable_return(struct lowering *lowering, LLVMValueRef result);

// loop_entry.c. The first returns a flag for each block, for free(): whether the code reaches it.
bool *begin_loop_entry(struct lowering *lowering);
void lower_loop_entry_start(struct lowering *lowering);
void lower_loop_top(struct lowering *lowering, uint32_t instruction);

// atomics.c, intrinsics.c
LLVMValueRef lower_atomic(struct lowering *lowering, const struct pexe_instruction *call,
                          enum pexe_intrinsic intrinsic);
LLVMValueRef lower_intrinsic(struct lowering *lowering, const struct pexe_instruction *call,
                             enum pexe_intrinsic intrinsic);

// operations.c. Returns null unless it calls a reserved operation that is better inlined.
LLVMValueRef lower_operation(struct lowering *lowering, const struct pexe_instruction *call,
                             LLVMValueRef *arguments);

// quick_paths.c. The first returns a flag for each block, for free(). They mean nothing unless the
// entry block's is set.
bool *find_quick_blocks(const struct pexe_module *module, const struct loops *loops);
LLVMValueRef choose_callee(struct lowering *lowering, uint32_t function);
void lower_slow_path(struct lowering *lowering);

// calls.c
LLVMValueRef lower_call(struct lowering *lowering, const struct pexe_instruction *call);
void lower_return(struct lowering *lowering, LLVMValueRef result);

// debug.c. The first two are for the unit.
void begin_describing(struct emitter *emit);
void end_describing(struct emitter *emit);
void describe_function(struct lowering *lowering);
void describe_instruction(struct lowering *lowering, const struct pexe_instruction *instruction);
void finish_describing_function(struct lowering *lowering);

// function.c
void lower_function(struct emitter *emit, uint32_t routine);
void lower_quick_copy(struct emitter *emit, struct quick_copy copy);

// glue.c
void lower_adapter(struct emitter *emit, uint32_t routine);
void lower_packer(struct emitter *emit, uint32_t routine);
