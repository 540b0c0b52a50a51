// An integer of more than 64 bits is split into i64 words, the least significant first. For
// ExpandI64, an i64 is split in the same way into two i32 words.
#include "simplify/ir/signatures.h"
#include "simplify/ir/split.h"
#include "simplify/operations/intrinsics.h"
#include "simplify/operations/reserved.h"
#include "simplify/types/types.h"

#include <string.h>

struct words {
    LLVMValueRef *word;
    unsigned count;
};

static LLVMTypeRef word_type(LLVMTypeRef whole)
{
    return with_lane_bits(whole, is_large_integer(whole) ? 64 : 32);
}

static unsigned bits_of(LLVMValueRef word)
{
    return ir_lane_bits(LLVMTypeOf(word));
}

static LLVMValueRef zero_like(LLVMValueRef word)
{
    return LLVMConstNull(LLVMTypeOf(word));
}

static LLVMValueRef sign_word(struct rewriter *rewriter, LLVMValueRef word)
{
    return ir_binary_constant(rewriter, LLVMAShr, word, bits_of(word) - 1);
}

static unsigned count_words(LLVMTypeRef type)
{
    unsigned bits = ir_lane_bits(word_type(type));
    return (ir_lane_bits(type) + bits - 1) / bits;
}

static unsigned count_parts(const struct splitter *splitter, LLVMTypeRef type)
{
    return split_is_unwanted(splitter, type) ? count_words(type) : 1;
}

static LLVMValueRef extract_word(struct rewriter *rewriter, LLVMValueRef value, unsigned index)
{
    LLVMTypeRef word = word_type(LLVMTypeOf(value));
    int64_t shift = (int64_t)index * ir_lane_bits(word);
    return resize(rewriter, ir_binary_constant(rewriter, LLVMLShr, value, shift), word);
}

static LLVMValueRef join_words(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *words)
{
    LLVMValueRef value = LLVMConstNull(type);
    for (unsigned i = 0; i < count_words(type); i++)
        value = ir_combine(rewriter, LLVMOr, value,
                           ir_binary_constant(rewriter, LLVMShl, resize(rewriter, words[i], type),
                                              (int64_t)bits_of(words[i]) * i));
    return value;
}

// Adds to or subtracts from a word, and counts a wrap in `carry`.
static void accumulate(struct rewriter *rewriter, LLVMOpcode opcode, LLVMValueRef *word,
                       LLVMValueRef operand, LLVMValueRef *carry)
{
    if (LLVMIsNull(operand))
        return;
    if (LLVMIsNull(*word) && opcode == LLVMAdd) {
        *word = operand;
        return;
    }
    LLVMValueRef result = binary(rewriter, opcode, *word, operand);
    LLVMValueRef wrapped =
        compare(rewriter, LLVMIntULT, opcode == LLVMAdd ? result : *word, operand);
    *carry = ir_combine(rewriter, LLVMAdd, *carry, resize(rewriter, wrapped, LLVMTypeOf(result)));
    *word = result;
}

// Fills in both words of a reserved operation's 128-bit result.
static void call_wide(struct rewriter *rewriter, struct operation_call call, LLVMValueRef *result)
{
    call.type = rewriter->i64;
    for (call.word = 0; call.word < 2; call.word++)
        result[call.word] = call_operation(rewriter, &call);
}

static void add_words(struct rewriter *rewriter, LLVMOpcode opcode, struct words result,
                      const LLVMValueRef *left, const LLVMValueRef *right)
{
    if (result.count == 2 && bits_of(*left) == 64) {
        struct operation_call sum = {.name = opcode == LLVMAdd ? "wide_add" : "wide_sub",
                                     .operands = {left[0], left[1], right[0], right[1]}};
        call_wide(rewriter, sum, result.word);
        return;
    }
    LLVMValueRef carry = zero_like(*left);
    for (unsigned i = 0; i < result.count; i++) {
        LLVMValueRef carry_in = carry;
        carry = zero_like(*left);
        result.word[i] = left[i];
        accumulate(rewriter, opcode, &result.word[i], right[i], &carry);
        accumulate(rewriter, opcode, &result.word[i], carry_in, &carry);
    }
}

