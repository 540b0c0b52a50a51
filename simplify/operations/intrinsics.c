// Finds the expansion of each intrinsic that the ABI lacks, and applies it to a vector as a whole
// or lane by lane. The intrinsics that only give hints, or ask about the machine, are at the end.
#include "simplify/operations/intrinsics.h"
#include "simplify/operations/operations.h"
#include "simplify/operations/reserved.h"

static LLVMValueRef expand_identity(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    (void)rewriter;
    return call->arguments[0];
}

// The variant is the opcode.
static LLVMValueRef expand_binary(struct rewriter *rewriter, const struct intrinsic_call *call)
{
    return binary(rewriter, (LLVMOpcode)call->variant, call->arguments[0], call->arguments[1]);
}

enum method {
    WHOLE,    // the expansion takes vectors
    BY_LANES, // it takes scalars, and no float narrower than float
    REDUCTION // it combines two lanes
};

static const struct intrinsic {
    const char *name;
    expansion *expand;
    enum method method;
    int variant; // tells apart the intrinsics that share an expansion
} intrinsics[] = {
    {"llvm.abs", expand_abs, WHOLE, 0},
    {"llvm.smax", expand_extreme, WHOLE, LLVMIntSGT},
    {"llvm.smin", expand_extreme, WHOLE, LLVMIntSLT},
    {"llvm.umax", expand_extreme, WHOLE, LLVMIntUGT},
    {"llvm.umin", expand_extreme, WHOLE, LLVMIntULT},
    {"llvm.scmp", expand_three_way_compare, WHOLE, LLVMIntSLT},
    {"llvm.ucmp", expand_three_way_compare, WHOLE, LLVMIntULT},
    {"llvm.fshl", expand_funnel_shift, WHOLE, LLVMShl},
    {"llvm.fshr", expand_funnel_shift, WHOLE, LLVMLShr},
    {"llvm.sadd.sat", expand_saturating, WHOLE, LLVMAdd},
    {"llvm.ssub.sat", expand_saturating, WHOLE, LLVMSub},
    {"llvm.uadd.sat", expand_saturating, WHOLE, LLVMAdd},
    {"llvm.usub.sat", expand_saturating, WHOLE, LLVMSub},
    {"llvm.sshl.sat", expand_saturating_shift, WHOLE, LLVMAShr},
    {"llvm.ushl.sat", expand_saturating_shift, WHOLE, LLVMLShr},
    {"llvm.bswap", expand_bswap, BY_LANES, 0},
    {"llvm.bitreverse", expand_bitreverse, BY_LANES, 0},
    {"llvm.ctpop", expand_ctpop, BY_LANES, 0},
    {"llvm.ctlz", expand_ctlz, BY_LANES, 0},
    {"llvm.cttz", expand_cttz, BY_LANES, 0},
    {"llvm.clmul", expand_clmul, WHOLE, 0},
    {"llvm.ptrmask", expand_ptrmask, WHOLE, 0},

    {"llvm.fabs", expand_fabs, WHOLE, 0},
    {"llvm.sqrt", expand_sqrt, BY_LANES, 0},
    {"llvm.copysign", expand_copysign, WHOLE, 0},
    {"llvm.fmuladd", expand_fmuladd, WHOLE, 0},
    {"llvm.minnum", expand_minnum, WHOLE, LLVMRealOLT},
    {"llvm.maxnum", expand_minnum, WHOLE, LLVMRealOGT},
    {"llvm.minimum", expand_minimum, WHOLE, LLVMRealOLT},
    {"llvm.maximum", expand_minimum, WHOLE, LLVMRealOGT},
    {"llvm.minimumnum", expand_minimumnum, WHOLE, LLVMRealOLT},
    {"llvm.maximumnum", expand_minimumnum, WHOLE, LLVMRealOGT},
    {"llvm.floor", expand_rounding, BY_LANES, ROUND_DOWN},
    {"llvm.ceil", expand_rounding, BY_LANES, ROUND_UP},
    {"llvm.trunc", expand_rounding, BY_LANES, ROUND_TOWARD_ZERO},
    {"llvm.round", expand_rounding, BY_LANES, ROUND_HALF_AWAY},
    {"llvm.roundeven", expand_rounding, BY_LANES, ROUND_TO_EVEN},
    {"llvm.rint", expand_rounding, BY_LANES, ROUND_TO_EVEN},
    {"llvm.nearbyint", expand_rounding, BY_LANES, ROUND_TO_EVEN},
    {"llvm.lround", expand_rounding_to_integer, BY_LANES, ROUND_HALF_AWAY},
    {"llvm.llround", expand_rounding_to_integer, BY_LANES, ROUND_HALF_AWAY},
    {"llvm.lrint", expand_rounding_to_integer, BY_LANES, ROUND_TO_EVEN},
    {"llvm.llrint", expand_rounding_to_integer, BY_LANES, ROUND_TO_EVEN},
    {"llvm.fma", expand_fma, BY_LANES, 0},
    {"llvm.is.fpclass", expand_is_fpclass, WHOLE, 0},
    {"llvm.fptosi.sat", expand_saturating_conversion, BY_LANES, LLVMFPToSI},
    {"llvm.fptoui.sat", expand_saturating_conversion, BY_LANES, LLVMFPToUI},
    {"llvm.powi", expand_powi, BY_LANES, 0},
    {"llvm.frexp", expand_pair_call, WHOLE, 0},
    {"llvm.modf", expand_pair_call, WHOLE, 0},
    {"llvm.sincos", expand_pair_call, WHOLE, 1},
    {"llvm.convert.from.fp16", expand_from_fp16, WHOLE, 0},
    {"llvm.convert.to.fp16", expand_to_fp16, WHOLE, 0},
    {"llvm.canonicalize", expand_identity, WHOLE, 0},
    {"llvm.arithmetic.fence", expand_identity, WHOLE, 0},

    {"llvm.vector.reduce.add", expand_binary, REDUCTION, LLVMAdd},
    {"llvm.vector.reduce.mul", expand_binary, REDUCTION, LLVMMul},
    {"llvm.vector.reduce.and", expand_binary, REDUCTION, LLVMAnd},
    {"llvm.vector.reduce.or", expand_binary, REDUCTION, LLVMOr},
    {"llvm.vector.reduce.xor", expand_binary, REDUCTION, LLVMXor},
    {"llvm.vector.reduce.fadd", expand_binary, REDUCTION, LLVMFAdd},
    {"llvm.vector.reduce.fmul", expand_binary, REDUCTION, LLVMFMul},
    {"llvm.vector.reduce.smax", expand_extreme, REDUCTION, LLVMIntSGT},
    {"llvm.vector.reduce.smin", expand_extreme, REDUCTION, LLVMIntSLT},
    {"llvm.vector.reduce.umax", expand_extreme, REDUCTION, LLVMIntUGT},
    {"llvm.vector.reduce.umin", expand_extreme, REDUCTION, LLVMIntULT},
    {"llvm.vector.reduce.fmin", expand_minnum, REDUCTION, LLVMRealOLT},
    {"llvm.vector.reduce.fmax", expand_minnum, REDUCTION, LLVMRealOGT},
    {"llvm.vector.reduce.fminimum", expand_minimum, REDUCTION, LLVMRealOLT},
    {"llvm.vector.reduce.fmaximum", expand_minimum, REDUCTION, LLVMRealOGT},
};

