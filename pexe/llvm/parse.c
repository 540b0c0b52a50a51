#include "base/text.h"
#include "pexe/finalize.h"
#include "pexe/identify.h"
#include "pexe/verify.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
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

bool pexe_parse_llvm(LLVMContextRef context, struct bytes file, LLVMModuleRef *module,
                     struct error *error)
{
    *module = NULL;
    struct pexe_identity identity = pexe_identify(file);
    if (identity.kind != PEXE_FILE_BITCODE && identity.kind != PEXE_FILE_TEXT)
        return FAIL(error, "not LLVM assembly or bitcode: the file is %s", identity.description);

    file = pexe_skip_byte_order_mark(file);
    // Messages start with the buffer's name and a colon, then, for text, the line and column.
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
        (const char *)file.data, file.size,
        identity.kind == PEXE_FILE_TEXT ? "LLVM assembly" : "LLVM bitcode");
    char *message = NULL;
    if (LLVMParseIRInContext(context, buffer, module, &message))
        return fail_with(error, "", message);
    if (LLVMVerifyModule(*module, LLVMReturnStatusAction, &message)) {
        LLVMDisposeModule(*module);
        *module = NULL;
        return fail_with(error, "invalid LLVM IR: ", message);
    }
    LLVMDisposeMessage(message);
    return true;
}
