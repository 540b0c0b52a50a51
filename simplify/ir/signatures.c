// LLVM cannot change the type of a function or a call, so each is replaced by a new one. A value
// that may not cross a call as it is gets packed before the call (widened, or stored in a stack
// slot), and unpacked on entry; a result goes the other way. The bodies go on using the old types,
// and another pass removes those.
#include "simplify/ir/signatures.h"
#include "simplify/ir/attributes.h"

LLVMTypeRef *ir_parameter_types(LLVMTypeRef function_type)
{
    LLVMTypeRef *types = allocate(LLVMCountParamTypes(function_type) + 1, sizeof *types);
    LLVMGetParamTypes(function_type, types);
    return types;
}

LLVMValueRef ir_retype_function(struct rewriter *rewriter, LLVMValueRef function, LLVMTypeRef type)
{
    LLVMValueRef copy = LLVMAddFunction(rewriter->module, "", type);
    ir_take_name(copy, function);
    LLVMSetLinkage(copy, LLVMGetLinkage(function));
    LLVMSetUnnamedAddress(copy, LLVMGetUnnamedAddress(function));
    LLVMSetFunctionCallConv(copy, LLVMGetFunctionCallConv(function));
    ir_copy_attributes(copy, FUNCTION_ATTRIBUTES, function, FUNCTION_ATTRIBUTES);
    if (LLVMHasPersonalityFn(function))
        LLVMSetPersonalityFn(copy, LLVMGetPersonalityFn(function));

    ir_copy_metadata(copy, function);
    ir_move_blocks(copy, function);
    LLVMReplaceAllUsesWith(function, copy);
    return copy;
}

LLVMValueRef ir_retype_call(struct rewriter *rewriter, LLVMValueRef call, LLVMTypeRef type,
                            LLVMValueRef *arguments)
{
    unsigned count = LLVMCountParamTypes(type);
    if (LLVMIsFunctionVarArg(type))
        count += LLVMGetNumArgOperands(call) - LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMValueRef copy = LLVMIsAInvokeInst(call)
                            ? LLVMBuildInvoke2(rewriter->builder, type, callee, arguments, count,
                                               LLVMGetNormalDest(call), LLVMGetUnwindDest(call), "")
                            : LLVMBuildCall2(rewriter->builder, type, callee, arguments, count, "");
    LLVMSetInstructionCallConv(copy, LLVMGetInstructionCallConv(call));
    ir_copy_attributes(copy, FUNCTION_ATTRIBUTES, call, FUNCTION_ATTRIBUTES);
    return copy;
}

