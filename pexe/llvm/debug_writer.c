#include "pexe/llvm/debug_writer.h"

#include "pexe/debug_tail.h"
#include "pexe/llvm/importer.h"
#include "pexe/llvm/metadata.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

enum {
    DW_OP_DEREF = 0x06,
    LONGEST_NAME = 1000,
    LONGEST_FULL_NAME = 100, // a longer one is easier to read without its types
};

struct debug_writer {
    LLVMContextRef context;
    LLVMModuleRef module, metadata;
    demangler *demangle;
    LLVMMetadataRef direct, indirect; // the two expressions that a variable may have

    ARRAY(struct debug_function) functions;
    ARRAY(struct debug_stretch) stretches;
    ARRAY(struct debug_location) locations;
    ARRAY(struct debug_scope) scopes;
    ARRAY(char) text;
    ARRAY(struct debug_variable) variables;
    ARRAY(struct debug_global) globals;
    uint32_t node_count, place_count;
    struct pointer_map scope_numbers, file_offsets;

    // Of the function that is being added.
    const struct body_importer *body;
    uint32_t scope;
    struct pointer_map location_numbers;
};

static uint32_t add_text(struct debug_writer *writer, const char *text, size_t length)
{
    uint32_t offset = (uint32_t)writer->text.count;
    for (size_t i = 0; i < length; i++)
        ARRAY_PUSH(writer->text, text[i]);
    ARRAY_PUSH(writer->text, 0);
    return offset;
}

// libc++ tags most of its functions with its version, as in "size[abi:ne190107]() const".
static char *full_name(const struct debug_writer *writer, const char *symbol)
{
    char *name = writer->demangle(symbol);
    for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    return name;
}

static uint32_t add_name(struct debug_writer *writer, const char *symbol)
{
    AUTO_FREE char *name = full_name(writer, symbol);
    return add_text(writer, name, strnlen(name, LONGEST_NAME));
}

static uint32_t add_node(struct debug_writer *writer, LLVMMetadataRef node)
{
    LLVMAddNamedMetadataOperand(writer->metadata, DEBUG_NODES,
                                LLVMMetadataAsValue(writer->context, node));
    return writer->node_count++;
}

// A file is named as it was to the compiler. But clang moves the start of an absolute path into the
// file's folder if its working folder starts alike, so then the two are joined again.
static uint32_t add_file(struct debug_writer *writer, LLVMMetadataRef file,
                         LLVMMetadataRef subprogram)
{
    uint32_t offset = 0;
    if (!file || pointer_map_get_number(&writer->file_offsets, file, &offset))
        return offset;
    LLVMMetadataRef unit = metadata_operand(writer->context, subprogram, METADATA_COMPILE_UNIT);
    unsigned name_size, folder_size, working_size = 0;
    const char *name = LLVMDIFileGetFilename(file, &name_size);
    const char *folder = LLVMDIFileGetDirectory(file, &folder_size);
    if (unit)
        LLVMDIFileGetDirectory(LLVMDIScopeGetFile(unit), &working_size);
    bool was_split = folder_size > 0 && folder_size < working_size;
    AUTO_FREE char *path =
        was_split ? allocate_text("%.*s/%.*s", (int)folder_size, folder, (int)name_size, name)
                  : allocate_text("%.*s", (int)name_size, name_size ? name : "");
    offset = add_text(writer, path, strlen(path));
    pointer_map_set_number(&writer->file_offsets, file, offset);
    return offset;
}

// A name with no parameters or template arguments, such as "std::__1::vector<...>::push_back".
// Null for the global scope.
static char *short_name(LLVMContextRef context, LLVMMetadataRef scope)
{
    LLVMMetadataKind kind = scope ? LLVMGetMetadataKind(scope) : LLVMDIFileMetadataKind;
    if (kind == LLVMDILexicalBlockMetadataKind || kind == LLVMDILexicalBlockFileMetadataKind)
        return short_name(context, metadata_subprogram(context, scope));
    if (kind != LLVMDISubprogramMetadataKind && kind != LLVMDINamespaceMetadataKind &&
        kind != LLVMDICompositeTypeMetadataKind)
        return NULL;
    AUTO_FREE char *outer =
        short_name(context, metadata_operand(context, scope, METADATA_PARENT_SCOPE));
    const char *name = metadata_text(context, scope, METADATA_NAME);
    if (!*name)
        name = "{unnamed}";
    size_t length = strncmp(name, "operator", strlen("operator")) == 0 ? strlen("operator") : 0;
    length += strspn(name + length, "<"); // of operator< or operator<<
    length += strcspn(name + length, "<");
    return allocate_text("%s%s%.*s%s", outer ? outer : "", outer ? "::" : "", (int)length, name,
                         name[length] ? "<...>" : "");
}

