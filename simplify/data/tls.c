// Thread-local variables lie just below the thread pointer, those with an initial value first. The
// C library makes each thread's copy from a template, which the __tls_template symbols describe.
#include "simplify/data/data.h"
#include "simplify/data/tls_debug.h"
#include "simplify/ir/attributes.h"

struct tls_variable {
    LLVMValueRef global;
    uint64_t offset;
};

struct tls_layout {
    ARRAY(struct tls_variable) variables;
    value_list fields; // of the template, padding included
    uint64_t data_size, size;
    unsigned alignment;
};

static void lay_out(struct rewriter *rewriter, struct tls_layout *layout, bool zeroed)
{
    FOR_EACH_GLOBAL (global, rewriter->module) {
        LLVMValueRef value = LLVMGetInitializer(global);
        if (!LLVMIsThreadLocal(global) || !value || (bool)LLVMIsNull(value) != zeroed)
            continue;
        unsigned alignment = LLVMGetAlignment(global);
        if (!alignment)
            alignment = LLVMABIAlignmentOfType(rewriter->layout, LLVMTypeOf(value));
        if (alignment > layout->alignment)
            layout->alignment = alignment;
        uint64_t offset = align_up(layout->size, alignment);
        if (!zeroed && offset > layout->size)
            ARRAY_PUSH(layout->fields,
                       LLVMConstNull(LLVMArrayType2(rewriter->i8, offset - layout->size)));
        if (!zeroed)
            ARRAY_PUSH(layout->fields, value);
        ARRAY_PUSH(layout->variables, (struct tls_variable){global, offset});
        layout->size = offset + LLVMABISizeOfType(rewriter->layout, LLVMTypeOf(value));
    }
}

static LLVMValueRef read_thread_pointer(struct rewriter *rewriter)
{
    // LLVM's encoding of memory(inaccessiblemem: read): only a call can change the pointer. Without
    // it, LLVM would read the pointer again for each access, and take that to change all memory.
    const uint64_t reads_hidden_state = 1 << 2;
    LLVMValueRef call = IR_CALL(rewriter, "llvm.nacl.read.tp", rewriter->pointer);
    ir_add_attribute(call, FUNCTION_ATTRIBUTES, "memory", reads_hidden_state);
    ir_add_attribute(call, FUNCTION_ATTRIBUTES, "nounwind", 0);
    ir_add_attribute(call, FUNCTION_ATTRIBUTES, "willreturn", 0);
    return call;
}

static void rewrite_uses(struct rewriter *rewriter, LLVMValueRef global, int64_t offset)
{
    value_list users = {0};
    struct pointer_map described = {0};
    FOR_EACH_USE (use, global)
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            ARRAY_PUSH(users, LLVMGetUser(use));
    ARRAY_FOR_EACH (user, users) {
        for (unsigned index = 0; index < ir_operand_count(*user); index++) {
            if (LLVMGetOperand(*user, index) != global)
                continue;
            ir_position_for_operand(rewriter, *user, index);
            LLVMValueRef address =
                ir_offset_address(rewriter, read_thread_pointer(rewriter), offset);
            ir_set_operand(*user, index, address);
            describe_thread_local(rewriter, global, address, &described);
        }
    }
    free(users.items);
    free(described.entries);
}

static void provide_offset(struct rewriter *rewriter, const char *name, LLVMValueRef template,
                           uint64_t offset)
{
    LLVMValueRef index = LLVMConstInt(rewriter->i32, offset, false);
    provide_symbol(rewriter, name, LLVMConstGEP2(rewriter->i8, template, &index, 1));
}

static LLVMValueRef define_template(struct rewriter *rewriter, const struct tls_layout *layout)
{
    LLVMValueRef data = LLVMConstStructInContext(rewriter->context, layout->fields.items,
                                                 (unsigned)layout->fields.count, true);
    LLVMValueRef template = ir_add_constant(rewriter, data, "");
    LLVMSetAlignment(template, layout->alignment);
    provide_symbol(rewriter, "__tls_template_start", template);
    provide_offset(rewriter, "__tls_template_tdata_end", template, layout->data_size);
    provide_offset(rewriter, "__tls_template_end", template, layout->size);
    provide_symbol(rewriter, "__tls_template_alignment",
                   ir_add_constant(rewriter, ir_integer(rewriter->i32, layout->alignment), ""));
    return template;
}

// The old SDK's library asks where a block of a given size starts, relative to the thread pointer.
static void define_layout_function(struct rewriter *rewriter, const char *name, int64_t factor)
{
    if (!is_symbol_wanted(rewriter, name))
        return;
    LLVMValueRef function = ir_begin_function(rewriter, "", rewriter->i32, &rewriter->i32, 1);
    LLVMBuildRet(rewriter->builder,
                 ir_binary_constant(rewriter, LLVMMul, LLVMGetParam(function, 0), factor));
    provide_symbol(rewriter, name, function);
}

void expand_tls(struct rewriter *rewriter)
{
    ir_rewrite_intrinsic(rewriter, "llvm.threadlocal.address", ir_first_operand);
    expand_tls_constant_expr(rewriter);

    struct tls_layout layout = {.alignment = 1};
    lay_out(rewriter, &layout, false);
    layout.data_size = layout.size;
    lay_out(rewriter, &layout, true);
    layout.size = align_up(layout.size, layout.alignment);

    LLVMValueRef template = define_template(rewriter, &layout);
    ARRAY_FOR_EACH (variable, layout.variables) {
        rewrite_uses(rewriter, variable->global, (int64_t)(variable->offset - layout.size));
        ir_replace_global(variable->global, template); // llvm.used may still name it
    }
    define_layout_function(rewriter, "__nacl_tp_tls_offset", -1);
    define_layout_function(rewriter, "__nacl_tp_tdb_offset", 0);
    free(layout.variables.items);
    free(layout.fields.items);
}
