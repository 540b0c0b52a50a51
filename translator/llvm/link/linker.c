#include "translator/llvm/link/linker.h"

#include "translator/llvm/link/object.h"

#include <string.h>

struct kept_relocation {
    uint32_t section; // that it applies to
    struct object_relocation entry;
};

// One object on its way into the image.
struct linking {
    struct linker *linker;
    struct image *image;
    const struct target *target;
    struct contents object;
    struct object_section symbols;
    uint32_t *section_offsets;
    ARRAY(struct kept_relocation) kept;
    struct error *error;
};

static bool take_relocations_of(struct linking *linking, uint32_t index)
{
    struct object_section section = object_section(linking->object, index);
    for (uint32_t i = object_entry_count(section); i-- > 0;) {
        struct object_relocation entry = object_relocation(linking->object, section, i);
        enum relocation_treatment treatment = linking->target->treat_relocation(entry.type);
        if (treatment == RELOCATION_REFUSED)
            return FAIL(linking->error,
                        "linking failed: relocation %u in %s is not position-independent",
                        entry.type, section.name);
        if (treatment == RELOCATION_BY_US)
            ARRAY_PUSH(linking->kept, (struct kept_relocation){section.info, entry});
        if (treatment != RELOCATION_BY_ORC)
            object_remove_relocation(linking->object, index, i);
    }
    return true;
}

static bool take_relocations(struct linking *linking)
{
    for (uint32_t i = 0; i < object_section_count(linking->object); i++)
        if (object_holds_relocations(object_section(linking->object, i)) &&
            !take_relocations_of(linking, i))
            return false;
    return true;
}

static const char *any_export(const struct linking *linking)
{
    for (uint32_t i = 0;; i++) {
        struct object_symbol symbol = object_symbol(linking->object, linking->symbols, i);
        if (symbol.is_global && symbol.section)
            return symbol.name;
    }
}

// ORC passes over a section that only our relocations lead to.
static bool load_other_sections(struct linking *linking)
{
    for (uint32_t i = 0; i < object_section_count(linking->object); i++) {
        struct object_section section = object_section(linking->object, i);
        if (!section.is_loaded || linking->section_offsets[i])
            continue;
        linking->section_offsets[i] =
            image_reserve(linking->image, section.size, section.alignment);
        memcpy(image_at(linking->image, linking->section_offsets[i]),
               linking->object.data + section.offset, section.size);
    }
    return image_check_size(linking->image, linking->error);
}

static bool apply(const struct image *image, struct fixup fixup, uint32_t destination,
                  struct error *error)
{
    int64_t distance = (int64_t)destination - fixup.place + fixup.addend;
    return image->machine->target->relocate(fixup.type, image_at(image, fixup.place), distance) ||
           FAIL(error, "the code is too large for this target's branches to span it");
}

static const struct runtime_symbol *find_runtime_symbol(const struct runtime_symbol *table,
                                                        const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->name ? table : NULL;
}

static bool is_body(struct object_symbol symbol)
{
    return strstr(symbol.name, BODY_SUFFIX) != NULL;
}

static bool resolve(struct linking *linking, const struct kept_relocation *kept)
{
    const struct image *image = linking->image;
    struct object_symbol symbol =
        object_symbol(linking->object, linking->symbols, kept->entry.symbol);
    struct fixup fixup = {
        .type = kept->entry.type,
        .place = linking->section_offsets[kept->section] + (uint32_t)kept->entry.offset,
        .addend = kept->entry.addend,
    };
    if (!is_body(symbol) &&
        program_parse_routine_symbol(image->program, symbol.name, &fixup.routine)) {
        ARRAY_PUSH(linking->linker->calls, fixup);
        return true;
    }
    if (symbol.section)
        return apply(image, fixup,
                     linking->section_offsets[symbol.section] + (uint32_t)symbol.value,
                     linking->error);
    if (strcmp(symbol.name, SYMBOL_IMAGE) == 0)
        return apply(image, fixup, 0, linking->error);

    const struct runtime_symbol *call = find_runtime_symbol(runtime_symbols, symbol.name);
    if (!call && !(call = find_runtime_symbol(linking->target->helpers, symbol.name)))
        return FAIL(linking->error, "linking failed: the runtime has no function '%s'",
                    symbol.name);
    return apply(image, fixup, image_thunk(image, call->call), linking->error);
}

