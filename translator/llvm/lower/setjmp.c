// A function that calls setjmp, as translator/resumable.h describes it.
#include "translator/llvm/lower/lowering.h"

static void build_wrapper(struct lowering *lowering, LLVMValueRef body)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef wrapper = declare_routine(emit, lowering->routine);
    begin_definition(emit, wrapper);
    LLVMValueRef slots = emit_slots(emit, (size_t)lowering->resumable.slot_count);
    LLVMValueRef zero = LLVMConstNull(emit->types[PEXE_V4I32]);
    LLVMBuildStore(emit->builder, zero, emit_slot_address(emit, slots, RESUMABLE_HEADER_SLOT));
    for (size_t site = 0; site < lowering->resumable.sites.count; site++)
        LLVMBuildStore(emit->builder, zero,
                       emit_slot_address(emit, slots, lowering->resumable.first_slots[site]));
    for (uint32_t i = 0; i < lowering->signature->parameter_count; i++)
        emit_slot_store(emit, emit_slot_address(emit, slots, RESUMABLE_FIRST_ARGUMENT_SLOT + i),
                        lowering->signature->parameters[i],
                        emit_parameter(emit, wrapper, i, lowering->signature->parameters[i]));
    LLVMValueRef stack_pointer = emit_stack_pointer(emit);
    emit_support_call(emit, SUPPORT_RUN_RESUMABLE, emit->types[PEXE_VOID],
                      (LLVMValueRef[]){slots, body}, 2);
    emit_set_stack_pointer(emit, stack_pointer);
    emit_return_slot(emit, emit_slot_address(emit, slots, RESUMABLE_RESULT_SLOT),
                     lowering->signature->result);
}

static LLVMValueRef slot_at(const struct lowering *lowering, size_t index)
{
    return emit_slot_address(lowering->emit, lowering->slots, index);
}

static LLVMValueRef load_header(struct lowering *lowering, LLVMTypeRef type, size_t offset)
{
    return LLVMBuildLoad2(lowering->builder, type,
                          emit_offset(lowering->emit, lowering->slots, (int64_t)offset), "");
}

void begin_resumable_function(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    lowering->resumable = resumable_lay_out(emit->program->module, lowering->routine,
                                            &lowering->body, &lowering->loops.flow);
    struct routine_symbol symbol = program_routine_symbol(emit->program, lowering->routine);
    AUTO_FREE char *name = allocate_text("%s" BODY_SUFFIX, symbol.text);
    lowering->function = LLVMAddFunction(
        emit->module, name, LLVMFunctionType(emit->types[PEXE_VOID], &emit->pointer, 1, false));
    LLVMSetLinkage(lowering->function, LLVMInternalLinkage);
    build_wrapper(lowering, lowering->function);

    begin_definition(emit, lowering->function);
    lowering->slots = LLVMGetParam(lowering->function, 0);
    ARRAY_FOR_EACH (point, lowering->resumable.sites)
        ARRAY_FOR_EACH (index, point->live)
            give_home(lowering, *index);
    LLVMBasicBlockRef start = insert_block(lowering),
                      forged = trap_block(lowering, TRAP_BAD_LONGJMP);
    LLVMValueRef site = load_header(lowering, emit->i32, offsetof(struct guest_resumable, site));
    lowering->resume_switch = LLVMBuildSwitch(lowering->builder, site, forged, 0);
    LLVMAddCase(lowering->resume_switch, constant_i32(emit, 0), start);

    LLVMPositionBuilderAtEnd(lowering->builder, start);
    for (uint32_t i = 0; i < lowering->signature->parameter_count; i++)
        restore_value(lowering, i, slot_at(lowering, RESUMABLE_FIRST_ARGUMENT_SLOT + i));
    lower_frame(lowering);
}

static void fill_jump_buffer(struct lowering *lowering, const struct pexe_instruction *call,
                             LLVMValueRef site)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef buffer = lower_address(lowering, pexe_operand(&lowering->body, call, 1));
    LLVMValueRef token = load_header(lowering, emit->i64, offsetof(struct guest_resumable, token));
    LLVMSetAlignment(LLVMBuildStore(lowering->builder, token, buffer), 1);
    LLVMValueRef site_field = emit_offset(emit, buffer, offsetof(struct guest_jump_buffer, site));
    LLVMSetAlignment(LLVMBuildStore(lowering->builder, site, site_field), 1);
}

LLVMValueRef lower_setjmp(struct lowering *lowering, const struct pexe_instruction *call)
{
    struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    uint32_t number = resumable_site_of(&lowering->resumable, &lowering->body, call);
    index_list live = lowering->resumable.sites.items[number].live;
    size_t first_slot = lowering->resumable.first_slots[number];
    LLVMValueRef site = constant_i32(emit, number + 1);

    LLVMBuildStore(builder, emit_stack_pointer(emit), slot_at(lowering, first_slot));
    for (size_t i = 0; i < live.count; i++)
        save_value(lowering, live.items[i], slot_at(lowering, first_slot + 1 + i));
    fill_jump_buffer(lowering, call, site);
    LLVMBasicBlockRef direct = LLVMGetInsertBlock(builder), after = insert_block(lowering);
    LLVMBuildBr(builder, after);

    LLVMBasicBlockRef resume = append_block(emit, lowering->function);
    LLVMAddCase(lowering->resume_switch, site, resume);
    LLVMPositionBuilderAtEnd(builder, resume);
    LLVMValueRef stack_pointer = emit_slot_load(emit, slot_at(lowering, first_slot), PEXE_I32);
    trap_if(lowering, LLVMBuildIsNull(builder, stack_pointer, ""), TRAP_BAD_LONGJMP);
    emit_set_stack_pointer(emit, stack_pointer);
    for (size_t i = 0; i < live.count; i++)
        restore_value(lowering, live.items[i], slot_at(lowering, first_slot + 1 + i));
    LLVMValueRef value = load_header(lowering, emit->i32, offsetof(struct guest_resumable, value));
    LLVMBasicBlockRef resumed = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, after);

    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef result = LLVMBuildPhi(builder, emit->i32, "");
    LLVMAddIncoming(result, (LLVMValueRef[]){constant_i32(emit, 0), value},
                    (LLVMBasicBlockRef[]){direct, resumed}, 2);
    return result;
}

// The wrapper restores the guest stack pointer.
void emit_resumable_return(struct lowering *lowering, LLVMValueRef result)
{
    if (lowering->signature->result != PEXE_VOID)
        emit_slot_store(lowering->emit, slot_at(lowering, RESUMABLE_RESULT_SLOT),
                        lowering->signature->result, result);
    LLVMBuildRetVoid(lowering->builder);
}
