// Puts the processor's instructions in place of calls to reserved operations
// (pexe/operations/operation.h).
//
// Most formulas are LLVM's own instructions, and are inlined as they are. For the others, the table
// names an intrinsic that computes the same. Without one the formula is still right, and is often
// vector code.
#include "pexe/llvm/formulas.h"
#include "pexe/operations/operation.h"
#include "translator/llvm/lower/lowering.h"
#include "translator/llvm/shuffles.h"

// Computes an operation's whole result from its whole operands.
struct use {
    struct emitter *emit;
    const struct operation *operation;
    const char *intrinsic;
    LLVMTypeRef type;
    LLVMValueRef operands[MOST_OPERANDS];
    unsigned operand_count;
};

static LLVMValueRef plain(struct use *use)
{
    return emit_intrinsic(use->emit, use->intrinsic, NULL, 0, use->operands, use->operand_count);
}

static LLVMValueRef overloaded(struct use *use)
{
    return emit_operation(use->emit, use->intrinsic, use->operands, use->operand_count);
}

static LLVMValueRef conversion(struct use *use)
{
    LLVMTypeRef types[] = {use->type, LLVMTypeOf(use->operands[0])};
    return emit_intrinsic(use->emit, use->intrinsic, types, 2, use->operands, 1);
}

static LLVMValueRef reduction(struct use *use)
{
    return LLVMBuildZExtOrBitCast(use->emit->builder, overloaded(use), use->type, "");
}

// If LLVM saw that the indices are constant, it might use two other shuffles in its place.
static LLVMValueRef keep_pshufb(struct use *use)
{
    use->operands[1] = hide_vector(use->emit->module, use->emit->builder, use->operands[1]);
    return plain(use);
}

// pshufb gives zero only for an index with its top bit set, which this sum gives to those over 15.
static LLVMValueRef look_up_by_pshufb(struct use *use)
{
    LLVMValueRef addends[] = {use->operands[1], constant_splat(use->type, 0x70)};
    use->operands[1] = emit_operation(use->emit, "llvm.uadd.sat", addends, 2);
    return plain(use);
}

// tbl gives zero for any index over 15, so the bits that do not count are cleared.
static LLVMValueRef look_up_wrapping_by_tbl(struct use *use)
{
    use->operands[1] =
        LLVMBuildAnd(use->emit->builder, use->operands[1], constant_splat(use->type, 0x8f), "");
    return overloaded(use);
}

// pmulhrsw gives the lowest value only when it overflows.
static LLVMValueRef saturate_pmulhrsw(struct use *use)
{
    LLVMBuilderRef builder = use->emit->builder;
    LLVMValueRef product = plain(use);
    LLVMValueRef overflows =
        LLVMBuildICmp(builder, LLVMIntEQ, product, constant_splat(use->type, 0x8000), "");
    return LLVMBuildXor(builder, product, LLVMBuildSExt(builder, overflows, use->type, ""), "");
}

// NEON narrows one operand at a time.
static LLVMValueRef narrow_each(struct use *use)
{
    struct shape half = {use->operation->to.element, use->operation->from.lanes};
    LLVMTypeRef type = shape_to_type(use->emit->context, half);
    LLVMValueRef choices[MOST_LANES];
    for (unsigned lane = 0; lane < 2 * half.lanes; lane++)
        choices[lane] = constant_i32(use->emit, lane);
    LLVMValueRef low = emit_intrinsic(use->emit, use->intrinsic, &type, 1, &use->operands[0], 1);
    LLVMValueRef high = emit_intrinsic(use->emit, use->intrinsic, &type, 1, &use->operands[1], 1);
    return LLVMBuildShuffleVector(use->emit->builder, low, high,
                                  LLVMConstVector(choices, 2 * half.lanes), "");
}