static const struct intrinsic *find_intrinsic(LLVMValueRef function)
{
    static const struct intrinsic in_library = {"", expand_library_call, BY_LANES, 0};
    if (!LLVMGetIntrinsicID(function))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (ir_is_intrinsic(function, intrinsics[i].name))
            return &intrinsics[i];
    return is_in_math_library(function) ? &in_library : NULL;
}

static LLVMValueRef expand_by_lanes(struct rewriter *rewriter, const struct intrinsic *intrinsic,
                                    const struct intrinsic_call *call)
{
    LLVMTypeRef type = lane_type(call->type);
    struct intrinsic_call scalar = *call;
    scalar.type = is_short_float(type) ? rewriter->double_type : type;
    LLVMValueRef result = LLVMGetUndef(call->type);
    for (unsigned lane = 0; lane < lane_count(call->type); lane++) {
        for (unsigned i = 0; i < call->argument_count; i++) {
            scalar.arguments[i] = ir_get_lane(rewriter, call->arguments[i], lane);
            if (is_short_float(LLVMTypeOf(scalar.arguments[i])))
                scalar.arguments[i] =
                    resize_float(rewriter, scalar.arguments[i], rewriter->double_type);
        }
        LLVMValueRef value = intrinsic->expand(rewriter, &scalar);
        result = ir_set_lane(rewriter, result, lane,
                             is_short_float(type) ? resize_float(rewriter, value, type) : value);
    }
    return result;
}

