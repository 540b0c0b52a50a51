// Prints the names of functions and globals.
#include "pexe/printer.h"

#include <string.h>

void print_quoted(const uint8_t *bytes, size_t size, FILE *out)
{
    putc('"', out);
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] < ' ' || bytes[i] > '~' || bytes[i] == '"' || bytes[i] == '\\')
            fprintf(out, "\\%02X", bytes[i]);
        else
            putc(bytes[i], out);
    }
    putc('"', out);
}

static bool needs_quotes(const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    return name[strspn(name, plain)] || (*name >= '0' && *name <= '9');
}

void print_symbol(const struct pexe_module *module, uint32_t id, FILE *out)
{
    const char *name = pexe_name_of(module, id);
    if (id < module->functions.count && module->functions.items[id].intrinsic &&
        pexe_find_intrinsic(name)->llvm_name)
        name = pexe_find_intrinsic(name)->llvm_name;
    putc('@', out);
    if (!name)
        fprintf(out, "%u", id);
    else if (needs_quotes(name))
        print_quoted((const uint8_t *)name, strlen(name), out);
    else
        fputs(name, out);
}

void print_address(const struct pexe_module *module, uint32_t id, FILE *out)
{
    fputs("ptrtoint (ptr ", out);
    print_symbol(module, id, out);
    fputs(" to i32)", out);
}
