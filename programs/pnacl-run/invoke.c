#include "programs/pnacl-run/invoke.h"

#include "base/file.h"
#include "base/memory.h"
#include "protocol/signature.h"
#include "runtime/api.h"
#include "runtime/quantity.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Signed or unsigned, in decimal or after 0x.
static bool parse_integer(const char *word, int64_t lowest, uint64_t highest, int64_t *value)
{
    int base = strpbrk(word, "xX") ? 16 : 10;
    char *end;
    errno = 0;
    bool is_negative = strchr(word, '-');
    *value = is_negative ? strtoll(word, &end, base) : (int64_t)strtoull(word, &end, base);
    return !errno && end != word && !*end &&
           (is_negative ? *value >= lowest : (uint64_t)*value <= highest);
}

static bool parse_real(const char *word, char type, pnacl_value *value)
{
    char *end;
    if (type == TYPE_FLOAT)
        value->f32 = strtof(word, &end);
    else
        value->f64 = strtod(word, &end);
    return end != word && !*end;
}

// Returns null, or what the word should have been.
static const char *parse_argument(const char *word, char type, pnacl_value *value)
{
    uint64_t size;
    switch (type) {
    case TYPE_I32:
        return parse_integer(word, INT32_MIN, UINT32_MAX, &value->i64) ? NULL : "a 32-bit integer";
    case TYPE_I64:
        return parse_integer(word, INT64_MIN, UINT64_MAX, &value->i64) ? NULL : "a 64-bit integer";
    case TYPE_FLOAT:
    case TYPE_DOUBLE: return parse_real(word, type, value) ? NULL : "a number";
    case TYPE_STRING: value->string = word; return NULL;
    case TYPE_OUTPUT:
        if (!parse_size(word, &size) || size > GIB)
            return "the size of a buffer, up to 1G";
        value->buffer.size = (size_t)size;
        value->buffer.data = allocate(value->buffer.size, 1);
        return NULL;
    default:
        value->buffer.data = allocate_text("%s", word);
        value->buffer.size = strlen(word);
        return NULL;
    }
}

static bool parse_arguments(const char *name, const char *text, const char *const *words,
                            struct signature *signature, pnacl_value *arguments,
                            struct failure *failure)
{
    signature_parse(text, SIGNATURE_OF_EXPORT, signature);
    size_t count = 0, wanted = strlen(signature->parameters);
    while (words[count])
        count++;
    if (count != wanted)
        return MISUSE(failure, "%s has the signature %s, so it takes %zu argument%s, not %zu", name,
                      text, wanted, wanted == 1 ? "" : "s", count);
    for (size_t index = 0; index < count; index++) {
        const char *expected =
            parse_argument(words[index], signature->parameters[index], &arguments[index]);
        if (expected)
            return MISUSE(failure, "argument %zu of %s must be %s, not '%s'", index + 1, name,
                          expected, words[index]);
    }
    return true;
}

// With the fewest digits that read back as the same number.
static void print_real(double value, bool is_float)
{
    char text[32];
    for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    puts(text);
}

// Strings and buffers are the guest's output, and go out as they are.
static void print_results(const struct signature *signature, const pnacl_value *arguments,
                          pnacl_value result)
{
    switch (signature->result) {
    case TYPE_I32: printf("%" PRId32 "\n", result.i32); break;
    case TYPE_I64: printf("%" PRId64 "\n", result.i64); break;
    case TYPE_FLOAT: print_real(result.f32, true); break;
    case TYPE_DOUBLE: print_real(result.f64, false); break;
    case TYPE_STRING: puts(result.string ? result.string : "(null)"); break;
    default: break;
    }
    for (const char *type = signature->parameters; *type; type++, arguments++)
        if (*type == TYPE_OUTPUT || *type == TYPE_UPDATE)
            fwrite(arguments->buffer.data, 1, arguments->buffer.size, stdout);
}

// The only pointer that a shell can give is one to a string.
static pnacl_function *find(pnacl_instance *instance, const char *request, pnacl_error *error)
{
    const char *colon = strchr(request, ':');
    AUTO_FREE char *name = allocate_text("%.*s", (int)strcspn(request, ":"), request);
    pnacl_function *function =
        pnacl_function_find(instance, name, colon ? colon + 1 : NULL, PNACL_FOREVER, error);
    if (!function)
        return NULL;
    AUTO_FREE char *signature = allocate_text("%s", pnacl_function_signature(function));
    for (char *type = signature; (type = strchr(type, TYPE_POINTER));)
        *type = TYPE_STRING;
    return pnacl_function_find(instance, name, signature, PNACL_FOREVER, error);
}

bool invoke(pnacl_instance *instance, const char *name, const char *const *words,
            pnacl_error *error)
{
    struct failure failure = {0};
    struct signature signature;
    pnacl_value arguments[SIGNATURE_WORD_LIMIT] = {0}, result;
    pnacl_function *function = find(instance, name, error);
    if (!function) {
        const pnacl_outcome *outcome =
            error->kind == PNACL_ERROR_ENDED ? pnacl_instance_wait(instance, PNACL_FOREVER) : NULL;
        if (outcome && outcome->ending == PNACL_EXITED)
            error->kind = PNACL_ERROR_NOT_FOUND; // an ordinary program, whose status would mislead
        return false;
    }
    if (!parse_arguments(name, pnacl_function_signature(function), words, &signature, arguments,
                         &failure))
        return failure_export(&failure, error);
    if (!pnacl_function_call(function, arguments, strlen(signature.parameters), &result,
                             PNACL_FOREVER, error) ||
        !pnacl_instance_finish(instance, PNACL_FOREVER, error))
        return false;
    pnacl_instance_wait(instance, PNACL_FOREVER);
    print_results(&signature, arguments, result);
    return fflush(stdout) == 0 || FAIL_ERRNO(&failure.error, "cannot write the result") ||
           failure_export(&failure, error);
}
