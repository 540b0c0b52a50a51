#include "pexe/llvm/formulas.h"

#include "pexe/types.h"

#include <string.h>

LLVMOpcode llvm_binary_opcode(enum pexe_binary_operation operation, bool is_float)
{
    static const struct {
        LLVMOpcode integer, floating;
    } opcodes[] = {
        [PEXE_ADD] = {LLVMAdd, LLVMFAdd},   [PEXE_SUB] = {LLVMSub, LLVMFSub},
        [PEXE_MUL] = {LLVMMul, LLVMFMul},   [PEXE_UDIV] = {LLVMUDiv, 0},
        [PEXE_SDIV] = {LLVMSDiv, LLVMFDiv}, [PEXE_UREM] = {LLVMURem, 0},
        [PEXE_SREM] = {LLVMSRem, LLVMFRem}, [PEXE_SHL] = {LLVMShl, 0},
        [PEXE_LSHR] = {LLVMLShr, 0},        [PEXE_ASHR] = {LLVMAShr, 0},
        [PEXE_AND] = {LLVMAnd, 0},          [PEXE_OR] = {LLVMOr, 0},
        [PEXE_XOR] = {LLVMXor, 0},
    };
    return is_float ? opcodes[operation].floating : opcodes[operation].integer;
}

LLVMOpcode llvm_cast_opcode(enum pexe_cast cast)
{
    static const LLVMOpcode opcodes[] = {
        [PEXE_TRUNC] = LLVMTrunc,     [PEXE_ZEXT] = LLVMZExt,       [PEXE_SEXT] = LLVMSExt,
        [PEXE_FPTOUI] = LLVMFPToUI,   [PEXE_FPTOSI] = LLVMFPToSI,   [PEXE_UITOFP] = LLVMUIToFP,
        [PEXE_SITOFP] = LLVMSIToFP,   [PEXE_FPTRUNC] = LLVMFPTrunc, [PEXE_FPEXT] = LLVMFPExt,
        [PEXE_BITCAST] = LLVMBitCast,
    };
    return opcodes[cast];
}

LLVMTypeRef shape_to_type(LLVMContextRef context, struct shape shape)
{
    LLVMTypeRef element = LLVMIntTypeInContext(context, shape_lane_bits(shape));
    if (shape.element == PEXE_FLOAT)
        element = LLVMFloatTypeInContext(context);
    else if (shape.element == PEXE_DOUBLE)
        element = LLVMDoubleTypeInContext(context);
    return shape.lanes ? LLVMVectorType(element, shape.lanes) : element;
}

bool type_to_shape(LLVMTypeRef type, struct shape *shape)
{
    *shape = (struct shape){PEXE_VOID, 0};
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        shape->lanes = LLVMGetVectorSize(type);
        type = LLVMGetElementType(type);
    }
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: shape->element = pexe_integer_type(LLVMGetIntTypeWidth(type)); break;
    case LLVMFloatTypeKind: shape->element = PEXE_FLOAT; break;
    case LLVMDoubleTypeKind: shape->element = PEXE_DOUBLE; break;
    default: break;
    }
    return shape->element != PEXE_VOID && shape->lanes <= MOST_LANES;
}

static LLVMValueRef build_constant(LLVMContextRef context, const struct step *step)
{
    LLVMTypeRef integer = LLVMIntTypeInContext(context, shape_lane_bits(step->shape));
    LLVMValueRef lanes[MOST_LANES];
    lanes[0] = LLVMConstBitCast(LLVMConstInt(integer, step->detail, false),
                                shape_to_type(context, (struct shape){step->shape.element, 0}));
    for (unsigned lane = 1; lane < step->shape.lanes; lane++)
        lanes[lane] = lanes[0];
    return step->shape.lanes ? LLVMConstVector(lanes, step->shape.lanes) : lanes[0];
}

static LLVMValueRef build_choices(const struct formula_builder *builder, const struct step *step)
{
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetModuleContext(builder->module));
    LLVMValueRef lanes[MOST_LANES];
    for (unsigned lane = 0; lane < step->shape.lanes; lane++)
        lanes[lane] =
            LLVMConstInt(i32, builder->formula->choices.items[step->detail + lane], false);
    return LLVMConstVector(lanes, step->shape.lanes);
}

static LLVMValueRef build_square_root(const struct formula_builder *builder, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned id = LLVMLookupIntrinsicID("llvm.sqrt", strlen("llvm.sqrt"));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(builder->module, id, &type, 1);
    return LLVMBuildCall2(builder->builder, LLVMGlobalGetValueType(function), function, &value, 1,
                          "");
}

static LLVMValueRef build_pack(LLVMBuilderRef builder, LLVMValueRef booleans, LLVMTypeRef i32)
{
    LLVMTypeRef bits =
        LLVMIntTypeInContext(LLVMGetTypeContext(i32), LLVMGetVectorSize(LLVMTypeOf(booleans)));
    return LLVMBuildZExtOrBitCast(builder, LLVMBuildBitCast(builder, booleans, bits, ""), i32, "");
}

static LLVMValueRef build_step(const struct formula_builder *builder, const struct step *step,
                               LLVMValueRef *operands)
{
    LLVMBuilderRef ir = builder->builder;
    LLVMContextRef context = LLVMGetModuleContext(builder->module);
    LLVMTypeRef type = shape_to_type(context, step->shape);
    unsigned detail = (unsigned)step->detail;
    switch (step->kind) {
    case STEP_CONSTANT: return build_constant(context, step);
    case STEP_UNDEFINED: return LLVMGetUndef(type);
    case STEP_BINARY:
        return LLVMBuildBinOp(ir, llvm_binary_opcode(detail, shape_is_float(step->shape)),
                              operands[0], operands[1], "");
    case STEP_CAST: return LLVMBuildCast(ir, llvm_cast_opcode(detail), operands[0], type, "");
    case STEP_COMPARE:
        return detail <= PEXE_LAST_FLOAT_PREDICATE
                   ? LLVMBuildFCmp(ir, detail, operands[0], operands[1], "")
                   : LLVMBuildICmp(ir, detail, operands[0], operands[1], "");
    case STEP_SELECT: return LLVMBuildSelect(ir, operands[0], operands[1], operands[2], "");
    case STEP_EXTRACT: return LLVMBuildExtractElement(ir, operands[0], operands[1], "");
    case STEP_INSERT: return LLVMBuildInsertElement(ir, operands[0], operands[1], operands[2], "");
    case STEP_SQUARE_ROOT: return build_square_root(builder, operands[0]);
    case STEP_SHUFFLE:
        return LLVMBuildShuffleVector(ir, operands[0], operands[1], build_choices(builder, step),
                                      "");
    case STEP_PACK: return build_pack(ir, operands[0], type);
    case STEP_ARGUMENT: break;
    }
    abort();
}

LLVMValueRef build_term(const struct formula_builder *builder, term value)
{
    if (!builder->values[value]) {
        const struct step *step = &builder->formula->steps.items[value];
        LLVMValueRef operands[COUNT_OF(step->operands)] = {0};
        for (unsigned i = 0; i < step->operand_count; i++)
            operands[i] = build_term(builder, step->operands[i]);
        builder->values[value] = build_step(builder, step, operands);
    }
    return builder->values[value];
}
