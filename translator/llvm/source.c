// The kind of each node is checked here. Whether they fit together is left to LLVM's verifier.
#include "translator/llvm/source.h"

#include "pexe/finalize.h"

#include <string.h>

struct source {
    const struct program *program;
    const struct debug_tail *tail;
    LLVMContextRef context;
    const struct stand_in_source *stand_in;
    LLVMValueRef *nodes;
    uint32_t node_count;
    LLVMMetadataRef *scopes, *locations; // each is made when it is first needed
};

// Null unless the node is of a kind from `first` to `last`.
static LLVMMetadataRef node_at(const struct source *source, uint32_t index, LLVMMetadataKind first,
                               LLVMMetadataKind last)
{
    if (index >= source->node_count)
        return NULL;
    LLVMMetadataRef node = LLVMValueAsMetadata(source->nodes[index]);
    return LLVMGetMetadataKind(node) >= first && LLVMGetMetadataKind(node) <= last ? node : NULL;
}

// The parsed module stays in the context, which owns the metadata anyway.
static void read_metadata(struct source *source, LLVMModuleRef module)
{
    LLVMModuleRef holder;
    if (!pexe_parse_bitcode(source->context, source->tail->tables[DEBUG_METADATA], &holder,
                            &(struct error){0}))
        return;
    metadata_copy_named(holder, DEBUG_COMPILE_UNITS, module, "llvm.dbg.cu");
    source->node_count = LLVMGetNamedMetadataNumOperands(holder, DEBUG_NODES);
    source->nodes = allocate(source->node_count + 1, sizeof *source->nodes);
    LLVMGetNamedMetadataOperands(holder, DEBUG_NODES, source->nodes);
}

static void describe_globals(const struct source *source, LLVMModuleRef module)
{
    unsigned kind = LLVMGetMDKindIDInContext(source->context, "dbg", strlen("dbg"));
    LLVMTypeRef byte = LLVMInt8TypeInContext(source->context);
    for (uint32_t i = 0; i < debug_count(source->tail, DEBUG_GLOBALS); i++) {
        struct debug_global global = debug_global_at(source->tail, i);
        LLVMMetadataRef node =
            node_at(source, global.node, LLVMDIGlobalVariableExpressionMetadataKind,
                    LLVMDIGlobalVariableExpressionMetadataKind);
        if (!node || global.global >= source->program->module->globals.count)
            continue;
        LLVMMetadataRef variable = LLVMDIGlobalVariableExpressionGetVariable(node);
        AUTO_FREE char *name =
            allocate_text(SOURCE_GLOBAL_PREFIX "%u.%u %s", global.global, i,
                          metadata_text(source->context, variable, METADATA_VARIABLE_NAME));
        LLVMGlobalSetMetadata(LLVMAddGlobal(module, byte, name), kind, node);
    }
    LLVMSetInitializer(LLVMAddGlobal(module, byte, "data"), LLVMConstAllOnes(byte));
    LLVMSetInitializer(LLVMAddGlobal(module, byte, "zeros"), LLVMConstNull(byte));
}

struct source *source_open(const struct program *program, LLVMModuleRef module,
                           const struct stand_in_source *stand_in)
{
    const struct debug_tail *tail = &program->tail;
    struct source *source = allocate(1, sizeof *source);
    *source = (struct source){
        .program = program,
        .tail = tail,
        .context = LLVMGetModuleContext(module),
        .stand_in = stand_in,
        .scopes = allocate(debug_count(tail, DEBUG_SCOPES) + 1, sizeof *source->scopes),
        .locations = allocate(debug_count(tail, DEBUG_LOCATIONS) + 1, sizeof *source->locations),
    };
    read_metadata(source, module);
    describe_globals(source, module);
    return source;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    free((void *)source->nodes);
    free((void *)source->scopes);
    free((void *)source->locations);
    free(source);
}

// A function of the C library has no node, but one of the program's may have been inlined into it.
static LLVMMetadataRef scope_at(struct source *source, uint32_t index)
{
    if (index >= debug_count(source->tail, DEBUG_SCOPES))
        return NULL;
    struct debug_scope scope = debug_scope_at(source->tail, index);
    if (scope.node != DEBUG_NO_NODE)
        return node_at(source, scope.node, LLVMDISubprogramMetadataKind,
                       LLVMDILexicalBlockFileMetadataKind);
    if (!source->scopes[index])
        source->scopes[index] = stand_in_source_add_function(
            source->stand_in, debug_text_at(source->tail, scope.name), 0);
    return source->scopes[index];
}

static LLVMMetadataRef location_at(struct source *source, uint32_t index)
{
    if (index == 0 || index >= debug_count(source->tail, DEBUG_LOCATIONS))
        return NULL;
    if (source->locations[index])
        return source->locations[index];
    struct debug_location location = debug_location_at(source->tail, index);
    LLVMMetadataRef scope = scope_at(source, location.scope);
    if (scope)
        source->locations[index] =
            LLVMDIBuilderCreateDebugLocation(source->context, location.line, location.column, scope,
                                             location_at(source, location.caller));
    return source->locations[index];
}

LLVMMetadataRef source_place(struct source *source, uint32_t place)
{
    return location_at(source, debug_locate(source->tail, place));
}

LLVMMetadataRef source_function(struct source *source, uint32_t function)
{
    const uint32_t *first_places = source->program->first_places;
    uint32_t place = first_places[function];
    while (place < first_places[function + 1] && !debug_locate(source->tail, place))
        place++;
    if (place == first_places[function + 1])
        return NULL;
    LLVMMetadataRef scope = scope_at(source, debug_function_at(source->tail, function).scope);
    return scope && LLVMGetMetadataKind(scope) == LLVMDISubprogramMetadataKind ? scope : NULL;
}

bool source_variable(struct source *source, struct debug_variable variable, LLVMMetadataRef *node,
                     LLVMMetadataRef *location)
{
    *node = node_at(source, variable.node, LLVMDILocalVariableMetadataKind,
                    LLVMDILocalVariableMetadataKind);
    *location = location_at(source, variable.location);
    return *node && *location;
}
