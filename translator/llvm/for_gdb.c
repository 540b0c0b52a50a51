// The symbol file is the very object that LLVM wrote, since gdb can relocate an object's DWARF. It
// needs three changes: the addresses of its code, the names that the pexe has for its functions,
// and the size of a guest's pointers.
#include "translator/llvm/for_gdb.h"

#include "image/reader.h"
#include "protocol/sandbox.h"
#include "translator/llvm/link/linker.h"
#include "translator/llvm/source.h"
#include "translator/program_image.h"

#include <assert.h>
#include <link.h>
#include <string.h>

enum {
    DW_TAG_POINTER_TYPE = 0x0f,
    DW_TAG_REFERENCE_TYPE = 0x10,
    DW_TAG_RVALUE_REFERENCE_TYPE = 0x42,
    DW_AT_BYTE_SIZE = 0x0b,
    DW_FORM_IMPLICIT_CONST = 0x21,
};

typedef ElfW(Shdr) elf_section;
typedef ElfW(Sym) elf_symbol;
typedef ARRAY(uint8_t) section_contents;

static const ElfW(Ehdr) * header_of(struct contents object)
{
    return (const void *)object.data;
}

static elf_section *sections_of(struct contents object)
{
    return (void *)(object.data + header_of(object)->e_shoff);
}

// Null if there is none.
static elf_section *find_section(struct contents object, const char *name)
{
    elf_section *sections = sections_of(object);
    const char *names = (char *)object.data + sections[header_of(object)->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header_of(object)->e_shnum; i++)
        if (strcmp(names + sections[i].sh_name, name) == 0)
            return &sections[i];
    return NULL;
}

static void append(section_contents *contents, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ARRAY_PUSH(*contents, ((const uint8_t *)data)[i]);
}

// The new contents go at the end of the file, which moves. They are freed.
static void replace_section(struct contents *object, const char *name, section_contents contents)
{
    elf_section *section = find_section(*object, name);
    section->sh_offset = object->size;
    section->sh_size = contents.count;
    object->data = reallocate(object->data, object->size + contents.count, 1);
    memcpy(object->data + object->size, contents.items, contents.count);
    object->size += contents.count;
    free(contents.items);
}

// Copies a LEB128 number, and returns its first byte.
static uint8_t copy_number(section_contents *copy, const uint8_t **next)
{
    uint8_t first = **next;
    do
        ARRAY_PUSH(*copy, **next);
    while (*(*next)++ & 0x80);
    return first;
}

// LLVM never writes the size of a pointer, and gdb then takes it to be the machine's. Each entry in
// DWARF follows a pattern, its "abbreviation", and version 5 lets that hold a constant. So the size
// is added to the patterns of pointers, and the entries stay as they are.
static void give_pointers_their_size(struct contents *object)
{
    static const uint8_t size[] = {DW_AT_BYTE_SIZE, DW_FORM_IMPLICIT_CONST, sizeof(uint32_t)};
    const elf_section *section = find_section(*object, ".debug_abbrev");
    if (!section)
        return;
    section_contents copy = {0};
    const uint8_t *next = object->data + section->sh_offset;
    while (copy_number(&copy, &next) != 0) { // the pattern's number
        uint8_t tag = copy_number(&copy, &next);
        copy_number(&copy, &next); // whether it has children
        if (tag == DW_TAG_POINTER_TYPE || tag == DW_TAG_REFERENCE_TYPE ||
            tag == DW_TAG_RVALUE_REFERENCE_TYPE)
            append(&copy, size, sizeof size);
        for (uint8_t attribute = 1; attribute != 0;) {
            attribute = copy_number(&copy, &next);
            if (copy_number(&copy, &next) == DW_FORM_IMPLICIT_CONST)
                copy_number(&copy, &next);
        }
    }
    replace_section(object, ".debug_abbrev", copy);
}

// The body of a function that calls setjmp has the function's own name, as it has its lines.
static char *name_routine(const struct program *program, uint32_t routine)
{
    if (routine >= program->function_count)
        return allocate_text("<glue>");
    const char *name = program->module->functions.items[routine].name;
    return name ? allocate_text("%s", name) : allocate_text("function_%u", routine);
}

