// What every pass works with: the module, a builder, and ways to walk and edit the IR.
#pragma once

#include "base/common.h"
#include "base/memory.h"
#include "base/pointer_map.h"
#include "pexe/llvm/core.h"

#include <assert.h>
#include <llvm-c/Target.h>

struct rewriter {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMTypeRef void_type, i1, i8, i32, i64, pointer, double_type;
    struct error *error;
    bool failed;                        // the pass may carry on, but no later one runs
    struct pointer_map plain_functions; // see census.h; empty until a pass needs it
    bool skips_plain_functions;         // in the current pass
    LLVMValueRef only_function;         // that the current pass is to see, or null
};

typedef void pass_function(struct rewriter *rewriter);
typedef ARRAY(LLVMValueRef) value_list;

// Walks the functions that have a body, but for those that the current pass need not see.
#define FOR_EACH_BODY(function, rewriter)                                                          \
    for (LLVMValueRef function = NULL; ((function) = ir_next_body(rewriter, function));)

LLVMValueRef ir_next_body(const struct rewriter *rewriter, LLVMValueRef previous);

void rewriter_open(struct rewriter *rewriter, LLVMModuleRef module, struct error *error);
void rewriter_close(struct rewriter *rewriter);

// Records the first failure. `where` is an instruction or a global value, or null.
PRINTF_LIKE(3)
void ir_reject(struct rewriter *rewriter, LLVMValueRef where, const char *format, ...);

// These run a pipeline of LLVM's own passes. LLVM skips functions that were compiled with -O0,
// which suits an optimisation. The second form is for passes that the ABI needs, and skips nothing.
void ir_optimize(struct rewriter *rewriter, const char *pipeline);
void ir_run_stock(struct rewriter *rewriter, const char *pipeline);

// Is called with the builder just before the instruction. Returns what replaces it, the
// instruction itself to delete it, or null to keep it.
typedef LLVMValueRef instruction_rule(struct rewriter *rewriter, LLVMValueRef instruction);

// These apply a rule to the instructions that were there at the start.
void ir_rewrite_all(struct rewriter *rewriter, instruction_rule *rule);
void ir_rewrite_function(struct rewriter *rewriter, LLVMValueRef function, instruction_rule *rule);
void ir_rewrite(struct rewriter *rewriter, LLVMOpcode opcode, instruction_rule *rule);
void ir_rewrite_calls_to(struct rewriter *rewriter, LLVMValueRef function, instruction_rule *rule);
// The name has no type suffix, as in "llvm.va_start". The declarations go with their last call.
void ir_rewrite_intrinsic(struct rewriter *rewriter, const char *name, instruction_rule *rule);

instruction_rule ir_delete, ir_first_operand;

// Gives the replacement the instruction's uses and name, and erases the instruction.
void ir_replace(LLVMValueRef instruction, LLVMValueRef replacement);
void ir_replace_global(LLVMValueRef global, LLVMValueRef replacement);
void ir_take_name(LLVMValueRef to, LLVMValueRef from);
void ir_copy_metadata(LLVMValueRef to, LLVMValueRef from); // of globals or functions
void ir_move_blocks(LLVMValueRef to, LLVMValueRef from);   // both are functions
void ir_rename_static(LLVMValueRef global); // to free its name for an external symbol

// Adds one of the arrays that LLVM knows by name, such as llvm.used, unless it would be empty.
void ir_add_list(LLVMModuleRef module, const char *name, const value_list *entries);

// Places the builder where the value of an operand must be ready: for a phi, in the predecessor.
void ir_position_for_operand(struct rewriter *rewriter, LLVMValueRef user, unsigned index);
// A phi must have one value for all its edges from one block, so this sets them all.
void ir_set_operand(LLVMValueRef user, unsigned index, LLVMValueRef value);

// Adds an internal function with one empty block, and leaves the builder there.
LLVMValueRef ir_begin_function(struct rewriter *rewriter, const char *name, LLVMTypeRef result,
                               LLVMTypeRef *parameters, unsigned count);
void ir_position_at_entry(struct rewriter *rewriter, LLVMValueRef function);
LLVMValueRef ir_current_function(struct rewriter *rewriter);

// Moves what precedes the instruction to a new block, and leaves the builder at its open end. The
// old block keeps the terminator, so the phis of its successors stay right.
LLVMBasicBlockRef ir_split_before(struct rewriter *rewriter, LLVMValueRef instruction);

// A loop of one block, which runs at least once, just before an instruction.
struct ir_loop {
    LLVMBasicBlockRef before, body;
    LLVMValueRef after;
};

struct ir_loop ir_begin_loop(struct rewriter *rewriter, LLVMValueRef instruction);
// Returns a phi. The caller adds its value for the edge from `body`.
LLVMValueRef ir_loop_variable(struct rewriter *rewriter, struct ir_loop *loop, LLVMValueRef first);
void ir_end_loop(struct rewriter *rewriter, const struct ir_loop *loop, LLVMValueRef is_done);

bool ir_is_reserved(LLVMValueRef value); // named llvm.*, which includes llvm.nacl.*
bool ir_is_intrinsic(LLVMValueRef function, const char *name);
bool ir_is_local(LLVMValueRef global);
bool ir_is_call(LLVMValueRef instruction);          // or an invoke
bool ir_is_ordinary_call(LLVMValueRef instruction); // not of an intrinsic or inline assembly

// Returns an array for free(), with two nulls after the operands.
LLVMValueRef *ir_operands(LLVMValueRef user);

static inline LLVMValueRef ir_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}