// Each uaddlp adds neighbours, into lanes of twice the width.
static LLVMValueRef sum_differences_in_pairs(struct use *use)
{
    LLVMValueRef sums = overloaded(use);
    for (unsigned bits = 16; bits <= 64; bits *= 2) {
        LLVMTypeRef types[] = {
            LLVMVectorType(LLVMIntTypeInContext(use->emit->context, bits), 128 / bits),
            LLVMTypeOf(sums)};
        sums = emit_intrinsic(use->emit, "llvm.aarch64.neon.uaddlp", types, 2, &sums, 1);
    }
    return sums;
}

// The instructions for checksums take and give integers of their own widths.
static LLVMValueRef resized(struct use *use)
{
    struct emitter *emit = use->emit;
    unsigned id = LLVMLookupIntrinsicID(use->intrinsic, strlen(use->intrinsic));
    LLVMTypeRef types[MOST_OPERANDS];
    LLVMGetParamTypes(LLVMIntrinsicGetType(emit->context, id, NULL, 0), types);
    for (unsigned i = 0; i < use->operand_count; i++)
        use->operands[i] = LLVMBuildTruncOrBitCast(emit->builder, use->operands[i], types[i], "");
    return LLVMBuildZExtOrBitCast(emit->builder, plain(use), use->type, "");
}

static LLVMValueRef widen_operand(const struct use *use, LLVMOpcode extension, unsigned index)
{
    return LLVMBuildCast(use->emit->builder, extension, use->operands[index],
                         LLVMInt128TypeInContext(use->emit->context), "");
}

static LLVMValueRef join_words(const struct use *use, unsigned first)
{
    LLVMValueRef low = widen_operand(use, LLVMZExt, first);
    LLVMValueRef high = widen_operand(use, LLVMZExt, first + 1);
    high = LLVMBuildShl(use->emit->builder, high, constant_splat(LLVMTypeOf(high), 64), "");
    return LLVMBuildOr(use->emit->builder, high, low, "");
}

// The calls for the two words compute the same 128 bits, which LLVM then does once.
static LLVMValueRef compute_word(const struct use *use, LLVMOpcode opcode, LLVMValueRef left,
                                 LLVMValueRef right)
{
    LLVMBuilderRef builder = use->emit->builder;
    LLVMValueRef wide = LLVMBuildBinOp(builder, opcode, left, right, "");
    if (use->operation->part == 1)
        wide = LLVMBuildLShr(builder, wide, constant_splat(LLVMTypeOf(wide), 64), "");
    return LLVMBuildTrunc(builder, wide, use->type, "");
}

static LLVMValueRef wide_sum(struct use *use)
{
    LLVMValueRef left = join_words(use, 0), right = join_words(use, 2);
    bool is_addition = strcmp(use->operation->name, "wide_add") == 0;
    return compute_word(use, is_addition ? LLVMAdd : LLVMSub, left, right);
}

static LLVMValueRef wide_product(struct use *use)
{
    bool is_signed = strcmp(use->operation->name, "wide_mul_signed") == 0;
    LLVMValueRef left = widen_operand(use, is_signed ? LLVMSExt : LLVMZExt, 0);
    LLVMValueRef right = widen_operand(use, is_signed ? LLVMSExt : LLVMZExt, 1);
    return compute_word(use, LLVMMul, left, right);
}

