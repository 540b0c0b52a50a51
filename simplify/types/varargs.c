// The caller writes variadic arguments to a buffer on its stack, and passes the address as one more
// argument. A va_list is a pointer into that buffer.
//
// Clang expands va_arg itself for wasm32, so the buffer has the layout that it expects: slots are
// aligned to 4 or to their type, and a struct's slot holds the address of a copy. For other targets
// the slot holds the struct, and va_arg reaches us as an instruction.
#include "simplify/ir/attributes.h"
#include "simplify/ir/signatures.h"
#include "simplify/types/types.h"

#include <string.h>

enum {
    SLOT_ALIGNMENT = 4
};

struct buffer {
    struct rewriter *rewriter;
    LLVMValueRef address; // an alloca that all the calls of a function share
    uint64_t size;        // that the current call uses
};

static unsigned slot_alignment(struct rewriter *rewriter, LLVMTypeRef type)
{
    // Clang gives an __int128 more alignment than the data layout of LLVM 19 does.
    if (is_integer(type) && ir_lane_bits(type) == 128)
        return 16;
    unsigned alignment = LLVMABIAlignmentOfType(rewriter->layout, type);
    return alignment < SLOT_ALIGNMENT ? SLOT_ALIGNMENT : alignment;
}

static LLVMValueRef reserve(struct buffer *buffer, LLVMTypeRef type)
{
    struct rewriter *rewriter = buffer->rewriter;
    unsigned alignment = slot_alignment(rewriter, type);
    if (!buffer->address)
        buffer->address = ir_stack_slot(rewriter, rewriter->i8, SLOT_ALIGNMENT);
    uint64_t offset = align_up(buffer->size, alignment);
    buffer->size = offset + LLVMABISizeOfType(rewriter->layout, type);
    if (buffer->size > LLVMConstIntGetZExtValue(LLVMGetOperand(buffer->address, 0)))
        LLVMSetOperand(buffer->address, 0, LLVMConstInt(rewriter->i32, buffer->size, false));
    if (alignment > LLVMGetAlignment(buffer->address))
        LLVMSetAlignment(buffer->address, alignment);
    return ir_offset_address(rewriter, buffer->address, (int64_t)offset);
}

static void write_argument(struct buffer *buffer, LLVMValueRef call, unsigned number)
{
    struct rewriter *rewriter = buffer->rewriter;
    LLVMTypeRef byval = ir_byval_type(call, number);
    if (byval && strncmp(LLVMGetTarget(rewriter->module), "wasm", strlen("wasm")) != 0) {
        ir_copy_byval(rewriter, call, number, reserve(buffer, byval));
        return;
    }
    LLVMValueRef value =
        byval ? ir_copy_byval(rewriter, call, number, NULL) : LLVMGetOperand(call, number);
    LLVMBuildStore(rewriter->builder, value, reserve(buffer, LLVMTypeOf(value)));
}

// A call made without a prototype may disagree with its callee. Then the definition knows best.
static unsigned count_fixed_arguments(LLVMValueRef call, bool *takes_buffer)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMTypeRef type = LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee)
                           ? LLVMGlobalGetValueType(callee)
                           : LLVMGetCalledFunctionType(call);
    unsigned given = LLVMGetNumArgOperands(call);
    *takes_buffer = LLVMIsFunctionVarArg(type) && LLVMCountParamTypes(type) <= given;
    return *takes_buffer ? LLVMCountParamTypes(type) : given;
}

static void expand_call(struct buffer *buffer, LLVMValueRef old_call)
{
    struct rewriter *rewriter = buffer->rewriter;
    bool takes_buffer;
    unsigned fixed = count_fixed_arguments(old_call, &takes_buffer);
    if (!takes_buffer && !LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(old_call)))
        return;
    LLVMPositionBuilderBefore(rewriter->builder, old_call);
    buffer->size = 0;
    for (unsigned i = fixed; i < LLVMGetNumArgOperands(old_call); i++)
        write_argument(buffer, old_call, i);

    AUTO_FREE LLVMValueRef *arguments = allocate(fixed + 1, sizeof *arguments);
    AUTO_FREE LLVMTypeRef *types = allocate(fixed + 1, sizeof *types);
    for (unsigned i = 0; i < fixed; i++) {
        arguments[i] = LLVMGetOperand(old_call, i);
        types[i] = LLVMTypeOf(arguments[i]);
    }
    // The buffer is never null: some callees read an argument that they then ignore.
    if (takes_buffer && !buffer->size)
        reserve(buffer, rewriter->i32);
    arguments[fixed] = buffer->address;
    types[fixed] = rewriter->pointer;
    LLVMTypeRef type =
        LLVMFunctionType(LLVMTypeOf(old_call), types, takes_buffer ? fixed + 1 : fixed, false);
    LLVMValueRef call = ir_retype_call(rewriter, old_call, type, arguments);
    for (unsigned index = RESULT_ATTRIBUTES; index <= fixed; index++)
        ir_copy_attributes(call, index, old_call, index);
    ir_replace(old_call, call);
}

