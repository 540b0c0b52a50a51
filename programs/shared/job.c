// The child answers through a pipe with its output or its error, and says which by its status.
#include "programs/shared/job.h"

#include "base/shortage.h"
#include "base/status.h"
#include "base/text.h"
#include "confine/confine.h"
#include "confine/lifeline.h"
#include "pexe/limits.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define MAX_OUTPUT_SIZE ((size_t)GIB)
#define MAX_CPU_SECONDS 600U

// LLVM ends the process with small statuses of its own.
enum {
    CHILD_SUCCEEDED = 100,
    CHILD_REFUSED,
    CHILD_FAILED, // through no fault of the input
};

enum {
    READ_END,
    WRITE_END
};

static int answer_descriptor; // in the child

static _Noreturn void reply(const void *data, size_t size, int status)
{
    _exit(write_all(answer_descriptor, data, size) ? status : STATUS_FAILED);
}

static _Noreturn void reply_with_failure(const struct error *error)
{
    reply(error->message, strlen(error->message), CHILD_FAILED);
}

static void close_all_but(int lifeline, int answer)
{
    int last = lifeline > answer ? lifeline : answer;
    for (int descriptor = STDERR_FILENO + 1; descriptor < last; descriptor++)
        if (descriptor != lifeline && descriptor != answer)
            close(descriptor);
    closefrom(last + 1);
}

static _Noreturn void run_child(const struct job *job, struct bytes input, int lifeline, int answer,
                                int log)
{
    struct error error;
    struct contents output = {0};
    dup2(log, STDERR_FILENO);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    close_all_but(lifeline, answer);
    answer_descriptor = answer;
    struct confinement limits = {.memory = 4 * GIB,
                                 .file_size = MAX_OUTPUT_SIZE,
                                 .cpu_seconds = MAX_CPU_SECONDS,
                                 .report = reply_with_failure};
    if (!lifeline_hold(lifeline, &error) || !confine(limits, &error))
        reply_with_failure(&error);
    if (!job->run(job->options, input, &output, &error))
        reply(error.message, strlen(error.message), CHILD_REFUSED);
    reply(output.data, output.size, CHILD_SUCCEEDED);
}

// LLVM quotes the file on its standard error, so the child is not given the user's.
static void show_log(int log)
{
    char text[4096];
    ssize_t size;
    for (off_t at = 0; (size = pread(log, text, sizeof text, at)) > 0; at += size) {
        text_make_printable(text, (size_t)size, "\n\t");
        fwrite(text, 1, (size_t)size, stderr);
    }
}

// The child died before it could answer. Returns whether the input is to blame.
static bool explain_death(int ending, struct error *error)
{
    int signal = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    if (signal == SIGSYS) {
        error_set(error, "the parser made a forbidden system call");
        return false;
    }
    if (signal == SIGXCPU) {
        error_set(error, "the file takes over %u seconds to process", MAX_CPU_SECONDS);
        return true;
    }
    // LLVM aborts when it runs out of memory.
    struct memory_restrictions restrictions = memory_restrictions();
    bool is_out_of_memory = !signal && WEXITSTATUS(ending) == STATUS_REFUSED;
    if (restrictions.text[0] && (is_out_of_memory || signal == SIGABRT)) {
        error_set(error, "the parser gave up, and may have run out of memory (%s)",
                  restrictions.text);
        return false;
    }
    if (is_out_of_memory)
        error_set(error, "the file needs more memory than is allowed");
    else if (signal)
        error_set(error, "the file crashed its parser (%s)", strsignal(signal));
    else
        error_set(error, "the file made its parser give up, with status %d", WEXITSTATUS(ending));
    return true;
}

static int judge_child(int ending, struct contents answer, struct error *error)
{
    int status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
    if (status == CHILD_SUCCEEDED)
        return 0;
    if (status != CHILD_REFUSED && status != CHILD_FAILED)
        return explain_death(ending, error) ? STATUS_REFUSED : STATUS_FAILED;
    text_copy_printable(error->message, sizeof error->message, (const char *)answer.data,
                        answer.size);
    return status == CHILD_REFUSED ? STATUS_REFUSED : STATUS_FAILED;
}

// The pipes stay clear of the standard descriptors, even if the tool started without those.
static bool open_pipe(int ends[2])
{
    if (pipe(ends))
        return false;
    for (int i = READ_END; i <= WRITE_END; i++) {
        AUTO_CLOSE int first = ends[i];
        ends[i] = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    return ends[READ_END] >= 0 && ends[WRITE_END] >= 0;
}

static int run_confined(const struct job *job, struct bytes input, struct contents *output,
                        struct error *error)
{
    int lifeline[2], answer[2], ending = 0;
    signal(SIGCHLD, SIG_DFL); // were it ignored, the child's status would be lost
    AUTO_CLOSE int log =
        open_pipe(lifeline) && open_pipe(answer) ? memfd_create("log", MFD_CLOEXEC) : -1;
    pid_t child = log >= 0 ? fork() : -1;
    if (child < 0) {
        error_set_errno(error, "cannot start a process");
        return STATUS_FAILED;
    }
    if (child == 0) {
        close(lifeline[WRITE_END]);
        close(answer[READ_END]);
        run_child(job, input, lifeline[READ_END], answer[WRITE_END], log);
    }
    close(lifeline[READ_END]);
    close(answer[WRITE_END]);
    bool answered = read_all(answer[READ_END], MAX_OUTPUT_SIZE, output, error);
    if (!answered)
        kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &ending, 0));
    close(lifeline[WRITE_END]);
    close(answer[READ_END]);
    if (log != STDERR_FILENO)
        show_log(log);
    if (answered)
        return judge_child(ending, *output, error);
    error_add_context(error, "the result");
    return STATUS_REFUSED;
}

static bool read_input(const char *path, struct contents *input, struct error *error)
{
    size_t limit = (size_t)PEXE_MAX_FILE_SIZE;
    return strcmp(path, "-") ? read_file(path, limit, input, error)
                             : read_all(STDIN_FILENO, limit, input, error);
}

int run_job(const struct job *job)
{
    struct error error;
    struct contents input = {0}, output = {0};
    const char *subject = job->input_path;
    int status = read_input(job->input_path, &input, &error)
                     ? run_confined(job, (struct bytes){input.data, input.size}, &output, &error)
                     : STATUS_REFUSED;
    if (status == 0 && job->output_path &&
        !write_file(job->output_path, (struct bytes){output.data, output.size}, 0666, &error)) {
        subject = job->output_path;
        status = STATUS_FAILED;
    }
    if (status)
        fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, subject, error.message);
    free(input.data);
    free(output.data);
    return status;
}
