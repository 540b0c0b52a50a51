#include "translator/llvm/link/object.h"

#include <elf.h>
#include <string.h>

static bool is_wide(struct contents object)
{
    return object.data[EI_CLASS] == ELFCLASS64;
}

// A field of the Elf32_ or Elf64_ structure at an offset. LLVM aligns them all.
#define FIELD(object, type, offset, field)                                                         \
    (is_wide(object)                                                                               \
         ? (uint64_t)((const Elf64_##type *)(const void *)((object).data + (offset)))->field       \
         : (uint64_t)((const Elf32_##type *)(const void *)((object).data + (offset)))->field)

static size_t section_header(struct contents object, uint64_t index)
{
    return (size_t)(FIELD(object, Ehdr, 0, e_shoff) + index * FIELD(object, Ehdr, 0, e_shentsize));
}

static const char *string_at(struct contents object, uint64_t section, uint64_t offset)
{
    return (const char *)object.data +
           FIELD(object, Shdr, section_header(object, section), sh_offset) + offset;
}

uint32_t object_section_count(struct contents object)
{
    return (uint32_t)FIELD(object, Ehdr, 0, e_shnum);
}

struct object_section object_section(struct contents object, uint32_t index)
{
    size_t header = section_header(object, index);
    return (struct object_section){
        .name = string_at(object, FIELD(object, Ehdr, 0, e_shstrndx),
                          FIELD(object, Shdr, header, sh_name)),
        .type = (uint32_t)FIELD(object, Shdr, header, sh_type),
        .link = (uint32_t)FIELD(object, Shdr, header, sh_link),
        .info = (uint32_t)FIELD(object, Shdr, header, sh_info),
        .is_loaded = FIELD(object, Shdr, header, sh_flags) & SHF_ALLOC,
        .offset = (size_t)FIELD(object, Shdr, header, sh_offset),
        .size = (size_t)FIELD(object, Shdr, header, sh_size),
        .alignment = (size_t)FIELD(object, Shdr, header, sh_addralign),
        .entry_size = (size_t)FIELD(object, Shdr, header, sh_entsize),
    };
}

bool object_holds_relocations(struct object_section section)
{
    return section.type == SHT_REL || section.type == SHT_RELA;
}

uint32_t object_entry_count(struct object_section section)
{
    return (uint32_t)(section.size / section.entry_size);
}

struct object_section object_symbol_table(struct contents object)
{
    uint32_t index = object_section_count(object) - 1;
    while (object_section(object, index).type != SHT_SYMTAB)
        index--;
    return object_section(object, index);
}

struct object_symbol object_symbol(struct contents object, struct object_section table,
                                   uint32_t index)
{
    size_t entry = table.offset + index * table.entry_size;
    uint64_t info = FIELD(object, Sym, entry, st_info);
    return (struct object_symbol){
        .name = string_at(object, table.link, FIELD(object, Sym, entry, st_name)),
        .section = (uint32_t)FIELD(object, Sym, entry, st_shndx),
        .is_function = ELF64_ST_TYPE(info) == STT_FUNC,
        .is_global = ELF64_ST_BIND(info) != STB_LOCAL,
        .value = (size_t)FIELD(object, Sym, entry, st_value),
        .size = (size_t)FIELD(object, Sym, entry, st_size),
    };
}

struct object_relocation object_relocation(struct contents object, struct object_section section,
                                           uint32_t index)
{
    size_t entry = section.offset + index * section.entry_size;
    uint64_t info = FIELD(object, Rel, entry, r_info);
    return (struct object_relocation){
        .offset = (size_t)FIELD(object, Rel, entry, r_offset),
        .type = (uint32_t)(is_wide(object) ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info)),
        .symbol = (uint32_t)(is_wide(object) ? ELF64_R_SYM(info) : ELF32_R_SYM(info)),
        .addend = section.type == SHT_RELA ? (int64_t)FIELD(object, Rela, entry, r_addend) : 0,
    };
}

void object_remove_relocation(struct contents object, uint32_t section_index, uint32_t index)
{
    struct object_section section = object_section(object, section_index);
    size_t size = section.size - section.entry_size;
    uint8_t *entries = object.data + section.offset;
    memmove(entries + index * section.entry_size, entries + size, section.entry_size);
    void *header = object.data + section_header(object, section_index);
    if (is_wide(object))
        ((Elf64_Shdr *)header)->sh_size = size;
    else
        ((Elf32_Shdr *)header)->sh_size = (uint32_t)size;
}
