// An ELF object that LLVM has just written, of either width.
#pragma once

#include "base/file.h"

struct object_section {
    const char *name;
    uint32_t type, link, info;
    bool is_loaded;
    size_t offset, size, alignment, entry_size;
};

struct object_symbol {
    const char *name;
    uint32_t section; // zero if it is undefined
    bool is_function, is_global;
    size_t value, size;
};

struct object_relocation {
    size_t offset;
    uint32_t type, symbol;
    int64_t addend; // zero where the place itself holds it
};

uint32_t object_section_count(struct contents object);
struct object_section object_section(struct contents object, uint32_t index);
bool object_holds_relocations(struct object_section section);

// Entries of a symbol table or a relocation section.
uint32_t object_entry_count(struct object_section section);
struct object_section object_symbol_table(struct contents object);
struct object_symbol object_symbol(struct contents object, struct object_section table,
                                   uint32_t index);
struct object_relocation object_relocation(struct contents object, struct object_section section,
                                           uint32_t index);

// Moves the section's last relocation into the place of this one.
void object_remove_relocation(struct contents object, uint32_t section_index, uint32_t index);