static void rename_symbols(struct contents *object, const struct program *program)
{
    const elf_section *table = find_section(*object, ".symtab");
    const elf_section *old_names = find_section(*object, ".strtab");
    const char *text = (const char *)object->data + old_names->sh_offset;
    section_contents names = {0};
    append(&names, text, old_names->sh_size);
    elf_symbol *symbols = (void *)(object->data + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        elf_symbol *symbol = &symbols[i];
        const char *old_name = text + symbol->st_name;
        uint32_t routine;
        if (strncmp(old_name, SOURCE_GLOBAL_PREFIX, strlen(SOURCE_GLOBAL_PREFIX)) == 0) {
            size_t global = strtoul(old_name + strlen(SOURCE_GLOBAL_PREFIX), NULL, 10);
            symbol->st_shndx = SHN_ABS;
            symbol->st_value = program->global_addresses[global];
        } else if (program_parse_routine_symbol(program, old_name, &routine)) {
            AUTO_FREE char *name = name_routine(program, routine);
            symbol->st_name = (uint32_t)names.count;
            append(&names, name, strlen(name) + 1);
        }
    }
    replace_section(object, ".strtab", names);
}

// gdb needs to find only the code and its unwind table.
static void place_sections(struct contents object, struct contents code, const char *unwind_name)
{
    struct image image;
    struct checked_unit unit = {0};
    if (!image_open(&image, (struct bytes){code.data, code.size}, &(struct error){0}))
        abort(); // this process has just built it
    while (unit.symbol_count == 0 && image_next_unit(&image, &unit))
        continue;
    uint32_t text_offset = UINT32_MAX;
    for (uint32_t i = 0; i < unit.symbol_count; i++)
        if (unit.symbols[i].code.offset < text_offset)
            text_offset = unit.symbols[i].code.offset;

    uintptr_t start = SANDBOX_DEBUGGED_CODE_ADDRESS + unit.offset;
    elf_section *text = find_section(object, ".text"), *unwind = find_section(object, unwind_name);
    assert(text && unwind);
    text->sh_addr = start + text_offset;
    unwind->sh_addr = start + unit.header.unwind_table.offset;
    for (size_t i = 0; i < header_of(object)->e_shnum; i++)
        if (sections_of(object)[i].sh_addr == 0)
            sections_of(object)[i].sh_flags &= ~(uint32_t)SHF_ALLOC;
}

// The linker would take the DWARF for a table of places, and look for the globals' symbols.
static struct contents copy_without_dwarf(struct contents object)
{
    struct contents copy = {memcpy(allocate(object.size, 1), object.data, object.size),
                            object.size};
    elf_section *sections = sections_of(copy);
    const char *names = (char *)copy.data + sections[header_of(copy)->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header_of(copy)->e_shnum; i++)
        if (strstr(names + sections[i].sh_name, ".debug_"))
            sections[i] = (elf_section){0};
    return copy;
}

static bool link_image(const struct compiler *compiler, struct contents object,
                       struct contents *image, struct error *error)
{
    struct contents unit = copy_without_dwarf(object);
    struct linker linker;
    bool is_linked = linker_open(&linker, compiler->program, compiler->machine, error) &&
                     linker_make_unit(&linker, &unit, IMAGE_OPTIMISED, 0, error) &&
                     program_link_image(compiler->program, &unit, 1, image, error);
    linker_close(&linker);
    free(unit.data);
    return is_linked;
}

bool translate_for_gdb(struct compiler *compiler, struct contents *image, struct contents *symbols,
                       struct error *error)
{
    struct unit unit = {.routine_count = compiler->program->routine_count, .is_for_gdb = true};
    if (!compile_unit(compiler, &unit, COMPILE_OBJECT, symbols, error) ||
        !link_image(compiler, *symbols, image, error))
        return false;
    place_sections(*symbols, *image, compiler->machine->target->unwind_section);
    rename_symbols(symbols, compiler->program);
    give_pointers_their_size(symbols);
    return true;
}
