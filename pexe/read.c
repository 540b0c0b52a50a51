// A pexe is a header and one block, the module. That holds the types, the declarations of the
// functions, the globals, the names, and then a block for the body of each function. Each body is
// decoded, verified and forgotten, so that a large program takes little memory; the module records
// where it starts, for pexe_decode_body.
#include "base/text.h"
#include "pexe/identify.h"
#include "pexe/limits.h"
#include "pexe/operations/operation.h"
#include "pexe/reader.h"
#include "pexe/verify.h"

#include <inttypes.h>
#include <string.h>

// The parts of a module, in the order in which they must come.
enum part {
    PART_NONE,
    PART_VERSION,
    PART_TYPES,
    PART_FUNCTIONS,
    PART_GLOBALS,
    PART_NAMES,
    PART_BODIES,
};

enum {
    NO_FUNCTION = PEXE_MAX_FUNCTIONS
};

struct declaration {
    bool has_body;
    uint64_t bit_offset;
};

struct module_reader {
    struct bit_reader bits;
    struct pexe_module *module;
    struct error *error;
    enum part part;
    ARRAY(struct declaration) declarations; // one for each function
    uint32_t next_body;                     // the functions before this one need no more
    uint32_t function;                      // the one that an error would be about
    struct pexe_body body;
};

static bool check_header(struct bytes file, struct error *error)
{
    struct pexe_identity identity = pexe_identify(file);
    if (identity.kind != PEXE_FILE_FINALIZED)
        return FAIL(error, "not a pexe: the file is %s", identity.description);
    if (file.size > (size_t)PEXE_MAX_FILE_SIZE)
        return FAIL(error, "the file is larger than %u MiB", PEXE_MAX_FILE_SIZE / MIB);
    if (file.size <= PEXE_HEADER_SIZE)
        return FAIL(error, "the file is cut short: it has only %zu bytes", file.size);
    if (!memcmp(file.data, PEXE_HEADER, PEXE_HEADER_SIZE))
        return true;
    if (memcmp(file.data, PEXE_HEADER, PEXE_HEADER_VERSION_OFFSET) != 0)
        return FAIL(error, "the pexe's header is damaged");
    uint32_t version;
    memcpy(&version, file.data + PEXE_HEADER_VERSION_OFFSET, sizeof version);
    return FAIL(error, "the pexe has format version %u, but only version 2 is stable", version);
}

static bool begin_part(struct module_reader *reader, enum part part)
{
    bool repeats = part == PART_FUNCTIONS || part == PART_BODIES;
    if (reader->part == PART_NONE && part != PART_VERSION)
        return FAIL(reader->error, "a module must start with its version");
    if (part < reader->part || (part == reader->part && !repeats))
        return FAIL(reader->error, "a part of the module is repeated or out of order");
    reader->part = part;
    return true;
}

static bool read_version(struct module_reader *reader, const struct entry *record)
{
    if (record->count != 1 || record->operands[0] != WIRE_MODULE_VERSION)
        return FAIL(reader->error, "the module's version must be %d", WIRE_MODULE_VERSION);
    return true;
}

static bool read_function(struct module_reader *reader, const struct entry *record)
{
    struct pexe_module *module = reader->module;
    if (!expect_operands(record, 4, 4, reader->error))
        return false;
    uint64_t type = record->operands[0], convention = record->operands[1];
    uint64_t is_declaration = record->operands[2], linkage = record->operands[3];
    if (module->functions.count == PEXE_MAX_FUNCTIONS)
        return FAIL(reader->error, "there are more than %d functions", PEXE_MAX_FUNCTIONS);
    if (type >= module->encoding->types.count || !module->encoding->types.items[type].is_function)
        return FAIL(reader->error, "a function must have a function type");
    if (convention)
        return FAIL(reader->error, "a function must use the C calling convention");
    if (linkage != WIRE_EXTERNAL_LINKAGE && linkage != WIRE_INTERNAL_LINKAGE)
        return FAIL(reader->error, "a function's linkage must be external or internal");
    ARRAY_PUSH(module->functions, (struct pexe_function){
                                      .signature = module->encoding->types.items[type].signature,
                                      .is_external = linkage == WIRE_EXTERNAL_LINKAGE,
                                  });
    ARRAY_PUSH(reader->declarations,
               (struct declaration){!is_declaration, reader->bits.entry_offset});
    return true;
}

