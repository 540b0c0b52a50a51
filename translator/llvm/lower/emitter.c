// Pieces of IR that know nothing of the function they go into.
#include "translator/llvm/lower/lowering.h"

#include "translator/convention.h"

#include <string.h>

LLVMValueRef constant_i32(const struct emitter *emit, uint64_t value)
{
    return LLVMConstInt(emit->i32, (uint32_t)value, false);
}

LLVMValueRef constant_splat(LLVMTypeRef type, uint64_t value)
{
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return LLVMConstInt(type, value, false);
    LLVMValueRef lanes[16];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        lanes[i] = LLVMConstInt(LLVMGetElementType(type), value, false);
    return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

LLVMTypeRef signature_type(const struct emitter *emit, uint32_t index)
{
    const struct pexe_signature *signature = &emit->program->module->signatures.items[index];
    AUTO_FREE LLVMTypeRef *parameters = allocate(signature->parameter_count, sizeof *parameters);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        parameters[i] = emit->types[convention_passed_type(signature->parameters[i])];
    return LLVMFunctionType(emit->types[convention_passed_type(signature->result)], parameters,
                            signature->parameter_count, false);
}

static void add_flag(const struct emitter *emit, LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION,
                            LLVMCreateEnumAttribute(emit->context, kind, 0));
}

LLVMValueRef declare_function(struct emitter *emit, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetNamedFunction(emit->module, name);
    if (!function) {
        function = LLVMAddFunction(emit->module, name, type);
        LLVMSetVisibility(function, LLVMHiddenVisibility);
        add_flag(emit, function, "nounwind");
    }
    return function;
}

static LLVMCallConv routine_convention(const struct emitter *emit)
{
    return emit->target->uses_fast_convention ? LLVMFastCallConv : LLVMCCallConv;
}

LLVMValueRef declare_inlined(struct emitter *emit, uint32_t signature)
{
    LLVMValueRef function = LLVMAddFunction(emit->module, "", signature_type(emit, signature));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(function, routine_convention(emit));
    add_flag(emit, function, "alwaysinline");
    return function;
}

LLVMValueRef declare_routine(struct emitter *emit, uint32_t routine)
{
    LLVMTypeRef adapter_parameters[] = {emit->pointer, emit->pointer, emit->i32, emit->pointer};
    bool is_adapter = program_routine_kind(emit->program, routine) == ROUTINE_ADAPTER;
    LLVMTypeRef type =
        is_adapter ? LLVMFunctionType(emit->types[PEXE_VOID], adapter_parameters, 4, false)
                   : signature_type(emit, program_routine_signature(emit->program, routine));
    struct routine_symbol symbol = program_routine_symbol(emit->program, routine);
    LLVMValueRef function = declare_function(emit, symbol.text, type);
    if (!is_adapter)
        LLVMSetFunctionCallConv(function, routine_convention(emit));
    return function;
}

LLVMBasicBlockRef append_block(const struct emitter *emit, LLVMValueRef function)
{
    return LLVMAppendBasicBlockInContext(emit->context, function, "");
}

void begin_definition(struct emitter *emit, LLVMValueRef function)
{
    for (unsigned i = 0; i < emit->attribute_count; i++)
        LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION, emit->attributes[i]);
    LLVMPositionBuilderAtEnd(emit->builder, append_block(emit, function));
}

LLVMValueRef emit_offset(const struct emitter *emit, LLVMValueRef pointer, int64_t offset)
{
    LLVMValueRef index = LLVMConstInt(emit->address, (uint64_t)offset, true);
    return offset ? LLVMBuildGEP2(emit->builder, emit->i8, pointer, &index, 1, "") : pointer;
}