// The lanes are combined in order, after the starting value if there is one.
static LLVMValueRef expand_reduction(struct rewriter *rewriter, const struct intrinsic *intrinsic,
                                     const struct intrinsic_call *call)
{
    LLVMValueRef vector = call->arguments[call->argument_count - 1];
    struct intrinsic_call step = *call;
    step.arguments[0] = ir_get_lane(rewriter, call->arguments[0], 0);
    unsigned first_lane = call->argument_count == 1 ? 1 : 0;
    for (unsigned lane = first_lane; lane < lane_count(LLVMTypeOf(vector)); lane++) {
        step.arguments[1] = ir_get_lane(rewriter, vector, lane);
        step.arguments[0] = intrinsic->expand(rewriter, &step);
    }
    return step.arguments[0];
}

static bool is_wide_float(LLVMTypeRef type)
{
    return !is_integer(lane_type(type)) && ir_lane_bits(type) > 64;
}

// Returns null unless a reserved operation computes the intrinsic on all of a vector at once.
static LLVMValueRef expand_as_operation(struct rewriter *rewriter,
                                        const struct intrinsic *intrinsic,
                                        const struct intrinsic_call *call)
{
    static const struct {
        const char *intrinsic, *operation;
    } operations[] = {
        {"llvm.sadd.sat", "add_saturated_signed"},
        {"llvm.ssub.sat", "sub_saturated_signed"},
        {"llvm.uadd.sat", "add_saturated_unsigned"},
        {"llvm.usub.sat", "sub_saturated_unsigned"},
        {"llvm.ctpop", "count_ones"},
        {"llvm.sqrt", "sqrt"},
        {"llvm.fma", "fma"},
        {"llvm.fptosi.sat", "fptosi"},
        {"llvm.fptoui.sat", "fptoui"},
        {"llvm.vector.reduce.add", "reduce_add"},
        {"llvm.vector.reduce.smax", "reduce_smax"},
        {"llvm.vector.reduce.smin", "reduce_smin"},
        {"llvm.vector.reduce.umax", "reduce_umax"},
        {"llvm.vector.reduce.umin", "reduce_umin"},
    };
    if (intrinsic->expand == expand_rounding)
        return expand_rounding(rewriter, call);
    if (intrinsic->expand == expand_bswap && is_vector(call->type))
        return shuffle_bytes_of_lanes(rewriter, call->arguments[0]);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (strcmp(intrinsic->name, operations[i].intrinsic) == 0) {
            struct operation_call operation = {.name = operations[i].operation, .type = call->type};
            memcpy(operation.operands, call->arguments, sizeof call->arguments);
            if (is_integer(call->type) && ir_lane_bits(call->type) < 32)
                operation.type = rewriter->i32; // no function returns less
            LLVMValueRef result = call_operation(rewriter, &operation);
            return result ? LLVMBuildTruncOrBitCast(rewriter->builder, result, call->type, "")
                          : NULL;
        }
    }
    return NULL;
}

static LLVMValueRef expand_call(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    const struct intrinsic *intrinsic = find_intrinsic(callee);
    struct intrinsic_call call = {.callee = callee,
                                  .type = LLVMTypeOf(instruction),
                                  .argument_count = LLVMGetNumArgOperands(instruction),
                                  .variant = intrinsic->variant};
    assert(call.argument_count <= COUNT_OF(call.arguments));
    for (unsigned i = 0; i < call.argument_count; i++)
        call.arguments[i] = LLVMGetOperand(instruction, i);
    if (is_wide_float(LLVMTypeOf(call.arguments[0]))) {
        ir_reject(rewriter, instruction, "%s is on a type that the ABI lacks", ir_name(callee));
        return NULL;
    }
    LLVMValueRef result = expand_as_operation(rewriter, intrinsic, &call);
    if (result)
        return result;
    switch (intrinsic->method) {
    case BY_LANES: return expand_by_lanes(rewriter, intrinsic, &call);
    case REDUCTION: return expand_reduction(rewriter, intrinsic, &call);
    default: return intrinsic->expand(rewriter, &call);
    }
}

// The SDK's headers call llvm.pnacl.NAME.TYPE for the reserved operations that LLVM has no word
// for.
#define NAMED_OPERATION "llvm.pnacl."

static LLVMValueRef expand_named_operation(struct rewriter *rewriter, LLVMValueRef instruction)
{
    const char *callee = ir_name(LLVMGetCalledValue(instruction));
    const char *start = callee + strlen(NAMED_OPERATION);
    AUTO_FREE char *name = allocate_text("%.*s", (int)strcspn(start, "."), start);
    struct operation_call call = {.name = name, .type = LLVMTypeOf(instruction)};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction) && i < MOST_OPERANDS; i++)
        call.operands[i] = LLVMGetOperand(instruction, i);
    LLVMValueRef result = call_operation(rewriter, &call);
    if (!result)
        ir_reject(rewriter, instruction, "%s is no reserved operation on these types", callee);
    return result;
}

