// Where the C library and the intrinsics meet: functions that become intrinsics, and the reverse.
#include "simplify/data/data.h"
#include "simplify/ir/attributes.h"
#include "simplify/operations/intrinsics.h"
#include "simplify/operations/operations.h"

#include <stdio.h>
#include <string.h>

// A pexe has no signals, so there is no mask for the sig* forms to save.
static const struct builtin {
    const char *name;
    enum {
        SETJMP,
        LONGJMP,
        MEMCPY,
        MEMMOVE,
        MEMSET
    } kind;
    const char *parameters; // p for a pointer, i for an i32
} builtins[] = {
    {"setjmp", SETJMP, "p"},    {"_setjmp", SETJMP, "p"},    {"sigsetjmp", SETJMP, "p"},
    {"longjmp", LONGJMP, "pi"}, {"_longjmp", LONGJMP, "pi"}, {"siglongjmp", LONGJMP, "pi"},
    {"memcpy", MEMCPY, "ppi"},  {"memmove", MEMMOVE, "ppi"}, {"memset", MEMSET, "pii"},
};

static const struct builtin *find_builtin(LLVMValueRef function)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (strcmp(ir_name(function), builtins[i].name) == 0)
            return &builtins[i];
    return NULL;
}

static LLVMTypeRef parameter_type(struct rewriter *rewriter, char letter)
{
    return letter == 'p' ? rewriter->pointer : rewriter->i32;
}

static LLVMValueRef call_with_attribute(LLVMValueRef call, const char *attribute)
{
    ir_add_attribute(call, FUNCTION_ATTRIBUTES, attribute, 0);
    ir_add_attribute(LLVMGetCalledValue(call), FUNCTION_ATTRIBUTES, attribute, 0);
    return call;
}

// Returns what the C function would.
static LLVMValueRef build_builtin(struct rewriter *rewriter, const struct builtin *builtin,
                                  LLVMValueRef *arguments)
{
    LLVMBuilderRef builder = rewriter->builder;
    switch (builtin->kind) {
    case SETJMP:
        return call_with_attribute(
            ir_call(rewriter, "llvm.nacl.setjmp", rewriter->i32, arguments, 1), "returns_twice");
    case LONGJMP:
        call_with_attribute(
            ir_call(rewriter, "llvm.nacl.longjmp", rewriter->void_type, arguments, 2), "noreturn");
        break;
    case MEMCPY: LLVMBuildMemCpy(builder, arguments[0], 1, arguments[1], 1, arguments[2]); break;
    case MEMMOVE: LLVMBuildMemMove(builder, arguments[0], 1, arguments[1], 1, arguments[2]); break;
    case MEMSET:
        LLVMBuildMemSet(builder, arguments[0], resize(rewriter, arguments[1], rewriter->i8),
                        arguments[2], 1);
        break;
    }
    return arguments[0];
}

static bool is_word(LLVMTypeRef type)
{
    return is_integer(type) || is_kind(type, LLVMPointerTypeKind);
}

// Old C calls these without a prototype, or with a wrong one.
static LLVMValueRef coerce(struct rewriter *rewriter, LLVMValueRef value, LLVMTypeRef type)
{
    bool can_convert = value && is_word(LLVMTypeOf(value)) && is_word(type);
    return can_convert ? ir_reinterpret(rewriter, value, type) : LLVMConstNull(type);
}

static LLVMValueRef rewrite_builtin_call(struct rewriter *rewriter, LLVMValueRef call)
{
    const struct builtin *builtin = find_builtin(LLVMGetCalledValue(call));
    LLVMValueRef arguments[3] = {0};
    for (unsigned i = 0; builtin->parameters[i]; i++)
        arguments[i] =
            coerce(rewriter, i < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, i) : NULL,
                   parameter_type(rewriter, builtin->parameters[i]));
    LLVMValueRef result = build_builtin(rewriter, builtin, arguments);
    return LLVMGetFirstUse(call) ? coerce(rewriter, result, LLVMTypeOf(call)) : call;
}

// For a program that takes the function's address.
static LLVMValueRef define_wrapper(struct rewriter *rewriter, const struct builtin *builtin)
{
    LLVMTypeRef types[3];
    unsigned count = 0;
    for (; builtin->parameters[count]; count++)
        types[count] = parameter_type(rewriter, builtin->parameters[count]);
    bool returns = builtin->kind != LONGJMP;
    LLVMValueRef wrapper = ir_begin_function(
        rewriter, "", returns ? rewriter->pointer : rewriter->void_type, types, count);
    LLVMValueRef arguments[3] = {0};
    LLVMGetParams(wrapper, arguments);
    LLVMValueRef result = build_builtin(rewriter, builtin, arguments);
    if (returns)
        LLVMBuildRet(rewriter->builder, result);
    else
        LLVMBuildUnreachable(rewriter->builder);
    return wrapper;
}