LLVMTypeRef ir_byval_type(LLVMValueRef call, unsigned number)
{
    LLVMAttributeRef byval = ir_attribute(call, PARAMETER_ATTRIBUTES(number), "byval");
    return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

LLVMValueRef ir_copy_byval(struct rewriter *rewriter, LLVMValueRef call, unsigned number,
                           LLVMValueRef address)
{
    LLVMTypeRef type = ir_byval_type(call, number);
    LLVMAttributeRef align = ir_attribute(call, PARAMETER_ATTRIBUTES(number), "align");
    if (!address)
        address =
            ir_stack_slot(rewriter, type, align ? (unsigned)LLVMGetEnumAttributeValue(align) : 1);
    LLVMValueRef size =
        LLVMConstInt(rewriter->i32, LLVMABISizeOfType(rewriter->layout, type), false);
    LLVMBuildMemCpy(rewriter->builder, address, 1, LLVMGetOperand(call, number), 1, size);
    return address;
}

// One function type, before and after the rule.
struct conversion {
    struct rewriter *rewriter;
    passing_rule *rule;
    LLVMTypeRef type; // the new one
    LLVMTypeRef old_result;
    unsigned shift; // 1 if the result goes through memory, by a new first parameter
};

static LLVMTypeRef passed_as(const struct conversion *conversion, LLVMTypeRef type)
{
    return conversion->rule(conversion->rewriter, type);
}

// Works out the new type, and returns whether it differs.
static bool plan(struct conversion *conversion, LLVMTypeRef old_type)
{
    struct rewriter *rewriter = conversion->rewriter;
    conversion->old_result = LLVMGetReturnType(old_type);
    LLVMTypeRef result = passed_as(conversion, conversion->old_result);
    conversion->shift = result ? 0 : 1;
    AUTO_FREE LLVMTypeRef *parameters = ir_parameter_types(old_type);
    unsigned count = LLVMCountParamTypes(old_type);
    for (unsigned i = count; i > 0; i--) { // backwards, since they may move up by one
        LLVMTypeRef type = passed_as(conversion, parameters[i - 1]);
        parameters[i - 1 + conversion->shift] = type ? type : rewriter->pointer;
    }
    if (!result)
        parameters[0] = rewriter->pointer;
    conversion->type = LLVMFunctionType(result ? result : rewriter->void_type, parameters,
                                        count + conversion->shift, LLVMIsFunctionVarArg(old_type));
    return conversion->type != old_type;
}

// The attributes of `holder` at `index` say how a narrow integer is extended.
static LLVMValueRef pack(const struct conversion *conversion, LLVMValueRef value,
                         LLVMValueRef holder, unsigned index)
{
    struct rewriter *rewriter = conversion->rewriter;
    LLVMTypeRef type = passed_as(conversion, LLVMTypeOf(value));
    if (type == LLVMTypeOf(value))
        return value;
    if (type && is_vector(LLVMTypeOf(value)))
        return cast(rewriter, LLVMBitCast, value, type);
    if (type)
        return resize_as(rewriter, ir_to_bits(rewriter, value), type,
                         ir_attribute(holder, index, "signext"));
    LLVMValueRef slot = ir_stack_slot(rewriter, LLVMTypeOf(value), 1);
    LLVMBuildStore(rewriter->builder, value, slot);
    return slot;
}

static LLVMValueRef unpack(const struct conversion *conversion, LLVMValueRef value,
                           LLVMTypeRef type)
{
    struct rewriter *rewriter = conversion->rewriter;
    if (type == LLVMTypeOf(value))
        return value;
    if (!passed_as(conversion, type))
        return LLVMBuildLoad2(rewriter->builder, type, value, "");
    return is_vector(type) ? cast(rewriter, LLVMBitCast, value, type)
                           : ir_reinterpret(rewriter, value, type);
}

static void convert_parameter_attributes(const struct conversion *conversion, LLVMValueRef to,
                                         LLVMValueRef from, unsigned number, LLVMTypeRef type)
{
    unsigned index = PARAMETER_ATTRIBUTES(number + conversion->shift);
    if (passed_as(conversion, type) == type)
        ir_copy_attributes(to, index, from, PARAMETER_ATTRIBUTES(number));
    else if (!passed_as(conversion, type))
        ir_add_type_attribute(to, index, "byval", type);
}

static void convert_result_attributes(const struct conversion *conversion, LLVMValueRef to,
                                      LLVMValueRef from)
{
    if (conversion->shift)
        ir_add_type_attribute(to, PARAMETER_ATTRIBUTES(0), "sret", conversion->old_result);
    else if (LLVMGetReturnType(conversion->type) == conversion->old_result)
        ir_copy_attributes(to, RESULT_ATTRIBUTES, from, RESULT_ATTRIBUTES);
}

static void convert_returns(const struct conversion *conversion, LLVMValueRef function,
                            LLVMValueRef old_function)
{
    LLVMBuilderRef builder = conversion->rewriter->builder;
    FOR_EACH_BLOCK (block, function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(end))
            continue;
        LLVMPositionBuilderBefore(builder, end);
        LLVMValueRef value = LLVMGetOperand(end, 0);
        if (conversion->shift) {
            LLVMBuildStore(builder, value, LLVMGetParam(function, 0));
            ir_replace(end, LLVMBuildRetVoid(builder));
        } else {
            LLVMSetOperand(end, 0, pack(conversion, value, old_function, RESULT_ATTRIBUTES));
        }
    }
}

