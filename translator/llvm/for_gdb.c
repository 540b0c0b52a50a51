// The symbol file is the very object that LLVM wrote, since gdb can relocate an object's DWARF. It
// needs three changes: the addresses of its code and data, the program's own names for its symbols
// and function pointers, and the size of a guest's pointers.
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

static section_contents copy_section(struct contents object, const char *name)
{
    const elf_section *section = find_section(object, name);
    section_contents copy = {0};
    append(&copy, object.data + section->sh_offset, section->sh_size);
    return copy;
}

// The new contents go at the end of the file, which moves. They are freed.
static void replace_section(struct contents *object, const char *name, section_contents contents)
{
    elf_section *section = find_section(*object, name);
    size_t offset = (size_t)align_up(object->size, _Alignof(elf_symbol));
    section->sh_offset = offset;
    section->sh_size = contents.count;
    object->data = reallocate(object->data, offset + contents.count, 1);
    memset(object->data + object->size, 0, offset - object->size);
    if (contents.items)
        memcpy(object->data + offset, contents.items, contents.count);
    object->size = offset + contents.count;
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

// Of a function that calls setjmp, it is the body that has the lines, and so the name.
static char *name_routine(const struct program *program, uint32_t routine, bool is_wrapper)
{
    if (routine >= program->function_count || is_wrapper)
        return allocate_text("<glue>");
    const char *name = program->module->functions.items[routine].name;
    return name ? allocate_text("%s", name) : allocate_text("function_%u", routine);
}

// Defines the symbol that stands for a global, and returns its real name.
static char *define_global(struct contents object, const struct program *program,
                           elf_symbol *symbol, const char *name)
{
    size_t global = strtoul(name + strlen(SOURCE_GLOBAL_PREFIX), NULL, 10);
    uint32_t address = program->global_addresses[global];
    const elf_section *section = find_section(object, ".bss");
    if (address < section->sh_addr)
        section = find_section(object, ".data");
    symbol->st_shndx = (uint16_t)(section - sections_of(object));
    symbol->st_value = address - section->sh_addr;
    symbol->st_size = program->module->globals.items[global].size;
    symbol->st_info = ELF32_ST_INFO(STB_GLOBAL, STT_OBJECT);
    return allocate_text("%s", strchr(name, ' ') + 1);
}

static void rename_symbols(struct contents *object, const struct program *program)
{
    const elf_section *table = find_section(*object, ".symtab");
    const elf_section *old_names = find_section(*object, ".strtab");
    const char *text = (const char *)object->data + old_names->sh_offset;
    section_contents names = copy_section(*object, ".strtab");
    elf_symbol *symbols = (void *)(object->data + table->sh_offset);
    AUTO_FREE bool *has_body = allocate(program->routine_count, sizeof *has_body);
    for (elf_symbol *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbols;
         symbol++) {
        const char *old_name = text + symbol->st_name;
        AUTO_FREE char *name = NULL;
        uint32_t routine;
        if (strncmp(old_name, SOURCE_GLOBAL_PREFIX, strlen(SOURCE_GLOBAL_PREFIX)) == 0) {
            name = define_global(*object, program, symbol, old_name);
        } else if (program_parse_routine_symbol(program, old_name, &routine)) {
            name = name_routine(program, routine, has_body[routine]);
            has_body[routine] = true; // a body is local, so its symbol comes before its wrapper's
        } else {
            name = allocate_text("%s", "");
        }
        symbol->st_name = (uint32_t)names.count;
        append(&names, name, strlen(name) + 1);
    }
    replace_section(object, ".strtab", names);
}

// A pointer to a function is not the address of its code. With these symbols, gdb shows one as
// `0x20008 <compare@pointer>`.
static void name_function_pointers(struct contents *object, const struct program *program)
{
    const elf_section *data = find_section(*object, ".data");
    if (!data)
        return;
    section_contents symbols = copy_section(*object, ".symtab");
    section_contents names = copy_section(*object, ".strtab");
    for (uint32_t function = 0; function < program->function_count; function++) {
        elf_symbol symbol = {
            .st_name = (uint32_t)names.count,
            .st_info = ELF32_ST_INFO(STB_GLOBAL, STT_OBJECT),
            .st_shndx = (uint16_t)(data - sections_of(*object)),
            .st_value = program_address(program, function) - data->sh_addr,
            .st_size = GUEST_FUNCTION_STRIDE,
        };
        AUTO_FREE char *name = name_routine(program, function, false);
        append(&names, name, strlen(name));
        append(&names, "@pointer", sizeof "@pointer");
        append(&symbols, &symbol, sizeof symbol);
    }
    replace_section(object, ".symtab", symbols);
    replace_section(object, ".strtab", names);
}

static void place_code(struct contents object, const struct image *image, const char *unwind_name)
{
    struct checked_unit unit = {0};
    while (unit.symbol_count == 0 && image_next_unit(image, &unit))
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
}

// With these, gdb can show the globals before the program runs. The data begins early, to take in
// the function pointers.
static void place_data(struct contents *object, const struct image *image)
{
    if (!find_section(*object, ".data"))
        return;
    const struct image_header *header = &image->header;
    const struct image_segment *segments = image_bytes_at(image, header->segments);
    section_contents data = {0};
    for (size_t i = 0; i < header->segments.size / sizeof *segments; i++) {
        while (GUEST_FUNCTION_BASE + data.count < segments[i].address)
            ARRAY_PUSH(data, 0);
        append(&data, image_bytes_at(image, segments[i].bytes), segments[i].bytes.size);
    }
    elf_section *zeros = find_section(*object, ".bss");
    zeros->sh_addr = GUEST_FUNCTION_BASE + data.count;
    zeros->sh_size = header->data_end - zeros->sh_addr;
    find_section(*object, ".data")->sh_addr = GUEST_FUNCTION_BASE;
    replace_section(object, ".data", data);
}

// gdb is not to think that any other section lies at address zero.
static void place_sections(struct contents *object, struct contents code, const char *unwind_name)
{
    struct image image;
    if (!image_open(&image, (struct bytes){code.data, code.size}, &(struct error){0}))
        abort(); // this process has just built it
    place_code(*object, &image, unwind_name);
    place_data(object, &image);
    for (size_t i = 0; i < header_of(*object)->e_shnum; i++)
        if (sections_of(*object)[i].sh_addr == 0)
            sections_of(*object)[i].sh_flags &= ~(uint32_t)SHF_ALLOC;
}

// Hides each section that has this in its name.
static void hide_sections(struct contents object, const char *name)
{
    elf_section *sections = sections_of(object);
    const char *names = (char *)object.data + sections[header_of(object)->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header_of(object)->e_shnum; i++)
        if (strstr(names + sections[i].sh_name, name))
            sections[i] = (elf_section){0};
}

// The linker would take the DWARF for a table of places, and look for the globals' symbols.
static bool link_image(const struct compiler *compiler, struct contents object,
                       struct contents *image, struct error *error)
{
    struct contents unit = {memcpy(allocate(object.size, 1), object.data, object.size),
                            object.size};
    hide_sections(unit, ".debug_");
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
    place_sections(symbols, *image, compiler->machine->target->unwind_section);
    rename_symbols(symbols, compiler->program);
    name_function_pointers(symbols, compiler->program);
    give_pointers_their_size(symbols);
    hide_sections(*symbols, ".debug_names"); // gdb would see only the few files that this index has
    return true;
}
