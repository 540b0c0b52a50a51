// The two routines that carry a call between signatures that differ, or to and from the IRT.
#include "translator/llvm/lower/lowering.h"

static void fill_slot(const struct emitter *emit, LLVMValueRef slot, enum pexe_type type,
                      LLVMValueRef value)
{
    emit_slot_clear(emit, slot);
    // A wide load of a narrow store would have to wait for it to reach the cache.
    if (type == PEXE_I32)
        emit_slot_store(emit, slot, PEXE_I64, LLVMBuildZExt(emit->builder, value, emit->i64, ""));
    else if (type != PEXE_VOID)
        emit_slot_store(emit, slot, type, value);
}

void lower_adapter(struct emitter *emit, uint32_t routine)
{
    uint32_t index = program_routine_signature(emit->program, routine);
    const struct pexe_signature *signature = &emit->program->module->signatures.items[index];
    LLVMValueRef adapter = declare_routine(emit, routine);
    LLVMValueRef code = LLVMGetParam(adapter, 0), slots = LLVMGetParam(adapter, 1);
    LLVMValueRef count = LLVMGetParam(adapter, 2), result_slot = LLVMGetParam(adapter, 3);
    begin_definition(emit, adapter);

    LLVMValueRef zero = emit_slots(emit, 1);
    fill_slot(emit, zero, PEXE_VOID, NULL);
    AUTO_FREE LLVMValueRef *arguments = allocate(signature->parameter_count, sizeof *arguments);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        LLVMValueRef is_given =
            LLVMBuildICmp(emit->builder, LLVMIntUGT, count, constant_i32(emit, i), "");
        LLVMValueRef slot =
            LLVMBuildSelect(emit->builder, is_given, emit_slot_address(emit, slots, i), zero, "");
        arguments[i] = emit_slot_load(emit, slot, signature->parameters[i]);
    }
    LLVMValueRef result = emit_guest_call(emit, index, code, arguments, false);
    fill_slot(emit, result_slot, signature->result, result);
    LLVMBuildRetVoid(emit->builder);
}

void lower_packer(struct emitter *emit, uint32_t routine)
{
    uint32_t index = program_routine_signature(emit->program, routine);
    const struct pexe_signature *signature = &emit->program->module->signatures.items[index];
    LLVMValueRef packer = declare_routine(emit, routine);
    begin_definition(emit, packer);

    LLVMValueRef slots = emit_slots(emit, signature->parameter_count), result = emit_slots(emit, 1);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        fill_slot(emit, emit_slot_address(emit, slots, i), signature->parameters[i],
                  emit_parameter(emit, packer, i, signature->parameters[i]));
    fill_slot(emit, result, PEXE_VOID, NULL);
    LLVMValueRef callee = LLVMBuildLoad2(emit->builder, emit->i32, THREAD_FIELD(emit, callee), "");
    LLVMValueRef arguments[] = {callee, slots, constant_i32(emit, signature->parameter_count),
                                result};
    emit_support_call(emit, SUPPORT_CALL, emit->types[PEXE_VOID], arguments, COUNT_OF(arguments));
    emit_return_slot(emit, result, signature->result);
}
