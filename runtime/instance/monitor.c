// The thread that looks after one sandbox. Nothing that the sandbox does can block it.
#include "runtime/instance/instance.h"

#include "base/common.h"
#include "protocol/channel.h"
#include "runtime/clock.h"
#include "runtime/module/perf_map.h"

#include <sys/eventfd.h>

#define CPU_TIME_PRECISION 0.01 // seconds

static int act(pnacl_instance *instance, const struct service_request *request, int *descriptor)
{
    switch (request->operation) {
    case SERVICE_CONNECT_CALLS:
        return calls_connect(&instance->calls, request->call_connection, descriptor);
    case SERVICE_CONNECT_FILES: return file_server_connect(&instance->files, descriptor);
    case SERVICE_OPEN_FRAME:
    case SERVICE_KEEP_FRAME: return frames_act(&instance->frames, request, descriptor);
    case SERVICE_CONNECT_PLAYER:
    case SERVICE_FRAME_MEMORY:
    case SERVICE_OPEN_SCRIPT: return player_act(&instance->player, request, descriptor);
    case SERVICE_SHARE_RENDERER: return renderer_share(&instance->renderer, descriptor);
    case SERVICE_START_RENDERER: return renderer_launch(&instance->renderer, descriptor);
    case SERVICE_STOP_RENDERER: renderer_stop(&instance->renderer); return 0;
    default: return ENOSYS;
    }
}

// Returns false if no more requests will be served.
static bool serve_request(pnacl_instance *instance)
{
    struct service_request request;
    ssize_t size = channel_receive(instance->channel, &request, sizeof request, NULL);
    if (size == 0 || (size < 0 && errno != EMSGSIZE))
        return size < 0 && errno == EAGAIN;
    if (size != sizeof request) {
        sandbox_end(&instance->sandbox, VERDICT_BAD_MESSAGE);
        return false;
    }
    AUTO_CLOSE int descriptor = -1;
    struct service_reply reply = {act(instance, &request, &descriptor)};
    if (channel_send(instance->channel, &reply, sizeof reply, descriptor))
        return true;
    if (errno != EPIPE && errno != ECONNRESET) // a full socket means that it reads no replies
        sandbox_end(&instance->sandbox,
                    errno == EAGAIN ? VERDICT_BAD_MESSAGE : VERDICT_HOST_FAILED);
    return false;
}

// The processor time that has been spent for the guest outside the sandbox.
static double seconds_elsewhere(pnacl_instance *instance)
{
    return meter_seconds(&instance->sandbox.host_work) + renderer_seconds(&instance->renderer);
}

// Returns the earliest time at which a limit could be reached. The sandbox has the kernel enforce
// the same limits a moment later, in case its threads keep this one from running.
static double enforce_time_limits(pnacl_instance *instance)
{
    struct sandbox_process *sandbox = &instance->sandbox;
    double now = seconds_now(), next = INFINITY;
    if (instance->timeout > 0) {
        next = instance->start_time + instance->timeout;
        if (now >= next)
            sandbox_end(sandbox, VERDICT_TIMEOUT);
    }
    clockid_t clock;
    if (instance->cpu_time > 0 && clock_getcpuclockid(sandbox->process.id, &clock) == 0) {
        double left = instance->cpu_time - clock_read(clock) - seconds_elsewhere(instance);
        if (left <= 0)
            sandbox_end(sandbox, VERDICT_CPU_TIME);
        double soonest = now + left / instance->module->processors + CPU_TIME_PRECISION;
        next = soonest < next ? soonest : next;
    }
    return sandbox->verdict == VERDICT_NONE ? next : (double)INFINITY;
}

static void serve(pnacl_instance *instance)
{
    struct pollfd events[] = {{.fd = instance->sandbox.process.descriptor, .events = POLLIN},
                              {.fd = instance->channel, .events = POLLIN}};
    double next_check = 0;
    while (!events[0].revents) {
        if (seconds_now() >= next_check)
            next_check = enforce_time_limits(instance);
        if (poll_until(events, COUNT_OF(events), next_check) < 0) {
            sandbox_end(&instance->sandbox, VERDICT_HOST_FAILED);
            return;
        }
        if (events[1].revents && !serve_request(instance))
            events[1].fd = -1;
    }
}

static void find_source_frames(const pnacl_module *module, struct evidence *evidence)
{
    const struct sandbox_status *status = &evidence->status;
    struct debug_query query = {0};
    for (; query.count < status->frame_count && query.count < SANDBOX_BACKTRACE_LIMIT;
         query.count++) {
        const struct sandbox_frame *frame = &status->frames[query.count];
        query.frames[query.count].function = frame->function;
        memcpy(query.frames[query.count].places, frame->places, sizeof frame->places);
    }
    evidence->source_frame_count =
        tail_find_source_frames(&module->tail, module->helpers, &query, evidence->source_frames);
}

static void conclude(pnacl_instance *instance)
{
    struct evidence evidence = {.timeout = instance->timeout, .cpu_time = instance->cpu_time};
    evidence.process = process_reap(&instance->sandbox.process);
    evidence.wall_seconds = seconds_now() - instance->start_time;
    file_server_stop(&instance->files);
    renderer_close(&instance->renderer);
    evidence.cpu_seconds = evidence.process.cpu_seconds + seconds_elsewhere(instance);
    evidence.status = instance->control->status;
    evidence.verdict = instance->sandbox.verdict;
    if (evidence.status.ending == SANDBOX_TRAPPED)
        find_source_frames(instance->module, &evidence);
    outcome_judge(&instance->outcome, &evidence);
    pnacl_ending ending = instance->outcome.public.ending;
    if (ending == PNACL_LIMITED || ending == PNACL_KILLED)
        instance->module->latest_end = seconds_now();
    else if (instance->timeout > 0)
        instance->module->latest_end = instance->start_time + instance->timeout;
    calls_close(&instance->calls, &instance->outcome.message); // callers do not wait for the output
    if (instance->module->writes_perf_maps)
        perf_map_write(instance->sandbox.process.id, evidence.status.code_address,
                       instance->module->code);
    player_finish(&instance->player);
    for (size_t number = 0; number < COUNT_OF(instance->streams); number++)
        stream_finish(&instance->streams[number]);
    if (instance->sandbox.verdict != VERDICT_BUFFER_FULL)
        return;
    evidence.verdict = VERDICT_BUFFER_FULL; // perhaps only by the last of the output
    instance->outcome = (struct outcome){0};
    outcome_judge(&instance->outcome, &evidence);
}

void *instance_monitor(void *argument)
{
    pnacl_instance *instance = argument;
    struct metered_thread entry;
    meter_join(&instance->sandbox.host_work, &entry);
    serve(instance);
    meter_leave(&instance->sandbox.host_work, &entry);
    conclude(instance);
    pthread_mutex_lock(&instance->lock);
    instance->has_ended = true;
    if (instance->end_event >= 0)
        eventfd_write(instance->end_event, 1);
    pthread_mutex_unlock(&instance->lock);
    pthread_cond_broadcast(&instance->changed);
    return NULL;
}
