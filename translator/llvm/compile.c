#include "translator/llvm/compile.h"

#include "translator/llvm/optimise.h"
#include "translator/llvm/places.h"

#include <llvm-c/Analysis.h>
#include <string.h>

struct compilation {
    LLVMTargetMachineRef generator;
    LLVMModuleRef module;
    struct error *error;
    bool has_complaint, records_places;
};

static bool fail_with_message(struct error *error, const char *activity, char *message)
{
    error_set(error, "%s: %s", activity, message);
    LLVMDisposeMessage(message);
    return false;
}

// A warning counts too: the only one we ask for is of a frame that could jump the stack's guard.
static void note_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    struct compilation *compilation = data;
    LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(diagnostic);
    if (severity != LLVMDSError && severity != LLVMDSWarning)
        return;
    fail_with_message(compilation->error, "cannot generate code",
                      LLVMGetDiagInfoDescription(diagnostic));
    compilation->has_complaint = true;
}

static void copy_out(const char *data, size_t size, struct contents *output)
{
    *output = (struct contents){memcpy(allocate(size + 1, 1), data, size), size};
}

static LLVMModuleRef create_module(const struct target *target, LLVMTargetMachineRef generator,
                                   LLVMContextRef context)
{
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("pexe", context);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(generator);
    LLVMSetTarget(module, target->triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    return module;
}

static bool verify(struct compilation *compilation)
{
    char *message;
    if (LLVMVerifyModule(compilation->module, LLVMReturnStatusAction, &message))
        return fail_with_message(compilation->error, "the lowered code is invalid", message);
    LLVMDisposeMessage(message);
    return true;
}

static void print(struct compilation *compilation, struct contents *output)
{
    char *text = LLVMPrintModuleToString(compilation->module);
    copy_out(text, strlen(text), output);
    LLVMDisposeMessage(text);
}

static bool generate(struct compilation *compilation, LLVMCodeGenFileType type,
                     struct contents *output)
{
    char *message;
    LLVMMemoryBufferRef buffer;
    if (LLVMTargetMachineEmitToMemoryBuffer(compilation->generator, compilation->module, type,
                                            &message, &buffer))
        return fail_with_message(compilation->error, "cannot generate code", message);
    if (!compilation->has_complaint)
        copy_out(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer), output);
    LLVMDisposeMemoryBuffer(buffer);
    return !compilation->has_complaint;
}

static bool finish(struct compilation *compilation, const struct target *target, unsigned level,
                   enum compile_output kind, struct contents *output)
{
    if (!verify(compilation))
        return false;
    if (kind == COMPILE_LOWERED_IR) {
        print(compilation, output);
        return true;
    }
    if (!optimise_module(compilation->module, target, compilation->generator, level,
                         compilation->error))
        return false;
    if (compilation->records_places)
        places_prepare_for_code_generator(compilation->module);
    return generate(compilation, kind == COMPILE_OBJECT ? LLVMObjectFile : LLVMAssemblyFile,
                    output);
}

bool compile_unit(struct compiler *compiler, const struct unit *unit, enum compile_output kind,
                  struct contents *output, struct error *error)
{
    const struct machine *machine = compiler->machine;
    if (!compiler->generators[unit->level])
        compiler->generators[unit->level] = machine_create_generator(machine, unit->level);
    if (compiler->shows_passes)
        optimise_describe(unit->level, stderr);

    // A context of its own frees all of a unit at once, and keeps units from affecting each other.
    LLVMContextRef context = LLVMContextCreate();
    struct compilation compilation = {.generator = compiler->generators[unit->level],
                                      .error = error};
    compilation.records_places = compiler->program->first_places && !unit->is_for_gdb;
    compilation.module = create_module(machine->target, compilation.generator, context);
    LLVMContextSetDiscardValueNames(context, true);
    LLVMContextSetDiagnosticHandler(context, note_diagnostic, &compilation);

    lower_unit(compiler->program, machine, unit, compilation.module);
    bool is_done = finish(&compilation, machine->target, unit->level, kind, output);
    LLVMContextDispose(context);
    return is_done;
}

void compiler_free(struct compiler *compiler)
{
    for (unsigned level = 0; level < LEVEL_COUNT; level++)
        if (compiler->generators[level])
            LLVMDisposeTargetMachine(compiler->generators[level]);
}
