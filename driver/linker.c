// The linker keeps one table of symbols. An object that is taken defines some and requires others;
// an archive offers the symbols in its index. When a symbol is required and offered but not
// defined, the member that offers it is taken too. All that needs only the objects' lists of
// symbols. Their code is read last, by join.c, and only if the program can reach it.
#include "driver/linker.h"

#include "driver/archive.h"
#include "driver/debug.h"
#include "driver/heap.h"
#include "driver/join.h"
#include "driver/library_code.h"
#include "driver/symbols.h"
#include "pexe/finalize.h"
#include "pexe/old_bitcode.h"
#include "simplify/passes.h"

#include <llvm-c/DebugInfo.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

struct object {
    const char *name;
    struct bytes bytes;
    const char *path;     // to read the bytes from, for a member of a thin archive
    LLVMModuleRef module; // once parsed
    bool is_taken;
    bool is_of_sdk;
    bool gives_way; // to another definition of the same symbol, with no error
};

// How an object mentions a symbol. The strongest mention stands for all, or the first of those.
enum strength {
    UNMENTIONED,
    WEAK_REFERENCE,
    REFERENCE,
    COPY_FOR_INLINING,
    WEAK,
    COMMON,
    GIVING_WAY,
    STRONG
};

struct symbol {
    const char *name;
    bool is_required;
    bool is_root; // the link needs it even if no code refers to it
    enum strength strength;
    LLVMValueRef chosen;
    const struct object *chosen_from;
    struct object *offered_by; // the first member of an archive that defines it
};

struct linker {
    LLVMContextRef context;
    const struct command_line *line;
    void *symbols;                // for tsearch
    struct pointer_map symbol_of; // for each global in the objects that were taken
    ARRAY(struct object *) taken; // in the order of linking
    size_t scanned;               // how many of those
    bool saw_debug_information;
    struct error llvm_error;
};

static void keep_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    struct linker *linker = data;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    error_set(&linker->llvm_error, "%s", text);
    LLVMDisposeMessage(text);
}

struct linker *linker_create(LLVMContextRef context, const struct command_line *line)
{
    struct linker *linker = allocate(1, sizeof *linker);
    *linker = (struct linker){.context = context, .line = line};
    LLVMContextSetDiagnosticHandler(context, keep_diagnostic, linker);
    return linker;
}

// clang's wasm32 target gives main this name when it has two parameters.
static const char wasm_main[] = "__main_argc_argv";