static LLVMValueRef low_half(struct rewriter *rewriter, LLVMValueRef word)
{
    return ir_binary_constant(rewriter, LLVMAnd, word, (INT64_C(1) << bits_of(word) / 2) - 1);
}

static LLVMValueRef high_half(struct rewriter *rewriter, LLVMValueRef word)
{
    return ir_binary_constant(rewriter, LLVMLShr, word, bits_of(word) / 2);
}

static LLVMValueRef multiply_add(struct rewriter *rewriter, LLVMValueRef left, LLVMValueRef right,
                                 LLVMValueRef addend)
{
    return binary(rewriter, LLVMAdd, binary(rewriter, LLVMMul, left, right), addend);
}

// Gives both words of an unsigned product. Those of 32 bits come from four products of halves.
static void multiply_fully(struct rewriter *rewriter, LLVMValueRef left, LLVMValueRef right,
                           LLVMValueRef *product)
{
    if (bits_of(left) == 64) {
        call_wide(rewriter,
                  (struct operation_call){.name = "wide_mul_unsigned", .operands = {left, right}},
                  product);
        return;
    }
    LLVMValueRef left_low = low_half(rewriter, left);
    LLVMValueRef left_high = high_half(rewriter, left);
    LLVMValueRef right_low = low_half(rewriter, right);
    LLVMValueRef right_high = high_half(rewriter, right);
    LLVMValueRef low = binary(rewriter, LLVMMul, left_low, right_low);
    LLVMValueRef first = multiply_add(rewriter, left_high, right_low, high_half(rewriter, low));
    LLVMValueRef second = multiply_add(rewriter, left_low, right_high, low_half(rewriter, first));
    LLVMValueRef high = multiply_add(rewriter, left_high, right_high, high_half(rewriter, first));
    product[0] = binary(rewriter, LLVMMul, left, right);
    product[1] = binary(rewriter, LLVMAdd, high, high_half(rewriter, second));
}

static bool is_sign_extended(const LLVMValueRef *words)
{
    if (LLVMIsAConstantInt(words[0]) && LLVMIsAConstantInt(words[1]))
        return LLVMConstIntGetSExtValue(words[1]) ==
               (LLVMConstIntGetSExtValue(words[0]) < 0 ? -1 : 0);
    return LLVMGetInstructionOpcode(words[1]) == LLVMAShr &&
           LLVMGetOperand(words[1], 0) == words[0] &&
           LLVMGetOperand(words[1], 1) == ir_integer(LLVMTypeOf(words[0]), 63);
}

static void multiply_words(struct rewriter *rewriter, struct words result, const LLVMValueRef *left,
                           const LLVMValueRef *right)
{
    if (result.count == 2 && bits_of(*left) == 64 && is_sign_extended(left) &&
        is_sign_extended(right)) {
        call_wide(rewriter,
                  (struct operation_call){.name = "wide_mul_signed", .operands = {*left, *right}},
                  result.word);
        return;
    }
    LLVMValueRef zero = zero_like(*left);
    for (unsigned i = 0; i < result.count; i++)
        result.word[i] = zero;
    for (unsigned i = 0; i < result.count; i++) {
        LLVMValueRef carry = zero;
        for (unsigned j = 0; i + j < result.count; j++) {
            LLVMValueRef carry_in = carry;
            carry = zero;
            if (!LLVMIsNull(left[i]) && !LLVMIsNull(right[j])) {
                LLVMValueRef product[2] = {NULL, zero};
                if (i + j + 1 < result.count)
                    multiply_fully(rewriter, left[i], right[j], product);
                else
                    product[0] = binary(rewriter, LLVMMul, left[i], right[j]);
                carry = product[1];
                accumulate(rewriter, LLVMAdd, &result.word[i + j], product[0], &carry);
            }
            accumulate(rewriter, LLVMAdd, &result.word[i + j], carry_in, &carry);
        }
    }
}

// Like choose, but a constant condition costs nothing.
static LLVMValueRef pick(struct rewriter *rewriter, LLVMValueRef condition, LLVMValueRef if_true,
                         LLVMValueRef if_false)
{
    if (LLVMIsAConstantInt(condition))
        return LLVMIsNull(condition) ? if_false : if_true;
    return choose(rewriter, condition, if_true, if_false);
}

