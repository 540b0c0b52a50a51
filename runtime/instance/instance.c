#include "runtime/instance/instance.h"

#include "base/common.h"
#include "runtime/clock.h"

#include <linux/futex.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

static pnacl_instance *create(pnacl_module *module, const pnacl_instance_options *options,
                              struct failure *failure)
{
    pnacl_instance *instance = malloc(sizeof *instance);
    if (!instance) {
        error_set_errno(&failure->error, "cannot make an instance");
        return NULL;
    }
    *instance = (pnacl_instance){
        .module = module_retain(module),
        .sandbox = {.process.descriptor = -1, .host_work.lock = PTHREAD_MUTEX_INITIALIZER},
        .timeout = options->timeout,
        .cpu_time = options->cpu_time,
        .frames.folder = -1,
        .renderer = renderer_unstarted(module->helpers, options->memory, options->cpu_time),
        .channel = -1,
        .lifeline = -1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .end_event = -1,
    };
    player_initialize(&instance->player, instance, &instance->sandbox);
    for (int number = 0; number < (int)COUNT_OF(instance->streams); number++)
        stream_initialize(&instance->streams[number], &instance->sandbox, number,
                          &options->streams[number]);
    return instance;
}

static bool start(pnacl_instance *instance, const pnacl_instance_options *options,
                  struct failure *failure)
{
    if (!(options->timeout >= 0 && options->cpu_time >= 0))
        return MISUSE(failure, "a time limit is negative or not a number");
    if (!calls_open(&instance->calls, instance, &instance->sandbox, instance->module->processors,
                    options, failure) ||
        !instance_launch(instance, options, failure))
        return false;
    for (size_t number = 0; number < COUNT_OF(instance->streams); number++)
        if (!stream_start(&instance->streams[number], &failure->error))
            return false;
    instance->has_monitor =
        thread_start(&instance->monitor, instance_monitor, instance, &failure->error);
    return instance->has_monitor;
}

pnacl_instance *pnacl_instance_start(pnacl_module *module, const pnacl_instance_options *given,
                                     pnacl_error *error)
{
    struct failure failure = {0};
    pnacl_instance_options options;
    pnacl_instance *instance = NULL;
    if (options_import(&options, sizeof options, given, &failure))
        instance = create(module, &options, &failure);
    if (instance && start(instance, &options, &failure))
        return instance;
    pnacl_instance_free(instance);
    failure_export(&failure, error);
    return NULL;
}

const pnacl_outcome *pnacl_instance_wait(pnacl_instance *instance, double seconds)
{
    double deadline = deadline_after(seconds);
    pthread_mutex_lock(&instance->lock);
    while (!instance->has_ended &&
           condition_wait_until(&instance->changed, &instance->lock, deadline))
        continue;
    bool has_ended = instance->has_ended;
    pthread_mutex_unlock(&instance->lock);
    return has_ended ? &instance->outcome.public : NULL;
}

int pnacl_instance_descriptor(pnacl_instance *instance, pnacl_error *error)
{
    pthread_mutex_lock(&instance->lock);
    if (instance->end_event < 0)
        instance->end_event = eventfd(instance->has_ended, EFD_CLOEXEC | EFD_NONBLOCK);
    int descriptor = instance->end_event;
    if (descriptor < 0) {
        struct failure failure = {0};
        error_set_errno(&failure.error, "cannot make a descriptor to poll");
        failure_export(&failure, error);
    }
    pthread_mutex_unlock(&instance->lock);
    return descriptor;
}

void pnacl_instance_kill(pnacl_instance *instance)
{
    sandbox_end(&instance->sandbox, VERDICT_KILLED);
    terminals_restore(&instance->files.terminals); // the application may be about to die
}

bool pnacl_instance_signal(pnacl_instance *instance, int signal)
{
    const uint32_t offered = 1U << SIGHUP | 1U << SIGINT | 1U << SIGTERM | 1U << SIGUSR1 |
                             1U << SIGUSR2 | 1U << SIGWINCH | 1U << SIGCONT;
    if (signal == SIGCONT)
        terminals_resume(&instance->files.terminals);
    struct sandbox_signals *signals = &instance->control->signals;
    uint32_t bit = signal > 0 && signal < 32 ? 1U << signal : 0;
    if (!(bit & offered & signals->taken))
        return false;
    int saved = errno;
    signals->pending |= bit;
    syscall(SYS_futex, &signals->pending, FUTEX_WAKE, 1);
    errno = saved;
    return true;
}

const char *pnacl_instance_output(pnacl_instance *instance, int number, size_t *size)
{
    bool is_kept = (number == STDOUT_FILENO || number == STDERR_FILENO) &&
                   instance->streams[number].options.kind == PNACL_STREAM_BUFFER &&
                   pnacl_instance_wait(instance, 0);
    if (size)
        *size = is_kept ? instance->streams[number].kept_size : 0;
    if (!is_kept)
        return NULL;
    return instance->streams[number].kept ? instance->streams[number].kept : "";
}

bool pnacl_instance_post(pnacl_instance *instance, const char *message, double seconds,
                         pnacl_error *error)
{
    struct failure failure = {0};
    return stream_post(&instance->streams[STDIN_FILENO], message, seconds, &failure) ||
           failure_export(&failure, error);
}

void pnacl_instance_frame_done(pnacl_instance *instance)
{
    player_frame_done(&instance->player);
}

bool pnacl_instance_send(pnacl_instance *instance, const pnacl_event *event, pnacl_error *error)
{
    struct failure failure = {0};
    return player_send_event(&instance->player, event, &failure) || failure_export(&failure, error);
}

void pnacl_instance_free(pnacl_instance *instance)
{
    if (!instance)
        return;
    if (instance->sandbox.process.descriptor >= 0)
        pnacl_instance_kill(instance);
    if (instance->has_monitor)
        pthread_join(instance->monitor, NULL);
    else if (instance->sandbox.process.descriptor >= 0)
        process_reap(&instance->sandbox.process);
    for (size_t number = 0; number < COUNT_OF(instance->streams); number++)
        stream_free(&instance->streams[number]);
    calls_free(&instance->calls);
    player_free(&instance->player);
    instance_disconnect(instance);
    close_descriptor(&instance->sandbox.process.descriptor);
    close_descriptor(&instance->end_event);
    pnacl_module_free(instance->module);
    free(instance);
}
