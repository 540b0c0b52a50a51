// HoldVectors keeps the vectors that the ABI lacks in vectors that it has, and turns what is done
// to them, and every shuffle, into reserved operations (pexe/operations/operation.h). The
// translator then gets back the instructions that clang made.
//
// What has no operation, such as a division or a vector of pointers, is left for ScalarizeVectors.
#include "pexe/llvm/formulas.h"
#include "simplify/data/data.h"
#include "simplify/ir/signatures.h"
#include "simplify/ir/split.h"
#include "simplify/operations/reserved.h"
#include "simplify/types/types.h"

static bool needs_holding(LLVMTypeRef type)
{
    struct shape shape;
    return is_illegal_vector(type) && find_held_shape(type, &shape);
}

static struct shape shape_in(LLVMTypeRef type)
{
    struct shape shape;
    type_to_shape(type, &shape);
    return shape;
}

static unsigned count_parts(LLVMTypeRef type)
{
    return shape_part_count(shape_in(type));
}

// Returns 0 unless it is a vector that can be held, and whose lanes are not booleans.
static unsigned vector_bits(LLVMTypeRef type)
{
    struct shape shape;
    bool has_bytes = is_vector(type) && find_held_shape(type, &shape) && shape.element != PEXE_I1;
    return has_bytes ? shape_bits(shape) : 0;
}

static LLVMTypeRef vector_passing(struct rewriter *rewriter, LLVMTypeRef type)
{
    if (!is_illegal_vector(type))
        return type;
    if (vector_bits(type) == 128)
        return LLVMVectorType(rewriter->i32, 4);
    return vector_bits(type) == 64 ? rewriter->i64 : NULL;
}

// The first step. A scalar that stands for a vector, in a bitcast or in memory, becomes one or two
// lanes of a 128-bit vector.

static bool is_scalar_sized(LLVMTypeRef type)
{
    unsigned bits = vector_bits(type);
    return bits > 0 && bits <= 128 && (bits & (bits - 1)) == 0;
}

static LLVMTypeRef words_for(LLVMTypeRef scalar)
{
    unsigned bits = is_large_integer(scalar) ? 64 : ir_lane_bits(scalar);
    return LLVMVectorType(is_integer(scalar) ? with_lane_bits(scalar, bits) : scalar, 128 / bits);
}

static LLVMValueRef scalar_to_vector(struct rewriter *rewriter, LLVMValueRef scalar,
                                     LLVMTypeRef type)
{
    LLVMValueRef words = LLVMConstNull(words_for(LLVMTypeOf(scalar)));
    if (is_large_integer(LLVMTypeOf(scalar))) {
        LLVMValueRef high = ir_binary_constant(rewriter, LLVMLShr, scalar, 64);
        words = ir_set_lane(rewriter, words, 1, resize(rewriter, high, rewriter->i64));
        scalar = resize(rewriter, scalar, rewriter->i64);
    }
    words = ir_set_lane(rewriter, words, 0, scalar);
    LLVMTypeRef slice = shape_to_type(rewriter->context, shape_slice(shape_in(type)));
    return resize_vector(rewriter, cast(rewriter, LLVMBitCast, words, slice), lane_count(type));
}

static LLVMValueRef vector_to_scalar(struct rewriter *rewriter, LLVMValueRef vector,
                                     LLVMTypeRef type)
{
    vector = resize_vector(rewriter, vector, shape_slice(shape_in(LLVMTypeOf(vector))).lanes);
    LLVMValueRef words = cast(rewriter, LLVMBitCast, vector, words_for(type));
    LLVMValueRef low = ir_get_lane(rewriter, words, 0);
    if (!is_large_integer(type))
        return low;
    LLVMValueRef high = resize(rewriter, ir_get_lane(rewriter, words, 1), type);
    high = ir_binary_constant(rewriter, LLVMShl, high, 64);
    return binary(rewriter, LLVMOr, high, resize(rewriter, low, type));
}

static bool is_plain_scalar(LLVMTypeRef type)
{
    return is_integer(type) || is_kind(type, LLVMFloatTypeKind) ||
           is_kind(type, LLVMDoubleTypeKind);
}

static LLVMValueRef go_through_lanes(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsABitCastInst(instruction)) {
        LLVMValueRef value = LLVMGetOperand(instruction, 0);
        if (is_plain_scalar(LLVMTypeOf(value)) && is_scalar_sized(type))
            return scalar_to_vector(rewriter, value, type);
        if (is_plain_scalar(type) && is_scalar_sized(LLVMTypeOf(value)))
            return vector_to_scalar(rewriter, value, type);
        return NULL;
    }
    if (LLVMIsAStoreInst(instruction))
        type = operand_type(instruction, 0);
    else if (!LLVMIsALoadInst(instruction))
        return NULL;
    if (!is_scalar_sized(type) || vector_bits(type) == 128)
        return NULL;
    LLVMTypeRef integer = LLVMIntTypeInContext(rewriter->context, vector_bits(type));
    if (LLVMIsALoadInst(instruction))
        return scalar_to_vector(rewriter, ir_load_part(rewriter, instruction, 0, integer), type);
    return ir_store_part(rewriter, instruction, 0,
                         vector_to_scalar(rewriter, LLVMGetOperand(instruction, 0), integer));
}