// Each word is filled from those after it, so a left shift passes them reversed. Whole words move
// first, by each power of two that is in the count, and then the bits within words.
static void shift_in_place(struct rewriter *rewriter, LLVMOpcode opcode, struct words value,
                           LLVMValueRef count)
{
    LLVMValueRef fill =
        opcode == LLVMAShr ? sign_word(rewriter, value.word[value.count - 1]) : zero_like(count);
    for (unsigned distance = 1; distance < value.count; distance *= 2) {
        LLVMValueRef moves = compare_constant(
            rewriter, LLVMIntNE,
            ir_binary_constant(rewriter, LLVMAnd, count, (int64_t)bits_of(count) * distance), 0);
        for (unsigned i = 0; i < value.count; i++)
            value.word[i] =
                pick(rewriter, moves, i + distance < value.count ? value.word[i + distance] : fill,
                     value.word[i]);
    }
    for (unsigned i = 0; i < value.count; i++) {
        LLVMValueRef next = i + 1 < value.count ? value.word[i + 1] : fill;
        bool is_left = opcode == LLVMShl;
        const struct intrinsic_call funnel = {
            .type = LLVMTypeOf(count),
            .arguments = {is_left ? value.word[i] : next, is_left ? next : value.word[i], count},
            .variant = is_left ? LLVMShl : LLVMLShr,
        };
        value.word[i] = expand_funnel_shift(rewriter, &funnel);
    }
}

static void reverse_words(struct words value)
{
    for (unsigned low = 0, high = value.count - 1; low < high; low++, high--) {
        LLVMValueRef word = value.word[low];
        value.word[low] = value.word[high];
        value.word[high] = word;
    }
}

static void shift_words(struct rewriter *rewriter, LLVMOpcode opcode, struct words result,
                        const LLVMValueRef *value, LLVMValueRef count)
{
    memcpy(result.word, value, result.count * sizeof *value);
    if (opcode == LLVMShl)
        reverse_words(result);
    shift_in_place(rewriter, opcode, result, count);
    if (opcode == LLVMShl)
        reverse_words(result);
}

static void split_binary(struct rewriter *rewriter, LLVMOpcode opcode, struct words result,
                         const LLVMValueRef *left, const LLVMValueRef *right)
{
    if (opcode == LLVMAdd || opcode == LLVMSub)
        add_words(rewriter, opcode, result, left, right);
    else if (opcode == LLVMMul)
        multiply_words(rewriter, result, left, right);
    else if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        shift_words(rewriter, opcode, result, left, right[0]);
    else
        for (unsigned i = 0; i < result.count; i++)
            result.word[i] = binary(rewriter, opcode, left[i], right[i]);
}

// The highest word that differs decides, and only the top word has a sign.
static LLVMValueRef compare_words(struct rewriter *rewriter, LLVMIntPredicate predicate,
                                  struct words left, const LLVMValueRef *right)
{
    // LLVM lists the four signed predicates last, in the same order as the unsigned ones.
    LLVMIntPredicate unsigned_predicate =
        predicate >= LLVMIntSGT ? predicate - LLVMIntSGT + LLVMIntUGT : predicate;
    LLVMValueRef result = compare(rewriter, unsigned_predicate, left.word[0], right[0]);
    for (unsigned i = 1; i < left.count; i++) {
        LLVMValueRef here = compare(rewriter, i + 1 == left.count ? predicate : unsigned_predicate,
                                    left.word[i], right[i]);
        result =
            choose(rewriter, compare(rewriter, LLVMIntEQ, left.word[i], right[i]), result, here);
    }
    return result;
}

static void split_cast(struct rewriter *rewriter, LLVMValueRef instruction, struct words result,
                       struct words value)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (result.count == 1) {
        *result.word = is_integer(type) ? resize(rewriter, *value.word, type)
                                        : ir_from_bits(rewriter, *value.word, type);
        return;
    }
    bool is_signed = ir_is_signed(instruction);
    for (unsigned i = 0; i < result.count; i++) {
        if (i < value.count)
            result.word[i] = resize_as(rewriter, ir_to_bits(rewriter, value.word[i]),
                                       word_type(type), is_signed);
        else if (is_signed)
            result.word[i] = sign_word(rewriter, result.word[value.count - 1]);
        else
            result.word[i] = zero_like(*result.word);
    }
}

