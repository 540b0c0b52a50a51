#include "pexe/write.h"

#include "pexe/writer.h"

static bool is_vector(enum pexe_type type)
{
    return pexe_types[type].lanes > 1;
}

static bool uses_vectors(const struct pexe_module *module, const struct pexe_body *bodies)
{
    bool found = false;
    ARRAY_FOR_EACH (signature, module->signatures) {
        found |= is_vector(signature->result);
        for (uint32_t i = 0; i < signature->parameter_count; i++)
            found |= is_vector(signature->parameters[i]);
    }
    for (size_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i].intrinsic)
            ARRAY_FOR_EACH (value, bodies[i].values)
                found |= is_vector(value->type);
    return found;
}

// Readers from before the ABI had vectors refuse even a vector type that nothing uses.
static uint32_t count_value_types(const struct pexe_module *module, const struct pexe_body *bodies)
{
    return uses_vectors(module, bodies) ? PEXE_TYPE_COUNT : PEXE_DOUBLE + 1;
}

static void write_value_type(struct bit_writer *bits, enum pexe_type type)
{
    const struct pexe_type_facts *facts = &pexe_types[type];
    if (is_vector(type))
        WRITE_RECORD(bits, RECORD_VECTOR_TYPE, facts->lanes, facts->element);
    else if (facts->is_float)
        WRITE_RECORD(bits, type == PEXE_FLOAT ? RECORD_FLOAT_TYPE : RECORD_DOUBLE_TYPE);
    else if (type == PEXE_VOID)
        WRITE_RECORD(bits, RECORD_VOID_TYPE);
    else
        WRITE_RECORD(bits, RECORD_INTEGER_TYPE, facts->element_bits);
}

static void write_types(struct writer *writer, const struct pexe_module *module)
{
    bit_writer_enter(&writer->bits, &types_format);
    WRITE_RECORD(&writer->bits, RECORD_TYPE_COUNT,
                 writer->value_type_count + module->signatures.count);
    for (enum pexe_type type = 0; type < writer->value_type_count; type++)
        write_value_type(&writer->bits, type);
    for (size_t i = 0; i < module->signatures.count; i++) {
        const struct pexe_signature *signature = &module->signatures.items[i];
        add_value(writer, RECORD_FUNCTION_TYPE);
        add_value(writer, false); // not variadic
        add_value(writer, signature->result);
        for (uint32_t j = 0; j < signature->parameter_count; j++)
            add_value(writer, signature->parameters[j]);
        end_record(writer);
    }
    bit_writer_leave(&writer->bits);
}

static void write_declarations(struct writer *writer, const struct pexe_module *module)
{
    for (size_t i = 0; i < module->functions.count; i++) {
        const struct pexe_function *function = &module->functions.items[i];
        WRITE_RECORD(&writer->bits, RECORD_FUNCTION, writer->value_type_count + function->signature,
                     0, function->intrinsic != PEXE_NOT_INTRINSIC,
                     function->is_external ? WIRE_EXTERNAL_LINKAGE : WIRE_INTERNAL_LINKAGE);
    }
}

static void write_initializer(struct writer *writer, const struct pexe_initializer *initializer)
{
    if (initializer->kind == PEXE_ZEROES) {
        add_value(writer, RECORD_ZEROES);
        add_value(writer, initializer->size);
    } else if (initializer->kind == PEXE_BYTES) {
        add_value(writer, RECORD_BYTES);
        for (uint32_t i = 0; i < initializer->size; i++)
            add_value(writer, initializer->bytes[i]);
    } else {
        add_value(writer, RECORD_ADDRESS);
        add_value(writer, initializer->value);
        if (initializer->addend)
            add_value(writer, initializer->addend);
    }
    end_record(writer);
}

static void write_globals(struct writer *writer, const struct pexe_module *module)
{
    bit_writer_enter(&writer->bits, &globals_format);
    WRITE_RECORD(&writer->bits, RECORD_GLOBAL_COUNT, module->globals.count);
    for (size_t i = 0; i < module->globals.count; i++) {
        const struct pexe_global *global = &module->globals.items[i];
        WRITE_RECORD(&writer->bits, RECORD_VARIABLE, wire_encode_alignment(global->alignment),
                     global->is_constant);
        if (global->initializer_count != 1)
            WRITE_RECORD(&writer->bits, RECORD_COMPOUND, global->initializer_count);
        for (uint32_t j = 0; j < global->initializer_count; j++)
            write_initializer(writer, &module->initializers.items[global->first_initializer + j]);
    }
    bit_writer_leave(&writer->bits);
}

static void write_names(struct writer *writer, const struct pexe_module *module)
{
    bit_writer_enter(&writer->bits, &symbols_format);
    for (size_t id = 0; id < pexe_first_local_id(module); id++) {
        const char *name = pexe_name_of(module, (uint32_t)id);
        if (!name)
            continue;
        add_value(writer, RECORD_NAME);
        add_value(writer, id);
        for (; *name; name++)
            add_value(writer, (uint8_t)*name);
        end_record(writer);
    }
    bit_writer_leave(&writer->bits);
}

struct contents pexe_write(const struct pexe_module *module, const struct pexe_body *bodies)
{
    static const struct block_format *const formats[] = {
        &types_format, &globals_format, &symbols_format, &constants_format, &function_format};
    struct writer writer = {.value_type_count = count_value_types(module, bodies)};
    for (size_t i = 0; i < PEXE_HEADER_SIZE; i++)
        bit_writer_put(&writer.bits, (uint8_t)PEXE_HEADER[i], 8);

    bit_writer_enter(&writer.bits, &module_format);
    WRITE_RECORD(&writer.bits, RECORD_VERSION, WIRE_MODULE_VERSION);
    bit_writer_share(&writer.bits, formats, COUNT_OF(formats));
    write_types(&writer, module);
    write_declarations(&writer, module);
    write_globals(&writer, module);
    write_names(&writer, module);
    for (size_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i].intrinsic)
            write_body(&writer, &bodies[i]);
    bit_writer_leave(&writer.bits);

    free(writer.record.items);
    return bit_writer_finish(&writer.bits);
}