// The second step: reserved operations.

enum {
    ANY_LANE = -1,
    NO_LANE = -2
};

// A part of a shuffle's result may simply be a part of an operand. Returns the choice of lane at
// which that starts, or ANY_LANE if all of it is undefined.
static int find_copied_part(LLVMValueRef shuffle, unsigned part)
{
    struct shape from = shape_in(operand_type(shuffle, 0)), to = shape_in(LLVMTypeOf(shuffle));
    unsigned lanes = shape_slice(to).lanes;
    if (lanes != shape_slice(from).lanes)
        return NO_LANE;
    int start = ANY_LANE;
    for (unsigned lane = 0; lane < lanes && part * lanes + lane < to.lanes; lane++) {
        int choice = LLVMGetMaskValue(shuffle, part * lanes + lane);
        if (choice == LLVMGetUndefMaskElem())
            continue;
        if ((unsigned)choice % from.lanes % lanes != lane ||
            (start != ANY_LANE && choice != start + (int)lane))
            return NO_LANE;
        start = choice - (int)lane;
    }
    return start;
}

static bool only_copies_parts(LLVMValueRef shuffle)
{
    struct shape from, to;
    if (!find_held_shape(operand_type(shuffle, 0), &from) ||
        !find_held_shape(LLVMTypeOf(shuffle), &to))
        return false;
    for (unsigned part = 0; part < shape_part_count(to); part++)
        if (find_copied_part(shuffle, part) == NO_LANE)
            return false;
    return true;
}

// An undefined lane goes on from the one before it, which tends to give a cheap instruction.
static LLVMValueRef carry_shuffle(struct rewriter *rewriter, LLVMValueRef shuffle,
                                  struct operation_call *call)
{
    unsigned lanes = lane_count(operand_type(shuffle, 0)), next = 0;
    if (lane_count(call->type) > MOST_LANES || only_copies_parts(shuffle))
        return NULL;
    for (; call->number_count < lane_count(call->type); call->number_count++) {
        int choice = LLVMGetMaskValue(shuffle, call->number_count);
        unsigned lane = choice == LLVMGetUndefMaskElem() ? next : (unsigned)choice;
        call->numbers[call->number_count] = (uint8_t)lane;
        next = lane - lane % lanes + (lane + 1) % lanes;
    }
    return call_operation(rewriter, call);
}

static LLVMValueRef carry_booleans(struct rewriter *rewriter, struct operation_call *call)
{
    LLVMTypeRef type = call->type;
    if (!is_integer(type))
        return NULL;
    call->type = rewriter->i32;
    LLVMValueRef bits = call_operation(rewriter, call);
    return bits ? resize(rewriter, bits, type) : NULL;
}

static LLVMValueRef carry_instruction(struct rewriter *rewriter, LLVMValueRef instruction)
{
    // clang-format off
    static const char *const names[] = {
        [LLVMAdd] = "add", [LLVMSub] = "sub", [LLVMMul] = "mul",
        [LLVMFAdd] = "add", [LLVMFSub] = "sub", [LLVMFMul] = "mul", [LLVMFDiv] = "fdiv",
        [LLVMAnd] = "and", [LLVMOr] = "or", [LLVMXor] = "xor",
        [LLVMShl] = "shl", [LLVMLShr] = "lshr", [LLVMAShr] = "ashr",
        [LLVMTrunc] = "trunc", [LLVMZExt] = "zext", [LLVMSExt] = "sext",
        [LLVMUIToFP] = "uitofp", [LLVMSIToFP] = "sitofp",
        [LLVMFPToUI] = "fptoui", [LLVMFPToSI] = "fptosi",
        [LLVMFPTrunc] = "fptrunc", [LLVMFPExt] = "fpext", [LLVMBitCast] = "pack",
        [LLVMICmp] = "compare", [LLVMFCmp] = "compare", [LLVMSelect] = "select",
        [LLVMExtractElement] = "extract", [LLVMInsertElement] = "insert",
        [LLVMShuffleVector] = "shuffle",
    };
    // clang-format on
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode >= COUNT_OF(names) || !names[opcode] || !is_vector(operand_type(instruction, 0)))
        return NULL;
    struct operation_call call = {.name = names[opcode], .type = LLVMTypeOf(instruction)};
    unsigned count = ir_operand_count(instruction);
    for (unsigned i = 0; i < count; i++)
        call.operands[i] = LLVMGetOperand(instruction, i);
    if (opcode == LLVMShuffleVector)
        return carry_shuffle(rewriter, instruction, &call);
    if (opcode == LLVMBitCast)
        return carry_booleans(rewriter, &call);
    if (!is_illegal_vector(call.type) && !is_illegal_vector(operand_type(instruction, 0)))
        return NULL;

    if (opcode == LLVMICmp)
        call.numbers[call.number_count++] = (uint8_t)LLVMGetICmpPredicate(instruction);
    if (opcode == LLVMFCmp)
        call.numbers[call.number_count++] = (uint8_t)LLVMGetFCmpPredicate(instruction);
    if (opcode == LLVMExtractElement || opcode == LLVMInsertElement) {
        call.numbers[call.number_count++] =
            (uint8_t)LLVMConstIntGetZExtValue(call.operands[count - 1]);
        call.operands[count - 1] = NULL;
    }
    return call_operation(rewriter, &call);
}