// The first row that fits is used. ARMv7 does without NEON, so "+neon" means AArch64.
// clang-format off
static const struct instruction {
    const char *start;   // of the function's name, after the prefix
    const char *feature; // that the processor must have; every one has ""
    LLVMValueRef (*build)(struct use *use);
    const char *intrinsic;
} instructions[] = {
    {"add_saturated_signed.",   "", overloaded, "llvm.sadd.sat"},
    {"sub_saturated_signed.",   "", overloaded, "llvm.ssub.sat"},
    {"add_saturated_unsigned.", "", overloaded, "llvm.uadd.sat"},
    {"sub_saturated_unsigned.", "", overloaded, "llvm.usub.sat"},
    {"count_ones.",             "", overloaded, "llvm.ctpop"},
    {"reduce_add.",             "", reduction, "llvm.vector.reduce.add"},
    {"reduce_smax.",            "", reduction, "llvm.vector.reduce.smax"},
    {"reduce_smin.",            "", reduction, "llvm.vector.reduce.smin"},
    {"reduce_umax.",            "", reduction, "llvm.vector.reduce.umax"},
    {"reduce_umin.",            "", reduction, "llvm.vector.reduce.umin"},
    {"wide_add.",               "", wide_sum, NULL},
    {"wide_sub.",               "", wide_sum, NULL},
    {"wide_mul_",               "", wide_product, NULL},

    {"average.v16i8.",                 "+sse2", plain, "llvm.x86.sse2.pavg.b"},
    {"average.v8i16.",                 "+sse2", plain, "llvm.x86.sse2.pavg.w"},
    {"narrow_signed.v8i16.",           "+sse2", plain, "llvm.x86.sse2.packsswb.128"},
    {"narrow_signed.v4i32.",           "+sse2", plain, "llvm.x86.sse2.packssdw.128"},
    {"narrow_unsigned.v8i16.",         "+sse2", plain, "llvm.x86.sse2.packuswb.128"},
    {"mul_high_signed.",               "+sse2", plain, "llvm.x86.sse2.pmulh.w"},
    {"mul_high_unsigned.",             "+sse2", plain, "llvm.x86.sse2.pmulhu.w"},
    {"dot_words.",                     "+sse2", plain, "llvm.x86.sse2.pmadd.wd"},
    {"sum_differences.",               "+sse2", plain, "llvm.x86.sse2.psad.bw"},
    {"shl_all.v8i16.",                 "+sse2", plain, "llvm.x86.sse2.psll.w"},
    {"shl_all.v4i32.",                 "+sse2", plain, "llvm.x86.sse2.psll.d"},
    {"shl_all.v2i64.",                 "+sse2", plain, "llvm.x86.sse2.psll.q"},
    {"lshr_all.v8i16.",                "+sse2", plain, "llvm.x86.sse2.psrl.w"},
    {"lshr_all.v4i32.",                "+sse2", plain, "llvm.x86.sse2.psrl.d"},
    {"lshr_all.v2i64.",                "+sse2", plain, "llvm.x86.sse2.psrl.q"},
    {"ashr_all.v8i16.",                "+sse2", plain, "llvm.x86.sse2.psra.w"},
    {"ashr_all.v4i32.",                "+sse2", plain, "llvm.x86.sse2.psra.d"},
    {"convert_nearest.v4f32.v4i32.",   "+sse2", plain, "llvm.x86.sse2.cvtps2dq"},
    {"convert_nearest.v4f32.i32.",     "+sse2", plain, "llvm.x86.sse.cvtss2si"},
    {"convert_nearest.v4f32.i64.",     "+sse2", plain, "llvm.x86.sse.cvtss2si64"},
    {"convert_nearest.v2f64.v4i32.",   "+sse2", plain, "llvm.x86.sse2.cvtpd2dq"},
    {"convert_nearest.v2f64.i32.",     "+sse2", plain, "llvm.x86.sse2.cvtsd2si"},
    {"convert_nearest.v2f64.i64.",     "+sse2", plain, "llvm.x86.sse2.cvtsd2si64"},
    {"convert_truncated.v4f32.v4i32.", "+sse2", plain, "llvm.x86.sse2.cvttps2dq"},
    {"convert_truncated.v4f32.i32.",   "+sse2", plain, "llvm.x86.sse.cvttss2si"},
    {"convert_truncated.v4f32.i64.",   "+sse2", plain, "llvm.x86.sse.cvttss2si64"},
    {"convert_truncated.v2f64.v4i32.", "+sse2", plain, "llvm.x86.sse2.cvttpd2dq"},
    {"convert_truncated.v2f64.i32.",   "+sse2", plain, "llvm.x86.sse2.cvttsd2si"},
    {"convert_truncated.v2f64.i64.",   "+sse2", plain, "llvm.x86.sse2.cvttsd2si64"},

    {"mul_q15.",               "+ssse3", plain, "llvm.x86.ssse3.pmul.hr.sw.128"},
    {"mul_q15_saturated.",     "+ssse3", saturate_pmulhrsw, "llvm.x86.ssse3.pmul.hr.sw.128"},
    {"dot_bytes.",             "+ssse3", plain, "llvm.x86.ssse3.pmadd.ub.sw.128"},
    {"apply_sign.v16i8.",      "+ssse3", plain, "llvm.x86.ssse3.psign.b.128"},
    {"apply_sign.v8i16.",      "+ssse3", plain, "llvm.x86.ssse3.psign.w.128"},
    {"apply_sign.v4i32.",      "+ssse3", plain, "llvm.x86.ssse3.psign.d.128"},
    {"look_up.",               "+ssse3", look_up_by_pshufb, "llvm.x86.ssse3.pshuf.b.128"},
    {"look_up_wrapping.",      "+ssse3", keep_pshufb, "llvm.x86.ssse3.pshuf.b.128"},
    {"narrow_unsigned.v4i32.", "+sse4.1", plain, "llvm.x86.sse41.packusdw"},
    {"round_nearest.",         "+sse4.1", overloaded, "llvm.roundeven"},
    {"round_down.",            "+sse4.1", overloaded, "llvm.floor"},
    {"round_up.",              "+sse4.1", overloaded, "llvm.ceil"},
    {"round_truncated.",       "+sse4.1", overloaded, "llvm.trunc"},
    {"crc32c_8.",              "+crc32", resized, "llvm.x86.sse42.crc32.32.8"},
    {"crc32c_16.",             "+crc32", resized, "llvm.x86.sse42.crc32.32.16"},
    {"crc32c_32.",             "+crc32", resized, "llvm.x86.sse42.crc32.32.32"},
    {"crc32c_64.",             "+crc32", resized, "llvm.x86.sse42.crc32.64.64"},
    {"fma.",                   "+fma", overloaded, "llvm.fma"},

    {"average.",            "+neon", overloaded, "llvm.aarch64.neon.urhadd"},
    {"narrow_unsigned.",    "+neon", narrow_each, "llvm.aarch64.neon.sqxtun"},
    {"sum_differences.",    "+neon", sum_differences_in_pairs, "llvm.aarch64.neon.uabd"},
    {"mul_q15_saturated.",  "+neon", overloaded, "llvm.aarch64.neon.sqrdmulh"},
    {"mul_q15_truncated.",  "+neon", overloaded, "llvm.aarch64.neon.sqdmulh"},
    {"look_up.",            "+neon", overloaded, "llvm.aarch64.neon.tbl1"},
    {"look_up_wrapping.",   "+neon", look_up_wrapping_by_tbl, "llvm.aarch64.neon.tbl1"},
    {"fptosi.",             "+neon", conversion, "llvm.fptosi.sat"},
    {"fptoui.",             "+neon", conversion, "llvm.fptoui.sat"},
    {"minimum.",            "+neon", overloaded, "llvm.minimum"},
    {"maximum.",            "+neon", overloaded, "llvm.maximum"},
    {"round_nearest.",      "+neon", overloaded, "llvm.roundeven"},
    {"round_down.",         "+neon", overloaded, "llvm.floor"},
    {"round_up.",           "+neon", overloaded, "llvm.ceil"},
    {"round_truncated.",    "+neon", overloaded, "llvm.trunc"},
    {"fma.",                "+neon", overloaded, "llvm.fma"},
    {"crc32c_8.",           "+crc", resized, "llvm.aarch64.crc32cb"},
    {"crc32c_16.",          "+crc", resized, "llvm.aarch64.crc32ch"},
    {"crc32c_32.",          "+crc", resized, "llvm.aarch64.crc32cw"},
    {"crc32c_64.",          "+crc", resized, "llvm.aarch64.crc32cx"},
};
// clang-format on

