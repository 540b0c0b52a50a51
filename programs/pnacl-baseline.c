// The loader that has the baseline compiler and no LLVM. It is the only one that a guest waits for.
// It also finds the source lines of a trap. See protocol/loader.h.
#include "loader/baseline.h"
#include "loader/host.h"
#include "loader/input.h"
#include "loader/source_frames.h"
#include "protocol/cpu.h"

#include <assert.h>

// It has no list of processors, so for one that is named it keeps to what all of the target's have.
static uint64_t choose_features(const struct loader_request *request)
{
    bool is_for_this_machine = request->target == cpu_host_target() &&
                               (!request->cpu[0] || strcmp(request->cpu, "native") == 0);
    return is_for_this_machine ? cpu_host_features() : 0;
}

static _Noreturn void answer_query(void)
{
    static struct debug_source_frame frames[DEBUG_SOURCE_FRAME_LIMIT];
    struct bytes input;
    struct error error;
    if (!map_input(LOADER_INPUT_DESCRIPTOR, &input, &error))
        host_conclude(LOADER_FAILED, &error);
    size_t count = find_source_frames(input, frames);
    host_write((struct bytes){(const uint8_t *)frames, count * sizeof *frames});
    host_conclude(LOADER_DONE, NULL);
}

int main(void)
{
    static struct pexe_module module;
    static struct program program;
    struct loader_request request;
    struct error error;
    host_receive(&request, sizeof request);
    host_confine_loader(&request);
    if (request.product == LOADER_SOURCE_FRAMES)
        answer_query();

    assert(image_target_has_jit(request.target));
    assert(request.product == LOADER_IMAGE || request.product == LOADER_JIT);
    if (!load_input(LOADER_INPUT_DESCRIPTOR, &module, &error) ||
        !program_lay_out(&program, &module, request.target, choose_features(&request), &error) ||
        !consider_tail(LOADER_INPUT_DESCRIPTOR, request.product, &program, &error))
        host_conclude(LOADER_REFUSED, &error);
    if (request.product == LOADER_JIT)
        baseline_serve(&program, &request);
    if (!baseline_translate(&program, &error))
        host_conclude(LOADER_REFUSED, &error);
    host_conclude(LOADER_DONE, NULL);
}
