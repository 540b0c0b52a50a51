#include "driver/extensions.h"

#include "base/common.h"

#include <string.h>

// An extension brings the one that it needs, and goes when that goes.
static const struct extension {
    const char *name; // after -m or -mno-
    const char *needed;
    const char *definitions[3];
} extensions[] = {
    {"mmx", NULL, {"-D__MMX__"}},
    {"sse", NULL, {"-D__SSE__"}},
    {"sse2", "sse", {"-D__SSE2__"}},
    {"sse3", "sse2", {"-D__SSE3__"}},
    {"ssse3", "sse3", {"-D__SSSE3__"}},
    {"sse4.1", "ssse3", {"-D__SSE4_1__"}},
    {"sse4.2", "sse4.1", {"-D__SSE4_2__", "-D__POPCNT__"}},
    {"sse4", "sse4.2", {NULL}},
    {"popcnt", NULL, {"-D__POPCNT__"}},
    {"crc32", NULL, {"-D__CRC32__"}},
    {"fpmath=sse", NULL, {NULL}},
    {"fpu=neon", NULL, {"-D__ARM_NEON", "-D__ARM_NEON__", "-D__ARM_NEON_FP=4"}},
    {"simd128", NULL, {"-D__wasm_simd128__"}},
    {"relaxed-simd", "simd128", {"-D__wasm_relaxed_simd__"}},
};

static const struct extension *find_extension(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(extensions); i++)
        if (strcmp(name, extensions[i].name) == 0)
            return &extensions[i];
    return NULL;
}

static const struct extension *find_option(const char *option, const char *prefix)
{
    bool has_prefix = strncmp(option, prefix, strlen(prefix)) == 0;
    return has_prefix ? find_extension(option + strlen(prefix)) : NULL;
}

static bool implies(const struct extension *extension, const struct extension *other)
{
    while (extension && extension != other)
        extension = find_extension(extension->needed);
    return extension != NULL;
}

// The last option that speaks of it decides.
static bool is_enabled(const struct extension *extension, const word_list *options)
{
    bool is_on = false;
    ARRAY_FOR_EACH (option, *options) {
        if (implies(find_option(*option, "-m"), extension))
            is_on = true;
        if (implies(extension, find_option(*option, "-mno-")))
            is_on = false;
    }
    return is_on;
}

// The definitions come first, so that -U can undo them.
void add_clang_options(word_list *command, const word_list *options)
{
    for (const struct extension *row = extensions; row < extensions + COUNT_OF(extensions); row++)
        for (size_t i = 0; i < COUNT_OF(row->definitions); i++)
            if (row->definitions[i] && is_enabled(row, options))
                ARRAY_PUSH(*command, row->definitions[i]);
    ARRAY_FOR_EACH (option, *options)
        if (!find_option(*option, "-m") && !find_option(*option, "-mno-"))
            ARRAY_PUSH(*command, *option);
}
