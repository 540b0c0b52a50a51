#include "loader/input.h"

#include "pexe/finalize.h"
#include "pexe/identify.h"
#include "protocol/loader.h"
#include "simplify/passes.h"

#include <llvm-c/Core.h>
#include <sys/mman.h>

static bool map_input(int descriptor, struct bytes *file, struct error *error)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    void *data = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (size < 0 || data == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot map the input");
    *file = (struct bytes){data, (size_t)size};
    return true;
}

static bool finalize_bitcode(struct bytes *file, struct error *error)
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

bool load_input(int descriptor, struct pexe_module *module, struct error *error)
{
    struct bytes file;
    if (!map_input(descriptor, &file, error))
        return false;
    if (pexe_identify(file).kind == PEXE_FILE_BITCODE && !finalize_bitcode(&file, error))
        return false;
    return pexe_read(file, module, error);
}