static int compare_symbols(const void *left, const void *right)
{
    return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

static struct symbol *find_symbol(struct linker *linker, const char *name)
{
    struct symbol key = {.name = strcmp(name, wasm_main) == 0 ? "main" : name};
    struct symbol **found = tfind(&key, &linker->symbols, compare_symbols);
    if (found)
        return *found;
    struct symbol *symbol = allocate(1, sizeof *symbol);
    symbol->name = allocate_text("%s", key.name);
    tsearch(symbol, &linker->symbols, compare_symbols);
    return symbol;
}

// Gives a global another name, merging it with whatever has that name if either is a declaration.
static void rename_global(LLVMModuleRef module, LLVMValueRef global, const char *name)
{
    LLVMValueRef namesake = find_global(module, name);
    if (namesake && LLVMIsDeclaration(global)) {
        LLVMReplaceAllUsesWith(global, namesake);
        return;
    }
    if (namesake) {
        LLVMReplaceAllUsesWith(namesake, global);
        LLVMSetValueName2(namesake, "", 0);
    }
    LLVMSetValueName2(global, name, strlen(name));
}

static void redirect_reference(LLVMModuleRef module, const char *from, const char *to)
{
    LLVMValueRef reference = find_global(module, from);
    if (reference && LLVMIsDeclaration(reference))
        rename_global(module, reference, to);
}

static void adjust_names(const struct linker *linker, LLVMModuleRef module)
{
    LLVMValueRef main_function = find_global(module, wasm_main);
    if (main_function)
        rename_global(module, main_function, "main");
    ARRAY_FOR_EACH (name, linker->line->wrapped_symbols) {
        AUTO_FREE char *wrapper = allocate_text("__wrap_%s", *name);
        AUTO_FREE char *real = allocate_text("__real_%s", *name);
        redirect_reference(module, *name, wrapper);
        redirect_reference(module, real, *name);
    }
}

static bool parse(struct linker *linker, struct object *object, struct error *error)
{
    if (object->module)
        return true;
    if (object->path && !map_file(object->path, &object->bytes, error))
        return false;
    if (!is_bitcode(object->bytes))
        return FAIL(error, "%s: is not an object or archive made with pnacl-cc", object->name);
    if (pexe_is_old_bitcode(object->bytes)) {
        if (!pexe_parse_bitcode(linker->context, object->bytes, &object->module, error))
            return FAIL_WITHIN(error, "%s", object->name);
    } else if (!parse_lazily(linker->context, object->bytes, &object->module)) {
        return FAIL(error, "%s: %s", object->name, linker->llvm_error.message);
    }
    if (!passes_check_data_layout(object->module, error))
        return FAIL_WITHIN(error, "%s", object->name);
    LLVMSetModuleIdentifier(object->module, object->name, strlen(object->name));
    adjust_names(linker, object->module);
    return true;
}

static void take(struct linker *linker, struct object *object)
{
    if (!object->is_taken)
        ARRAY_PUSH(linker->taken, object);
    object->is_taken = true;
}

static void take_if_needed(struct linker *linker, const struct symbol *symbol)
{
    if (symbol->is_required && symbol->strength < WEAK && symbol->offered_by)
        take(linker, symbol->offered_by);
}

static void require(struct linker *linker, struct symbol *symbol)
{
    symbol->is_required = true;
    take_if_needed(linker, symbol);
}

static void require_root(struct linker *linker, const char *name)
{
    struct symbol *symbol = find_symbol(linker, name);
    symbol->is_root = true;
    require(linker, symbol);
}

static void offer(struct linker *linker, const char *name, struct object *member)
{
    struct symbol *symbol = find_symbol(linker, name);
    if (!symbol->offered_by)
        symbol->offered_by = member;
    take_if_needed(linker, symbol);
}

static enum strength strength_of(const struct object *object, LLVMValueRef global)
{
    switch (LLVMGetLinkage(global)) {
    case LLVMExternalWeakLinkage: return WEAK_REFERENCE;
    case LLVMAvailableExternallyLinkage: return COPY_FOR_INLINING;
    case LLVMCommonLinkage: return COMMON;
    case LLVMExternalLinkage:
        if (LLVMIsDeclaration(global))
            return REFERENCE;
        return object->gives_way ? GIVING_WAY : STRONG;
    default: return WEAK;
    }
}

static uint64_t size_of(LLVMValueRef variable)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(variable)),
                             LLVMGlobalGetValueType(variable));
}

static bool mention(struct linker *linker, const struct object *object, LLVMValueRef global,
                    struct error *error)
{
    struct symbol *symbol = find_symbol(linker, ir_name(global));
    pointer_map_set(&linker->symbol_of, global, symbol);
    enum strength strength = strength_of(object, global);
    if (strength == STRONG && symbol->strength == STRONG && !linker->line->allows_duplicates) {
        AUTO_FREE char *name = readable_name(symbol->name);
        return FAIL(error, "'%s' is defined in both %s and %s", name, symbol->chosen_from->name,
                    object->name);
    }
    bool is_larger_common = strength == COMMON && symbol->strength == COMMON &&
                            size_of(global) > size_of(symbol->chosen);
    if (strength > symbol->strength || is_larger_common) {
        symbol->strength = strength;
        symbol->chosen = global;
        symbol->chosen_from = object;
    }
    return true;
}

static void require_library_functions(struct linker *linker, LLVMValueRef intrinsic)
{
    char *name;
    for (unsigned index = 0; (name = passes_library_function(intrinsic, index)); index++) {
        require_root(linker, name);
        free(name);
    }
}

static void require_references(struct linker *linker, LLVMModuleRef module)
{
    FOR_EACH_SYMBOL (global, module) {
        if (!is_reference(global) || LLVMGetLinkage(global) == LLVMExternalWeakLinkage)
            continue;
        require(linker, pointer_map_get(&linker->symbol_of, global));
        if (ir_is_reserved(global))
            require_library_functions(linker, global);
    }
}

// Reads the symbols of the objects that were taken, which may take more.
static bool scan_taken(struct linker *linker, struct error *error)
{
    while (linker->scanned < linker->taken.count) {
        struct object *object = linker->taken.items[linker->scanned++];
        if (!parse(linker, object, error))
            return false;
        linker->saw_debug_information |=
            LLVMGetNamedMetadataNumOperands(object->module, "llvm.dbg.cu") > 0;
        if (!wants_debug_information(linker->line))
            LLVMStripModuleDebugInfo(object->module);
        FOR_EACH_SYMBOL (global, object->module)
            if (!ir_is_local(global) && LLVMGetLinkage(global) != LLVMAppendingLinkage &&
                !mention(linker, object, global, error))
                return false;
        require_references(linker, object->module);
    }
    return true;
}

