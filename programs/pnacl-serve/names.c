#include "programs/pnacl-serve/names.h"

#include "base/common.h"
#include "base/memory.h"

#include <civetweb.h>
#include <string.h>

bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

// CivetWeb knows the usual types, and calls any other file text.
const char *type_of_name(const char *name)
{
    static const struct {
        const char *suffix, *type;
    } more[] = {{".nmf", "application/json"},  {".pexe", "application/x-pnacl"},
                {".xhtml", XHTML_TYPE},        {".mjs", "text/javascript"},
                {".wasm", "application/wasm"}, {".webp", "image/webp"},
                {".txt", "text/plain"}};
    for (size_t index = 0; index < COUNT_OF(more); index++)
        if (has_suffix(name, more[index].suffix))
            return more[index].type;
    const char *type = mg_get_builtin_mime_type(name);
    return strcmp(type, "text/plain") == 0 ? NULL : type;
}

bool is_page_type(const char *type_or_null)
{
    return type_or_null &&
           (strcmp(type_or_null, "text/html") == 0 || strcmp(type_or_null, XHTML_TYPE) == 0);
}

char *url_encoded(const char *name)
{
    size_t size = 3 * strlen(name) + 2;
    char *encoded = allocate(size, 1);
    mg_url_encode(name, encoded, size);
    return encoded;
}
