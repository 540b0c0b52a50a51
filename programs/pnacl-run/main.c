// pnacl-run: runs a pexe in a sandbox, as a client of libpnacl.
#include "base/common.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "programs/pnacl-run/command.h"
#include "programs/pnacl-run/invoke.h"
#include "programs/pnacl-run/manifest.h"
#include "programs/pnacl-run/missing.h"
#include "programs/pnacl-run/patience.h"
#include "programs/pnacl-run/player.h"
#include "programs/pnacl-run/report.h"
#include "programs/pnacl-run/signals.h"
#include "programs/pnacl-run/tier_log.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

// How long past --timeout a reader may take to accept the report and the explanation.
#define GRACE_SECONDS 0.25

#define ENOUGH_DESCRIPTORS 2048

struct run {
    struct command command;
    struct progress progress;
    struct report report;
    struct player player;
    pnacl_module *module;
    pnacl_instance *instance;
    pnacl_error error;
};

// Otherwise a file of ours would take a closed stream's number, and the guest would get it.
static bool open_standard_streams(void)
{
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0 && open_placeholder() != number)
            return false;
    return true;
}

// The host keeps a descriptor for each file that the guest has open, as well as its own.
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= ENOUGH_DESCRIPTORS)
        return;
    limit.rlim_cur = limit.rlim_max < ENOUGH_DESCRIPTORS ? limit.rlim_max : ENOUGH_DESCRIPTORS;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static pnacl_outcome outcome_of_error(const pnacl_error *error)
{
    return (pnacl_outcome){
        .ending = error->kind == PNACL_ERROR_REFUSED ? PNACL_REFUSED : PNACL_FAILED,
        .message = error->message,
    };
}

static pnacl_outcome execute(struct run *run)
{
    struct command *command = &run->command;
    command->module.progress = progress_show;
    command->module.progress_context = &run->progress;
    const char *path =
        command->gdb_image ? command->gdb_image : manifest_resolve(command->path, &run->error);
    if (path)
        run->module = pnacl_module_load_file(path, &command->module, &run->error);
    progress_clear(&run->progress);
    if (command->instance.folder_count > 0 || (command->instance.extras & PNACL_PRIVATE_TMP))
        raise_descriptor_limit();
    bool can_start = run->module && player_open_outputs(&run->player, &run->error);
    signals_hold();
    if (can_start)
        run->instance = pnacl_instance_start(run->module, &command->instance, &run->error);
    if (command->gdb_image)
        signal(SIGINT, SIG_IGN); // Ctrl-C is for gdb
    signals_direct_to(run->instance);
    if (!run->instance)
        return outcome_of_error(&run->error);
    if (command->instance.timeout > 0 && !signals_received())
        patience_limit(command->instance.timeout + GRACE_SECONDS);
    if (command->function &&
        !invoke(run->instance, command->function, command->instance.arguments + 1, &run->error) &&
        run->error.kind != PNACL_ERROR_ENDED) {
        pnacl_instance_kill(run->instance);
        pnacl_instance_wait(run->instance, PNACL_FOREVER);
        return outcome_of_error(&run->error);
    }
    return player_run(&run->player, run->instance);
}

static int exit_status_of(const pnacl_outcome *outcome)
{
    switch (outcome->ending) {
    case PNACL_EXITED: return outcome->exit_status;
    case PNACL_TRAPPED: return STATUS_TRAPPED;
    case PNACL_LIMITED: return STATUS_LIMIT;
    case PNACL_KILLED: return 128 + outcome->signal;
    case PNACL_REFUSED: return STATUS_REFUSED;
    default: return STATUS_FAILED;
    }
}

static struct missing missing_from(const pnacl_outcome *outcome)
{
    bool went_well = outcome->ending == PNACL_EXITED && outcome->exit_status == 0;
    return describe_missing(outcome->missing_interfaces, went_well);
}

