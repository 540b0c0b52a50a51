// ORC lays the object's sections out and applies the relocations between them. It cannot apply
// those that lead out of the unit: their destinations are not known yet, and it would send a call
// through a stub that holds an absolute address. So they are taken out of the object before ORC
// sees it, and become the unit's fixups.
#include "translator/llvm/link/linker.h"

#include "image/unit_builder.h"
#include "image/word.h"
#include "translator/llvm/link/line_table.h"
#include "translator/llvm/link/object.h"

#include <assert.h>
#include <string.h>

struct taken_relocation {
    uint32_t section; // that it applies to
    struct object_relocation entry;
    enum fixup_encoding encoding;
};

// One object on its way into a unit.
struct linking {
    const struct linker *linker;
    struct contents object;
    struct object_section symbols;
    struct section_layout layout;
    ARRAY(struct taken_relocation) taken;
    struct unit_builder builder;
    struct error *error;
};

static struct object_symbol symbol_at(const struct linking *linking, uint32_t index)
{
    return object_symbol(linking->object, linking->symbols, index);
}

static bool take_relocations_of(struct linking *linking, uint32_t index)
{
    struct object_section section = object_section(linking->object, index);
    if (!object_section(linking->object, section.info).is_loaded)
        return true;
    for (uint32_t i = object_entry_count(section); i-- > 0;) {
        struct object_relocation entry = object_relocation(linking->object, section, i);
        struct relocation_rule rule = linking->linker->target->find_relocation_rule(entry.type);
        bool is_inward = symbol_at(linking, entry.symbol).section != 0;
        if (rule.treatment == RELOCATION_REFUSED)
            return FAIL(linking->error,
                        "linking failed: relocation %u in %s is not position-independent",
                        entry.type, section.name);
        if (rule.treatment == RELOCATION_BY_ORC)
            continue;
        if (rule.treatment == RELOCATION_BY_ORC_IF_INWARD && is_inward) {
            // Such a distance stays right only if the unit keeps its place within a page.
            if (rule.encoding == FIXUP_PAGE_21)
                linking->layout.alignment = SECTION_LAYOUT_ALIGNMENT;
            continue;
        }
        if (rule.treatment != RELOCATION_IGNORED)
            ARRAY_PUSH(linking->taken,
                       (struct taken_relocation){section.info, entry, rule.encoding});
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

// Every unit defines a routine.
static const char *any_export(const struct linking *linking)
{
    for (uint32_t i = 0;; i++) {
        assert(i < object_entry_count(linking->symbols));
        struct object_symbol symbol = symbol_at(linking, i);
        if (symbol.is_global && symbol.section)
            return symbol.name;
    }
}

// ORC passes over a section that only the relocations that were taken lead to.
static void load_other_sections(struct linking *linking)
{
    for (uint32_t i = 0; i < object_section_count(linking->object); i++) {
        struct object_section section = object_section(linking->object, i);
        if (section.is_loaded && !linking->layout.offsets[i])
            memcpy(section_layout_place(&linking->layout, i, section.size, section.alignment),
                   linking->object.data + section.offset, section.size);
    }
}

static int32_t read_signed_field(const uint8_t *word, unsigned bits)
{
    return (int32_t)(read_word(word) << (32 - bits)) >> (32 - bits);
}

// How far past its symbol a relocation leads. ELF's addend also holds the processor's own bias,
// which a fixup leaves to its encoding. In a 32-bit object the addend is in the place itself.
static int64_t offset_from_symbol(const struct linking *linking,
                                  const struct taken_relocation *taken, const uint8_t *word)
{
    switch (taken->encoding) {
    case FIXUP_RELATIVE_32:
        if (linking->linker->target->address_bits == 32)
            return (int64_t)read_signed_field(word, 32) + 4;
        return taken->entry.addend + 4;
    case FIXUP_ABSOLUTE_32: return read_signed_field(word, 32);
    case FIXUP_BRANCH_24: return (int64_t)read_signed_field(word, 24) * 4 + 8;
    case FIXUP_RELATIVE_31: return read_signed_field(word, 31);
    default: return taken->entry.addend;
    }
}

// Returns SUPPORT_CALL_COUNT if there is none.
static enum support_call find_support_call(const struct target *target, const char *name)
{
    for (const struct support_symbol *symbol = support_symbols; symbol->name; symbol++)
        if (strcmp(symbol->name, name) == 0)
            return symbol->call;
    for (unsigned i = 0; target->helpers[i]; i++) {
        assert(i < SUPPORT_HELPER_LIMIT);
        if (strcmp(target->helpers[i], name) == 0)
            return SUPPORT_FIRST_HELPER + i;
    }
    return SUPPORT_CALL_COUNT;
}

static bool aim_fixup(const struct linking *linking, const char *name, int64_t offset,
                      struct image_fixup *fixup)
{
    if (strcmp(name, SYMBOL_IMAGE) == 0) {
        fixup->destination = FIXUP_TO_IMAGE;
        fixup->which = (int32_t)offset;
        return true;
    }
    assert(offset == 0);
    uint32_t routine;
    if (program_parse_routine_symbol(linking->linker->program, name, &routine)) {
        fixup->destination = FIXUP_TO_ROUTINE;
        fixup->which = (int32_t)routine;
        return true;
    }
    enum support_call call = find_support_call(linking->linker->target, name);
    if (call == SUPPORT_CALL_COUNT)
        return FAIL(linking->error, "linking failed: the sandbox has no function '%s'", name);
    fixup->destination = FIXUP_TO_THUNK;
    fixup->which = (int32_t)call;
    return true;
}

static bool resolve(struct linking *linking, const struct taken_relocation *taken)
{
    const struct section_layout *layout = &linking->layout;
    struct object_symbol symbol = symbol_at(linking, taken->entry.symbol);
    uint32_t place = layout->offsets[taken->section] + (uint32_t)taken->entry.offset;
    int64_t offset = offset_from_symbol(linking, taken, layout->bytes + place);
    struct image_fixup fixup = {.place = place, .encoding = (uint16_t)taken->encoding};
    if (symbol.section) {
        int64_t destination = layout->offsets[symbol.section] + (int64_t)symbol.value + offset;
        if (taken->encoding != FIXUP_ABSOLUTE_32)
            return fixup_apply(taken->encoding, layout->bytes, place, destination) ||
                   FAIL(linking->error, "a function is too large for this target's branches");
        fixup.destination = FIXUP_TO_UNIT;
        fixup.which = (int32_t)destination;
    } else if (!aim_fixup(linking, symbol.name, offset, &fixup)) {
        return false;
    }
    ARRAY_PUSH(linking->builder.fixups, fixup);
    return true;
}

static void list_symbols(struct linking *linking)
{
    for (uint32_t i = 0; i < object_entry_count(linking->symbols); i++) {
        struct object_symbol symbol = symbol_at(linking, i);
        struct image_symbol entry = {.is_entry = !strstr(symbol.name, BODY_SUFFIX)};
        if (!symbol.section || !symbol.is_function ||
            !program_parse_routine_symbol(linking->linker->program, symbol.name, &entry.routine))
            continue;
        entry.code.offset = linking->layout.offsets[symbol.section] + (uint32_t)symbol.value;
        entry.code.size = (uint32_t)symbol.size;
        ARRAY_PUSH(linking->builder.symbols, entry);
    }
}

static struct image_range find_unwind_table(const struct linking *linking)
{
    for (uint32_t i = 0; i < object_section_count(linking->object); i++) {
        struct object_section section = object_section(linking->object, i);
        if (strcmp(section.name, linking->linker->target->unwind_section) != 0)
            continue;
        // ORC leaves the zero word that ends an .eh_frame after it.
        size_t terminator = strcmp(section.name, ".eh_frame") == 0 ? sizeof(uint32_t) : 0;
        return (struct image_range){linking->layout.offsets[i],
                                    (uint32_t)(section.size + terminator)};
    }
    return (struct image_range){0};
}

static bool link_object(struct linking *linking, struct orc *orc)
{
    struct section_layout *layout = &linking->layout;
    if (!take_relocations(linking) ||
        !orc_load(orc, linking->object, any_export(linking), layout, linking->error))
        return false;
    load_other_sections(linking);
    ARRAY_FOR_EACH (taken, linking->taken)
        if (!resolve(linking, taken))
            return false;
    list_symbols(linking);
    line_table_add_places(linking->object, layout->offsets, &linking->builder);
    linking->builder.header.unwind_table = find_unwind_table(linking);
    linking->builder.header.alignment = layout->alignment;
    struct bytes sections = {layout->bytes + IMAGE_UNIT_ALIGNMENT,
                             layout->size - IMAGE_UNIT_ALIGNMENT};
    unit_builder_add_bytes(&linking->builder, sections, IMAGE_UNIT_ALIGNMENT);
    return true;
}

bool linker_make_unit(struct linker *linker, struct contents *code, enum image_tier tier,
                      uint32_t loop_block, struct error *error)
{
    struct linking linking = {
        .linker = linker, .object = *code, .symbols = object_symbol_table(*code), .error = error};
    section_layout_begin(&linking.layout, *code);
    unit_builder_begin(&linking.builder, linker->target->id, tier);
    linking.builder.header.loop_block = loop_block;
    bool is_linked = link_object(&linking, &linker->orc);
    *code = unit_builder_finish(&linking.builder);
    section_layout_free(&linking.layout);
    free(linking.taken.items);
    free(linking.object.data);
    return is_linked;
}

bool linker_open(struct linker *linker, const struct program *program,
                 const struct machine *machine, struct error *error)
{
    *linker = (struct linker){.program = program, .target = machine->target};
    return orc_open(&linker->orc, machine, error);
}

void linker_close(struct linker *linker)
{
    orc_close(&linker->orc);
}
