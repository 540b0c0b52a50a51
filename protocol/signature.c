#include "protocol/signature.h"

#include <string.h>

static const struct {
    const char *results, *parameters;
} allowed[] = {
    [SIGNATURE_OF_EXPORT] = {"vilfdsp", "ilfdsrwup"},
    [SIGNATURE_OF_IMPORT] = {"vilfds", "ilfdsrwu"},
    [SIGNATURE_OF_HOST_FUNCTION] = {"vilfds", "ilfdsrwuch"},
};

bool signature_parse(const char *text, enum signature_use use, struct signature *signature)
{
    if (!text[0] || !strchr(allowed[use].results, text[0]) || text[1] != '(')
        return false;
    const char *parameters = text + 2;
    size_t count = strspn(parameters, allowed[use].parameters), words = count;
    for (size_t index = 0; index < count; index++)
        words += type_is_buffer(parameters[index]);
    if (words > SIGNATURE_WORD_LIMIT || strcmp(parameters + count, ")") != 0)
        return false;
    *signature = (struct signature){.result = text[0]};
    memcpy(signature->parameters, parameters, count);
    return true;
}

static bool type_refines(char wanted, char published)
{
    return wanted == published ||
           (published == TYPE_POINTER && (wanted == TYPE_STRING || wanted == TYPE_I32));
}

bool signature_refines(const struct signature *wanted, const struct signature *published)
{
    const char *next = published->parameters;
    for (const char *type = wanted->parameters; *type; type++) {
        if (type_is_buffer(*type) && next[0] == TYPE_POINTER && next[1] == TYPE_I32)
            next += 2;
        else if (!type_refines(*type, *next++))
            return false;
    }
    return !*next && type_refines(wanted->result, published->result);
}

bool signature_imports(const struct signature *import, const struct signature *host_function)
{
    const char *next = import->parameters;
    for (const char *type = host_function->parameters; *type; type++)
        if (*type != TYPE_CONTEXT && *type != TYPE_INSTANCE && *type != *next++)
            return false;
    return !*next && import->result == host_function->result;
}
