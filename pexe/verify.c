// The rules for functions as a whole.
#include "pexe/verify.h"

#include "pexe/intrinsics.h"
#include "pexe/types.h"

#include <string.h>

bool pexe_is_reserved_name(const char *name)
{
    return !strncmp(name, "llvm.", strlen("llvm."));
}

bool pexe_get_constant(const struct pexe_body *body, uint32_t id, uint64_t *bits)
{
    const struct pexe_value *value = pexe_local_value(body, id);
    if (!value || value->kind != PEXE_CONSTANT)
        return false;
    *bits = value->bits;
    return true;
}

static bool is_narrow(enum pexe_type type)
{
    return type == PEXE_I1 || type == PEXE_I8 || type == PEXE_I16;
}

bool pexe_verify_signature(const struct pexe_signature *signature, struct error *error)
{
    if (is_narrow(signature->result))
        return FAIL(error, "a function's result cannot be %s", pexe_types[signature->result].name);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (is_narrow(signature->parameters[i]))
            return FAIL(error, "a parameter cannot be %s",
                        pexe_types[signature->parameters[i]].name);
    return true;
}

static bool matches_letters(const struct pexe_signature *signature, const char *letters)
{
    if (strlen(letters) != signature->parameter_count + 1 ||
        pexe_letter_type(letters[0]) != signature->result)
        return false;
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (pexe_letter_type(letters[i + 1]) != signature->parameters[i])
            return false;
    return true;
}

static bool verify_intrinsic(struct pexe_function *function, const struct pexe_signature *signature,
                             struct error *error)
{
    if (!function->name || !pexe_is_reserved_name(function->name))
        return FAIL(error, "a function without a body must be an intrinsic: nothing is imported");
    const struct pexe_intrinsic_facts *facts = pexe_find_intrinsic(function->name);
    if (!facts || strcmp(facts->name, function->name) != 0)
        return FAIL(error, "this intrinsic is outside the ABI");
    if (!matches_letters(signature, facts->signature))
        return FAIL(error, "this intrinsic is declared with the wrong signature");
    function->intrinsic = facts->intrinsic;
    return true;
}

bool pexe_verify_function(struct pexe_module *module, uint32_t index, bool has_body,
                          struct error *error)
{
    struct pexe_function *function = &module->functions.items[index];
    if (!has_body)
        return verify_intrinsic(function, pexe_signature_of(module, index), error);
    if (function->name && pexe_is_reserved_name(function->name))
        return FAIL(error, "only an intrinsic's name may start with \"llvm.\"");
    bool is_start = function->name && !strcmp(function->name, "_start");
    if (function->is_external != is_start)
        return FAIL(error, "_start must be external, and no other definition may be");
    if (is_start)
        module->start = index;
    return pexe_verify_signature(pexe_signature_of(module, index), error);
}

bool pexe_verify_body(const struct pexe_module *module, uint32_t function,
                      const struct pexe_body *body, uint32_t *culprit, struct error *error)
{
    for (*culprit = 0; *culprit < body->instructions.count; ++*culprit)
        if (!pexe_verify_instruction(module, function, body, &body->instructions.items[*culprit],
                                     error))
            return false;
    return pexe_verify_flow(body, culprit, error);
}