// The switch is made on the position of the matching case, so its edges stay as they are.
static void split_switch(struct rewriter *rewriter, struct splitter *splitter,
                         LLVMValueRef instruction, struct words value)
{
    LLVMValueRef position = LLVMConstNull(rewriter->i32);
    for (unsigned edge = 1; edge < LLVMGetNumSuccessors(instruction); edge++) {
        LLVMValueRef number = ir_integer(rewriter->i32, edge);
        LLVMValueRef *label = split_parts(splitter, LLVMGetSwitchCaseValue(instruction, edge));
        LLVMValueRef matches = compare_words(rewriter, LLVMIntEQ, value, label);
        position = choose(rewriter, matches, number, position);
        LLVMSetSwitchCaseValue(instruction, edge, number);
    }
    LLVMSetOperand(instruction, 0, position);
}

static struct words result_words(struct splitter *splitter, LLVMValueRef instruction)
{
    return (struct words){split_result(splitter), count_parts(splitter, LLVMTypeOf(instruction))};
}

static bool is_atomic_i64(LLVMValueRef instruction)
{
    bool is_store = LLVMIsAStoreInst(instruction);
    return (is_store || LLVMIsALoadInst(instruction)) &&
           LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic &&
           !is_large_integer(is_store ? operand_type(instruction, 0) : LLVMTypeOf(instruction));
}

static void split_large(struct rewriter *rewriter, struct splitter *splitter,
                        LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (is_atomic_i64(instruction))
        return;
    struct words first = {split_operand(splitter, instruction, 0),
                          count_parts(splitter, operand_type(instruction, 0))};
    if (ir_is_binary(opcode)) {
        split_binary(rewriter, opcode, result_words(splitter, instruction), first.word,
                     split_operand(splitter, instruction, 1));
    } else if (ir_is_cast(opcode) && opcode != LLVMBitCast) {
        split_cast(rewriter, instruction, result_words(splitter, instruction), first);
    } else if (opcode == LLVMICmp) {
        split_finish(splitter, compare_words(rewriter, LLVMGetICmpPredicate(instruction), first,
                                             split_operand(splitter, instruction, 1)));
    } else if (opcode == LLVMLoad) {
        struct words result = result_words(splitter, instruction);
        LLVMTypeRef word = word_type(LLVMTypeOf(instruction));
        for (unsigned i = 0; i < result.count; i++)
            result.word[i] = ir_load_part(rewriter, instruction, i * ir_lane_bits(word) / 8, word);
    } else if (opcode == LLVMStore) {
        for (unsigned i = 0; i < first.count; i++)
            ir_store_part(rewriter, instruction, i * bits_of(*first.word) / 8, first.word[i]);
        split_finish(splitter, NULL);
    } else if (opcode == LLVMSwitch) {
        split_switch(rewriter, splitter, instruction, first);
    }
}

void split_into_words(struct rewriter *rewriter, bool (*is_unwanted)(LLVMTypeRef type))
{
    const struct split_rules rules = {
        .is_unwanted = is_unwanted,
        .part_count = count_words,
        .take_apart = extract_word,
        .put_together = join_words,
        .split = split_large,
    };
    split_values(rewriter, &rules);
}

static LLVMTypeRef large_in_memory(struct rewriter *rewriter, LLVMTypeRef type)
{
    (void)rewriter;
    return is_large_integer(type) ? NULL : type;
}

// Multiplication takes code in proportion to the square of the width.
enum {
    WIDEST_INTEGER = 16384
};

static LLVMValueRef check_width(struct rewriter *rewriter, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (is_integer(type) && ir_lane_bits(type) > WIDEST_INTEGER)
        ir_reject(rewriter, instruction, "an integer has more than %d bits", WIDEST_INTEGER);
    return NULL;
}

void expand_large_integers(struct rewriter *rewriter)
{
    ir_rewrite_all(rewriter, check_width);
    if (rewriter->failed)
        return;
    ir_rewrite_signatures(rewriter, large_in_memory);
    ir_rewrite_all(rewriter, simplify_large_operation);
    promote_to_whole_words(rewriter);
    split_into_words(rewriter, is_large_integer);
}
