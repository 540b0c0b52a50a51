// The constants that a pexe cannot hold: expressions, vectors and poison.
#include "base/pointer_map.h"
#include "simplify/data/data.h"

typedef bool constant_filter(LLVMValueRef value);

// Given constant operands, LLVM's builder would return the very constant expression that we are
// trying to replace. So it is given a freeze of the first operand, which is then taken out again.
static LLVMValueRef disguise(struct rewriter *rewriter, LLVMValueRef constant)
{
    return LLVMBuildFreeze(rewriter->builder, constant, "");
}

static LLVMValueRef unmask(LLVMValueRef instruction)
{
    LLVMValueRef freeze = LLVMGetOperand(instruction, 0);
    LLVMSetOperand(instruction, 0, LLVMGetOperand(freeze, 0));
    LLVMInstructionEraseFromParent(freeze);
    return instruction;
}

static LLVMValueRef build_expression(struct rewriter *rewriter, LLVMValueRef expression)
{
    LLVMBuilderRef builder = rewriter->builder;
    LLVMOpcode opcode = LLVMGetConstOpcode(expression);
    if (opcode == LLVMShuffleVector)
        return NULL; // the C API cannot read its mask, so it stays for the finalizer to refuse
    unsigned count = ir_operand_count(expression);
#if LLVM_VERSION_MAJOR >= 22
    if (opcode == LLVMPtrToAddr)
        opcode = LLVMPtrToInt;
#endif
    AUTO_FREE LLVMValueRef *operands = ir_operands(expression);
    LLVMValueRef first = disguise(rewriter, operands[0]);
    if (ir_is_cast(opcode))
        return unmask(cast(rewriter, opcode, first, LLVMTypeOf(expression)));
    if (ir_is_binary(opcode))
        return unmask(binary(rewriter, opcode, first, operands[1]));
    if (opcode == LLVMExtractElement)
        return unmask(LLVMBuildExtractElement(builder, first, operands[1], ""));
    if (opcode == LLVMInsertElement)
        return unmask(LLVMBuildInsertElement(builder, first, operands[1], operands[2], ""));
    return unmask(LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(expression), first,
                                operands + 1, count - 1, ""));
}

static void expand_operands(struct rewriter *rewriter, LLVMValueRef user, constant_filter *filter);

// Builds a vector, struct or array one element at a time.
static LLVMValueRef build_elements(struct rewriter *rewriter, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMValueRef freeze = disguise(rewriter, LLVMGetUndef(type));
    LLVMValueRef whole = freeze;
    unsigned count = is_vector(type) ? lane_count(type) : ir_field_count(type);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef element = LLVMGetAggregateElement(constant, i);
        whole = is_vector(type) ? ir_set_lane(rewriter, whole, i, element)
                                : LLVMBuildInsertValue(rewriter->builder, whole, element, i, "");
    }
    ir_replace(freeze, LLVMGetUndef(type));
    return whole;
}

static LLVMValueRef materialize(struct rewriter *rewriter, LLVMValueRef constant,
                                constant_filter *filter)
{
    bool is_expression = LLVMIsAConstantExpr(constant);
    LLVMValueRef value =
        is_expression ? build_expression(rewriter, constant) : build_elements(rewriter, constant);
    if (!value)
        return constant;
    // The elements form a chain through their first operands.
    for (LLVMValueRef link = value, previous; LLVMIsAInstruction(link); link = previous) {
        previous = LLVMGetOperand(link, 0);
        expand_operands(rewriter, link, filter);
    }
    return value;
}

static void expand_operands(struct rewriter *rewriter, LLVMValueRef user, constant_filter *filter)
{
    for (unsigned index = 0; index < ir_operand_count(user); index++) {
        LLVMValueRef operand = LLVMGetOperand(user, index);
        if (!LLVMIsConstant(operand) || LLVMIsAGlobalValue(operand) || !filter(operand))
            continue;
        ir_position_for_operand(rewriter, user, index);
        ir_set_operand(user, index, materialize(rewriter, operand, filter));
    }
}

static void expand_constants(struct rewriter *rewriter, constant_filter *filter)
{
    FOR_EACH_BODY (function, rewriter)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (!LLVMIsALandingPadInst(instruction)) // its clauses must stay constant
                    expand_operands(rewriter, instruction, filter);
}