static const struct instruction *find_instruction(const struct emitter *emit, const char *name,
                                                  const struct operation *operation)
{
    bool gives_i64 = shapes_are_equal(operation->to, (struct shape){PEXE_I64, 0});
    if (gives_i64 && emit->target->address_bits < 64)
        return NULL;
    name += strlen(OPERATION_PREFIX);
    for (const struct instruction *row = instructions; row < instructions + COUNT_OF(instructions);
         row++)
        if (strncmp(name, row->start, strlen(row->start)) == 0 &&
            strstr(emit->machine->feature_text, row->feature))
            return row;
    return NULL;
}

static LLVMValueRef build_operation(struct emitter *emit, const struct operation *operation,
                                    const struct definition *definition,
                                    const struct instruction *instruction, LLVMValueRef *arguments)
{
    const struct formula *formula = &definition->formula;
    AUTO_FREE LLVMValueRef *values = allocate(formula->steps.count, sizeof *values);
    memcpy(values, arguments, formula->argument_count * sizeof *values);
    struct formula_builder builder = {formula, emit->module, emit->builder, values};
    if (instruction) {
        struct use use = {.emit = emit,
                          .operation = operation,
                          .intrinsic = instruction->intrinsic,
                          .type = shape_to_type(emit->context, operation->to),
                          .operand_count = definition->operand_count};
        for (unsigned i = 0; i < definition->operand_count; i++)
            use.operands[i] = build_term(&builder, definition->operands[i]);
        values[definition->outcome] = instruction->build(&use);
    }
    return build_term(&builder, formula->result);
}