static LLVMValueRef emit_thread_state(struct emitter *emit)
{
    const char *text = emit->target->find_thread_state;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(emit->context, emit->target->thread_state_space);
    if (!text)
        return LLVMConstNull(pointer);
    LLVMTypeRef type = LLVMFunctionType(pointer, NULL, 0, false);
    LLVMValueRef read = LLVMGetInlineAsm(type, text, strlen(text), "=r", strlen("=r"), false, false,
                                         LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(emit->builder, type, read, NULL, 0, "");
}

LLVMValueRef emit_thread_field(struct emitter *emit, size_t offset)
{
    return emit_offset(emit, emit_thread_state(emit), (int64_t)offset);
}

static LLVMValueRef to_passed_form(const struct emitter *emit, enum pexe_type type,
                                   LLVMValueRef value)
{
    enum pexe_type passed = convention_passed_type(type);
    return passed == type ? value : LLVMBuildSExt(emit->builder, value, emit->types[passed], "");
}

static LLVMValueRef from_passed_form(const struct emitter *emit, enum pexe_type type,
                                     LLVMValueRef value)
{
    if (convention_passed_type(type) == type)
        return value;
    return LLVMBuildICmp(emit->builder, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

LLVMValueRef emit_parameter(const struct emitter *emit, LLVMValueRef function, uint32_t index,
                            enum pexe_type type)
{
    return from_passed_form(emit, type, LLVMGetParam(function, index));
}

LLVMValueRef emit_guest_call(const struct emitter *emit, uint32_t signature, LLVMValueRef callee,
                             LLVMValueRef *arguments, bool is_tail_call)
{
    const struct pexe_signature *types = &emit->program->module->signatures.items[signature];
    for (uint32_t i = 0; i < types->parameter_count; i++)
        arguments[i] = to_passed_form(emit, types->parameters[i], arguments[i]);
    LLVMValueRef call = LLVMBuildCall2(emit->builder, signature_type(emit, signature), callee,
                                       arguments, types->parameter_count, "");
    LLVMSetInstructionCallConv(call, routine_convention(emit));
    LLVMSetTailCall(call, is_tail_call);
    return from_passed_form(emit, types->result, call);
}

void emit_guest_return(const struct emitter *emit, enum pexe_type type, LLVMValueRef result)
{
    if (type == PEXE_VOID)
        LLVMBuildRetVoid(emit->builder);
    else
        LLVMBuildRet(emit->builder, to_passed_form(emit, type, result));
}

LLVMValueRef emit_support_call(struct emitter *emit, enum support_call call, LLVMTypeRef result,
                               LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef parameters[4];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    const struct support_symbol *symbol = support_symbols;
    while (symbol->call != call)
        symbol++;
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef function = declare_function(emit, symbol->name, type);
    if (call == SUPPORT_TRAP || call == SUPPORT_LONGJMP)
        add_flag(emit, function, "noreturn");
    if (call == SUPPORT_TRAP)
        add_flag(emit, function, "cold");
    if (call == SUPPORT_FMOD || call == SUPPORT_FMODF)
        LLVMSetFunctionCallConv(function, routine_convention(emit));
    LLVMValueRef instruction = LLVMBuildCall2(emit->builder, type, function, arguments, count, "");
    LLVMSetInstructionCallConv(instruction, LLVMGetFunctionCallConv(function));
    return instruction;
}

LLVMValueRef emit_intrinsic(struct emitter *emit, const char *name, LLVMTypeRef *overloads,
                            size_t overload_count, LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef function =
        LLVMGetIntrinsicDeclaration(emit->module, id, overloads, overload_count);
    return LLVMBuildCall2(emit->builder, LLVMGlobalGetValueType(function), function, arguments,
                          count, "");
}

LLVMValueRef emit_operation(struct emitter *emit, const char *name, LLVMValueRef *arguments,
                            unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    return emit_intrinsic(emit, name, &type, 1, arguments, count);
}

void expect_branch(const struct emitter *emit, LLVMValueRef branch, bool is_taken)
{
    enum {
        RARELY = 1,
        USUALLY = 2000
    };
    static const char label[] = "branch_weights";
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(emit->context, label, sizeof label - 1),
        LLVMValueAsMetadata(constant_i32(emit, is_taken ? USUALLY : RARELY)),
        LLVMValueAsMetadata(constant_i32(emit, is_taken ? RARELY : USUALLY))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(emit->context, weights, COUNT_OF(weights));
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(emit->context, "prof", 4),
                    LLVMMetadataAsValue(emit->context, node));
}

// At -O0 a constant condition leaves a dead block in the machine code. If that has an epilogue,
// AArch64's unwind table is wrong for the blocks after it.
LLVMValueRef emit_branch(const struct emitter *emit, LLVMValueRef condition,
                         LLVMBasicBlockRef if_true, LLVMBasicBlockRef if_false)
{
    if (emit->unit->level == 0 && LLVMIsConstant(condition))
        condition = LLVMBuildFreeze(emit->builder, condition, "");
    return LLVMBuildCondBr(emit->builder, condition, if_true, if_false);
}

void emit_unlikely_branch(const struct emitter *emit, LLVMValueRef condition,
                          LLVMBasicBlockRef rare, LLVMBasicBlockRef usual)
{
    expect_branch(emit, emit_branch(emit, condition, rare, usual), false);
}
