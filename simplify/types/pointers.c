// In the normal form a pointer is an i32, and is cast just where an access or a call needs it.
#include "simplify/data/data.h"
#include "simplify/ir/signatures.h"
#include "simplify/ir/split.h"
#include "simplify/operations/operations.h"
#include "simplify/types/types.h"

static bool is_pointer(LLVMTypeRef type)
{
    return is_kind(type, LLVMPointerTypeKind);
}

static LLVMTypeRef pointer_as_integer(struct rewriter *rewriter, LLVMTypeRef type)
{
    return is_pointer(type) ? rewriter->i32 : type;
}

void replace_ptrs_with_ints(struct rewriter *rewriter)
{
    remove_markers(rewriter);
    ir_rewrite_signatures(rewriter, pointer_as_integer);
    split_into_bits(rewriter, is_pointer);
    expand_constant_expr(rewriter);
}
