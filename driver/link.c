// A link compiles the sources, gathers them with the objects and libraries into one module,
// optimises that as a whole between the two lists of passes, and writes it as a pexe. The process
// ends afterwards, so little is freed.
#include "driver/link.h"

#include "driver/archive.h"
#include "driver/compile.h"
#include "driver/debug.h"
#include "driver/exports.h"
#include "driver/linker.h"
#include "driver/optimise.h"
#include "driver/optional_passes.h"
#include "driver/program.h"
#include "driver/symbols.h"
#include "simplify/passes.h"

#include <llvm-c/BitWriter.h>
#include <string.h>
#include <sys/stat.h>

struct link {
    const struct command_line *line;
    const char *sysroot, *output;
    struct linker *linker;
    LLVMModuleRef program;
};

// The linker has removed any debug information that is not wanted.
static const struct pass_options list_options = {.keeps_debug_information = true};

static bool add_file(struct link *link, const char *path, enum membership membership,
                     struct error *error)
{
    struct bytes file;
    return map_file(path, &file, error) &&
           linker_add_file(link->linker, path, file, membership, error);
}

static char *find_library(const char *folder, const char *name)
{
    char *path = name[0] == ':' ? allocate_text("%s/%s", folder, name + 1)
                                : allocate_text("%s/lib%s.a", folder, name);
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static bool add_sdk_library(struct link *link, const char *name, struct error *error)
{
    AUTO_FREE char *folder = allocate_text("%s/lib", link->sysroot);
    char *path = find_library(folder, name);
    return path ? add_file(link, path, MEMBERS_OF_SDK, error)
                : FAIL(error, "cannot find the library -l%s", name);
}

static bool add_input(struct link *link, const struct input *input, struct error *error)
{
    enum membership membership = input->whole_archive ? MEMBERS_ALL : MEMBERS_AS_NEEDED;
    if (input->kind == INPUT_FILE)
        return add_file(link, input->name, membership, error);
    if (input->kind == INPUT_SOURCE) {
        struct contents object;
        return compile_source(link->line, link->sysroot, input, &object, error) &&
               linker_add_file(link->linker, input->name, (struct bytes){object.data, object.size},
                               membership, error);
    }
    ARRAY_FOR_EACH (folder, link->line->library_folders) {
        char *path = find_library(*folder, input->name);
        if (path)
            return add_file(link, path, membership, error);
    }
    return add_sdk_library(link, input->name, error);
}

static bool add_inputs(struct link *link, struct error *error)
{
    ARRAY_FOR_EACH (name, link->line->required_symbols)
        if (!linker_require(link->linker, *name, error))
            return false;
    ARRAY_FOR_EACH (input, link->line->inputs)
        if (!add_input(link, input, error))
            return false;
    return true;
}

static bool add_standard_libraries(struct link *link, struct error *error)
{
    const struct command_line *line = link->line;
    if (!line->omits_start && !linker_require(link->linker, "main", error))
        return false;
    if (line->is_cxx && !line->omits_libraries && !line->omits_cxx_library &&
        !add_sdk_library(link, "c++", error))
        return false;
    if (!line->omits_libraries && !add_sdk_library(link, "c", error))
        return false;
    return require_exports(link->linker, &line->exports, error) &&
           linker_require(link->linker, "_start", error);
}

static bool join_program(struct link *link, struct error *error)
{
    if (!linker_join(link->linker, &link->program, error))
        return false;
    LLVMValueRef start = find_global(link->program, "_start");
    if (!start || LLVMIsDeclaration(start))
        return FAIL(error, "undefined symbol '_start'");
    if (!define_exports(link->program, &link->line->exports, error))
        return false;
    define_main_caller(link->program);
    return true;
}

static bool lower_exceptions(struct link *link, struct error *error)
{
    static const char *const passes[] = {
        [EXCEPTIONS_BY_FLAG] = "LowerEmExceptions",
        [EXCEPTIONS_BY_SETJMP] = "PNaClSjLjEH",
        [EXCEPTIONS_NONE] = "LowerInvoke",
    };
    return passes_run_named(&link->program, passes[link->line->exceptions], NULL, error);
}

// Objects were optimised, or marked not to be, when they were compiled.
static unsigned optimisation_level(const struct command_line *line)
{
    if (line->level >= 0)
        return (unsigned)line->level;
    ARRAY_FOR_EACH (input, line->inputs)
        if (input->kind == INPUT_FILE)
            return 2;
    return 0;
}

static bool transform(struct link *link, struct error *error)
{
    const struct command_line *line = link->line;
    return lower_exceptions(link, error) &&
           run_optional_passes(&link->program, line, BEFORE_PREOPT, error) &&
           passes_run_preopt(link->program, &list_options, error) &&
           check_portable(link->program, error) &&
           run_optional_passes(&link->program, line, AFTER_PREOPT, error) &&
           optimise_program(&link->program, optimisation_level(line), error) &&
           run_optional_passes(&link->program, line, AFTER_OPTIMISING, error);
}

static bool write_output(const struct link *link, const void *data, size_t size,
                         struct error *error)
{
    mode_t mode = link->line->product == PRODUCT_OBJECT ? 0666 : 0777;
    return write_file(link->output, (struct bytes){data, size}, mode, error) ||
           FAIL_WITHIN(error, "%s", link->output);
}

static bool write_module(const struct link *link, struct error *error)
{
    if (link->line->product == PRODUCT_TEXT) {
        const char *text = LLVMPrintModuleToString(link->program);
        return write_output(link, text, strlen(text), error);
    }
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(link->program);
    return write_output(link, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode), error);
}

static bool write_pexe(const struct link *link, struct error *error)
{
    struct contents pexe;
    return passes_prefinalize(link->program, &list_options, error) &&
           finalize_program(link->program, link->line, linker_saw_debug_information(link->linker),
                            &pexe, error) &&
           write_output(link, pexe.data, pexe.size, error);
}

static bool check_output_is_no_input(const struct link *link, struct error *error)
{
    struct stat output, file;
    if (stat(link->output, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    ARRAY_FOR_EACH (input, link->line->inputs)
        if (input->kind != INPUT_LIBRARY && stat(input->name, &file) == 0 &&
            file.st_dev == output.st_dev && file.st_ino == output.st_ino)
            return FAIL(error, "the output would overwrite the input %s", input->name);
    return true;
}

bool link_program(const struct command_line *line, const char *sysroot, struct error *error)
{
    struct link link = {
        .line = line,
        .sysroot = sysroot,
        .output = line->output ? line->output : "a.out",
        .linker = linker_create(LLVMContextCreate(), line),
    };
    if (!check_output_is_no_input(&link, error) || !add_inputs(&link, error))
        return false;
    if (line->product == PRODUCT_OBJECT)
        return linker_join(link.linker, &link.program, error) && write_module(&link, error);

    if (!add_standard_libraries(&link, error) || !join_program(&link, error) ||
        !transform(&link, error))
        return false;
    return line->product == PRODUCT_PEXE ? write_pexe(&link, error) : write_module(&link, error);
}