// Makes the error that has just been set one about this function and place.
static bool blame(struct module_reader *reader, uint32_t function, uint64_t bit_offset)
{
    reader->function = function;
    reader->bits.entry_offset = bit_offset;
    return false;
}

// Intrinsics and _start are known by name, so this waits for the names.
static bool verify_declarations(struct module_reader *reader)
{
    struct pexe_module *module = reader->module;
    module->start = NO_FUNCTION;
    for (uint32_t i = 0; i < reader->declarations.count; i++) {
        const struct declaration *declaration = &reader->declarations.items[i];
        if (!pexe_verify_function(module, i, declaration->has_body, reader->error))
            return blame(reader, i, declaration->bit_offset);
    }
    if (module->start == NO_FUNCTION)
        return FAIL(reader->error, "the function _start is not defined");
    ARRAY_FOR_EACH (initializer, module->initializers) {
        if (initializer->kind != PEXE_ADDRESS || initializer->value >= module->functions.count)
            continue;
        struct pexe_function *function = &module->functions.items[initializer->value];
        function->is_address_taken = true;
        if (function->intrinsic)
            return FAIL(reader->error, "a global holds the address of the intrinsic %s",
                        function->name);
    }
    return true;
}

static void note_addresses_taken(struct pexe_module *module, struct pexe_body *body)
{
    ARRAY_FOR_EACH (instruction, body->instructions) {
        uint32_t first = instruction->opcode == PEXE_CALL ? 1 : 0; // not a direct call's callee
        for (uint32_t i = first; i < instruction->operand_count; i++) {
            uint32_t id = body->operands.items[instruction->first_operand + i];
            if (id < module->functions.count)
                module->functions.items[id].is_address_taken = true;
        }
    }
}

// Moves to the next function that needs a body, if there is one.
static bool find_next_body(struct module_reader *reader)
{
    while (reader->next_body < reader->declarations.count &&
           !reader->declarations.items[reader->next_body].has_body)
        reader->next_body++;
    return reader->next_body < reader->declarations.count;
}

static bool read_next_body(struct module_reader *reader)
{
    bool is_first = reader->part != PART_BODIES;
    if (!begin_part(reader, PART_BODIES))
        return false;
    if (is_first && !verify_declarations(reader))
        return false;
    if (!find_next_body(reader))
        return FAIL(reader->error, "there are more bodies than defined functions");

    struct pexe_module *module = reader->module;
    struct pexe_body *body = &reader->body;
    uint32_t function = reader->next_body++, culprit;
    module->functions.items[function].body_bit_offset = reader->bits.offset;
    if (!read_body(&reader->bits, module, function, body))
        return blame(reader, function, reader->bits.entry_offset);
    if (!pexe_verify_body(module, function, body, &culprit, reader->error))
        return blame(reader, function, body->instructions.items[culprit].bit_offset);
    module->functions.items[function].instruction_count = (uint32_t)body->instructions.count;
    module->functions.items[function].is_operation = operation_recognise(module, function, body);
    note_addresses_taken(module, body);
    return true;
}

static bool read_block(struct module_reader *reader, uint64_t id)
{
    struct bit_reader *bits = &reader->bits;
    struct pexe_module *module = reader->module;
    switch (id) {
    case BLOCK_INFO: // compressed files have it before the version
        if (reader->part > PART_VERSION)
            return FAIL(reader->error, "shared abbreviations must come before the types");
        return bit_reader_read_info(bits, &module->encoding->info);
    case BLOCK_TYPES: return begin_part(reader, PART_TYPES) && read_types(bits, module);
    case BLOCK_GLOBALS: return begin_part(reader, PART_GLOBALS) && read_globals(bits, module);
    case BLOCK_SYMBOLS: return begin_part(reader, PART_NAMES) && read_names(bits, module);
    case BLOCK_FUNCTION: return read_next_body(reader);
    default: return FAIL(reader->error, "a module cannot hold block %" PRIu64, id);
    }
}