// The demangler does not know every name that clang makes, and leaves those as they are.
static uint32_t name_cxx_subprogram(struct debug_writer *writer, LLVMMetadataRef subprogram,
                                    const char *symbol)
{
    AUTO_FREE char *full = full_name(writer, symbol);
    if (strlen(full) <= LONGEST_FULL_NAME && strcmp(full, symbol) != 0)
        return add_text(writer, full, strlen(full));
    if (!*metadata_text(writer->context, subprogram, METADATA_NAME)) // such as a thunk
        return add_name(writer, symbol);
    AUTO_FREE char *name = short_name(writer->context, subprogram);
    return add_text(writer, name, strnlen(name, LONGEST_NAME));
}

static uint32_t name_subprogram(struct debug_writer *writer, LLVMMetadataRef subprogram)
{
    const char *symbol = metadata_text(writer->context, subprogram, METADATA_LINKAGE_NAME);
    if (strncmp(symbol, "_Z", 2) == 0)
        return name_cxx_subprogram(writer, subprogram, symbol);
    const char *name = metadata_text(writer->context, subprogram, METADATA_NAME);
    // gdb would call the function by this name, which the link has changed back to main.
    if (strcmp(symbol, "__main_argc_argv") == 0)
        LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(writer->context, subprogram),
                                     METADATA_LINKAGE_NAME,
                                     metadata_operand(writer->context, subprogram, METADATA_NAME));
    return add_name(writer, *name ? name : symbol);
}

static uint32_t add_scope(struct debug_writer *writer, LLVMMetadataRef node)
{
    uint32_t number;
    if (pointer_map_get_number(&writer->scope_numbers, node, &number))
        return number;
    LLVMMetadataRef subprogram = metadata_subprogram(writer->context, node);
    struct debug_scope scope = {.file = add_file(writer, LLVMDIScopeGetFile(node), subprogram),
                                .node = add_node(writer, node)};
    if (node == subprogram) {
        scope.name = name_subprogram(writer, subprogram);
    } else {
        uint32_t outer = add_scope(writer, subprogram);
        scope.name = writer->scopes.items[outer].name;
    }
    number = (uint32_t)writer->scopes.count;
    ARRAY_PUSH(writer->scopes, scope);
    pointer_map_set_number(&writer->scope_numbers, node, number);
    return number;
}

static uint32_t push_location(struct debug_writer *writer, struct debug_location location)
{
    ARRAY_PUSH(writer->locations, location);
    return (uint32_t)writer->locations.count - 1;
}

// Stands for every call in the function that has no location.
static uint32_t add_unknown_call(struct debug_writer *writer)
{
    uint32_t number;
    if (!pointer_map_get_number(&writer->location_numbers, writer, &number)) {
        number = push_location(writer, (struct debug_location){.scope = writer->scope});
        pointer_map_set_number(&writer->location_numbers, writer, number);
    }
    return number;
}

// What LLVM inlines at a call that has no location, as in the C library, does not say that it was
// inlined. Here every chain of callers ends in the function itself.
static uint32_t add_location(struct debug_writer *writer, LLVMMetadataRef node)
{
    uint32_t number = 0;
    if (!node || pointer_map_get_number(&writer->location_numbers, node, &number))
        return number;
    LLVMMetadataRef scope = LLVMDILocationGetScope(node);
    struct debug_location location = {
        .scope = add_scope(writer, scope),
        .line = LLVMDILocationGetLine(node),
        .column = LLVMDILocationGetColumn(node),
        .caller = add_location(writer, LLVMDILocationGetInlinedAt(node)),
    };
    // A scope shares its function's name, and no other's.
    const struct debug_scope *scopes = writer->scopes.items;
    if (!location.caller && scopes[location.scope].name != scopes[writer->scope].name)
        location.caller = add_unknown_call(writer);
    number = push_location(writer, location);
    pointer_map_set_number(&writer->location_numbers, node, number);
    return number;
}

static void add_instruction(struct debug_writer *writer, LLVMValueRef source)
{
    uint32_t place = ++writer->place_count, location = 0;
    if (LLVMIsAInstruction(source))
        location = add_location(writer, LLVMInstructionGetDebugLoc(source));
    if (location != writer->stretches.items[writer->stretches.count - 1].location)
        ARRAY_PUSH(writer->stretches, (struct debug_stretch){place, location});
}

static void add_variable(void *context, struct declaration_record record)
{
    struct debug_writer *writer = context;
    bool is_indirect = record.expression == writer->indirect;
    uint32_t id;
    if (!record.address || !record.location ||
        (record.expression != writer->direct && !is_indirect) ||
        !pointer_map_get_number(&writer->body->ids, skip_copies(record.address), &id))
        return;
    const struct pexe_body *body = writer->body->body;
    const struct pexe_value *value = pexe_local_value(body, id);
    if (!value || (value->kind != PEXE_ARGUMENT && value->kind != PEXE_RESULT))
        return;
    bool is_argument = value->kind == PEXE_ARGUMENT;
    struct debug_variable variable = {
        .node = add_node(writer, record.variable),
        .location = add_location(writer, record.location),
        .address = is_argument ? id - body->first_value_id : value->instruction,
        .is_argument = is_argument,
        .is_indirect = is_indirect,
    };
    ARRAY_PUSH(writer->variables, variable);
}

