// Global variables: each is a record, followed by its initializers.
#include "pexe/limits.h"
#include "pexe/reader.h"

#include <inttypes.h>

struct global_reader {
    struct pexe_module *module;
    struct error *error;
    uint64_t declared_count;
    uint64_t initializers_due; // for the last global
    bool may_be_compound;
    uint64_t total_size;
};

bool decode_alignment(uint64_t stored, uint32_t *bytes, struct error *error)
{
    if (stored > wire_encode_alignment(PEXE_MAX_ALIGNMENT))
        return FAIL(error, "an alignment is over %d bytes", PEXE_MAX_ALIGNMENT);
    *bytes = stored == 0 ? 0 : 1U << (stored - 1);
    return true;
}

static bool read_count(struct global_reader *reader, const struct entry *record)
{
    if (!expect_operands(record, 1, 1, reader->error))
        return false;
    if (reader->declared_count)
        return FAIL(reader->error, "the number of globals is given twice");
    if (record->operands[0] > PEXE_MAX_GLOBALS)
        return FAIL(reader->error, "there are more than %d globals", PEXE_MAX_GLOBALS);
    reader->declared_count = record->operands[0];
    return true;
}

static bool read_variable(struct global_reader *reader, const struct entry *record)
{
    struct pexe_module *module = reader->module;
    struct pexe_global global = {.first_initializer = (uint32_t)module->initializers.count};
    if (!expect_operands(record, 2, 2, reader->error) ||
        !decode_alignment(record->operands[0], &global.alignment, reader->error))
        return false;
    if (reader->initializers_due)
        return FAIL(reader->error, "a global lacks an initializer");
    if (module->globals.count == reader->declared_count)
        return FAIL(reader->error, "there are more globals than were declared");
    global.is_constant = record->operands[1];
    ARRAY_PUSH(module->globals, global);
    if (global.alignment)
        reader->total_size = align_up(reader->total_size, global.alignment);
    reader->initializers_due = 1;
    reader->may_be_compound = true;
    return true;
}

static bool read_compound(struct global_reader *reader, const struct entry *record)
{
    if (!expect_operands(record, 1, 1, reader->error))
        return false;
    if (!reader->may_be_compound)
        return FAIL(reader->error, "a compound initializer must directly follow its global");
    reader->initializers_due = record->operands[0];
    reader->may_be_compound = false;
    return true;
}

static bool add_initializer(struct global_reader *reader, struct pexe_initializer initializer,
                            uint64_t size)
{
    struct pexe_module *module = reader->module;
    if (!reader->initializers_due)
        return FAIL(reader->error, "an initializer belongs to no global");
    if (size > PEXE_MAX_GLOBALS_SIZE - reader->total_size)
        return FAIL(reader->error, "the globals take more than %" PRIu64 " GiB",
                    PEXE_MAX_GLOBALS_SIZE / GIB);
    if (module->initializers.count == PEXE_MAX_INITIALIZERS)
        return FAIL(reader->error, "there are more than %d initializers", PEXE_MAX_INITIALIZERS);
    initializer.size = (uint32_t)size;
    ARRAY_PUSH(module->initializers, initializer);

    struct pexe_global *global = &module->globals.items[module->globals.count - 1];
    global->initializer_count++;
    global->size += initializer.size;
    reader->total_size += size;
    reader->initializers_due--;
    reader->may_be_compound = false;
    return true;
}

static bool read_bytes(struct global_reader *reader, const struct entry *record)
{
    if (!add_initializer(reader, (struct pexe_initializer){.kind = PEXE_BYTES}, record->count))
        return false;
    uint8_t *bytes = allocate(record->count, 1);
    reader->module->initializers.items[reader->module->initializers.count - 1].bytes = bytes;
    for (size_t i = 0; i < record->count; i++)
        bytes[i] = (uint8_t)record->operands[i];
    return true;
}

static bool read_address(struct global_reader *reader, const struct entry *record)
{
    if (!expect_operands(record, 1, 2, reader->error))
        return false;
    if (record->operands[0] >= reader->module->functions.count + reader->declared_count)
        return FAIL(reader->error,
                    "an initializer holds the address of the undefined value %" PRIu64,
                    record->operands[0]);
    struct pexe_initializer address = {
        .kind = PEXE_ADDRESS,
        .value = (uint32_t)record->operands[0],
        .addend = record->count == 2 ? (uint32_t)record->operands[1] : 0,
    };
    return add_initializer(reader, address, sizeof(uint32_t));
}

static bool visit_global(void *context, const struct entry *record)
{
    struct global_reader *reader = context;
    switch (record->code) {
    case RECORD_GLOBAL_COUNT: return read_count(reader, record);
    case RECORD_VARIABLE: return read_variable(reader, record);
    case RECORD_COMPOUND: return read_compound(reader, record);
    case RECORD_BYTES: return read_bytes(reader, record);
    case RECORD_ADDRESS: return read_address(reader, record);
    case RECORD_ZEROES:
        return expect_operands(record, 1, 1, reader->error) &&
               add_initializer(reader, (struct pexe_initializer){.kind = PEXE_ZEROES},
                               record->operands[0]);
    default: return FAIL(reader->error, "global record %" PRIu64 " is unknown", record->code);
    }
}

bool read_globals(struct bit_reader *reader, struct pexe_module *module)
{
    struct global_reader globals = {.module = module, .error = reader->error};
    if (!bit_reader_visit(reader, BLOCK_GLOBALS, visit_global, &globals))
        return false;
    if (globals.initializers_due)
        return FAIL(reader->error, "a global lacks an initializer");
    if (module->globals.count != globals.declared_count)
        return FAIL(reader->error, "there are fewer globals than were declared");
    return true;
}