static struct object *list_members(const char *path, const struct archive *archive, bool is_of_sdk)
{
    struct object *objects = allocate(archive->members.count + 1, sizeof *objects);
    int folder_length = (int)(basename(path) - path);
    for (size_t i = 0; i < archive->members.count; i++) {
        const struct archive_member *member = &archive->members.items[i];
        objects[i].name = allocate_text("%s(%s)", path, member->name);
        objects[i].bytes = member->bytes;
        objects[i].is_of_sdk = objects[i].gives_way = is_of_sdk;
        if (!member->bytes.data)
            objects[i].path = allocate_text("%.*s%s", member->name[0] == '/' ? 0 : folder_length,
                                            path, member->name);
    }
    return objects;
}

// For an archive from an ar that cannot read this LLVM's bitcode, and so wrote no index.
static bool offer_definitions(struct linker *linker, struct object *member, struct error *error)
{
    if (!parse(linker, member, error))
        return false;
    FOR_EACH_SYMBOL (global, member->module)
        if (is_shared_symbol(global) && !is_reference(global))
            offer(linker, ir_name(global), member);
    return true;
}

static bool add_archive(struct linker *linker, const char *path, struct bytes file,
                        enum membership membership, struct error *error)
{
    struct archive archive;
    if (!archive_parse(file, &archive, error))
        return FAIL_WITHIN(error, "%s", path);
    struct object *members = list_members(path, &archive, membership == MEMBERS_OF_SDK);
    for (size_t i = 0; i < archive.members.count; i++) {
        if (membership == MEMBERS_ALL)
            take(linker, &members[i]);
        else if (!archive.index.count && !offer_definitions(linker, &members[i], error))
            return false;
        if (!scan_taken(linker, error))
            return false;
    }
    ARRAY_FOR_EACH (entry, archive.index) {
        offer(linker, entry->name, &members[entry->member]);
        if (!scan_taken(linker, error))
            return false;
    }
    return true;
}

bool linker_add_file(struct linker *linker, const char *path, struct bytes file,
                     enum membership membership, struct error *error)
{
    if (is_archive(file))
        return add_archive(linker, path, file, membership, error);
    struct object *object = allocate(1, sizeof *object);
    *object =
        (struct object){.name = path, .bytes = file, .gives_way = membership == SHARED_LIBRARY};
    take(linker, object);
    return scan_taken(linker, error);
}

bool linker_require(struct linker *linker, const char *name, struct error *error)
{
    require_root(linker, name);
    return scan_taken(linker, error);
}

// Passes call the SDK's __pnacl_* functions by name, and a variable in a section is found by its
// place.
static bool is_root(const struct linker *linker, const struct symbol *symbol, LLVMValueRef global)
{
    if (LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMAppendingLinkage)
        return false;
    if (!LLVMIsAGlobalAlias(global) && has_section(global))
        return true;
    return symbol && (symbol->is_root || linker->line->product == PRODUCT_OBJECT ||
                      strncmp(symbol->name, "__pnacl_", strlen("__pnacl_")) == 0);
}

// Code takes about 20 times the room in memory that it does in a file. Debug information takes
// less.
static size_t expected_memory(const struct linker *linker)
{
    size_t size = 0;
    ARRAY_FOR_EACH (object, linker->taken)
        size += (*object)->bytes.size;
    return size * (linker->saw_debug_information ? 8 : 20);
}

bool linker_join(struct linker *linker, LLVMModuleRef *program, struct error *error)
{
    if (!linker->taken.count)
        return FAIL(error, "there is no object to link");
    prepare_heap(expected_memory(linker));
    struct join join = {0};
    ARRAY_FOR_EACH (object, linker->taken) {
        ARRAY_PUSH(join.modules, (*object)->module);
        FOR_EACH_SYMBOL (global, (*object)->module) {
            const struct symbol *symbol = pointer_map_get(&linker->symbol_of, global);
            if (symbol)
                pointer_map_set(&join.chosen, global, symbol->chosen);
            if ((*object)->is_of_sdk && LLVMIsAFunction(global) && !LLVMIsDeclaration(global))
                note_library_function(global);
            if (is_root(linker, symbol, global))
                ARRAY_PUSH(join.roots, global);
        }
    }
    *program = join_modules(&join);
    return passes_check_data_layout(*program, error);
}

bool linker_saw_debug_information(const struct linker *linker)
{
    return linker->saw_debug_information;
}