void debug_writer_add_function(struct debug_writer *writer, LLVMValueRef function, uint32_t index,
                               const struct body_importer *body)
{
    while (writer->functions.count < index) // an intrinsic
        ARRAY_PUSH(writer->functions, (struct debug_function){0});
    struct debug_function entry = {.first_variable = (uint32_t)writer->variables.count};
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (subprogram) {
        entry.scope = add_scope(writer, subprogram);
        entry.line = LLVMDISubprogramGetLine(subprogram);
    } else {
        entry.scope = (uint32_t)writer->scopes.count;
        struct debug_scope scope = {add_name(writer, ir_name(function)), .node = DEBUG_NO_NODE};
        ARRAY_PUSH(writer->scopes, scope);
    }
    writer->body = body;
    writer->scope = entry.scope;
    ARRAY_FOR_EACH (source, body->sources)
        add_instruction(writer, *source);
    metadata_visit_declarations(function, add_variable, writer);
    free(writer->location_numbers.entries);
    writer->location_numbers = (struct pointer_map){0};
    entry.variable_count = (uint32_t)writer->variables.count - entry.first_variable;
    ARRAY_PUSH(writer->functions, entry);
}

void debug_writer_add_global(struct debug_writer *writer, LLVMValueRef global, uint32_t index)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            ARRAY_PUSH(writer->globals, (struct debug_global){add_node(writer, node), index});
    }
    LLVMDisposeValueMetadataEntries(entries);
}

struct debug_writer *debug_writer_create(LLVMModuleRef module, demangler *demangle)
{
    struct debug_writer *writer = allocate(1, sizeof *writer);
    writer->context = LLVMGetModuleContext(module);
    writer->module = module;
    writer->metadata = LLVMModuleCreateWithNameInContext("", writer->context);
    writer->demangle = demangle;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(writer->metadata);
    writer->direct = LLVMDIBuilderCreateExpression(builder, NULL, 0);
    writer->indirect = LLVMDIBuilderCreateExpression(builder, (uint64_t[]){DW_OP_DEREF}, 1);
    LLVMDisposeDIBuilder(builder);
    add_text(writer, "", 0);
    push_location(writer, (struct debug_location){0});
    ARRAY_PUSH(writer->stretches, (struct debug_stretch){0});
#if LLVM_VERSION_MAJOR < 22
    LLVMSetIsNewDbgInfoFormat(module, false);
#endif
    return writer;
}

#define BYTES_OF(array)                                                                            \
    (struct bytes)                                                                                 \
    {                                                                                              \
        (const uint8_t *)(array).items, (array).count * sizeof *(array).items                      \
    }

static struct contents join_tables(const struct bytes tables[static DEBUG_TABLE_COUNT])
{
    struct debug_header header = {.version = DEBUG_TAIL_VERSION};
    size_t size = sizeof header;
    for (enum debug_table table = 0; table < DEBUG_TABLE_COUNT; table++) {
        header.tables[table].offset = (uint32_t)size;
        header.tables[table].size = (uint32_t)tables[table].size;
        size += (size_t)align_up(tables[table].size, sizeof(uint32_t));
    }
    uint8_t *tail = memcpy(allocate(size + 1, 1), &header, sizeof header);
    for (enum debug_table table = 0; table < DEBUG_TABLE_COUNT; table++)
        if (tables[table].size > 0)
            memcpy(tail + header.tables[table].offset, tables[table].data, tables[table].size);
    return (struct contents){tail, size};
}

struct contents debug_writer_finish(struct debug_writer *writer)
{
    metadata_copy_named(writer->module, "llvm.dbg.cu", writer->metadata, DEBUG_COMPILE_UNITS);
    // A template's argument can be a function or a global, which LLVM could not write as part of
    // another module. Deleting it takes it out of the metadata.
    LLVMDisposeModule(writer->module);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(writer->metadata);
    const struct bytes tables[DEBUG_TABLE_COUNT] = {
        [DEBUG_FUNCTIONS] = BYTES_OF(writer->functions),
        [DEBUG_STRETCHES] = BYTES_OF(writer->stretches),
        [DEBUG_LOCATIONS] = BYTES_OF(writer->locations),
        [DEBUG_SCOPES] = BYTES_OF(writer->scopes),
        [DEBUG_TEXT] = BYTES_OF(writer->text),
        [DEBUG_VARIABLES] = BYTES_OF(writer->variables),
        [DEBUG_GLOBALS] = BYTES_OF(writer->globals),
        [DEBUG_METADATA] = {(const uint8_t *)LLVMGetBufferStart(bitcode),
                            LLVMGetBufferSize(bitcode)},
    };
    struct contents tail = join_tables(tables);
    for (enum debug_table table = 0; table < DEBUG_METADATA; table++)
        free((void *)tables[table].data);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMDisposeModule(writer->metadata);
    free(writer->scope_numbers.entries);
    free(writer->file_offsets.entries);
    free(writer);
    return tail;
}