static void expand_function(struct rewriter *rewriter, LLVMValueRef old_function)
{
    LLVMTypeRef old_type = LLVMGlobalGetValueType(old_function);
    unsigned fixed = LLVMCountParamTypes(old_type);
    AUTO_FREE LLVMTypeRef *types = ir_parameter_types(old_type);
    types[fixed] = rewriter->pointer;
    LLVMTypeRef type = LLVMFunctionType(LLVMGetReturnType(old_type), types, fixed + 1, false);
    LLVMValueRef function = ir_retype_function(rewriter, old_function, type);
    for (unsigned index = RESULT_ATTRIBUTES; index <= fixed; index++)
        ir_copy_attributes(function, index, old_function, index);
    for (unsigned i = 0; i < fixed; i++) {
        ir_take_name(LLVMGetParam(function, i), LLVMGetParam(old_function, i));
        LLVMReplaceAllUsesWith(LLVMGetParam(old_function, i), LLVMGetParam(function, i));
    }
    LLVMSetValueName2(LLVMGetParam(function, fixed), "varargs", strlen("varargs"));
    LLVMDeleteFunction(old_function);
}

static LLVMValueRef expand_va_start(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef buffer = LLVMGetLastParam(ir_current_function(rewriter));
    if (!buffer) {
        ir_reject(rewriter, call, "va_start is used without variadic arguments");
        return NULL;
    }
    // A native compiler cannot inline such a function. Most print messages, and would only add
    // their buffers to the frame of every caller that can fail.
    if (!ir_attribute(ir_current_function(rewriter), FUNCTION_ATTRIBUTES, "alwaysinline"))
        ir_add_attribute(ir_current_function(rewriter), FUNCTION_ATTRIBUTES, "noinline", 0);
    return LLVMBuildStore(rewriter->builder, buffer, LLVMGetOperand(call, 0));
}

static LLVMValueRef expand_va_copy(struct rewriter *rewriter, LLVMValueRef call)
{
    LLVMValueRef next =
        LLVMBuildLoad2(rewriter->builder, rewriter->pointer, LLVMGetOperand(call, 1), "");
    return LLVMBuildStore(rewriter->builder, next, LLVMGetOperand(call, 0));
}

static LLVMValueRef expand_va_arg(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef list = LLVMGetOperand(instruction, 0);
    int64_t alignment = slot_alignment(rewriter, type);
    LLVMValueRef next = LLVMBuildLoad2(rewriter->builder, rewriter->pointer, list, "");
    LLVMValueRef end =
        ir_binary_constant(rewriter, LLVMAdd, ir_to_bits(rewriter, next), alignment - 1);
    LLVMValueRef slot = ir_from_bits(
        rewriter, ir_binary_constant(rewriter, LLVMAnd, end, -alignment), rewriter->pointer);
    int64_t size = (int64_t)LLVMABISizeOfType(rewriter->layout, type);
    LLVMBuildStore(rewriter->builder, ir_offset_address(rewriter, slot, size), list);
    return LLVMBuildLoad2(rewriter->builder, type, slot, "");
}

void expand_var_args(struct rewriter *rewriter)
{
    bool has_va_arg = false; // clang expands most of them itself
    FOR_EACH_FUNCTION (function, rewriter->module) {
        struct buffer buffer = {.rewriter = rewriter};
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (instruction, block) {
                has_va_arg |= LLVMGetInstructionOpcode(instruction) == LLVMVAArg;
                if (ir_is_ordinary_call(instruction))
                    expand_call(&buffer, instruction);
            }
        }
    }
    FOR_EACH_FUNCTION (function, rewriter->module)
        if (!ir_is_reserved(function) && LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
            expand_function(rewriter, function);
    ir_rewrite_intrinsic(rewriter, "llvm.va_start", expand_va_start);
    ir_rewrite_intrinsic(rewriter, "llvm.va_copy", expand_va_copy);
    ir_rewrite_intrinsic(rewriter, "llvm.va_end", ir_delete);
    if (has_va_arg)
        ir_rewrite(rewriter, LLVMVAArg, expand_va_arg);
}
