#include "driver/shared_library.h"

#include "driver/join.h"
#include "driver/symbols.h"

#include <string.h>

// Metadata that lists pairs of a name and a path: the library's own, then those that it needs.
static const char list_name[] = "pnacl.libraries";

static void add_to_list(LLVMModuleRef module, struct library_name library)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMMetadataRef pair[] = {LLVMMDStringInContext2(context, library.name, strlen(library.name)),
                              LLVMMDStringInContext2(context, library.path, strlen(library.path))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, pair, COUNT_OF(pair));
    LLVMAddNamedMetadataOperand(module, list_name, LLVMMetadataAsValue(context, node));
}

void make_shared_library(LLVMModuleRef module, const char *name, const library_names *needs)
{
    FOR_EACH_SYMBOL (global, module)
        if (!is_reference(global) && LLVMGetVisibility(global) == LLVMHiddenVisibility)
            LLVMSetLinkage(global, LLVMInternalLinkage);
    add_to_list(module, (struct library_name){name, ""});
    ARRAY_FOR_EACH (need, *needs)
        add_to_list(module, *need);
}

static const char *text_of(LLVMValueRef pair, unsigned index)
{
    unsigned length = 0;
    const char *text =
        index < ir_operand_count(pair) ? LLVMGetMDString(LLVMGetOperand(pair, index), &length) : "";
    return allocate_text("%.*s", (int)length, length ? text : "");
}

// The linker reports a damaged file when it comes to read it.
static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    (void)diagnostic;
    (void)data;
}

const char *read_shared_library(struct bytes file, library_names *needs)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, ignore_diagnostic, NULL);
    LLVMModuleRef module;
    unsigned count = 0;
    if (parse_lazily(context, file, &module))
        count = LLVMGetNamedMetadataNumOperands(module, list_name);
    const char *name = NULL;
    if (count) {
        AUTO_FREE LLVMValueRef *pairs = allocate(count, sizeof *pairs);
        LLVMGetNamedMetadataOperands(module, list_name, pairs);
        name = text_of(pairs[0], 0);
        for (unsigned i = 1; i < count; i++)
            ARRAY_PUSH(*needs, (struct library_name){text_of(pairs[i], 0), text_of(pairs[i], 1)});
    }
    LLVMContextDispose(context);
    return name;
}
