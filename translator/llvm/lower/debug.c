// Gives lowered instructions their debug locations. In an ordinary translation of a pexe that has a
// tail, those are only places (translator/llvm/places.h). In one for gdb they are the real ones
// from the tail, and the variables are described too.
#include "translator/llvm/lower/lowering.h"

#include "base/pointer_map.h"
#include "translator/llvm/places.h"
#include "translator/llvm/source.h"

#include <string.h>

enum {
    DW_OP_DEREF_SIZE = 0x94
};

struct describer {
    struct stand_in_source stand_in;
    struct source *source; // null unless the unit is for gdb
};

void begin_describing(struct emitter *emit)
{
    const struct program *program = emit->program;
    if (!program->first_places)
        return;
    struct describer *describer = emit->describer = allocate(1, sizeof *describer);
    if (!emit->unit->is_for_gdb) {
        describer->stand_in =
            stand_in_source_open(emit->module, 4, LLVMDWARFEmissionLineTablesOnly);
        return;
    }
    describer->stand_in = stand_in_source_open(emit->module, 5, LLVMDWARFEmissionFull);
    describer->source = source_open(program, emit->module, &describer->stand_in);
}

void end_describing(struct emitter *emit)
{
    if (!emit->describer)
        return;
    stand_in_source_close(&emit->describer->stand_in);
    source_free(emit->describer->source);
    free(emit->describer);
}

static LLVMMetadataRef location_at(const struct lowering *lowering, uint32_t line)
{
    return LLVMDIBuilderCreateDebugLocation(lowering->emit->context, line, 0,
                                            LLVMGetSubprogram(lowering->function), NULL);
}

void describe_function(struct lowering *lowering)
{
    struct describer *describer = lowering->emit->describer;
    if (!describer)
        return;
    uint32_t first_place = lowering->emit->program->first_places[lowering->routine];
    LLVMMetadataRef subprogram =
        describer->source ? source_function(describer->source, lowering->routine)
                          : stand_in_source_add_function(&describer->stand_in, "", first_place);
    if (subprogram)
        LLVMSetSubprogram(lowering->function, subprogram);
    // `step` stops before the parameters are stored, unless gdb knows the function's first bytes.
    if (subprogram && describer->source)
        LLVMAddTargetDependentFunctionAttr(lowering->function, "frame-pointer", "all");
}

void describe_instruction(struct lowering *lowering, const struct pexe_instruction *instruction)
{
    struct describer *describer = lowering->emit->describer;
    if (!describer || !LLVMGetSubprogram(lowering->function))
        return;
    uint32_t place = lowering->emit->program->first_places[lowering->routine] +
                     pexe_index_of(&lowering->body, instruction);
    LLVMSetCurrentDebugLocation2(lowering->builder, describer->source
                                                        ? source_place(describer->source, place)
                                                        : location_at(lowering, place));
    memset((void *)lowering->traps, 0, sizeof lowering->traps); // each instruction has its own
}

// gdb sets a function's breakpoint where its first line begins, by when the parameters must be in
// their variables. LLVM looks for that line only in the first block, which ends with the check of
// the guest's stack. So the stores go before the check: at worst they fault in its place.
static void store_parameters_before_stack_check(struct lowering *lowering)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(lowering->function);
    if (lowering->guest_frame.calls_setjmp || entry == lowering->blocks[0].first)
        return;
    LLVMValueRef check = LLVMGetBasicBlockTerminator(entry);
    LLVMPositionBuilderBefore(lowering->builder, check);
    FOR_EACH_INSTRUCTION (instruction, lowering->blocks[0].first) {
        if (LLVMInstructionGetDebugLoc(instruction) || LLVMIsATerminatorInst(instruction)) {
            LLVMInstructionSetDebugLoc(check, LLVMInstructionGetDebugLoc(instruction));
            break;
        }
        ir_move_to_builder(lowering->builder, instruction);
    }
}

// Null unless it is an i32 that the code computes.
static const struct lowered_value *address_of(const struct lowering *lowering,
                                              struct debug_variable variable)
{
    const struct pexe_body *body = &lowering->body;
    uint32_t index = variable.address;
    if (variable.is_argument && index >= lowering->signature->parameter_count)
        return NULL;
    if (!variable.is_argument) {
        if (index >= body->instructions.count || body->instructions.items[index].type != PEXE_I32)
            return NULL;
        index = body->instructions.items[index].result - body->first_value_id;
    }
    LLVMValueRef value = lowering->values[index].value;
    bool is_usable = value && LLVMTypeOf(value) == lowering->emit->i32 && !LLVMIsAPHINode(value);
    return is_usable ? &lowering->values[index] : NULL;
}

