// Spells the type of an uncaught exception. The whole demangler would be most of a small program,
// so this knows only the forms that are commonly thrown; any other is printed mangled.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

namespace
{

constexpr struct {
    const char *mangled, *readable;
} simple_types[] = {
    {"b", "bool"},  {"c", "char"},   {"i", "int"},    {"j", "unsigned int"},  {"l", "long"},
    {"f", "float"}, {"d", "double"}, {"Pc", "char*"}, {"PKc", "char const*"},
};

bool skip(const char *&text, const char *prefix)
{
    bool is_there = strncmp(text, prefix, strlen(prefix)) == 0;
    text += is_there ? strlen(prefix) : 0;
    return is_there;
}

// A class or enumeration, in namespaces or classes that are no templates. The result is at most
// twice as long, and "std" more.
bool spell_qualified_name(const char *mangled, char *to)
{
    const char *start = to;
    bool is_nested = skip(mangled, "N");
    if (skip(mangled, "St"))
        to = stpcpy(to, "std");
    while (isdigit(*mangled)) {
        char *name;
        size_t length = strtoul(mangled, &name, 10);
        mangled = name + strnlen(name, length);
        to = to == start ? to : stpcpy(to, "::");
        if (strncmp(name, "_GLOBAL__N", strlen("_GLOBAL__N")) == 0)
            to = stpcpy(to, "(anonymous namespace)");
        else
            to = stpncpy(to, name, length);
    }
    *to = '\0';
    return to != start && is_nested == skip(mangled, "E") && !*mangled;
}

} // namespace

// libc++abi's terminate handler is compiled to call this in place of __cxa_demangle.
extern "C" char *__spell_type(const char *mangled, char *, size_t *, int *)
{
    for (const auto &type : simple_types)
        if (strcmp(mangled, type.mangled) == 0)
            return strdup(type.readable);
    char *name = static_cast<char *>(malloc(2 * strlen(mangled) + sizeof "std"));
    if (name && spell_qualified_name(mangled, name))
        return name;
    free(name);
    return nullptr;
}