void rewrite_pnacl_library_calls(struct rewriter *rewriter)
{
    for (const struct builtin *builtin = builtins; builtin < builtins + COUNT_OF(builtins);
         builtin++) {
        LLVMValueRef function = LLVMGetNamedFunction(rewriter->module, builtin->name);
        if (!function || ir_is_local(function))
            continue;
        ir_rewrite_calls_to(rewriter, function, rewrite_builtin_call);
        if (!LLVMGetFirstUse(function)) {
            LLVMDeleteFunction(function);
        } else if (builtin->kind == SETJMP) {
            ir_reject(rewriter, LLVMIsAInstruction(LLVMGetUser(LLVMGetFirstUse(function))),
                      "the address of %s cannot be taken", builtin->name);
        } else {
            LLVMValueRef wrapper = define_wrapper(rewriter, builtin);
            ir_take_name(wrapper, function);
            ir_replace_global(function, wrapper);
        }
    }
}

// The optimiser can turn an intrinsic into a relative, so the relative's function is needed too.
static const struct math_function {
    const char *intrinsic, *function, *relative;
} math_functions[] = {
    {"llvm.acos", "acos", NULL},   {"llvm.asin", "asin", NULL},    {"llvm.atan", "atan", NULL},
    {"llvm.cos", "cos", NULL},     {"llvm.cosh", "cosh", NULL},    {"llvm.exp", "exp", NULL},
    {"llvm.exp10", "exp10", NULL}, {"llvm.exp2", "exp2", "ldexp"}, {"llvm.frexp", "frexp", NULL},
    {"llvm.ldexp", "ldexp", NULL}, {"llvm.log", "log", NULL},      {"llvm.log10", "log10", NULL},
    {"llvm.log2", "log2", NULL},   {"llvm.pow", "pow", "ldexp"},   {"llvm.powi", "pow", NULL},
    {"llvm.sin", "sin", NULL},     {"llvm.sinh", "sinh", NULL},    {"llvm.tan", "tan", NULL},
    {"llvm.tanh", "tanh", NULL},   {"llvm.atan2", "atan2", NULL},  {"llvm.sincos", "sincos", NULL},
    {"llvm.modf", "modf", NULL},
};

static const struct math_function *find_math_function(LLVMValueRef intrinsic)
{
    if (!LLVMGetIntrinsicID(intrinsic))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(math_functions); i++)
        if (ir_is_intrinsic(intrinsic, math_functions[i].intrinsic))
            return &math_functions[i];
    return NULL;
}

bool is_in_math_library(LLVMValueRef intrinsic)
{
    return find_math_function(intrinsic);
}

// Short floats are computed in double.
static struct overload math_name(const char *function, LLVMTypeRef type)
{
    struct overload overload;
    snprintf(overload.name, sizeof overload.name, "%s%s", function,
             is_kind(lane_type(type), LLVMFloatTypeKind) ? "f" : "");
    return overload;
}

LLVMValueRef call_math_library(struct rewriter *rewriter, LLVMValueRef intrinsic,
                               LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMTypeRef result = ir_is_intrinsic(intrinsic, "llvm.sincos") ? rewriter->void_type : type;
    return ir_call(rewriter, math_name(find_math_function(intrinsic)->function, type).name, result,
                   arguments, count);
}

char *library_function_for(LLVMValueRef intrinsic, unsigned index)
{
    const struct math_function *math = find_math_function(intrinsic);
    if (!math || index > 1)
        return NULL;
    const char *function = index == 0 ? math->function : math->relative;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(intrinsic, 0));
    return function ? allocate_text("%s", math_name(function, type).name) : NULL;
}

void keep_library_functions(struct rewriter *rewriter)
{
    value_list needed = {0};
    FOR_EACH_FUNCTION (intrinsic, rewriter->module) {
        if (!LLVMGetFirstUse(intrinsic))
            continue;
        char *name;
        for (unsigned index = 0; (name = library_function_for(intrinsic, index)); index++) {
            LLVMValueRef function = LLVMGetNamedFunction(rewriter->module, name);
            if (!function)
                function = LLVMGetNamedGlobalAlias(rewriter->module, name, strlen(name));
            if (function && !LLVMIsDeclaration(function))
                ARRAY_PUSH(needed, function);
            free(name);
        }
    }
    keep_symbols_alive(rewriter, &needed);
    free(needed.items);
}