// Leaves the builder just after it, at the function's very start.
static LLVMValueRef add_native_variable(struct lowering *lowering)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMPositionBuilderBefore(builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(lowering->function)));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    return LLVMBuildAlloca(builder, lowering->emit->i32, "");
}

// The code finds a thread-local variable's address only where it uses it, but gdb may look sooner.
// Returns a native alloca that has the address from the start, or null for any other variable.
static LLVMValueRef keep_thread_local(struct lowering *lowering, struct debug_variable variable)
{
    const struct pexe_body *body = &lowering->body;
    struct emitter *emit = lowering->emit;
    if (variable.is_argument ||
        !pexe_is_binary(&body->instructions.items[variable.address], PEXE_ADD))
        return NULL;
    const struct pexe_instruction *sum = &body->instructions.items[variable.address];
    const struct pexe_instruction *base = pexe_definition(body, pexe_operand(body, sum, 0));
    if (!base || pexe_called_intrinsic(emit->program->module, body, base) != PEXE_READ_TP ||
        !pexe_is_literal(body, pexe_operand(body, sum, 1)))
        return NULL;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef alloca = add_native_variable(lowering);
    LLVMValueRef pointer =
        LLVMBuildLoad2(builder, emit->i32, THREAD_FIELD(emit, thread_pointer), "");
    LLVMBuildStore(builder, LLVMBuildAdd(builder, pointer, use_operand(lowering, sum, 1), ""),
                   alloca);
    return alloca;
}

// Returns a native alloca that gets the value as soon as that is known.
static LLVMValueRef keep_in_native_frame(struct lowering *lowering, LLVMValueRef value)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef alloca = add_native_variable(lowering);
    if (LLVMIsAInstruction(value)) {
        LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(value));
        LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(value));
    }
    LLVMBuildStore(builder, value, alloca);
    return alloca;
}

// The variable is in guest memory, and its address is kept where gdb can always find it.
static void describe_variable(struct lowering *lowering, struct debug_variable variable)
{
    const struct describer *describer = lowering->emit->describer;
    const struct lowered_value *address = address_of(lowering, variable);
    LLVMMetadataRef node, location;
    if (!address || !source_variable(describer->source, variable, &node, &location))
        return;
    LLVMValueRef home = keep_thread_local(lowering, variable);
    if (!home)
        home = address->home ? address->home : keep_in_native_frame(lowering, address->value);
    uint64_t reads[] = {DW_OP_DEREF_SIZE, sizeof(uint32_t), DW_OP_DEREF_SIZE, sizeof(uint32_t)};
    LLVMDIBuilderRef builder = describer->stand_in.builder;
    LLVMMetadataRef expression =
        LLVMDIBuilderCreateExpression(builder, reads, variable.is_indirect ? 4 : 2);
    LLVMDIBuilderInsertDeclareRecordBefore(builder, home, node, expression, location,
                                           LLVMGetNextInstruction(home));
}

void finish_describing_function(struct lowering *lowering)
{
    const struct describer *describer = lowering->emit->describer;
    if (!describer || !LLVMGetSubprogram(lowering->function))
        return;
    const struct program *program = lowering->emit->program;
    if (describer->source) {
        store_parameters_before_stack_check(lowering);
        struct debug_function function = debug_function_at(&program->tail, lowering->routine);
        // Each goes to the function's start, and `info locals` lists them as they stand there.
        for (uint32_t i = function.variable_count; i-- > 0;)
            describe_variable(lowering,
                              debug_variable_at(&program->tail, function.first_variable + i));
    }
    // LLVM insists that calls have locations. A trap in the prologue is at the first place.
    LLVMMetadataRef location =
        location_at(lowering, describer->source ? 0 : program->first_places[lowering->routine]);
    FOR_EACH_BLOCK (block, lowering->function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (LLVMIsACallInst(instruction) && !LLVMInstructionGetDebugLoc(instruction))
                LLVMInstructionSetDebugLoc(instruction, location);
    LLVMSetCurrentDebugLocation2(lowering->builder, NULL);
}
