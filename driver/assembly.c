#include "driver/assembly.h"

#include "base/memory.h"
#include "base/text.h"
#include "pexe/llvm/core.h"
#include "pexe/target.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

static bool is_word(const char *statement, const char *word)
{
    size_t length = strcspn(statement, " \t");
    return length == strlen(word) && strncmp(statement, word, length) == 0;
}

// Data is allowed, as the notes in such files hold some. With no symbol, nothing can refer to it.
static bool defines_nothing(const char *statement)
{
    static const char *const defining[] = {".globl", ".global", ".weak", ".comm", ".include"};
    for (size_t i = 0; i < COUNT_OF(defining); i++)
        if (is_word(statement, defining[i]))
            return false;
    return !*statement || *statement == '.';
}

static char *skip_labels(char *statement)
{
    for (;;) {
        statement += strspn(statement, " \t");
        size_t length = strcspn(statement, " \t:");
        if (statement[length] != ':')
            return statement;
        statement += length + 1;
    }
}

// Returns the first statement that is an instruction or names a symbol, or null.
static const char *find_content(char *text)
{
    bool is_in_macro = false;
    for (char *line; (line = strsep(&text, "\r\n"));) {
        line += strspn(line, " \t");
        if (*line == '#' || *line == '@') // a comment, for one assembler or another
            continue;
        for (char *statement; (statement = strsep(&line, ";"));) {
            statement = skip_labels(statement);
            if (is_word(statement, ".macro") || is_word(statement, ".endm"))
                is_in_macro = is_word(statement, ".macro");
            if (!is_in_macro && !defines_nothing(statement))
                return statement;
        }
    }
    return NULL;
}

bool assemble_nothing(char *text, struct contents *object, struct error *error)
{
    const char *content = find_content(text);
    if (content)
        return FAIL(error, "assembly cannot be part of a pexe, and this has \"%s\"",
                    text_excerpt(content).text);
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetDataLayout(module, PEXE_DATA_LAYOUT); // llvm-ar wants one
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    object->size = LLVMGetBufferSize(bitcode);
    object->data = memcpy(allocate(object->size + 1, 1), LLVMGetBufferStart(bitcode), object->size);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMContextDispose(context);
    return true;
}
