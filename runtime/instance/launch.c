// Starts a sandbox as protocol/sandbox.h describes.
#include "runtime/instance/instance.h"

#include "base/clock.h"
#include "runtime/clock.h"
#include "runtime/memory_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

// Without one, a guest could take all of the user's process ids.
#define DEFAULT_THREAD_LIMIT 4096

static uint64_t measure_strings(const char *const *strings)
{
    uint64_t size = 0;
    for (; strings && *strings; strings++)
        size += strlen(*strings) + 1;
    return size;
}

// Returns how many there were.
static uint32_t append_strings(char **end, const char *const *strings)
{
    uint32_t count = 0;
    for (; strings && strings[count]; count++)
        *end = stpcpy(*end, strings[count]) + 1;
    return count;
}

// A time for the kernel's timers, which are to fire only if the monitor is late.
static uint64_t backstop(double seconds)
{
    const double grace = 0.02, longest = 1e9;
    if (seconds == 0 || seconds > longest)
        return SANDBOX_UNLIMITED;
    return (uint64_t)((seconds + grace) * NANOSECONDS_PER_SECOND);
}

static bool make_control(pnacl_instance *instance, const pnacl_instance_options *options,
                         int *descriptor, struct failure *failure)
{
    static const char *const default_arguments[] = {"pexe", NULL};
    const char *const *arguments = options->arguments ? options->arguments : default_arguments;
    const char *const folders[] = {instance->files.tree.first_folder_path, NULL};
    uint64_t size = measure_strings(arguments) + measure_strings(options->environment) +
                    measure_strings(options->attributes) + measure_strings(folders);
    if (size > SANDBOX_STRINGS_LIMIT)
        return MISUSE(failure, "the arguments and the environment take more than %u MiB",
                      SANDBOX_STRINGS_LIMIT / MIB);
    instance->control_size = sizeof *instance->control + (size_t)size;
    instance->control = memory_file_share("pnacl-control", instance->control_size, descriptor);
    if (!instance->control)
        return FAIL_ERRNO(&failure->error, "cannot share memory with the sandbox");
    struct sandbox_settings *settings = &instance->control->settings;
    *settings = (struct sandbox_settings){
        .version = SANDBOX_PROTOCOL_VERSION,
        .processors = instance->module->processors,
        .memory_limit = options->memory ? options->memory : SANDBOX_UNLIMITED,
        .thread_limit = options->max_threads ? options->max_threads : DEFAULT_THREAD_LIMIT,
        .write_limit = options->max_write ? options->max_write : SANDBOX_UNLIMITED,
        .time_limit = backstop(options->timeout),
        .cpu_time_limit = backstop(options->cpu_time),
        .strings_size = (uint32_t)size,
        .is_debugged = options->start_for_debugger != NULL,
        .owner = {geteuid(), getegid()},
        .pepper = pepper_settings_from(options, &instance->files.tree, &instance->player),
    };
    if (options->max_write == PNACL_NO_WRITES)
        settings->write_limit = 0;
    // Only llvmpipe draws the same pixels on every machine.
    instance->renderer.avoids_gpu = settings->pepper.player & PLAYER_VIRTUAL_TIME;
    char *end = instance->control->strings;
    settings->argument_count = append_strings(&end, arguments);
    settings->environment_count = append_strings(&end, options->environment);
    settings->attribute_count = append_strings(&end, options->attributes);
    append_strings(&end, folders);
    return true;
}

static bool make_connections(pnacl_instance *instance, int *far_channel, int *far_lifeline,
                             struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_ERRNO(error, "cannot make the sandbox's channel");
    instance->channel = ends[0];
    *far_channel = ends[1];
    if (fcntl(instance->channel, F_SETFL, O_NONBLOCK) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make the sandbox's lifeline");
    *far_lifeline = ends[0];
    instance->lifeline = ends[1];
    return true;
}

// This comes first: a descriptor of ours could take a closed one's number, and reach the guest.
static bool check_streams(const pnacl_instance_options *options, struct failure *failure)
{
    for (size_t number = 0; number < COUNT_OF(options->streams); number++) {
        const pnacl_stream *stream = &options->streams[number];
        if (stream->kind == PNACL_STREAM_DESCRIPTOR && fcntl(stream->descriptor, F_GETFD) < 0)
            return MISUSE(failure, "descriptor %d, for stream %zu, is not open", stream->descriptor,
                          number);
    }
    return true;
}

bool instance_launch(pnacl_instance *instance, const pnacl_instance_options *options,
                     struct failure *failure)
{
    AUTO_CLOSE int channel = -1, lifeline = -1, control = -1;
    if (!check_streams(options, failure) ||
        !file_server_open(&instance->files, options, &instance->sandbox.host_work, failure) ||
        !player_open(&instance->player, options, failure) ||
        !frames_open(&instance->frames, options, failure) ||
        !make_control(instance, options, &control, failure) ||
        !make_connections(instance, &channel, &lifeline, &failure->error))
        return false;
    int descriptors[SANDBOX_DESCRIPTOR_COUNT] = {
        [SANDBOX_CHANNEL_DESCRIPTOR] = channel,
        [SANDBOX_LIFELINE_DESCRIPTOR] = lifeline,
        [SANDBOX_CONTROL_DESCRIPTOR] = control,
        [SANDBOX_IMAGE_DESCRIPTOR] = instance->module->code,
        [SANDBOX_JIT_DESCRIPTOR] = instance->module->jit_requests,
    };
    for (size_t number = 0; number < COUNT_OF(instance->streams); number++)
        if (!stream_open(&instance->streams[number], &descriptors[number], failure))
            return false;
    instance->start_time = seconds_now();
    if (options->start_for_debugger)
        return process_start_for_debugger(&instance->sandbox.process, options->start_for_debugger,
                                          instance->module->helpers, descriptors,
                                          SANDBOX_DESCRIPTOR_COUNT, &failure->error);
    return process_start(&instance->sandbox.process, instance->module->helpers, "pnacl-sandbox",
                         descriptors, SANDBOX_DESCRIPTOR_COUNT, &failure->error);
}

void instance_disconnect(pnacl_instance *instance)
{
    file_server_close(&instance->files);
    frames_close(&instance->frames);
    close_descriptor(&instance->channel);
    close_descriptor(&instance->lifeline);
    if (instance->control)
        munmap(instance->control, instance->control_size);
    instance->control = NULL;
}