static bool resolve_all(struct linking *linking)
{
    ARRAY_FOR_EACH (kept, linking->kept)
        if (!resolve(linking, kept))
            return false;
    return true;
}

static struct image_range list_symbols(struct linking *linking)
{
    struct image *image = linking->image;
    struct image_range list = {image_reserve(image, 0, _Alignof(struct image_symbol)), 0};
    for (uint32_t i = 0; i < object_entry_count(linking->symbols); i++) {
        struct object_symbol symbol = object_symbol(linking->object, linking->symbols, i);
        struct image_symbol entry;
        if (!symbol.section || !symbol.is_function ||
            !program_parse_routine_symbol(image->program, symbol.name, &entry.routine))
            continue;
        entry.code =
            (struct image_range){linking->section_offsets[symbol.section] + (uint32_t)symbol.value,
                                 (uint32_t)symbol.size};
        if (!is_body(symbol))
            image_routines(image)[entry.routine].code = entry.code.offset;
        memcpy(image_at(image, image_reserve(image, sizeof entry, 1)), &entry, sizeof entry);
        list.size += sizeof entry;
    }
    return list;
}

// ORC leaves the zero word that ends an .eh_frame after it.
static struct image_range find_unwind_table(const struct linking *linking)
{
    for (uint32_t i = 0; i < object_section_count(linking->object); i++) {
        struct object_section section = object_section(linking->object, i);
        if (strcmp(section.name, linking->target->unwind_section) == 0)
            return (struct image_range){linking->section_offsets[i],
                                        (uint32_t)section.size +
                                            (strcmp(section.name, ".eh_frame") == 0 ? 4 : 0)};
    }
    return (struct image_range){0};
}

const struct image_unit *linker_add(struct linker *linker, struct contents object,
                                    struct error *error)
{
    struct image *image = linker->image;
    AUTO_FREE uint32_t *section_offsets = allocate(object_section_count(object), sizeof(uint32_t));
    struct linking linking = {
        .linker = linker,
        .image = image,
        .target = image->machine->target,
        .object = object,
        .symbols = object_symbol_table(object),
        .section_offsets = section_offsets,
        .error = error,
    };
    struct image_unit *unit =
        image_at(image, image_reserve(image, sizeof *unit, IMAGE_UNIT_ALIGNMENT));
    bool is_linked = take_relocations(&linking) &&
                     orc_load(&linker->orc, object, any_export(&linking), section_offsets, error) &&
                     load_other_sections(&linking) && resolve_all(&linking);
    free(linking.kept.items);
    if (!is_linked)
        return NULL;
    unit->unwind_table = find_unwind_table(&linking);
    unit->symbols = list_symbols(&linking);
    unit->next = image_reserve(image, 0, IMAGE_UNIT_ALIGNMENT);
    return image_check_size(image, error) ? unit : NULL;
}

bool linker_bind_calls(struct linker *linker,
                       uint32_t (*locate)(const struct image *image, uint32_t routine),
                       struct error *error)
{
    ARRAY_FOR_EACH (call, linker->calls)
        if (!apply(linker->image, *call, locate(linker->image, call->routine), error))
            return false;
    linker->calls.count = 0;
    return true;
}

bool linker_open(struct linker *linker, struct image *image, struct error *error)
{
    *linker = (struct linker){.image = image};
    return orc_open(&linker->orc, image, error);
}

void linker_close(struct linker *linker)
{
    orc_close(&linker->orc);
    free(linker->calls.items);
}
