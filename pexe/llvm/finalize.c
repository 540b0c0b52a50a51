// Imports an LLVM module, writes it, and reads the result back to prove that it is a valid pexe.
#include "pexe/finalize.h"

#include "base/text.h"
#include "pexe/intrinsics.h"
#include "pexe/llvm/debug_writer.h"
#include "pexe/llvm/importer.h"
#include "pexe/operations/operation.h"
#include "pexe/types.h"
#include "pexe/verify.h"
#include "pexe/write.h"

#include <string.h>

enum {
    MAX_INTRINSIC_PARAMETERS = 8
};

static bool fail_in(struct error *error, const char *kind, LLVMValueRef value, uint32_t id)
{
    if (*ir_name(value))
        return FAIL_WITHIN(error, "%s %s", kind, text_excerpt(ir_name(value)).text);
    return FAIL_WITHIN(error, "%s %u", kind, id);
}

// Its signature comes from the ABI, and each call is checked against that.
static bool declare_intrinsic(struct importer *importer, const struct pexe_intrinsic_facts *facts,
                              struct pexe_function *function)
{
    enum pexe_type parameters[MAX_INTRINSIC_PARAMETERS];
    struct pexe_signature signature = {pexe_letter_type(facts->signature[0]), 0, parameters};
    for (const char *letter = facts->signature + 1; *letter; letter++)
        parameters[signature.parameter_count++] = pexe_letter_type(*letter);
    function->name = allocate_text("%s", facts->name);
    function->is_external = true;
    return pexe_intern_signature(&importer->module, &signature, &function->signature,
                                 importer->error);
}

static bool declare_definition(struct importer *importer, LLVMValueRef source, bool keep_name,
                               struct pexe_function *function)
{
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 0; i < LLVMCountParams(source); i++)
        if (LLVMGetEnumAttributeAtIndex(source, i + 1, by_value))
            return FAIL(importer->error, "a byval parameter is outside the ABI");
    function->is_external = !strcmp(ir_name(source), "_start");
    if (function->is_external || is_operation_name(ir_name(source)) ||
        (keep_name && *ir_name(source)))
        function->name = allocate_text("%s", ir_name(source));
    return import_signature(importer, LLVMGlobalGetValueType(source), &function->signature);
}

// Other declarations get no id, which is an error only where they are used.
static bool declare_functions(struct importer *importer, LLVMModuleRef llvm, bool keep_names)
{
    struct pexe_module *module = &importer->module;
    FOR_EACH_FUNCTION (source, llvm) {
        bool has_body = !LLVMIsDeclaration(source);
        const struct pexe_intrinsic_facts *facts =
            has_body ? NULL : pexe_find_intrinsic(ir_name(source));
        if (!has_body && !facts)
            continue;
        uint32_t id = (uint32_t)module->functions.count;
        ARRAY_PUSH(module->functions, (struct pexe_function){0});
        pointer_map_set_number(&importer->ids, source, id);
        struct pexe_function *function = &module->functions.items[id];
        bool is_declared = facts ? declare_intrinsic(importer, facts, function)
                                 : declare_definition(importer, source, keep_names, function);
        if (!is_declared || !pexe_verify_function(module, id, has_body, importer->error))
            return fail_in(importer->error, "function", source, id);
    }
    return true;
}

static bool declare_globals(struct importer *importer, LLVMModuleRef llvm, bool keep_names)
{
    FOR_EACH_GLOBAL (source, llvm) {
        const char *section = LLVMGetSection(source);
        if (LLVMIsDeclaration(source) || (section && !strcmp(section, "llvm.metadata")))
            continue;
        if (pexe_is_reserved_name(ir_name(source)))
            return FAIL(importer->error, "the ABI has no %s", text_excerpt(ir_name(source)).text);
        pointer_map_set_number(&importer->ids, source, pexe_first_local_id(&importer->module));
        if (importer->debug)
            debug_writer_add_global(importer->debug, source,
                                    (uint32_t)importer->module.globals.count);
        char *name = keep_names && *ir_name(source) ? allocate_text("%s", ir_name(source)) : NULL;
        ARRAY_PUSH(importer->module.globals, (struct pexe_global){.name = name});
    }
    return true;
}

static bool import_definitions(struct importer *importer, LLVMModuleRef llvm,
                               struct pexe_body *bodies)
{
    struct pexe_module *module = &importer->module;
    uint32_t id;
    FOR_EACH_GLOBAL (source, llvm)
        if (pointer_map_get_number(&importer->ids, source, &id) &&
            !import_global(importer, source, &module->globals.items[id - module->functions.count]))
            return fail_in(importer->error, "global", source, id);
    FOR_EACH_FUNCTION (source, llvm)
        if (!LLVMIsDeclaration(source) && pointer_map_get_number(&importer->ids, source, &id) &&
            !import_body(importer, source, id, &bodies[id]))
            return fail_in(importer->error, "function", source, id);
    return true;
}

static bool check_module(struct importer *importer, LLVMModuleRef llvm)
{
    size_t assembly_size;
    LLVMGetModuleInlineAsm(llvm, &assembly_size);
    if (assembly_size)
        return FAIL(importer->error, "inline assembly is outside the ABI");
    if (LLVMPointerSize(importer->layout) != sizeof(uint32_t) ||
        LLVMByteOrder(importer->layout) != LLVMLittleEndian)
        return FAIL(importer->error, "the module is not for a 32-bit little-endian target");
    LLVMValueRef start = LLVMGetNamedFunction(llvm, "_start");
    if (!start || LLVMIsDeclaration(start))
        return FAIL(importer->error, "the function _start is not defined");
    return true;
}

static bool import_and_write(struct importer *importer, LLVMModuleRef llvm, struct contents *pexe)
{
    size_t count = importer->module.functions.count;
    AUTO_FREE struct pexe_body *bodies = allocate(count, sizeof *bodies);
    bool ok = import_definitions(importer, llvm, bodies);
    if (ok)
        *pexe = pexe_write(&importer->module, bodies);
    for (size_t i = 0; i < count; i++)
        pexe_free_body(&bodies[i]);
    return ok;
}

static bool read_back(struct contents *pexe, struct error *error)
{
    struct pexe_module module;
    bool ok = pexe_read((struct bytes){pexe->data, pexe->size}, &module, error);
    pexe_free(&module);
    if (!ok) {
        free(pexe->data);
        *pexe = (struct contents){0};
    }
    return ok;
}

bool pexe_finalize(LLVMModuleRef module, struct pexe_finalize_options options,
                   struct contents *pexe, struct error *error)
{
    const char *layout = LLVMGetDataLayoutStr(module);
    struct importer importer = {
        .context = LLVMGetModuleContext(module),
        .layout = LLVMCreateTargetData(*layout ? layout : PEXE_DATA_LAYOUT),
        .debug = options.debug,
        .error = error,
    };
    *pexe = (struct contents){0};
    bool ok =
        check_module(&importer, module) &&
        declare_functions(&importer, module, options.keep_names || options.keep_function_names) &&
        declare_globals(&importer, module, options.keep_names) &&
        import_and_write(&importer, module, pexe);
    pexe_free(&importer.module);
    free(importer.ids.entries);
    LLVMDisposeTargetData(importer.layout);
    return ok && read_back(pexe, error);
}
