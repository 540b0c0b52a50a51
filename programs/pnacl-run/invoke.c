#include "programs/pnacl-run/invoke.h"

#include "base/common.h"
#include "base/memory.h"
#include "base/quantity.h"
#include "programs/pnacl-run/failure.h"
#include "programs/pnacl-run/patience.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// The letters of a signature, which pnacl.h explains.
enum {
    TYPE_I32 = 'i',
    TYPE_I64 = 'l',
    TYPE_FLOAT = 'f',
    TYPE_DOUBLE = 'd',
    TYPE_STRING = 's',
    TYPE_OUTPUT = 'w',
    TYPE_UPDATE = 'u',
    TYPE_POINTER = 'p',
};

struct call {
    const char *signature;  // "RESULT(PARAMETERS)", which the library has checked
    const char *parameters; // within it
    size_t count;
    pnacl_value *arguments, result;
};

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

static bool parse_arguments(const char *name, const char *const *words, struct call *call,
                            struct error *error)
{
    size_t count = 0;
    while (words[count])
        count++;
    if (count != call->count)
        return FAIL(error, "%s has the signature %s, so it takes %zu argument%s, not %zu", name,
                    call->signature, call->count, call->count == 1 ? "" : "s", count);
    for (size_t index = 0; index < count; index++) {
        const char *expected =
            parse_argument(words[index], call->parameters[index], &call->arguments[index]);
        if (expected)
            return FAIL(error, "argument %zu of %s must be %s, not '%s'", index + 1, name, expected,
                        words[index]);
    }
    return true;
}

// With the fewest digits that read back as the same number.
static char *format_real(double value, bool is_float)
{
    char text[32];
    for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    return allocate_text("%s\n", text);
}

// Returns a line for free(), which is empty if there is no result.
static char *format_result(char type, pnacl_value result)
{
    switch (type) {
    case TYPE_I32: return allocate_text("%" PRId32 "\n", result.i32);
    case TYPE_I64: return allocate_text("%" PRId64 "\n", result.i64);
    case TYPE_FLOAT: return format_real(result.f32, true);
    case TYPE_DOUBLE: return format_real(result.f64, false);
    case TYPE_STRING: return allocate_text("%s\n", result.string ? result.string : "(null)");
    default: return allocate_text("%s", "");
    }
}

// Strings and buffers are the guest's output, and go out as they are.
static bool print_results(const struct call *call, struct error *error)
{
    AUTO_FREE char *line = format_result(call->signature[0], call->result);
    bool is_written = write_patiently(STDOUT_FILENO, line, strlen(line));
    for (size_t index = 0; index < call->count && is_written; index++) {
        const pnacl_value *argument = &call->arguments[index];
        if (call->parameters[index] == TYPE_OUTPUT || call->parameters[index] == TYPE_UPDATE)
            is_written =
                write_patiently(STDOUT_FILENO, argument->buffer.data, argument->buffer.size);
    }
    return is_written || FAIL_ERRNO(error, "cannot write the result");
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
    pnacl_function *function = find(instance, name, error);
    if (!function) {
        const pnacl_outcome *outcome =
            error->kind == PNACL_ERROR_ENDED ? pnacl_instance_wait(instance, PNACL_FOREVER) : NULL;
        if (outcome && outcome->ending == PNACL_EXITED)
            error->kind = PNACL_ERROR_NOT_FOUND; // an ordinary program, whose status would mislead
        return false;
    }
    static struct call call; // what it points to lasts until the program ends
    struct error cause;
    call.signature = pnacl_function_signature(function);
    call.parameters = strchr(call.signature, '(') + 1;
    call.count = strcspn(call.parameters, ")");
    call.arguments = allocate(call.count, sizeof *call.arguments);
    if (!parse_arguments(name, words, &call, &cause))
        return fail_as(PNACL_ERROR_USAGE, &cause, error);
    if (!pnacl_function_call(function, call.arguments, call.count, &call.result, PNACL_FOREVER,
                             error) ||
        !pnacl_instance_finish(instance, PNACL_FOREVER, error))
        return false;
    pnacl_instance_wait(instance, PNACL_FOREVER);
    return print_results(&call, &cause) || fail_as(PNACL_ERROR_SYSTEM, &cause, error);
}
