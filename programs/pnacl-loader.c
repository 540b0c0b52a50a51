// The loader that has LLVM: it translates ahead of time, optimises for the JIT, and finalizes
// bitcode. See protocol/loader.h.
#include "loader/bitcode.h"
#include "loader/host.h"
#include "loader/input.h"
#include "loader/optimiser.h"
#include "pexe/llvm/threads.h"
#include "translator/llvm/for_gdb.h"
#include "translator/llvm/plan.h"
#include "translator/llvm/translate.h"

struct loader {
    struct loader_request request;
    struct machine machine;
    struct pexe_module module;
    struct program program;
};

static void report_progress(uint32_t done, uint32_t total)
{
    host_send(&(struct loader_message){.kind = LOADER_PROGRESS, .done = done, .total = total});
}

static bool translate(const struct loader *loader, struct error *error)
{
    static const enum compile_output outputs[] = {
        [LOADER_IMAGE] = COMPILE_OBJECT,
        [LOADER_ASSEMBLY] = COMPILE_ASSEMBLY,
        [LOADER_LOWERED_IR] = COMPILE_LOWERED_IR,
    };
    const struct loader_request *request = &loader->request;
    struct translation_options options = {
        .machine = &loader->machine,
        .output = outputs[request->product],
        .level = request->level,
        .threads =
            request->diagnostics ? 1 : request->threads, // LLVM's reports are not thread-safe
        .shows_passes = request->diagnostics & LOADER_SHOW_PASSES,
        .report_progress = report_progress,
    };
    return translate_program(&loader->program, options, LOADER_OUTPUT_DESCRIPTOR, error);
}

static _Noreturn void serve_gdb(const struct loader *loader)
{
    struct compiler compiler = {.program = &loader->program, .machine = &loader->machine};
    struct contents image, symbols;
    struct error error;
    if (!translate_for_gdb(&compiler, &image, &symbols, &error))
        host_conclude(LOADER_REFUSED, &error);
    host_write((struct bytes){image.data, image.size});
    host_write((struct bytes){symbols.data, symbols.size});
    host_conclude(LOADER_DONE, NULL);
}

// Padding branches takes time, and the JIT gains more from having its code sooner.
static void configure_llvm(const struct loader *loader)
{
    const struct loader_request *request = &loader->request;
    struct machine_settings settings = {
        .may_pad_branches = request->product != LOADER_JIT &&
                            request->product != LOADER_IMAGE_FOR_GDB &&
                            plan_allows_padding(&loader->program),
        .records_places = loader->program.first_places && request->product != LOADER_IMAGE_FOR_GDB,
        .shows_passes = request->diagnostics & LOADER_SHOW_PASSES,
        .times_passes = request->diagnostics & LOADER_TIME_PASSES,
    };
    machine_configure_llvm(&loader->machine, settings);
}

static bool read_program(struct loader *loader, struct error *error)
{
    struct bytes file;
    if (!map_input(LOADER_INPUT_DESCRIPTOR, &file, error))
        return false;
    if (!loader_input_is_bitcode(file))
        return load_input(LOADER_INPUT_DESCRIPTOR, &loader->module, error);
    if (!finalize_bitcode(&file, error))
        return false;
    if (loader->request.product == LOADER_PEXE) {
        host_write(file);
        host_conclude(LOADER_DONE, NULL);
    }
    return pexe_read(file, &loader->module, error);
}

static void *serve(void *data)
{
    struct loader *loader = data;
    struct error error;
    if (!read_program(loader, &error) ||
        !program_lay_out(&loader->program, &loader->module, loader->machine.target->id,
                         loader->machine.features, &error) ||
        !consider_tail(LOADER_INPUT_DESCRIPTOR, loader->request.product, &loader->program, &error))
        host_conclude(LOADER_REFUSED, &error);
    configure_llvm(loader);
    if (loader->request.product == LOADER_JIT)
        optimiser_serve(&loader->program, &loader->machine, &loader->request);
    if (loader->request.product == LOADER_IMAGE_FOR_GDB)
        serve_gdb(loader);
    if (!translate(loader, &error))
        host_conclude(LOADER_REFUSED, &error);
    if (loader->request.diagnostics & LOADER_TIME_PASSES)
        LLVMShutdown(); // which prints the times
    host_conclude(LOADER_DONE, NULL);
}

int main(void)
{
    static struct loader loader;
    struct error error;
    host_receive(&loader.request, sizeof loader.request);
    if (!machine_select(loader.request.target, loader.request.cpu, &loader.machine, &error))
        host_conclude(LOADER_FAILED, &error);
    host_confine_loader(&loader.request);

    pthread_t thread;
    if (!start_compiler_thread(&thread, serve, &loader)) {
        error_set(&error, "cannot start a thread: out of memory, or of processes");
        host_conclude(LOADER_FAILED, &error);
    }
    host_wait_for_hangup();
}
