// The type table.
#include "pexe/limits.h"
#include "pexe/reader.h"
#include "pexe/types.h"

#include <inttypes.h>

struct type_reader {
    struct pexe_module *module;
    struct error *error;
};

bool decode_type(const struct pexe_module *module, uint64_t id, enum pexe_type *type,
                 struct error *error)
{
    const struct pexe_encoding *encoding = module->encoding;
    if (id >= encoding->types.count)
        return FAIL(error, "type %" PRIu64 " is not defined", id);
    if (encoding->types.items[id].is_function)
        return FAIL(error, "a value cannot have a function type");
    *type = encoding->types.items[id].type;
    return true;
}

static bool read_function_type(struct type_reader *reader, const struct entry *record,
                               uint32_t *index)
{
    if (!expect_operands(record, 2, SIZE_MAX, reader->error))
        return false;
    if (record->operands[0])
        return FAIL(reader->error, "a function cannot be variadic");
    if (record->count - 2 > PEXE_MAX_PARAMETERS)
        return FAIL(reader->error, "a function has more than %d parameters", PEXE_MAX_PARAMETERS);

    enum pexe_type parameters[PEXE_MAX_PARAMETERS];
    struct pexe_signature signature = {PEXE_VOID, (uint32_t)record->count - 2, parameters};
    for (uint32_t i = 0; i < signature.parameter_count; i++) {
        if (!decode_type(reader->module, record->operands[2 + i], &parameters[i], reader->error))
            return false;
        if (parameters[i] == PEXE_VOID)
            return FAIL(reader->error, "a parameter cannot be void");
    }
    return decode_type(reader->module, record->operands[1], &signature.result, reader->error) &&
           pexe_intern_signature(reader->module, &signature, index, reader->error);
}

static bool read_integer_type(struct type_reader *reader, const struct entry *record,
                              enum pexe_type *type)
{
    if (!expect_operands(record, 1, 1, reader->error))
        return false;
    *type = pexe_integer_type(record->operands[0]);
    if (*type == PEXE_VOID)
        return FAIL(reader->error, "the type i%" PRIu64 " is outside the ABI", record->operands[0]);
    return true;
}

static bool read_vector_type(struct type_reader *reader, const struct entry *record,
                             enum pexe_type *type)
{
    enum pexe_type element;
    if (!expect_operands(record, 2, 2, reader->error) ||
        !decode_type(reader->module, record->operands[1], &element, reader->error))
        return false;
    *type = pexe_vector_type(element, record->operands[0]);
    if (pexe_types[*type].lanes == 1)
        return FAIL(reader->error, "the type <%" PRIu64 " x %s> is outside the ABI",
                    record->operands[0], pexe_types[element].name);
    return true;
}

static bool read_type(struct type_reader *reader, const struct entry *record,
                      struct wire_type *type)
{
    switch (record->code) {
    case RECORD_VOID_TYPE: type->type = PEXE_VOID; break;
    case RECORD_FLOAT_TYPE: type->type = PEXE_FLOAT; break;
    case RECORD_DOUBLE_TYPE: type->type = PEXE_DOUBLE; break;
    case RECORD_INTEGER_TYPE: return read_integer_type(reader, record, &type->type);
    case RECORD_VECTOR_TYPE: return read_vector_type(reader, record, &type->type);
    case RECORD_FUNCTION_TYPE:
        type->is_function = true;
        return read_function_type(reader, record, &type->signature);
    default: return FAIL(reader->error, "type record %" PRIu64 " is outside the ABI", record->code);
    }
    return expect_operands(record, 0, 0, reader->error);
}

static bool visit_type(void *context, const struct entry *record)
{
    struct type_reader *reader = context;
    struct pexe_encoding *encoding = reader->module->encoding;
    if (record->code == RECORD_TYPE_COUNT) // only a hint
        return expect_operands(record, 1, 1, reader->error);
    if (encoding->types.count == PEXE_MAX_TYPES)
        return FAIL(reader->error, "there are more than %d types", PEXE_MAX_TYPES);
    struct wire_type type = {0};
    if (!read_type(reader, record, &type))
        return false;
    ARRAY_PUSH(encoding->types, type);
    return true;
}

bool read_types(struct bit_reader *reader, struct pexe_module *module)
{
    return bit_reader_visit(reader, BLOCK_TYPES, visit_type,
                            &(struct type_reader){module, reader->error});
}
