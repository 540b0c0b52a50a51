#include "base/text.h"
#include "pexe/finalize.h"
#include "pexe/identify.h"
#include "pexe/llvm/core.h"
#include "pexe/old_bitcode.h"
#include "pexe/verify.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <string.h>

// Takes LLVM's message. Its first line gives the reason; the rest quotes the input.
static bool fail_with(struct error *error, const char *context, char *message)
{
    char *rest = message + strcspn(message, "\r\n");
    if (*rest)
        *rest++ = 0;
    rest += strspn(rest, " \t\r\n");
    rest[strcspn(rest, "\r\n")] = 0;
    error_set(error, "%s%s%s%s", context, text_excerpt(message).text, *rest ? ": " : "",
              text_excerpt(rest).text);
    LLVMDisposeMessage(message);
    return false;
}

static bool takes_metadata(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, i))) == LLVMMetadataTypeKind)
            return true;
    return false;
}

// Deletes what pexe_strip_old_bitcode has left of llvm.dbg.*. Any use of such a function but a call
// with no result is left for the verifier to refuse.
static void delete_debug_calls(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module) {
        if (!takes_metadata(function))
            continue;
        LLVMUseRef use;
        while ((use = LLVMGetFirstUse(function)) && LLVMIsACallInst(LLVMGetUser(use)) &&
               !LLVMGetFirstUse(LLVMGetUser(use)))
            LLVMInstructionEraseFromParent(LLVMGetUser(use));
        if (!use)
            LLVMDeleteFunction(function);
    }
}

// LLVM's messages start with `name` and a colon, then, for text, the line and column.
static bool parse(LLVMContextRef context, struct bytes file, const char *name,
                  LLVMModuleRef *module, struct error *error)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy((const char *)file.data, file.size, name);
    char *message;
    if (LLVMParseIRInContext(context, buffer, module, &message))
        return fail_with(error, "", message);
    return true;
}

bool pexe_parse_bitcode(LLVMContextRef context, struct bytes file, LLVMModuleRef *module,
                        struct error *error)
{
    if (!pexe_is_old_bitcode(file))
        return parse(context, file, "LLVM bitcode", module, error);
    struct contents copy;
    if (!pexe_strip_old_bitcode(file, &copy, error))
        return false;
    bool is_parsed =
        parse(context, (struct bytes){copy.data, copy.size}, "LLVM bitcode", module, error);
    free(copy.data);
    if (is_parsed)
        delete_debug_calls(*module);
    return is_parsed;
}

bool pexe_parse_llvm(LLVMContextRef context, struct bytes file, LLVMModuleRef *module,
                     struct error *error)
{
    *module = NULL;
    struct pexe_identity identity = pexe_identify(file);
    if (identity.kind != PEXE_FILE_BITCODE && identity.kind != PEXE_FILE_TEXT)
        return FAIL(error, "not LLVM assembly or bitcode: the file is %s", identity.description);
    bool is_parsed =
        identity.kind == PEXE_FILE_BITCODE
            ? pexe_parse_bitcode(context, file, module, error)
            : parse(context, pexe_skip_byte_order_mark(file), "LLVM assembly", module, error);
    if (!is_parsed)
        return false;
    char *message;
    if (LLVMVerifyModule(*module, LLVMReturnStatusAction, &message)) {
        LLVMDisposeModule(*module);
        *module = NULL;
        return fail_with(error, "invalid LLVM IR: ", message);
    }
    LLVMDisposeMessage(message);
    return true;
}