static bool converts_i64(const struct formula *formula)
{
    ARRAY_FOR_EACH (step, formula->steps) {
        if (step->kind != STEP_CAST || step->detail == PEXE_BITCAST)
            continue;
        struct shape from = shape_of(formula, step->operands[0]);
        bool has_i64 = from.element == PEXE_I64 || step->shape.element == PEXE_I64;
        if (has_i64 && shape_is_float(from) != shape_is_float(step->shape))
            return true;
    }
    return false;
}

// A 32-bit target converts between i64 and floats in a way of its own, which the body will get.
static bool suits_inlining(const struct emitter *emit, const struct definition *definition)
{
    return !definition->is_long &&
           (emit->target->address_bits == 64 || !converts_i64(&definition->formula));
}

static void lower_prefetch(struct lowering *lowering, const struct operation *operation,
                           uint32_t address)
{
    enum {
        DATA_CACHE = 1
    };
    struct emitter *emit = lowering->emit;
    LLVMValueRef arguments[] = {
        lower_address(lowering, address), constant_i32(emit, operation->numbers[0]),
        constant_i32(emit, operation->numbers[1]), constant_i32(emit, DATA_CACHE)};
    emit_operation(emit, "llvm.prefetch", arguments, COUNT_OF(arguments));
}

LLVMValueRef lower_operation(struct lowering *lowering, const struct pexe_instruction *call,
                             LLVMValueRef *arguments)
{
    struct emitter *emit = lowering->emit;
    const struct pexe_function *callee =
        pexe_called_operation(emit->program->module, &lowering->body, call);
    struct operation operation;
    if (!callee || !operation_parse(callee->name, &operation))
        return NULL;
    if (strcmp(operation.name, "prefetch") == 0)
        lower_prefetch(lowering, &operation, pexe_operand(&lowering->body, call, 1));
    const struct instruction *instruction = find_instruction(emit, callee->name, &operation);
    struct definition definition;
    LLVMValueRef result = NULL;
    if (operation_define(&operation, &definition) &&
        (instruction || suits_inlining(emit, &definition)))
        result = build_operation(emit, &operation, &definition, instruction, arguments);
    formula_free(&definition.formula);
    return result;
}
