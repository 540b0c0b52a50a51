#include "driver/optional_passes.h"

#include "base/common.h"
#include "simplify/passes.h"

#include <llvm-c/Core.h>
#include <string.h>

static const struct optional_pass {
    const char *name;
    const char *prerequisite; // or null
    enum link_stage stage;
    bool is_for_coroutines;
} optional_passes[] = {
    {"NoExitRuntime", "LowerInvoke", BEFORE_PREOPT, false},
    // The ABI's setjmp records a native frame, which is gone once the coroutine has yielded.
    {"LowerEmSetjmp", "LowerInvoke", BEFORE_PREOPT, true},
    {"LowerEmAsyncify", NULL, AFTER_PREOPT, true},
    {"ExpandInsertExtractElement", NULL, AFTER_OPTIMISING, false},
    // That list makes i64 operations of its own, so it must have run.
    {"ExpandI64", "PNaClABISimplifyPostOpt", AFTER_OPTIMISING, false},
};

static const char *class_name_of(const char *name)
{
    const struct pass_description *pass;
    for (size_t i = 0; (pass = passes_describe(i)); i++)
        if (strcmp(name, pass->name) == 0)
            return pass->class_name;
    return name;
}

static bool request_pass(struct command_line *line, const char *name, struct error *error)
{
    if (strcmp(class_name_of(name), "LowerEmExceptions") == 0) {
        line->exceptions = EXCEPTIONS_BY_FLAG;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(optional_passes); i++) {
        if (strcmp(class_name_of(name), optional_passes[i].name) == 0) {
            line->optional_passes |= 1U << i;
            return true;
        }
    }
    return FAIL(error, "--pnacl-pass: '%s' is not one of the passes that --help lists", name);
}

bool request_optional_passes(struct command_line *line, const char *names, struct error *error)
{
    AUTO_FREE char *copy = allocate_text("%s", names);
    for (char *rest = copy; rest;)
        if (!request_pass(line, strsep(&rest, ","), error))
            return false;
    return true;
}

static bool uses(LLVMModuleRef program, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(program, name);
    return function && LLVMGetFirstUse(function);
}

bool run_optional_passes(LLVMModuleRef *program, const struct command_line *line,
                         enum link_stage stage, struct error *error)
{
    bool has_coroutines = uses(*program, "pnacl_coroutine_yield");
    // That scheme has one chain of handlers for each thread, which coroutines would interleave.
    if (has_coroutines && line->exceptions == EXCEPTIONS_BY_SETJMP)
        return FAIL(error, "coroutines cannot be used with --pnacl-exceptions=sjlj");
    for (size_t i = 0; i < COUNT_OF(optional_passes); i++) {
        const struct optional_pass *pass = &optional_passes[i];
        bool is_wanted =
            (line->optional_passes & 1U << i) || (has_coroutines && pass->is_for_coroutines);
        if (pass->stage != stage || !is_wanted)
            continue;
        if (pass->prerequisite && !passes_run_named(program, pass->prerequisite, NULL, error))
            return false;
        if (!passes_run_named(program, pass->name, NULL, error))
            return false;
    }
    return true;
}