static bool read_record(struct module_reader *reader, const struct entry *record)
{
    switch (record->code) {
    case RECORD_VERSION: return begin_part(reader, PART_VERSION) && read_version(reader, record);
    case RECORD_FUNCTION:
        return begin_part(reader, PART_FUNCTIONS) && read_function(reader, record);
    default:
        return FAIL(reader->error, "module record %" PRIu64 " is outside the ABI", record->code);
    }
}

static bool finish_module(struct module_reader *reader)
{
    if (reader->part != PART_BODIES && !verify_declarations(reader))
        return false;
    if (!find_next_body(reader))
        return true;
    reader->function = reader->next_body;
    return FAIL(reader->error, "the module ends before this function's body");
}

// Whatever follows the module is ignored: some programs keep their assets there.
static bool read_module(struct module_reader *reader)
{
    struct entry entry;
    if (!bit_reader_next(&reader->bits, &entry))
        return false;
    if (entry.kind != ENTRY_BLOCK || entry.code != BLOCK_MODULE)
        return FAIL(reader->error, "a module must follow the header");
    if (!bit_reader_enter(&reader->bits, BLOCK_MODULE))
        return false;
    while (bit_reader_next(&reader->bits, &entry)) {
        if (entry.kind == ENTRY_END)
            return finish_module(reader);
        bool is_read = entry.kind == ENTRY_BLOCK ? read_block(reader, entry.code)
                                                 : read_record(reader, &entry);
        if (!is_read)
            return false;
    }
    return false;
}

static void locate_error(const struct module_reader *reader)
{
    uint64_t offset = reader->bits.entry_offset;
    error_add_context(reader->error, "byte %" PRIu64 " bit %" PRIu64, offset / 8, offset % 8);
    if (reader->function == NO_FUNCTION)
        return;
    const char *name = reader->module->functions.items[reader->function].name;
    if (name)
        error_add_context(reader->error, "function %u (%s)", reader->function,
                          text_excerpt(name).text);
    else
        error_add_context(reader->error, "function %u", reader->function);
}

bool pexe_read(struct bytes file, struct pexe_module *module, struct error *error)
{
    *module = (struct pexe_module){0};
    if (!check_header(file, error))
        return false;
    module->encoding = allocate(1, sizeof *module->encoding);
    module->encoding->file = file;
    struct module_reader reader = {
        .bits = bit_reader_at(file, (uint64_t)PEXE_HEADER_SIZE * 8, &module->encoding->info, error),
        .module = module,
        .error = error,
        .function = NO_FUNCTION,
    };
    bool ok = read_module(&reader);
    if (!ok)
        locate_error(&reader);
    bit_reader_free(&reader.bits);
    pexe_free_body(&reader.body);
    free(reader.declarations.items);
    return ok;
}

void pexe_decode_body(const struct pexe_module *module, uint32_t function, struct pexe_body *body)
{
    struct error error;
    struct bit_reader bits =
        bit_reader_at(module->encoding->file, module->functions.items[function].body_bit_offset,
                      &module->encoding->info, &error);
    // This body has been read once, so it is valid and brings no new signature to the module.
    *body = (struct pexe_body){0};
    if (!read_body(&bits, (struct pexe_module *)module, function, body))
        abort();
    bit_reader_free(&bits);
}

void pexe_free(struct pexe_module *module)
{
    ARRAY_FOR_EACH (signature, module->signatures)
        free(signature->parameters);
    ARRAY_FOR_EACH (function, module->functions)
        free(function->name);
    ARRAY_FOR_EACH (global, module->globals)
        free(global->name);
    ARRAY_FOR_EACH (initializer, module->initializers)
        free(initializer->bytes);
    free(module->signatures.items);
    free(module->signature_trie.items);
    free(module->functions.items);
    free(module->globals.items);
    free(module->initializers.items);
    if (module->encoding) {
        block_info_free(&module->encoding->info);
        free(module->encoding->types.items);
        free(module->encoding);
    }
    *module = (struct pexe_module){0};
}
