// In the normal form a pointer is an i32, and is cast just where an access or a call needs it.
#include "translator/passes/catalog.h"
#include "translator/passes/intrinsics.h"
#include "translator/passes/signatures.h"
#include "translator/passes/split.h"

static bool is_pointer(LLVMTypeRef type)
{
    return is_kind(type, LLVMPointerTypeKind);
}

static LLVMTypeRef pointer_as_integer(struct rewriter *rewriter, LLVMTypeRef type)
{
    return is_pointer(type) ? rewriter->i32 : type;
}

// Accesses go first, so that below only their addresses are pointers.
static LLVMValueRef access_as_integer(struct rewriter *rewriter, LLVMValueRef access)
{
    if (LLVMIsALoadInst(access) && is_pointer(LLVMTypeOf(access)))
        return ir_from_bits(rewriter, ir_load_part(rewriter, access, 0, rewriter->i32),
                            LLVMTypeOf(access));
    if (LLVMIsAStoreInst(access) && is_pointer(operand_type(access, 0)))
        LLVMSetOperand(access, 0, ir_to_bits(rewriter, LLVMGetOperand(access, 0)));
    return NULL;
}

static void split_pointer(struct rewriter *rewriter, struct splitter *splitter,
                          LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
        split_finish(splitter, resize(rewriter, *split_operand(splitter, instruction, 0),
                                      pointer_as_integer(rewriter, LLVMTypeOf(instruction))));
        break;
    case LLVMICmp: {
        LLVMValueRef left = *split_operand(splitter, instruction, 0);
        LLVMValueRef right = *split_operand(splitter, instruction, 1);
        split_finish(splitter, ir_repeat(rewriter, instruction, left, right, NULL));
        break;
    }
    default: break;
    }
}

void replace_ptrs_with_ints(struct rewriter *rewriter)
{
    static const struct split_rules rules = {
        .is_unwanted = is_pointer,
        .take_apart = split_to_bits,
        .put_together = split_from_bits,
        .split = split_pointer,
    };
    remove_markers(rewriter);
    ir_rewrite_signatures(rewriter, pointer_as_integer);
    ir_rewrite_all(rewriter, access_as_integer);
    split_values(rewriter, &rules);
    expand_constant_expr(rewriter);
}
