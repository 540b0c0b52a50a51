// A loader has three ways to speak: messages on its channel, its product in a file, and whatever it
// prints before it dies. The pexe may have taken it over, so each message is checked, each text is
// made printable, and its time is limited from outside.
#include "runtime/module/loader_process.h"

#include "base/shortage.h"
#include "image/identity.h"
#include "runtime/clock.h"
#include "runtime/memory_file.h"
#include "runtime/module/code.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

#define SECONDS_PER_MIB 120.0  // about ten times what the slowest real pexes need on one core
#define PROGRESS_INTERVAL 0.25 // seconds

static const char *const programs[] = {
    [LOADER_BASELINE] = "pnacl-baseline",
    [LOADER_LLVM] = "pnacl-loader",
};

bool loader_is_installed(enum loader_kind kind, const char *helpers)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", helpers, programs[kind]);
    return access(path, F_OK) == 0;
}

bool loader_choose_level(pnacl_level level, uint32_t *number, struct failure *failure)
{
    if ((unsigned)level > PNACL_O3)
        return MISUSE(failure, "there is no optimisation level %u", level);
    *number = (level == PNACL_LEVEL_DEFAULT ? PNACL_O2 : level) - PNACL_O0;
    return true;
}

static double seconds_allowed(const pnacl_module_options *options, size_t input_size)
{
    if (options->translation_timeout > 0)
        return options->translation_timeout;
    unsigned whole_seconds = (unsigned)(SECONDS_PER_MIB * (1 + (double)input_size / MIB));
    return whole_seconds;
}

static bool spawn(struct loader *loader, const char *helpers, const char *program,
                  struct bytes input, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_ERRNO(error, "cannot make the loader's channel");
    loader->channel = ends[0];
    AUTO_CLOSE int far_channel = ends[1];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make the loader's pipe");
    loader->complaints = ends[0];
    AUTO_CLOSE int far_complaints = ends[1];
    fcntl(loader->complaints, F_SETFL, O_NONBLOCK);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make the loader's lifeline");
    AUTO_CLOSE int far_lifeline = ends[0];
    loader->lifeline = ends[1];
    AUTO_CLOSE int input_file = memory_file_from("pnacl-input", input);
    if (input_file < 0 || (loader->output = memory_file_create("pnacl-product")) < 0)
        return FAIL_ERRNO(error, "cannot make the loader's files");
    const int descriptors[] = {
        [STDIN_FILENO] = -1,
        [STDOUT_FILENO] = -1,
        [STDERR_FILENO] = far_complaints,
        [LOADER_CHANNEL_DESCRIPTOR] = far_channel,
        [LOADER_INPUT_DESCRIPTOR] = input_file,
        [LOADER_OUTPUT_DESCRIPTOR] = loader->output,
        [LOADER_LIFELINE_DESCRIPTOR] = far_lifeline,
    };
    return process_start(&loader->process, helpers, program, descriptors, COUNT_OF(descriptors),
                         error);
}

// A loader can catch SIGXCPU, but not the SIGKILL that follows a second later.
static bool limit_cpu_time(struct loader *loader, double seconds, struct error *error)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_CPU, &limit) != 0)
        return FAIL_ERRNO(error, "cannot read the limit on CPU time");
    if (seconds < UINT32_MAX && (rlim_t)seconds + 1 < limit.rlim_cur) {
        limit.rlim_cur = (rlim_t)seconds;
        if ((double)limit.rlim_cur < seconds) // the kernel counts whole seconds
            limit.rlim_cur++;
        limit.rlim_max = limit.rlim_cur + 1;
    }
    loader->cpu_seconds = limit.rlim_cur;
    if (prlimit(loader->process.id, RLIMIT_CPU, &limit, NULL) != 0 && errno != ESRCH)
        return FAIL_ERRNO(error, "cannot limit the loader's CPU time");
    return true;
}

// The loader looks at no input until it has this. If it has died already, its channel will tell.
static bool send_request(const struct loader *loader, struct loader_request request,
                         struct error *error)
{
    request.translator_identity = translator_identity;
    if (send(loader->channel, &request, sizeof request, MSG_NOSIGNAL) < 0 && errno != EPIPE)
        return FAIL_ERRNO(error, "cannot send the loader its request");
    return true;
}