// The third step. All that is left to do to a held vector is to move it, or a narrow lane of it.

static void split_shuffle(struct rewriter *rewriter, struct splitter *splitter,
                          LLVMValueRef shuffle)
{
    struct shape from = shape_in(operand_type(shuffle, 0));
    LLVMValueRef *result = split_result(splitter);
    for (unsigned part = 0; part < count_parts(LLVMTypeOf(shuffle)); part++) {
        int start = find_copied_part(shuffle, part);
        if (start == ANY_LANE) {
            result[part] = LLVMGetUndef(shape_to_type(rewriter->context, shape_part(from)));
            continue;
        }
        LLVMValueRef *parts = split_operand(splitter, shuffle, (unsigned)start / from.lanes);
        result[part] = parts[(unsigned)start % from.lanes / shape_slice(from).lanes];
    }
}

static void split_lane_access(struct rewriter *rewriter, struct splitter *splitter,
                              LLVMValueRef access)
{
    LLVMTypeRef type = operand_type(access, 0);
    unsigned lanes = shape_slice(shape_in(type)).lanes;
    unsigned lane =
        (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(access, ir_operand_count(access) - 1));
    LLVMValueRef *parts = split_operand(splitter, access, 0), *result = split_result(splitter);
    if (LLVMIsAExtractElementInst(access)) {
        *result = ir_get_lane(rewriter, parts[lane / lanes], lane % lanes);
        return;
    }
    memcpy(result, parts, count_parts(type) * sizeof *parts);
    result[lane / lanes] =
        ir_set_lane(rewriter, parts[lane / lanes], lane % lanes, LLVMGetOperand(access, 1));
}

static void split_held(struct rewriter *rewriter, struct splitter *splitter,
                       LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMTypeRef type = opcode == LLVMStore ? operand_type(instruction, 0) : LLVMTypeOf(instruction);
    bool fills_parts = vector_bits(type) >= 128;
    if (opcode == LLVMShuffleVector && only_copies_parts(instruction)) {
        split_shuffle(rewriter, splitter, instruction);
    } else if (opcode == LLVMExtractElement || opcode == LLVMInsertElement) {
        split_lane_access(rewriter, splitter, instruction);
    } else if (opcode == LLVMBitCast && vector_bits(type) &&
               vector_bits(operand_type(instruction, 0))) {
        LLVMTypeRef held = shape_to_type(rewriter->context, shape_part(shape_in(type)));
        LLVMValueRef *parts = split_operand(splitter, instruction, 0);
        for (unsigned part = 0; parts[part]; part++)
            split_result(splitter)[part] = cast(rewriter, LLVMBitCast, parts[part], held);
    } else if (opcode == LLVMLoad && fills_parts) {
        LLVMTypeRef held = shape_to_type(rewriter->context, shape_part(shape_in(type)));
        for (unsigned part = 0; part < count_parts(type); part++)
            split_result(splitter)[part] = ir_load_part(rewriter, instruction, 16ULL * part, held);
    } else if (opcode == LLVMStore && fills_parts) {
        LLVMValueRef *parts = split_operand(splitter, instruction, 0);
        for (unsigned part = 0; parts[part]; part++)
            ir_store_part(rewriter, instruction, 16ULL * part, parts[part]);
        split_finish(splitter, NULL);
    }
}

static bool has_vectors(LLVMValueRef function)
{
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (is_vector(LLVMTypeOf(instruction)) ||
                (ir_operand_count(instruction) > 0 && is_vector(operand_type(instruction, 0))))
                return true;
    return false;
}

void hold_vectors(struct rewriter *rewriter)
{
    static const struct split_rules rules = {
        .is_unwanted = needs_holding,
        .part_count = count_parts,
        .take_apart = take_held_part,
        .put_together = join_held_parts,
        .split = split_held,
    };
    ir_rewrite_signatures(rewriter, vector_passing);
    bool has_any = false;
    FOR_EACH_BODY (function, rewriter) {
        if (is_operation_name(ir_name(function)) || !has_vectors(function))
            continue;
        has_any = true;
        ir_rewrite_function(rewriter, function, fix_lane_index);
        ir_rewrite_function(rewriter, function, go_through_lanes);
        ir_rewrite_function(rewriter, function, carry_instruction);
    }
    if (has_any) {
        split_values(rewriter, &rules);
        expand_constant_expr(rewriter); // a bitcast of a constant to other lanes is not folded
    }
}
