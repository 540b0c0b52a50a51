#include "driver/exports.h"

#include "driver/symbols.h"
#include "protocol/signature.h"

#include <string.h>

static char *name_in(const char *option)
{
    return allocate_text("%.*s", (int)strcspn(option, ":"), option);
}

bool require_exports(struct linker *linker, const word_list *exports, struct error *error)
{
    ARRAY_FOR_EACH (option, *exports)
        if (!linker_require(linker, name_in(*option), error))
            return false;
    return exports->count == 0 || linker_require(linker, "pnacl_serve", error);
}

// '?' if the type has no letter.
static char letter_of(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind: return TYPE_VOID;
    case LLVMFloatTypeKind: return TYPE_FLOAT;
    case LLVMDoubleTypeKind: return TYPE_DOUBLE;
    case LLVMPointerTypeKind: return TYPE_POINTER;
    case LLVMIntegerTypeKind:
        if (LLVMGetIntTypeWidth(type) <= 32)
            return TYPE_I32;
        return LLVMGetIntTypeWidth(type) == 64 ? TYPE_I64 : '?';
    default: return '?';
    }
}

static bool derive_signature(LLVMTypeRef type, char text[static SIGNATURE_TEXT_SIZE])
{
    LLVMTypeRef parameters[SIGNATURE_WORD_LIMIT];
    unsigned count = LLVMCountParamTypes(type);
    if (count > SIGNATURE_WORD_LIMIT || LLVMIsFunctionVarArg(type))
        return false;
    LLVMGetParamTypes(type, parameters);
    *text++ = letter_of(LLVMGetReturnType(type));
    *text++ = '(';
    for (unsigned index = 0; index < count; index++)
        *text++ = letter_of(parameters[index]);
    memcpy(text, ")", sizeof ")");
    return true;
}

static LLVMValueRef add_constant(LLVMModuleRef program, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(program, LLVMTypeOf(value), "export");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static LLVMValueRef add_string(LLVMModuleRef program, const char *text)
{
    LLVMContextRef context = LLVMGetModuleContext(program);
    return add_constant(program, LLVMConstStringInContext2(context, text, strlen(text), false));
}

static bool fill_row(LLVMModuleRef program, const char *option, LLVMValueRef row[static 3],
                     struct error *error)
{
    AUTO_FREE char *name = name_in(option);
    LLVMValueRef function = find_global(program, name);
    if (!function || is_reference(function) ||
        LLVMGetTypeKind(LLVMGlobalGetValueType(function)) != LLVMFunctionTypeKind)
        return FAIL(error, "no function of that name is defined, or it is static");
    char derived[SIGNATURE_TEXT_SIZE];
    struct signature actual, wanted;
    if (!derive_signature(LLVMGlobalGetValueType(function), derived) ||
        !signature_parse(derived, SIGNATURE_OF_EXPORT, &actual))
        return FAIL(error, "an export takes at most %d numbers and pointers, and returns one",
                    SIGNATURE_WORD_LIMIT);
    const char *colon = strchr(option, ':'), *signature = colon ? colon + 1 : derived;
    if (!signature_parse(signature, SIGNATURE_OF_EXPORT, &wanted) ||
        !signature_refines(&wanted, &actual))
        return FAIL(error, "the signature does not fit the function, whose type is %s", derived);
    row[0] = add_string(program, name);
    row[1] = add_string(program, signature);
    row[2] = function;
    return true;
}

static void supply_main(LLVMModuleRef program)
{
    LLVMValueRef usual = find_global(program, "__pnacl_main");
    if (usual && !find_global(program, "main"))
        LLVMSetValueName2(usual, "main", strlen("main"));
}

bool define_exports(LLVMModuleRef program, const word_list *exports, struct error *error)
{
    supply_main(program);
    LLVMValueRef list = find_global(program, "__pnacl_linked_exports");
    if (exports->count == 0)
        return true;
    if (!list)
        return FAIL(error, "--export needs the C library");
    size_t count = 3 * exports->count + 1;
    AUTO_FREE LLVMValueRef *words = allocate(count, sizeof *words);
    for (size_t index = 0; index < exports->count; index++)
        if (!fill_row(program, exports->items[index], &words[3 * index], error))
            return FAIL_WITHIN(error, "--export=%s", exports->items[index]);
    words[count - 1] = LLVMConstNull(LLVMTypeOf(list));
    LLVMReplaceAllUsesWith(list,
                           add_constant(program, LLVMConstArray2(LLVMTypeOf(list), words, count)));
    LLVMDeleteGlobal(list);
    return true;
}