static bool any_operand(LLVMValueRef constant, constant_filter *filter)
{
    if (LLVMIsAGlobalValue(constant) || LLVMIsABlockAddress(constant))
        return false;
    for (unsigned i = 0; i < ir_operand_count(constant); i++)
        if (filter(LLVMGetOperand(constant, i)))
            return true;
    return false;
}

static bool holds_expression(LLVMValueRef constant)
{
    return LLVMIsAConstantExpr(constant) || any_operand(constant, holds_expression);
}

void expand_constant_expr(struct rewriter *rewriter)
{
    expand_constants(rewriter, holds_expression);
}

static bool holds_thread_local(LLVMValueRef constant)
{
    return (LLVMIsAGlobalVariable(constant) && LLVMIsThreadLocal(constant)) ||
           any_operand(constant, holds_thread_local);
}

static bool is_in_a_constant(LLVMValueRef variable)
{
    FOR_EACH_USE (use, variable)
        if (!LLVMIsAInstruction(LLVMGetUser(use)))
            return true;
    return false;
}

void expand_tls_constant_expr(struct rewriter *rewriter)
{
    bool has_work = false;
    FOR_EACH_GLOBAL (variable, rewriter->module)
        has_work |= LLVMIsThreadLocal(variable) && is_in_a_constant(variable);
    if (!has_work)
        return;
    if (LLVMGetFirstGlobalAlias(rewriter->module))
        resolve_aliases(rewriter); // one may stand for a thread-local
    expand_constants(rewriter, holds_thread_local);
}

// Computes each constant vector of a function once, on entry.
static void hoist_vectors(struct rewriter *rewriter, LLVMValueRef function,
                          LLVMValueRef (*make)(struct rewriter *, LLVMValueRef))
{
    struct pointer_map made = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (unsigned index = 0; index < ir_operand_count(user); index++) {
                LLVMValueRef vector = LLVMGetOperand(user, index);
                if (!is_vector(LLVMTypeOf(vector)) || !LLVMIsConstant(vector) ||
                    LLVMIsUndef(vector) || LLVMIsAConstantExpr(vector))
                    continue;
                if (!pointer_map_get(&made, vector)) {
                    ir_position_at_entry(rewriter, function);
                    pointer_map_set(&made, vector, make(rewriter, vector));
                }
                LLVMSetOperand(user, index, pointer_map_get(&made, vector));
            }
        }
    }
    free(made.entries);
}

// The translator folds these lanes back into a constant, which it cannot do with a load.
void expand_constant_vectors(struct rewriter *rewriter)
{
    expand_constant_expr(rewriter);
    FOR_EACH_BODY (function, rewriter)
        hoist_vectors(rewriter, function, build_elements);
}

static LLVMValueRef load_from_global(struct rewriter *rewriter, LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    if (ir_lane_bits(type) % 8) // such lanes have no addresses
        return build_elements(rewriter, vector);
    LLVMValueRef global = ir_add_constant(rewriter, vector, "vector");
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    LLVMValueRef load = LLVMBuildLoad2(rewriter->builder, type, global, "");
    LLVMSetAlignment(load, LLVMABIAlignmentOfType(rewriter->layout, lane_type(type)));
    return load;
}

void globalize_constant_vectors(struct rewriter *rewriter)
{
    FOR_EACH_FUNCTION (function, rewriter->module)
        hoist_vectors(rewriter, function, load_from_global);
}

// Every operation has one result in a pexe, so only a constant can still be indefinite.
static LLVMValueRef thaw(struct rewriter *rewriter, LLVMValueRef freeze)
{
    (void)rewriter;
    LLVMValueRef operand = LLVMGetOperand(freeze, 0);
    return LLVMIsUndef(operand) ? LLVMConstNull(LLVMTypeOf(operand)) : operand;
}

void remove_freeze(struct rewriter *rewriter)
{
    ir_rewrite(rewriter, LLVMFreeze, thaw);
}

static LLVMValueRef replace_poison(struct rewriter *rewriter, LLVMValueRef user)
{
    (void)rewriter;
    for (unsigned index = 0; index < ir_operand_count(user); index++)
        if (LLVMIsPoison(LLVMGetOperand(user, index)))
            LLVMSetOperand(user, index, LLVMGetUndef(operand_type(user, index)));
    return NULL;
}

void remove_poison(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, replace_poison);
}