bool loader_start(struct loader *loader, enum loader_kind kind, const char *helpers,
                  struct bytes input, const struct loader_request *request,
                  const pnacl_module_options *options, struct failure *failure)
{
    *loader = (struct loader){.is_started = true,
                              .process.descriptor = -1,
                              .channel = -1,
                              .output = -1,
                              .complaints = -1,
                              .lifeline = -1,
                              .seconds = seconds_allowed(options, input.size)};
    if (input.size > LOADER_INPUT_LIMIT)
        return REFUSE(failure, "is larger than the limit of %u MiB", LOADER_INPUT_LIMIT / MIB);
    if (!loader_is_installed(kind, helpers))
        return FAIL(&failure->error, "no translator is installed: there is no %s/%s", helpers,
                    programs[kind]);
    // The JIT's loaders live as long as their module, so no deadline could bound their work.
    double cpu_seconds = request->product == LOADER_JIT ? loader->seconds : (double)INFINITY;
    return spawn(loader, helpers, programs[kind], input, &failure->error) &&
           limit_cpu_time(loader, cpu_seconds, &failure->error) &&
           send_request(loader, *request, &failure->error);
}

bool loader_send_order(const struct loader *loader, const struct jit_order *order)
{
    return send(loader->channel, order, sizeof *order, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

// Passes the text on a line at a time, and a long line in parts.
static void log_text(const pnacl_module_options *options, const char *text, size_t size)
{
    char line[256];
    while (size > 0) {
        size_t length = size < sizeof line ? size : sizeof line - 1;
        const char *newline = memchr(text, '\n', length);
        if (newline)
            length = (size_t)(newline + 1 - text);
        text_copy_printable(line, sizeof line, text, length);
        if (newline)
            line[length - 1] = '\n';
        options->log(options->log_context, line);
        text += length;
        size -= length;
    }
}

// Keeps the start of the text, in case the loader dies.
bool loader_read_complaint(struct loader *loader, const pnacl_module_options *options)
{
    char text[4096];
    ssize_t size = read(loader->complaints, text, sizeof text);
    if (size == 0)
        close_descriptor(&loader->complaints);
    for (ssize_t at = 0; at < size && loader->complaint_size < sizeof loader->complaint - 1; at++)
        loader->complaint[loader->complaint_size++] = text[at];
    if (size > 0 && options->log)
        log_text(options, text, (size_t)size);
    return size > 0;
}

// The C library and LLVM each have their own words for it.
static bool speaks_of_memory(const char *text)
{
    return strstr(text, "out of memory") || strstr(text, "bad_alloc") ||
           strstr(text, "annot allocate");
}

// With ENOMEM, the failure will name the machine's settings.
static bool fail_for_lack_of_memory(struct failure *failure)
{
    errno = ENOMEM;
    return FAIL_ERRNO(&failure->error, "cannot translate it");
}

static bool explain_death(struct loader *loader, const pnacl_module_options *options,
                          struct failure *failure)
{
    struct process_ending ending = process_reap(&loader->process);
    loader_read_complaint(loader, options);
    loader->complaint[strcspn(loader->complaint, "\n")] = 0;
    const char *separator = loader->complaint[0] ? ": " : "";
    // A program that the kernel has no room to load ends by SIGSEGV, without a word.
    bool died_at_birth = ending.signal == SIGSEGV && ending.cpu_seconds < 0.005;
    if ((speaks_of_memory(loader->complaint) || died_at_birth) && memory_is_restricted())
        return fail_for_lack_of_memory(failure);
    if (ending.status == 127) // from the dynamic linker
        return FAIL(&failure->error, "cannot start the loader%s%s", separator, loader->complaint);
    if (ending.signal == SIGSYS) // with the signal blocked, it could not say which
        return FAIL(&failure->error, "the loader made a forbidden system call");
    if (ending.signal == SIGXCPU && loader->cpu_seconds != RLIM_INFINITY)
        return REFUSE(failure, "translating it took more than the limit of %" PRIu64 " CPU seconds",
                      loader->cpu_seconds);
    if (ending.signal)
        return REFUSE(failure, "it crashed the loader (%s)%s%s",
                      sigdescr_np(ending.signal) ?: "unknown signal", separator, loader->complaint);
    return REFUSE(failure, "the loader gave up on it%s%s", separator, loader->complaint);
}

// A loader that has closed its channel is of no more use, so it is killed if it has not died.
bool loader_receive(struct loader *loader, const pnacl_module_options *options,
                    struct loader_message *message, struct failure *failure)
{
    ssize_t size = recv(loader->channel, message, sizeof *message, MSG_DONTWAIT | MSG_TRUNC);
    if (size < 0 && errno == ECONNRESET) // it left requests unread, and perhaps its last words
        size = recv(loader->channel, message, sizeof *message, MSG_DONTWAIT | MSG_TRUNC);
    if (size <= 0) {
        process_kill(&loader->process);
        return explain_death(loader, options, failure);
    }
    if (size != sizeof *message || message->kind > LOADER_DELIVERY)
        return REFUSE(failure, "the loader sent a malformed message");
    if (message->kind == LOADER_REFUSED)
        return REFUSE(failure, "%.*s", (int)sizeof message->text, message->text);
    if (message->kind != LOADER_FAILED)
        return true;
    message->text[sizeof message->text - 1] = 0;
    if (speaks_of_memory(message->text))
        return fail_for_lack_of_memory(failure);
    return FAIL(&failure->error, "%s", message->text);
}

bool loader_await(struct loader *loader, const pnacl_module_options *options,
                  struct failure *failure)
{
    double deadline = seconds_now() + loader->seconds, fraction_done = 0;
    for (double now; (now = seconds_now()) < deadline;) {
        if (options->progress)
            options->progress(options->progress_context, fraction_done);
        struct pollfd events[] = {{.fd = loader->channel, .events = POLLIN},
                                  {.fd = loader->complaints, .events = POLLIN}};
        if (poll_until(events, COUNT_OF(events), now + PROGRESS_INTERVAL) < 0)
            return FAIL_ERRNO(&failure->error, "cannot wait for the loader");
        if (events[1].revents && loader_read_complaint(loader, options))
            continue;
        if (!events[0].revents)
            continue;
        struct loader_message message;
        if (!loader_receive(loader, options, &message, failure))
            return false;
        if (message.kind == LOADER_DONE)
            return true;
        if (message.total > 0 && message.done <= message.total)
            fraction_done = (double)message.done / message.total;
    }
    return REFUSE(failure, "translating it took more than the limit of %g seconds",
                  loader->seconds);
}

void loader_kill(const struct loader *loader)
{
    if (loader->is_started && loader->process.descriptor >= 0)
        process_kill(&loader->process);
}

void loader_stop(struct loader *loader)
{
    if (!loader->is_started)
        return;
    loader->is_started = false;
    if (loader->process.descriptor >= 0) {
        process_kill(&loader->process);
        process_reap(&loader->process);
    }
    close_descriptor(&loader->process.descriptor);
    close_descriptor(&loader->channel);
    close_descriptor(&loader->output);
    close_descriptor(&loader->complaints);
    close_descriptor(&loader->lifeline);
}

bool loader_read_product(int output, enum loader_product kind, struct contents *product,
                         struct failure *failure)
{
    lseek(output, 0, SEEK_SET);
    if (!read_all(output, IMAGE_SIZE_LIMIT, product, &failure->error))
        return REFUSE(failure, "its translation %s", failure->error.message);
    bool is_image = kind == LOADER_IMAGE || kind == LOADER_JIT || kind == LOADER_IMAGE_FOR_GDB;
    if (!is_image || code_is_whole((struct bytes){product->data, product->size}))
        return true;
    free(product->data);
    *product = (struct contents){0};
    return REFUSE(failure, "the loader made a malformed image of it");
}

bool loader_translate(enum loader_kind kind, const char *helpers, struct bytes input,
                      const struct loader_request *request, const pnacl_module_options *options,
                      struct contents *product, struct failure *failure)
{
    struct loader loader;
    bool done = loader_start(&loader, kind, helpers, input, request, options, failure) &&
                loader_await(&loader, options, failure);
    AUTO_CLOSE int output = take_descriptor(&loader.output);
    loader_stop(&loader);
    return done && loader_read_product(output, request->product, product, failure);
}
