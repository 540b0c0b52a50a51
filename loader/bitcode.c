#include "loader/bitcode.h"

#include "pexe/finalize.h"
#include "simplify/passes.h"

#include <llvm-c/Core.h>

bool finalize_bitcode(struct bytes *file, struct error *error)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module;
    struct contents pexe = {0};
    bool is_finalized =
        pexe_parse_llvm(context, *file, &module, error) && passes_simplify_program(module, error) &&
        pexe_finalize(module, (struct pexe_finalize_options){.keep_names = true}, &pexe, error);
    LLVMContextDispose(context);
    *file = (struct bytes){pexe.data, pexe.size};
    return is_finalized;
}
