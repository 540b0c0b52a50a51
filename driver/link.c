// A link compiles the sources, gathers them with the objects and libraries into one module,
// optimises that as a whole between the two lists of passes, and writes it as a pexe. The process
// ends afterwards, so little is freed.
#include "driver/link.h"

#include "driver/debug.h"
#include "driver/exports.h"
#include "driver/inputs.h"
#include "driver/optimise.h"
#include "driver/optional_passes.h"
#include "driver/program.h"
#include "driver/symbols.h"
#include "simplify/passes.h"

#include <err.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/ErrorHandling.h>
#include <string.h>
#include <sys/stat.h>

struct link {
    const struct command_line *line;
    const char *sysroot, *output;
    struct linker *linker;
    struct inputs inputs;
    LLVMModuleRef program;
};

// The linker has removed any debug information that is not wanted, and read no unreachable code.
static const struct pass_options list_options = {.keeps_debug_information = true,
                                                 .has_no_dead_code = true};

// The C library has this in the member that sets the stacks up.
static const char stack_size_name[] = "__pnacl_stack_size";

static bool add_cxx_library(struct link *link, struct error *error)
{
    const struct command_line *line = link->line;
    if (!line->is_cxx || line->omits_libraries || line->omits_cxx_library)
        return true;
    return add_sdk_library(&link->inputs, "c++", error);
}

static bool add_standard_libraries(struct link *link, struct error *error)
{
    const struct command_line *line = link->line;
    if (!line->omits_start && !linker_require(link->linker, "main", error))
        return false;
    if (!add_cxx_library(link, error))
        return false;
    if (!line->omits_libraries && !add_sdk_library(&link->inputs, "c", error))
        return false;
    if (line->stack_size && !linker_require(link->linker, stack_size_name, error))
        return false;
    return require_exports(link->linker, &line->exports, error) &&
           linker_require(link->linker, "_start", error);
}

static bool set_stack_size(const struct link *link, struct error *error)
{
    if (!link->line->stack_size)
        return true;
    LLVMValueRef variable = LLVMGetNamedGlobal(link->program, stack_size_name);
    if (!variable || link->line->omits_start)
        return FAIL(error, "-z stack-size needs the C library's _start");
    LLVMSetInitializer(
        variable, LLVMConstInt(LLVMGlobalGetValueType(variable), link->line->stack_size, false));
    return true;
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
    return set_stack_size(link, error);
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
           optimise_program(&link->program, optimisation_level(line), line->part_count, error) &&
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

static bool write_object(struct link *link, struct error *error)
{
    const struct command_line *line = link->line;
    if (!linker_join(link->linker, &link->program, error))
        return false;
    if (line->is_shared) {
        if (!add_cxx_library(link, error))
            return false;
        warnx("warning: a pexe cannot load a shared library, so %s is an object, to be linked in",
              link->output);
        make_shared_library(link->program, line->soname ? line->soname : basename(link->output),
                            &link->inputs.shared);
    }
    return write_module(link, error);
}

// The SDK's `run` finds the pexe after these two lines.
static bool write_runnable(const struct link *link, struct contents pexe, struct error *error)
{
    if (strpbrk(link->sysroot, "'\n"))
        return FAIL(error, "--runnable: the SDK's path has a quote or a line break in it");
    AUTO_FREE char *script =
        allocate_text("#!/bin/sh\nexec '%s/run' --runnable \"$0\" \"$@\"\n", link->sysroot);
    size_t length = strlen(script);
    script = reallocate(script, length + pexe.size, 1);
    memcpy(script + length, pexe.data, pexe.size);
    return write_output(link, script, length + pexe.size, error);
}

static bool write_pexe(const struct link *link, struct error *error)
{
    struct contents pexe;
    struct pass_options options = list_options;
    options.skips_tidying = optimisation_level(link->line) == 0;
    if (!passes_prefinalize(link->program, &options, error) ||
        !finalize_program(link->program, link->line, linker_saw_debug_information(link->linker),
                          &pexe, error))
        return false;
    return link->line->is_runnable ? write_runnable(link, pexe, error)
                                   : write_output(link, pexe.data, pexe.size, error);
}

// LLVM has no other way to report damage in a function's bitcode, which is read late.
static void end_at_fatal_error(const char *reason)
{
    errx(EXIT_FAILURE, "error: %s", reason);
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
    link.inputs = (struct inputs){line, sysroot, .linker = link.linker};
    LLVMInstallFatalErrorHandler(end_at_fatal_error);
    if (!check_output_is_no_input(&link, error) || !add_inputs(&link.inputs, error))
        return false;
    if (line->product == PRODUCT_OBJECT)
        return write_object(&link, error);

    if (!add_standard_libraries(&link, error) || !join_program(&link, error) ||
        !transform(&link, error))
        return false;
    return line->product == PRODUCT_PEXE ? write_pexe(&link, error) : write_module(&link, error);
}
