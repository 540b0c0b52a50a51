#include "simplify/operations/reserved.h"

#include "pexe/llvm/formulas.h"

#include <stdio.h>

bool find_held_shape(LLVMTypeRef type, struct shape *shape)
{
    return type_to_shape(type, shape) && shape_part_count(*shape) > 0;
}

static struct shape held_shape(LLVMTypeRef type)
{
    struct shape shape;
    bool is_held = find_held_shape(type, &shape);
    assert(is_held);
    return shape;
}

// Lanes from `start` on, of one vector and then of the other unless that is null.
static LLVMValueRef take_lanes(struct rewriter *rewriter, LLVMValueRef first, LLVMValueRef second,
                               unsigned start, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(first);
    if (count == lane_count(type))
        return first;
    unsigned available = second ? 2 * lane_count(type) : lane_count(type);
    LLVMValueRef choices[MOST_LANES];
    for (unsigned lane = 0; lane < count; lane++)
        choices[lane] = start + lane < available ? ir_integer(rewriter->i32, start + lane)
                                                 : LLVMGetPoison(rewriter->i32);
    return LLVMBuildShuffleVector(rewriter->builder, first, second ? second : LLVMGetUndef(type),
                                  LLVMConstVector(choices, count), "");
}

LLVMValueRef resize_vector(struct rewriter *rewriter, LLVMValueRef vector, unsigned lanes)
{
    return take_lanes(rewriter, vector, NULL, 0, lanes);
}

LLVMValueRef take_held_part(struct rewriter *rewriter, LLVMValueRef whole, unsigned part)
{
    struct shape shape = held_shape(LLVMTypeOf(whole));
    if (shape.lanes == 0)
        return whole;
    unsigned lanes = shape_slice(shape).lanes;
    return cast(rewriter, LLVMBitCast, take_lanes(rewriter, whole, NULL, part * lanes, lanes),
                shape_to_type(rewriter->context, shape_part(shape)));
}

static LLVMValueRef join_slices(struct rewriter *rewriter, struct shape slice, LLVMValueRef *parts,
                                unsigned count)
{
    if (count == 1)
        return cast(rewriter, LLVMBitCast, *parts, shape_to_type(rewriter->context, slice));
    LLVMValueRef first = join_slices(rewriter, slice, parts, count / 2);
    LLVMValueRef second = join_slices(rewriter, slice, parts + count / 2, count / 2);
    return take_lanes(rewriter, first, second, 0, count * slice.lanes);
}

LLVMValueRef join_held_parts(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *parts)
{
    struct shape shape = held_shape(type);
    LLVMValueRef joined = join_slices(rewriter, shape_slice(shape), parts, shape_part_count(shape));
    return resize_vector(rewriter, joined, lane_count(type));
}

// The steps are built in their own order, which is the one that the translator expects.
static void define_function(struct rewriter *rewriter, const char *name, const struct formula *body)
{
    LLVMTypeRef parameters[MOST_OPERANDS * MOST_PARTS];
    for (term argument = 0; argument < body->argument_count; argument++)
        parameters[argument] = shape_to_type(rewriter->context, shape_of(body, argument));
    LLVMTypeRef result = shape_to_type(rewriter->context, shape_of(body, body->result));
    LLVMValueRef function = LLVMAddFunction(
        rewriter->module, name, LLVMFunctionType(result, parameters, body->argument_count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);

    AUTO_FREE LLVMValueRef *values = allocate(body->steps.count, sizeof *values);
    LLVMGetParams(function, values);
    struct formula_builder builder = {body, rewriter->module,
                                      LLVMCreateBuilderInContext(rewriter->context), values};
    LLVMPositionBuilderAtEnd(builder.builder,
                             LLVMAppendBasicBlockInContext(rewriter->context, function, ""));
    for (term value = 0; value < body->steps.count; value++)
        build_term(&builder, value);
    LLVMBuildRet(builder.builder, values[body->result]);
    LLVMDisposeBuilder(builder.builder);
}

static LLVMValueRef call_for_part(struct rewriter *rewriter, const struct operation *operation,
                                  value_list arguments)
{
    AUTO_FREE char *name = operation_function_name(operation);
    if (!LLVMGetNamedFunction(rewriter->module, name)) {
        struct definition definition;
        operation_define(operation, &definition);
        struct formula body = operation_body(operation, &definition);
        define_function(rewriter, name, &body);
        formula_free(&body);
        formula_free(&definition.formula);
    }
    return ir_call(rewriter, name, shape_to_type(rewriter->context, shape_part(operation->to)),
                   arguments.items, (unsigned)arguments.count);
}

static bool has_operands(const struct definition *definition, const struct operation_call *call)
{
    for (unsigned i = 0; i < definition->operand_count; i++) {
        struct shape shape;
        if (!call->operands[i] || !type_to_shape(LLVMTypeOf(call->operands[i]), &shape) ||
            !shapes_are_equal(shape, shape_of(&definition->formula, definition->operands[i])))
            return false;
    }
    return definition->operand_count == MOST_OPERANDS || !call->operands[definition->operand_count];
}

static bool describe(const struct operation_call *call, struct operation *operation)
{
    *operation = (struct operation){.part = call->word, .number_count = call->number_count};
    snprintf(operation->name, sizeof operation->name, "%s", call->name);
    memcpy(operation->numbers, call->numbers, sizeof operation->numbers);
    LLVMValueRef model = call->operands[strcmp(call->name, "select") == 0 ? 1 : 0];
    if (!model || !type_to_shape(LLVMTypeOf(model), &operation->from) ||
        !type_to_shape(call->type, &operation->to))
        return false;
    struct definition definition;
    bool exists = operation_define(operation, &definition) && has_operands(&definition, call);
    formula_free(&definition.formula);
    return exists;
}

LLVMValueRef call_operation(struct rewriter *rewriter, const struct operation_call *call)
{
    struct operation operation;
    if (!describe(call, &operation))
        return NULL;
    value_list arguments = {0};
    for (unsigned i = 0; i < MOST_OPERANDS && call->operands[i]; i++) {
        unsigned count = shape_part_count(held_shape(LLVMTypeOf(call->operands[i])));
        for (unsigned part = 0; part < count; part++)
            ARRAY_PUSH(arguments, take_held_part(rewriter, call->operands[i], part));
    }
    LLVMValueRef parts[MOST_PARTS] = {0};
    for (unsigned part = 0; part < shape_part_count(operation.to); part++, operation.part++)
        parts[part] = call_for_part(rewriter, &operation, arguments);
    free(arguments.items);
    return join_held_parts(rewriter, call->type, parts);
}
