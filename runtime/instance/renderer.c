#include "runtime/instance/renderer.h"

#include "protocol/channel.h"
#include "protocol/renderer.h"
#include "runtime/clock.h"
#include "runtime/memory_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

int renderer_share(struct renderer *renderer, int *descriptor)
{
    if (renderer->memory < 0)
        renderer->memory = memory_file_of_size("pnacl-renderer", sizeof(struct renderer_memory));
    if (renderer->memory < 0)
        return errno;
    *descriptor = fcntl(renderer->memory, F_DUPFD_CLOEXEC, 0);
    return *descriptor < 0 ? errno : 0;
}

// The renderer has no environment, so Mesa's own variable for this is passed on.
static bool user_avoids_gpu(void)
{
    const char *value = secure_getenv("LIBGL_ALWAYS_SOFTWARE");
    return value && strcmp(value, "0") != 0 && strcmp(value, "false") != 0;
}

// The monitor counts this time more exactly, but the renderer's threads could keep it from running.
static uint32_t kernel_cpu_limit(const struct renderer *renderer)
{
    double seconds = renderer->cpu_time;
    return seconds > 0 && seconds < INT32_MAX ? (uint32_t)seconds + 2 : 0;
}

int renderer_launch(struct renderer *renderer, int *descriptor)
{
    int ends[2];
    if (renderer->memory < 0 || renderer->process.descriptor >= 0)
        return EINVAL;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    AUTO_CLOSE int sandbox_end = ends[0], renderer_end = ends[1];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    AUTO_CLOSE int far_lifeline = ends[0], lifeline = ends[1];

    const struct renderer_settings settings = {renderer->memory_limit, kernel_cpu_limit(renderer),
                                               renderer->avoids_gpu || user_avoids_gpu()};
    const int descriptors[RENDERER_DESCRIPTOR_COUNT] = {
        [STDIN_FILENO] = -1,
        [STDOUT_FILENO] = -1,
        [STDERR_FILENO] = -1,
        [RENDERER_SOCKET_DESCRIPTOR] = renderer_end,
        [RENDERER_LIFELINE_DESCRIPTOR] = far_lifeline,
        [RENDERER_MEMORY_DESCRIPTOR] = renderer->memory,
    };
    struct error error;
    if (!channel_send(sandbox_end, &settings, sizeof settings, -1) ||
        !process_start(&renderer->process, renderer->helpers, "pnacl-renderer", descriptors,
                       RENDERER_DESCRIPTOR_COUNT, &error))
        return errno;
    renderer->avoids_gpu = true; // if another is needed, the GPU's driver may be why
    renderer->lifeline = take_descriptor(&lifeline);
    *descriptor = take_descriptor(&sandbox_end);
    return 0;
}

void renderer_stop(struct renderer *renderer)
{
    if (renderer->process.descriptor < 0)
        return;
    process_kill(&renderer->process);
    renderer->seconds_of_ended_ones += process_reap(&renderer->process).cpu_seconds;
    close_descriptor(&renderer->process.descriptor);
    close_descriptor(&renderer->lifeline);
}

void renderer_close(struct renderer *renderer)
{
    renderer_stop(renderer);
    close_descriptor(&renderer->memory);
}

double renderer_seconds(const struct renderer *renderer)
{
    clockid_t clock;
    if (renderer->process.descriptor < 0 || clock_getcpuclockid(renderer->process.id, &clock) != 0)
        return renderer->seconds_of_ended_ones;
    return renderer->seconds_of_ended_ones + clock_read(clock);
}
