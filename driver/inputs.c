#include "driver/inputs.h"

#include "driver/archive.h"
#include "driver/compile.h"
#include "driver/parallel.h"

#include <fnmatch.h>
#include <string.h>

struct compiled {
    struct contents object;
    bool has_failed;
    struct error error;
};

struct compilation {
    const struct inputs *inputs;
    struct compiled *results; // one for each input
};

static void compile_if_source(void *data, size_t index)
{
    const struct compilation *compilation = data;
    const struct inputs *inputs = compilation->inputs;
    const struct input *input = &inputs->line->inputs.items[index];
    struct compiled *result = &compilation->results[index];
    if (is_compiled(input))
        result->has_failed =
            !compile_source(inputs->line, inputs->sysroot, input, &result->object, &result->error);
}

static bool has_met(const struct inputs *inputs, const char *name)
{
    ARRAY_FOR_EACH (library, inputs->shared)
        if (strcmp(library->name, name) == 0)
            return true;
    return false;
}

bool add_sdk_library(struct inputs *inputs, const char *name, struct error *error)
{
    char *path = name[0] == ':' ? allocate_text("%s/lib/%s", inputs->sysroot, name + 1)
                                : allocate_text("%s/lib/lib%s.a", inputs->sysroot, name);
    if (access(path, F_OK) != 0)
        return FAIL(error, "cannot find the library -l%s", name);
    if (inputs->line->is_shared) {
        ARRAY_PUSH(inputs->shared, (struct library_name){name, ""});
        return true;
    }
    struct bytes file;
    return map_file(path, &file, error) &&
           linker_add_file(inputs->linker, path, file, MEMBERS_OF_SDK, error);
}

static bool add_file(struct inputs *inputs, const char *path, enum membership membership,
                     library_names *needs, struct error *error)
{
    struct bytes file;
    if (!map_file(path, &file, error))
        return false;
    bool may_be_shared = fnmatch("*.[oa]", path, 0) != 0;
    const char *name = may_be_shared ? read_shared_library(file, needs) : NULL;
    if (!name)
        return linker_add_file(inputs->linker, path, file, membership, error);
    if (has_met(inputs, name))
        return true;
    const char *full_path = realpath(path, NULL);
    ARRAY_PUSH(inputs->shared, (struct library_name){name, full_path ? full_path : path});
    return inputs->line->is_shared ||
           linker_add_file(inputs->linker, path, file, SHARED_LIBRARY, error);
}

// The host's shared libraries are passed over, as ld does with those for another processor.
static bool is_bitcode_file(const char *path)
{
    struct error ignored;
    struct bytes file;
    return map_file(path, &file, &ignored) && is_bitcode(file);
}

static const char *find_in_folder(const struct command_line *line, const char *folder,
                                  const char *name)
{
    char *path = name[0] == ':' ? allocate_text("%s/%s", folder, name + 1)
                                : allocate_text("%s/lib%s.a", folder, name);
    if (access(path, F_OK) != 0)
        path = NULL;
    if (name[0] == ':' || (path && line->prefers_archives))
        return path;
    char *shared = allocate_text("%s/lib%s.so", folder, name);
    return is_bitcode_file(shared) ? shared : path;
}

static bool add_library(struct inputs *inputs, const char *name, enum membership membership,
                        library_names *needs, struct error *error)
{
    ARRAY_FOR_EACH (folder, inputs->line->library_folders) {
        const char *path = find_in_folder(inputs->line, *folder, name);
        if (path)
            return add_file(inputs, path, membership, needs, error);
    }
    return add_sdk_library(inputs, name, error);
}

// A library may have been installed since it was linked with. If it cannot be found, the symbols
// that are missed will say so.
static bool add_needed(struct inputs *inputs, struct library_name need, library_names *needs,
                       struct error *error)
{
    if (!*need.path)
        return add_sdk_library(inputs, need.name, error);
    if (has_met(inputs, need.name))
        return true;
    const char *path = NULL;
    ARRAY_FOR_EACH (folder, inputs->line->library_folders) {
        char *candidate = allocate_text("%s/%s", *folder, need.name);
        if (!path && is_bitcode_file(candidate))
            path = candidate;
    }
    if (!path && is_bitcode_file(need.path))
        path = need.path;
    return !path || add_file(inputs, path, MEMBERS_AS_NEEDED, needs, error);
}

static bool add_input(struct inputs *inputs, const struct input *input,
                      const struct compiled *compiled, library_names *needs, struct error *error)
{
    enum membership membership = input->whole_archive ? MEMBERS_ALL : MEMBERS_AS_NEEDED;
    if (input->kind == INPUT_FILE)
        return add_file(inputs, input->name, membership, needs, error);
    if (input->kind == INPUT_LIBRARY)
        return add_library(inputs, input->name, membership, needs, error);
    if (compiled->has_failed)
        return FAIL(error, "%s", compiled->error.message);
    struct bytes object = {compiled->object.data, compiled->object.size};
    return linker_add_file(inputs->linker, input->name, object, membership, error);
}

bool add_inputs(struct inputs *inputs, struct error *error)
{
    const struct command_line *line = inputs->line;
    AUTO_FREE struct compiled *results = allocate(line->inputs.count, sizeof *results);
    run_in_parallel(line->inputs.count, compile_if_source, &(struct compilation){inputs, results});
    ARRAY_FOR_EACH (name, line->required_symbols)
        if (!linker_require(inputs->linker, *name, error))
            return false;
    library_names needs = {0};
    for (size_t i = 0; i < line->inputs.count; i++)
        if (!add_input(inputs, &line->inputs.items[i], &results[i], &needs, error))
            return false;
    for (size_t i = 0; i < needs.count && !line->is_shared; i++)
        if (!add_needed(inputs, needs.items[i], &needs, error))
            return false;
    return true;
}
