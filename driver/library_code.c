// A program that writes to std::cout holds every facet of the locale, for char and for wchar_t, and
// the parts of the C library behind them: some 50,000 instructions. They were optimised when the
// SDK was built, and are too far from the program's own code to gain from being next to it.
#include "driver/library_code.h"

#include "simplify/ir/attributes.h"
#include "simplify/ir/rewriter.h"

#include <fnmatch.h>

static const char library_mark[] = "pnacl-library";

// The search stops at a name that matches one of these patterns for fnmatch. All of the program's
// own functions are near, even those in a table of virtual functions.
static const char *const boundaries[] = {
    // Tables of virtual functions, and the members of std::locale.
    "_ZT[VC]*",
    "_ZNSt3__16locale*",
    // What runs only once.
    "__init_array_start",
    "__cxa_guard_*",
    "_ZNSt3__111__call_once*",
    // What runs only after a failure.
    "_ZNSt3__1*__throw_*",
    "_ZN12_GLOBAL__N_1*fallback_*",
    "abort_message",
    "__cxa_terminate_handler",
};

void note_library_function(LLVMValueRef function)
{
    LLVMAddTargetDependentFunctionAttr(function, library_mark, "");
}

static bool is_library_function(LLVMValueRef function)
{
    return LLVMGetStringAttributeAtIndex(function, FUNCTION_ATTRIBUTES, library_mark,
                                         sizeof library_mark - 1);
}

static bool is_boundary(LLVMValueRef constant)
{
    for (size_t i = 0; i < COUNT_OF(boundaries); i++)
        if (fnmatch(boundaries[i], ir_name(constant), 0) == 0)
            return true;
    return false;
}

struct search {
    struct pointer_map near;
    value_list pending;
};

static void reach(struct search *search, LLVMValueRef constant)
{
    if (pointer_map_add(&search->near, constant))
        ARRAY_PUSH(search->pending, constant);
}

static void reach_operands(struct search *search, LLVMValueRef user)
{
    for (unsigned index = 0, count = ir_operand_count(user); index < count; index++) {
        LLVMValueRef operand = LLVMGetOperand(user, index);
        if (LLVMIsAConstant(operand) && !LLVMIsAConstantInt(operand) &&
            !pointer_map_has(&search->near, operand) && !is_boundary(operand))
            reach(search, operand);
    }
}

void find_remote_functions(LLVMModuleRef program, struct pointer_map *remote)
{
    struct search search = {0};
    LLVMValueRef called_later = LLVMGetNamedGlobal(program, "llvm.used"); // the maths functions
    if (called_later)
        reach(&search, called_later);
    FOR_EACH_FUNCTION (function, program)
        if (!is_library_function(function) || !ir_is_local(function))
            reach(&search, function);
    while (search.pending.count) {
        LLVMValueRef value = search.pending.items[--search.pending.count];
        reach_operands(&search, value);
        if (LLVMIsAFunction(value))
            FOR_EACH_BLOCK (block, value)
                FOR_EACH_INSTRUCTION (instruction, block)
                    reach_operands(&search, instruction);
    }
    FOR_EACH_FUNCTION (function, program)
        if (!pointer_map_has(&search.near, function))
            pointer_map_add(remote, function);
    free(search.near.entries);
    free(search.pending.items);
}
