// The loader process: the only one that parses a pexe or runs LLVM on it. See protocol/loader.h.
#include "confine/confine.h"
#include "confine/lifeline.h"
#include "loader/host.h"
#include "loader/input.h"
#include "loader/jit.h"
#include "translator/llvm/plan.h"
#include "translator/llvm/threads.h"
#include "translator/llvm/translate.h"

#include <stdio.h>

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

// A guest that waits for the JIT loses more to padding than it would gain.
static void configure_llvm(const struct loader *loader)
{
    const struct loader_request *request = &loader->request;
    struct machine_settings settings = {
        .may_pad_branches = request->product != LOADER_JIT && plan_allows_padding(&loader->program),
        .shows_passes = request->diagnostics & LOADER_SHOW_PASSES,
        .times_passes = request->diagnostics & LOADER_TIME_PASSES,
    };
    machine_configure_llvm(&loader->machine, settings);
}

static void *serve(void *data)
{
    struct loader *loader = data;
    struct error error;
    if (!load_input(LOADER_INPUT_DESCRIPTOR, &loader->module, &error) ||
        !program_lay_out(&loader->program, &loader->module, loader->machine.target->id,
                         loader->machine.features, &error))
        host_conclude(LOADER_REFUSED, &error);
    configure_llvm(loader);
    if (loader->request.product == LOADER_JIT)
        jit_serve(&loader->program, &loader->machine, &loader->request);
    if (!translate(loader, &error))
        host_conclude(LOADER_REFUSED, &error);
    if (loader->request.diagnostics & LOADER_TIME_PASSES)
        LLVMShutdown(); // which prints the times
    host_conclude(LOADER_DONE, NULL);
}

// Most of this is address space that is reserved and never touched: the image, and threads' stacks.
static struct confinement limits_for(const struct loader_request *request)
{
    return (struct confinement){.memory = 6 * GIB + (uint64_t)request->threads * 128 * MIB,
                                .file_size = 2 * GIB};
}

int main(void)
{
    static struct loader loader;
    struct error error;
    host_receive(&loader.request, sizeof loader.request);
    if (!machine_select(loader.request.target, loader.request.cpu, &loader.machine, &error))
        host_conclude(LOADER_FAILED, &error);
    if (!lifeline_hold(LOADER_LIFELINE_DESCRIPTOR, &error) ||
        !confine(limits_for(&loader.request), &error))
        host_conclude(LOADER_FAILED, &error);

    pthread_t thread;
    if (!start_compiler_thread(&thread, serve, &loader)) {
        error_set_errno(&error, "cannot start a thread");
        host_conclude(LOADER_FAILED, &error);
    }
    host_wait_for_hangup();
}