static void convert_function(const struct conversion *conversion, LLVMValueRef old_function)
{
    LLVMValueRef function =
        ir_retype_function(conversion->rewriter, old_function, conversion->type);
    bool has_body = LLVMGetFirstBasicBlock(function);
    if (has_body)
        ir_position_at_entry(conversion->rewriter, function);
    for (unsigned i = 0; i < LLVMCountParams(old_function); i++) {
        LLVMValueRef old = LLVMGetParam(old_function, i);
        LLVMValueRef parameter = LLVMGetParam(function, i + conversion->shift);
        convert_parameter_attributes(conversion, function, old_function, i, LLVMTypeOf(old));
        ir_take_name(parameter, old);
        if (has_body)
            LLVMReplaceAllUsesWith(old, unpack(conversion, parameter, LLVMTypeOf(old)));
    }
    convert_result_attributes(conversion, function, old_function);
    if (LLVMGetReturnType(conversion->type) != conversion->old_result)
        convert_returns(conversion, function, old_function);
    LLVMDeleteFunction(old_function);
}

static void convert_call(const struct conversion *conversion, LLVMValueRef old_call)
{
    struct rewriter *rewriter = conversion->rewriter;
    if (LLVMIsAInvokeInst(old_call) &&
        LLVMGetReturnType(conversion->type) != conversion->old_result) {
        ir_reject(rewriter, old_call, "invokes must be lowered before this pass");
        return;
    }
    LLVMPositionBuilderBefore(rewriter->builder, old_call);
    unsigned count = LLVMGetNumArgOperands(old_call);
    AUTO_FREE LLVMValueRef *arguments = allocate(count + 1, sizeof *arguments);
    if (conversion->shift)
        arguments[0] = ir_stack_slot(rewriter, conversion->old_result, 1);
    for (unsigned i = 0; i < count; i++)
        arguments[i + conversion->shift] =
            pack(conversion, LLVMGetOperand(old_call, i), old_call, PARAMETER_ATTRIBUTES(i));

    LLVMValueRef call = ir_retype_call(rewriter, old_call, conversion->type, arguments);
    bool uses_frame = conversion->shift > 0; // then it cannot be a tail call
    for (unsigned i = 0; i < count; i++) {
        convert_parameter_attributes(conversion, call, old_call, i, operand_type(old_call, i));
        uses_frame |= !passed_as(conversion, operand_type(old_call, i));
    }
    if (LLVMIsACallInst(call))
        LLVMSetTailCall(call, LLVMIsTailCall(old_call) && !uses_frame);
    convert_result_attributes(conversion, call, old_call);
    LLVMValueRef result = conversion->shift ? arguments[0] : call;
    ir_replace(old_call, unpack(conversion, result, conversion->old_result));
}

void ir_rewrite_signatures(struct rewriter *rewriter, passing_rule *rule)
{
    struct conversion conversion = {.rewriter = rewriter, .rule = rule};
    // Calls go first, while they can still see the attributes of their callees.
    FOR_EACH_BODY (function, rewriter)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (call, block)
                if (ir_is_ordinary_call(call) && plan(&conversion, LLVMGetCalledFunctionType(call)))
                    convert_call(&conversion, call);
    FOR_EACH_FUNCTION (function, rewriter->module)
        if (!ir_is_reserved(function) && plan(&conversion, LLVMGlobalGetValueType(function)))
            convert_function(&conversion, function);
}

bool ir_has_address_taken(LLVMValueRef function)
{
    FOR_EACH_USE (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!ir_is_call(user) || LLVMGetOperandUse(user, ir_operand_count(user) - 1) != use)
            return true;
    }
    return false;
}

void ir_rewrite_signature(struct rewriter *rewriter, LLVMValueRef function, passing_rule *rule)
{
    struct conversion conversion = {.rewriter = rewriter, .rule = rule};
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    if (!plan(&conversion, type) || ir_has_address_taken(function))
        return;
    FOR_EACH_USE (use, function)
        if (LLVMGetCalledFunctionType(LLVMGetUser(use)) != type)
            return;
    // A new call joins the list of uses at its head, where this loop has been.
    FOR_EACH_USE (use, function)
        convert_call(&conversion, LLVMGetUser(use));
    convert_function(&conversion, function);
}
