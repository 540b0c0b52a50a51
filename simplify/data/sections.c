// A pexe has no sections, but programs use them in two ways that need no more than an array. The
// variables in a section NAME lie side by side, from __start_NAME to __stop_NAME. And .init_array
// and its relatives hold functions to be called before or after main.
#include "simplify/data/data.h"

#include <string.h>

enum {
    LAST_PRIORITY = 65535
};

// In the order in which entries of the same priority run, or for a destructor the reverse.
static const struct function_section {
    const char *name, *list;
    unsigned priority; // unless a number follows the name
    bool counts_down;
} function_sections[] = {
    {".preinit_array", "llvm.global_ctors", 0, false},
    {".init_array", "llvm.global_ctors", LAST_PRIORITY, false},
    {".ctors", "llvm.global_ctors", LAST_PRIORITY, true},
    {".fini_array", "llvm.global_dtors", LAST_PRIORITY, false},
    {".dtors", "llvm.global_dtors", LAST_PRIORITY, true},
};

static const char *section_of(LLVMValueRef global)
{
    const char *section = LLVMIsDeclaration(global) ? NULL : LLVMGetSection(global);
    return section ? section : "";
}

static void add_entries(struct rewriter *rewriter, LLVMValueRef constant, unsigned priority,
                        value_list *entries)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (is_aggregate(type)) {
        for (unsigned field = 0; field < ir_field_count(type); field++)
            add_entries(rewriter, LLVMGetAggregateElement(constant, field), priority, entries);
    } else if (LLVMIsAGlobalValue(constant) || LLVMIsAConstantExpr(constant)) {
        LLVMValueRef fields[] = {ir_integer(rewriter->i32, priority),
                                 ir_reinterpret(rewriter, constant, rewriter->pointer),
                                 LLVMConstNull(rewriter->pointer)};
        ARRAY_PUSH(*entries,
                   LLVMConstStructInContext(rewriter->context, fields, COUNT_OF(fields), false));
    }
}

static void list_functions(struct rewriter *rewriter, const struct function_section *section)
{
    value_list entries = {0};
    size_t length = strlen(section->name);
    FOR_EACH_GLOBAL (variable, rewriter->module) {
        const char *name = section_of(variable);
        if (strncmp(name, section->name, length) != 0 || (name[length] && name[length] != '.'))
            continue;
        unsigned priority = section->priority;
        if (name[length]) {
            unsigned number = (unsigned)strtoul(name + length + 1, NULL, 10) & LAST_PRIORITY;
            priority = section->counts_down ? LAST_PRIORITY - number : number;
        }
        add_entries(rewriter, LLVMGetInitializer(variable), priority, &entries);
    }
    prepend_to_list(rewriter, section->list, &entries);
    free(entries.items);
}

// One variable that holds all of a section's.
struct bundle {
    value_list members, fields;
    ARRAY(uint64_t) offsets; // of the members
    uint64_t size;
    unsigned alignment;
    bool is_constant;
};

static void add_member(struct rewriter *rewriter, struct bundle *bundle, LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    unsigned alignment = LLVMGetAlignment(variable);
    if (!alignment)
        alignment = LLVMABIAlignmentOfType(rewriter->layout, type);
    uint64_t gap = -bundle->size % alignment;
    if (gap)
        ARRAY_PUSH(bundle->fields, LLVMConstNull(LLVMArrayType2(rewriter->i8, gap)));
    ARRAY_PUSH(bundle->fields, LLVMGetInitializer(variable));
    ARRAY_PUSH(bundle->members, variable);
    ARRAY_PUSH(bundle->offsets, bundle->size + gap);
    bundle->size += gap + LLVMABISizeOfType(rewriter->layout, type);
    if (alignment > bundle->alignment)
        bundle->alignment = alignment;
    bundle->is_constant &= LLVMIsGlobalConstant(variable);
}

static void provide_bound(struct rewriter *rewriter, const char *bound, const char *section,
                          LLVMValueRef address)
{
    AUTO_FREE char *name = allocate_text("%s%s", bound, section);
    provide_symbol(rewriter, name, address);
}

static void replace_members(struct rewriter *rewriter, const struct bundle *bundle,
                            const char *section)
{
    LLVMValueRef contents = LLVMConstStructInContext(rewriter->context, bundle->fields.items,
                                                     (unsigned)bundle->fields.count, true);
    LLVMValueRef whole = ir_add_constant(rewriter, contents, "");
    LLVMSetGlobalConstant(whole, bundle->is_constant);
    LLVMSetAlignment(whole, bundle->alignment);
    stop_keeping_alive(rewriter, &bundle->members);
    for (size_t i = 0; i < bundle->members.count; i++)
        ir_replace_global(bundle->members.items[i],
                          ir_offset_address(rewriter, whole, (int64_t)bundle->offsets.items[i]));
    provide_bound(rewriter, "__start_", section, whole);
    provide_bound(rewriter, "__stop_", section,
                  ir_offset_address(rewriter, whole, (int64_t)bundle->size));
}

static void bundle_section(struct rewriter *rewriter, const char *section)
{
    FOR_EACH_FUNCTION (function, rewriter->module)
        if (strcmp(section_of(function), section) == 0)
            ir_reject(rewriter, function,
                      "code has no address, so it cannot lie between __start_%s and __stop_%s",
                      section, section);
    struct bundle bundle = {.alignment = 1, .is_constant = true};
    FOR_EACH_GLOBAL (variable, rewriter->module) {
        if (strcmp(section_of(variable), section) != 0)
            continue;
        if (LLVMIsThreadLocal(variable))
            ir_reject(rewriter, variable, "a thread-local cannot be in the section %s", section);
        add_member(rewriter, &bundle, variable);
    }
    if (bundle.members.count && !rewriter->failed)
        replace_members(rewriter, &bundle, section);
    free(bundle.members.items);
    free(bundle.fields.items);
    free(bundle.offsets.items);
}

void expand_sections(struct rewriter *rewriter)
{
    for (size_t i = COUNT_OF(function_sections); i > 0; i--)
        list_functions(rewriter, &function_sections[i - 1]);

    static const char *const bounds[] = {"__start_", "__stop_"};
    ARRAY(char *) sections = {0};
    FOR_EACH_GLOBAL (variable, rewriter->module)
        for (size_t i = 0; i < COUNT_OF(bounds) && LLVMIsDeclaration(variable); i++)
            if (strncmp(ir_name(variable), bounds[i], strlen(bounds[i])) == 0)
                ARRAY_PUSH(sections, allocate_text("%s", ir_name(variable) + strlen(bounds[i])));
    ARRAY_FOR_EACH (section, sections) {
        if (**section)
            bundle_section(rewriter, *section);
        free(*section);
    }
    free(sections.items);
}