static LLVMValueRef expand_prefetch(struct rewriter *rewriter, LLVMValueRef instruction)
{
    struct operation_call call = {
        .name = "prefetch",
        .type = rewriter->i32,
        .operands = {ir_to_bits(rewriter, LLVMGetOperand(instruction, 0))}};
    for (unsigned i = 1; i <= 2; i++)
        call.numbers[call.number_count++] =
            (uint8_t)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, i));
    call_operation(rewriter, &call);
    return instruction;
}

// An expansion calls only intrinsics that the ABI has, so one round is enough.
void expand_intrinsics(struct rewriter *rewriter)
{
    ir_rewrite_intrinsic(rewriter, "llvm.prefetch", expand_prefetch);
    FOR_EACH_FUNCTION (function, rewriter->module) {
        if (strncmp(ir_name(function), NAMED_OPERATION, strlen(NAMED_OPERATION)) == 0)
            ir_rewrite_calls_to(rewriter, function, expand_named_operation);
        else if (find_intrinsic(function))
            ir_rewrite_calls_to(rewriter, function, expand_call);
        else
            continue;
        if (!LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    }
}

static void rewrite_each(struct rewriter *rewriter, const char *const *names,
                         instruction_rule *rule)
{
    for (; *names; names++)
        ir_rewrite_intrinsic(rewriter, *names, rule);
}

#define REWRITE_EACH(rewriter, rule, ...)                                                          \
    rewrite_each(rewriter, (const char *const[]){__VA_ARGS__, NULL}, rule)

void remove_markers(struct rewriter *rewriter)
{
    REWRITE_EACH(rewriter, ir_delete, "llvm.lifetime.start", "llvm.lifetime.end",
                 "llvm.invariant.end", "llvm.invariant.start",
                 "llvm.experimental.noalias.scope.decl", "llvm.sideeffect");
}

static LLVMValueRef zero(struct rewriter *rewriter, LLVMValueRef call)
{
    (void)rewriter;
    return LLVMConstNull(LLVMTypeOf(call));
}

static LLVMValueRef round_to_nearest(struct rewriter *rewriter, LLVMValueRef call)
{
    (void)rewriter;
    return ir_integer(LLVMTypeOf(call), 1);
}

static LLVMValueRef trap(struct rewriter *rewriter, LLVMValueRef call)
{
    (void)call;
    return IR_CALL(rewriter, "llvm.trap", rewriter->void_type);
}

// Programs use these two to measure the stack. A caller's frame cannot be known.
static LLVMValueRef stack_address(struct rewriter *rewriter, LLVMValueRef call)
{
    (void)call;
    return ir_stack_slot(rewriter, rewriter->i32, 1);
}

static LLVMValueRef frame_address(struct rewriter *rewriter, LLVMValueRef call)
{
    bool is_own = LLVMIsNull(LLVMGetOperand(call, 0));
    return is_own ? stack_address(rewriter, call) : zero(rewriter, call);
}

#if LLVM_VERSION_MAJOR >= 22
static LLVMValueRef address_as_integer(struct rewriter *rewriter, LLVMValueRef instruction)
{
    return ir_to_bits(rewriter, LLVMGetOperand(instruction, 0));
}
#endif

void rewrite_llvm_intrinsics(struct rewriter *rewriter)
{
    REWRITE_EACH(rewriter, ir_delete, "llvm.assume", "llvm.donothing", "llvm.clear_cache",
                 "llvm.var.annotation", "llvm.fake.use", "llvm.reloc.none");
    REWRITE_EACH(rewriter, ir_first_operand, "llvm.expect", "llvm.expect.with.probability",
                 "llvm.annotation", "llvm.ptr.annotation", "llvm.launder.invariant.group",
                 "llvm.strip.invariant.group", "llvm.ssa.copy");
    REWRITE_EACH(rewriter, zero, "llvm.returnaddress", "llvm.readcyclecounter");
    REWRITE_EACH(rewriter, trap, "llvm.debugtrap", "llvm.ubsantrap");
    REWRITE_EACH(rewriter, round_to_nearest, "llvm.get.rounding");
    REWRITE_EACH(rewriter, frame_address, "llvm.frameaddress");
    REWRITE_EACH(rewriter, stack_address, "llvm.stackaddress");
#if LLVM_VERSION_MAJOR >= 22
    ir_rewrite(rewriter, LLVMPtrToAddr, address_as_integer);
#endif
}
