// Functions come before globals, because LLVM wants numbered symbols in rising order.
#include "pexe/printer.h"
#include "pexe/target.h"
#include "pexe/types.h"

static void print_intrinsic(const struct pexe_module *module, uint32_t id, FILE *out)
{
    const char *letters = pexe_find_intrinsic(module->functions.items[id].name)->signature;
    fprintf(out, "declare %s ", letter_type_name(letters[0]));
    print_symbol(module, id, out);
    putc('(', out);
    for (size_t i = 1; letters[i]; i++)
        if (letters[i] != 'a')
            fprintf(out, "%s%s", i > 1 ? ", " : "", letter_type_name(letters[i]));
    fputs(")\n\n", out);
}

static void print_definition(const struct pexe_module *module, uint32_t id, FILE *out)
{
    const struct pexe_signature *signature = pexe_signature_of(module, id);
    fprintf(out, "define %s%s ", module->functions.items[id].is_external ? "" : "internal ",
            pexe_types[signature->result].name);
    print_symbol(module, id, out);
    putc('(', out);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        fprintf(out, "%s%s %%a%u", i ? ", " : "", pexe_types[signature->parameters[i]].name, i);
    fputs(") {\n", out);
    print_body(module, id, out);
    fputs("}\n\n", out);
}

static void print_initializer_type(const struct pexe_initializer *initializer, FILE *out)
{
    if (initializer->kind == PEXE_ADDRESS)
        fputs("i32", out);
    else
        fprintf(out, "[%u x i8]", initializer->size);
}

static void print_initializer(const struct pexe_module *module,
                              const struct pexe_initializer *initializer, FILE *out)
{
    print_initializer_type(initializer, out);
    if (initializer->kind == PEXE_ZEROES) {
        fputs(" zeroinitializer", out);
    } else if (initializer->kind == PEXE_BYTES) {
        fputs(" c", out);
        print_quoted(initializer->bytes, initializer->size, out);
    } else {
        fputs(initializer->addend ? " add (i32 " : " ", out);
        print_address(module, initializer->value, out);
        if (initializer->addend)
            fprintf(out, ", i32 %d)", (int32_t)initializer->addend);
    }
}

static void print_compound(const struct pexe_module *module, const struct pexe_global *global,
                           FILE *out)
{
    fputs("<{ ", out);
    for (uint32_t i = 0; i < global->initializer_count; i++) {
        fputs(i ? ", " : "", out);
        print_initializer_type(&module->initializers.items[global->first_initializer + i], out);
    }
    fputs(" }> <{ ", out);
    for (uint32_t i = 0; i < global->initializer_count; i++) {
        fputs(i ? ", " : "", out);
        print_initializer(module, &module->initializers.items[global->first_initializer + i], out);
    }
    fputs(" }>", out);
}

static void print_global(const struct pexe_module *module, uint32_t id, FILE *out)
{
    const struct pexe_global *global = &module->globals.items[id - module->functions.count];
    print_symbol(module, id, out);
    fputs(global->is_constant ? " = internal constant " : " = internal global ", out);
    if (global->initializer_count == 1)
        print_initializer(module, &module->initializers.items[global->first_initializer], out);
    else
        print_compound(module, global, out);
    if (global->alignment)
        fprintf(out, ", align %u", global->alignment);
    putc('\n', out);
}

void pexe_print(const struct pexe_module *module, FILE *out)
{
    fputs("target datalayout = \"" PEXE_DATA_LAYOUT "\"\n", out);
    fputs("target triple = \"" PEXE_TRIPLE "\"\n\n", out);
    for (uint32_t id = 0; id < pexe_first_local_id(module); id++) {
        if (id >= module->functions.count)
            print_global(module, id, out);
        else if (module->functions.items[id].intrinsic)
            print_intrinsic(module, id, out);
        else
            print_definition(module, id, out);
    }
}
