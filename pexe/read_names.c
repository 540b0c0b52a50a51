// The module's symbol table.
#include "base/text.h"
#include "pexe/limits.h"
#include "pexe/reader.h"
#include "pexe/verify.h"

#include <inttypes.h>
#include <string.h>

struct name_reader {
    struct pexe_module *module;
    struct error *error;
    ARRAY(const char *) names;
};

static bool visit_name(void *context, const struct entry *record)
{
    struct name_reader *reader = context;
    struct pexe_module *module = reader->module;
    if (record->code != RECORD_NAME)
        return FAIL(reader->error, "symbol record %" PRIu64 " is unknown", record->code);
    if (record->count < 2 || record->count - 1 > PEXE_MAX_NAME_LENGTH)
        return FAIL(reader->error, "a name must have 1 to %d bytes", PEXE_MAX_NAME_LENGTH);
    uint64_t id = record->operands[0];
    if (id >= pexe_first_local_id(module))
        return FAIL(reader->error, "the undefined value %" PRIu64 " has a name", id);

    bool is_function = id < module->functions.count;
    char **slot = is_function ? &module->functions.items[id].name
                              : &module->globals.items[id - module->functions.count].name;
    if (*slot)
        return FAIL(reader->error, "value %" PRIu64 " has two names", id);
    char *name = *slot = allocate(record->count, 1);
    for (size_t i = 1; i < record->count; i++) {
        if (record->operands[i] == 0 || record->operands[i] > UINT8_MAX)
            return FAIL(reader->error, "a name must be made of bytes other than zero");
        name[i - 1] = (char)record->operands[i];
    }
    if (!is_function && pexe_is_reserved_name(name))
        return FAIL(reader->error, "only an intrinsic's name may start with \"llvm.\"");
    ARRAY_PUSH(reader->names, name);
    return true;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool check_names_differ(const char **names, size_t count, struct error *error)
{
    if (count)
        qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++)
        if (!strcmp(names[i - 1], names[i]))
            return FAIL(error, "two values have the name %s", text_excerpt(names[i]).text);
    return true;
}

bool read_names(struct bit_reader *reader, struct pexe_module *module)
{
    struct name_reader names = {.module = module, .error = reader->error};
    bool ok = bit_reader_visit(reader, BLOCK_SYMBOLS, visit_name, &names) &&
              check_names_differ(names.names.items, names.names.count, reader->error);
    free(names.names.items);
    return ok;
}