// A Pepper module that lacks an interface seldom fails outright: more often it just does nothing.
static bool needs_explaining(const pnacl_outcome *outcome)
{
    return outcome->ending != PNACL_EXITED || missing_from(outcome).text[0];
}

static void explain_callers(FILE *line, const pnacl_source_frame *const *frames)
{
    for (size_t depth = 1; frames[depth]; depth++) {
        const pnacl_source_frame *frame = frames[depth];
        fprintf(line, "%s%s", depth == 1 ? ", called from " : " < ",
                text_describe_frame(frame->function, frame->file, frame->line).text);
    }
}

// It stays one line, the backtrace too.
static void explain(FILE *line, const char *path, const pnacl_outcome *outcome)
{
    fprintf(line, "pnacl-run: %s: %s", path, outcome->message);
    if (outcome->source_frames && outcome->source_frames[0])
        explain_callers(line, outcome->source_frames);
    if (outcome->limits_hit & PNACL_LIMIT_MEMORY)
        fputs("; it had reached the memory limit", line);
    if (outcome->limits_hit & PNACL_LIMIT_THREADS)
        fputs("; it had reached the thread limit", line);
    fprintf(line, "%s\n", missing_from(outcome).text);
}

static void print_explanation(const char *path, const pnacl_outcome *outcome)
{
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return;
    explain(line, path, outcome);
    if (fclose(line) == 0)
        write_patiently(STDERR_FILENO, text, size);
}

static int fail_to_write(const char *what, const char *path)
{
    AUTO_FREE char *text = allocate_text("pnacl-run: cannot write the %s to %s: %m\n", what, path);
    write_patiently(STDERR_FILENO, text, strlen(text));
    return STATUS_FAILED;
}

// Returns the exit status.
static int report_outcome(struct run *run, const pnacl_outcome *outcome)
{
    int status = exit_status_of(outcome);
    if (!run->report.path)
        return status;
    AUTO_FREE char *text = report_compose(status, run->module, outcome);
    if (text && report_write(&run->report, text))
        return status;
    bool is_out_of_time = errno == ETIMEDOUT;
    fail_to_write("report", run->report.path);
    return is_out_of_time ? STATUS_LIMIT : STATUS_FAILED;
}

static int finish(struct run *run, pnacl_outcome outcome)
{
    int received = signals_received();
    if (received && outcome.ending == PNACL_KILLED)
        outcome.signal = received;
    // As a native program would, it ends without a word at Ctrl-C or a closed pipe.
    bool is_expected =
        received || outcome.signal == SIGPIPE || signals_were_offered(outcome.signal);
    bool passes_signal = outcome.ending == PNACL_KILLED && is_expected;
    int status = report_outcome(run, &outcome);
    signals_finish();
    bool gdb_knows = run->command.gdb_image && outcome.ending == PNACL_KILLED;
    if (!passes_signal && !gdb_knows && needs_explaining(&outcome))
        print_explanation(run->command.path, &outcome);

    // This is when the JIT's code is cached.
    pnacl_instance_free(run->instance);
    pnacl_module_free(run->module);
    if (passes_signal)
        die_by_signal(outcome.signal);
    return status;
}

int main(int count, char **words)
{
    static struct run run = {.report.file = -1};
    if (!open_standard_streams())
        return STATUS_FAILED;
    int status = parse_command(count, words, &run.command);
    if (status != GO_ON)
        return status;
    if (!player_prepare(&run.player, &run.command, words, &run.error)) {
        fprintf(stderr, "pnacl-run: %s\n", run.error.message);
        return STATUS_FAILED;
    }
    run.report.path = run.command.report_path;
    signals_install(&run.progress, &run.report);
    if (run.report.path && !report_open(&run.report))
        return fail_to_write("report", run.command.report_path);
    if (run.command.tier_log_path && !tier_log_open(run.command.tier_log_path, &run.command.module))
        return fail_to_write("tier log", run.command.tier_log_path);
    return finish(&run, execute(&run));
}
