// The loader that has the baseline compiler and no LLVM. It is the only one that a guest waits for.
// See protocol/loader.h.
#include "loader/baseline.h"
#include "loader/host.h"
#include "loader/input.h"
#include "protocol/cpu.h"

#include <assert.h>

// It has no list of processors, so for one that is named it keeps to what all of the target's have.
static uint64_t choose_features(const struct loader_request *request)
{
    bool is_for_this_machine = request->target == cpu_host_target() &&
                               (!request->cpu[0] || strcmp(request->cpu, "native") == 0);
    return is_for_this_machine ? cpu_host_features() : 0;
}

int main(void)
{
    static struct pexe_module module;
    static struct program program;
    struct loader_request request;
    struct error error;
    host_receive(&request, sizeof request);
    assert(image_target_has_jit(request.target));
    assert(request.product == LOADER_IMAGE || request.product == LOADER_JIT);
    host_confine_loader(&request);

    if (!load_input(LOADER_INPUT_DESCRIPTOR, &module, &error) ||
        !program_lay_out(&program, &module, request.target, choose_features(&request), &error))
        host_conclude(LOADER_REFUSED, &error);
    if (request.product == LOADER_JIT)
        baseline_serve(&program, &request);
    if (!baseline_translate(&program, &error))
        host_conclude(LOADER_REFUSED, &error);
    host_conclude(LOADER_DONE, NULL);
}
