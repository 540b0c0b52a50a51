#include "runtime/instance/outcome.h"

#include "base/common.h"
#include "protocol/guest.h"
#include "runtime/api.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define CONCLUDE(outcome, how, ...)                                                                \
    ((outcome)->public.ending = (how), error_set(&(outcome)->message, __VA_ARGS__))

static const char *const trap_names[TRAP_KIND_COUNT] = {
    [TRAP_DIVISION_BY_ZERO] = "division by zero",
    [TRAP_DIVISION_OVERFLOW] = "division overflow",
    [TRAP_UNREACHABLE] = "unreachable code",
    [TRAP_ABORT] = "abort",
    [TRAP_MEMORY_ACCESS] = "invalid memory access",
    [TRAP_MISALIGNED_ATOMIC] = "misaligned atomic access",
    [TRAP_STACK_OVERFLOW] = "stack overflow",
    [TRAP_BAD_CALL] = "invalid indirect call",
    [TRAP_BAD_LONGJMP] = "invalid longjmp",
};

static void add_frame(struct outcome *outcome, size_t index, const struct debug_source_frame *frame)
{
    struct debug_source_frame *texts = &outcome->frames[index].texts;
    *texts = *frame;
    outcome->frames[index].public = (pnacl_source_frame){
        .function = texts->function,
        .file = texts->file[0] ? texts->file : NULL,
        .line = frame->line,
        .column = frame->column,
        .is_inlined = frame->is_inlined != 0,
    };
    outcome->backtrace[index] = texts->function;
    outcome->source_frames[index] = &outcome->frames[index].public;
}

// For a module with no debug information.
static void add_native_frames(struct outcome *outcome, const struct sandbox_status *status)
{
    for (size_t index = 0; index < status->frame_count && index < SANDBOX_BACKTRACE_LIMIT;
         index++) {
        const struct sandbox_frame *frame = &status->frames[index];
        struct debug_source_frame named = {0};
        if (frame->name[0])
            text_copy_printable(named.function, sizeof frame->name, frame->name,
                                sizeof frame->name);
        else
            snprintf(named.function, sizeof named.function, "function %" PRIu32, frame->function);
        add_frame(outcome, index, &named);
    }
}

static void describe_trap(struct outcome *outcome, const struct evidence *evidence,
                          const char *detail)
{
    const struct sandbox_status *status = &evidence->status;
    const char *kind = status->trap < TRAP_KIND_COUNT ? trap_names[status->trap] : NULL;
    outcome->public.trap = kind ? kind : "unknown fault";
    for (size_t index = 0; index < evidence->source_frame_count; index++)
        add_frame(outcome, index, &evidence->source_frames[index]);
    if (evidence->source_frame_count == 0)
        add_native_frames(outcome, status);
    const pnacl_source_frame *top = outcome->source_frames[0];
    struct frame_text where = {0};
    if (top)
        where = text_describe_frame(top->function, top->file, top->line);
    CONCLUDE(outcome, PNACL_TRAPPED, "trap: %s%s%s%s%s%s", outcome->public.trap,
             detail[0] ? " (" : "", detail, detail[0] ? ")" : "", top ? " in " : "", where.text);
}

static void describe_forbidden_call(struct outcome *outcome, const char *call)
{
    outcome->public.trap = "forbidden system call";
    CONCLUDE(outcome, PNACL_TRAPPED,
             "the sandbox made a forbidden system call (%s); a pexe can make none, so the fault "
             "is in the sandbox, its C library or an image",
             call);
}

static void believe_sandbox(struct outcome *outcome, const struct evidence *evidence)
{
    const struct sandbox_status *status = &evidence->status;
    char text[sizeof status->message];
    text_copy_printable(text, sizeof text, status->message, sizeof status->message);
    switch (status->ending) {
    case SANDBOX_EXITED:
        outcome->public.exit_status = status->exit_status & 0xff;
        CONCLUDE(outcome, PNACL_EXITED, "exited with status %d", outcome->public.exit_status);
        break;
    case SANDBOX_TRAPPED: describe_trap(outcome, evidence, text); break;
    case SANDBOX_WRITE_LIMIT:
        outcome->public.limits_hit |= PNACL_LIMIT_WRITE;
        CONCLUDE(outcome, PNACL_LIMITED, "write limit reached after %" PRIu64 " bytes",
                 status->bytes_written);
        break;
    case SANDBOX_REFUSED:
    case SANDBOX_BAD_IMAGE: CONCLUDE(outcome, PNACL_REFUSED, "%s", text); break;
    case SANDBOX_FORBIDDEN_CALL: describe_forbidden_call(outcome, text); break;
    case SANDBOX_FAILED:
        CONCLUDE(outcome, PNACL_FAILED, "%s", text);
        outcome->message.cause = (int)status->cause;
        error_name_restrictions(&outcome->message);
        break;
    default: CONCLUDE(outcome, PNACL_FAILED, "the sandbox left a malformed status");
    }
}

static void describe_verdict(struct outcome *outcome, enum verdict verdict,
                             const struct evidence *evidence)
{
    switch (verdict) {
    case VERDICT_TIMEOUT:
        outcome->public.limits_hit |= PNACL_LIMIT_TIMEOUT;
        CONCLUDE(outcome, PNACL_LIMITED, "time limit of %g s reached (timeout)", evidence->timeout);
        break;
    case VERDICT_CPU_TIME:
        outcome->public.limits_hit |= PNACL_LIMIT_CPU_TIME;
        CONCLUDE(outcome, PNACL_LIMITED, "CPU time limit of %g s reached", evidence->cpu_time);
        break;
    case VERDICT_CALL_DEADLINE:
        outcome->public.limits_hit |= PNACL_LIMIT_TIMEOUT;
        CONCLUDE(outcome, PNACL_LIMITED, "it missed the deadline of a call");
        break;
    case VERDICT_BUFFER_FULL:
        outcome->public.limits_hit |= PNACL_LIMIT_WRITE;
        CONCLUDE(outcome, PNACL_LIMITED, "write limit reached: the output buffer is full");
        break;
    case VERDICT_KILLED:
        outcome->public.signal = SIGKILL;
        CONCLUDE(outcome, PNACL_KILLED, "killed by the host");
        break;
    case VERDICT_BAD_MESSAGE:
        CONCLUDE(outcome, PNACL_FAILED, "the sandbox broke its protocol");
        break;
    default: CONCLUDE(outcome, PNACL_FAILED, "the host could not go on serving the sandbox");
    }
}

static bool is_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP;
}

static void describe_death(struct outcome *outcome, struct process_ending process)
{
    const char *signal_name = sigdescr_np(process.signal);
    if (!signal_name)
        signal_name = "real-time signal";
    if (process.signal == SIGSYS) {
        describe_forbidden_call(outcome, "one that it could not name");
    } else if (is_fault(process.signal)) {
        outcome->public.trap = "sandbox crash";
        CONCLUDE(outcome, PNACL_TRAPPED, "trap: %s (%s)", outcome->public.trap, signal_name);
    } else if (process.signal) {
        outcome->public.signal = process.signal;
        CONCLUDE(outcome, PNACL_KILLED, "the sandbox was killed by signal %d (%s)", process.signal,
                 signal_name);
    } else if (process.status < 0) {
        CONCLUDE(outcome, PNACL_KILLED, "the sandbox was killed");
    } else {
        CONCLUDE(outcome, PNACL_FAILED, "the sandbox exited with status %d and no outcome",
                 process.status);
    }
}

// The host's verdict, or else that of the timers which the sandbox set itself.
static enum verdict verdict_of(const struct evidence *evidence)
{
    if (evidence->verdict != VERDICT_NONE || evidence->process.signal != SIGKILL)
        return evidence->verdict;
    if (evidence->cpu_time > 0 && evidence->cpu_seconds >= evidence->cpu_time)
        return VERDICT_CPU_TIME;
    if (evidence->timeout > 0 && evidence->wall_seconds >= evidence->timeout)
        return VERDICT_TIMEOUT;
    return VERDICT_NONE;
}

void outcome_judge(struct outcome *outcome, const struct evidence *evidence)
{
    const struct sandbox_status *status = &evidence->status;
    outcome->public = (pnacl_outcome){
        .limits_hit = (status->limits_hit & SANDBOX_HIT_MEMORY ? PNACL_LIMIT_MEMORY : 0U) |
                      (status->limits_hit & SANDBOX_HIT_THREADS ? PNACL_LIMIT_THREADS : 0U) |
                      (status->limits_hit & SANDBOX_HIT_WRITE ? PNACL_LIMIT_WRITE : 0U),
        .message = outcome->message.message,
        .backtrace = outcome->backtrace,
        .source_frames = outcome->source_frames,
        .wall_seconds = evidence->wall_seconds,
        .cpu_seconds = evidence->cpu_seconds,
        .peak_memory = status->peak_memory,
        .peak_resident = evidence->process.peak_resident,
        .bytes_written = status->bytes_written,
        .peak_threads = status->peak_threads,
        .frames = status->pepper.frames,
        .missing_interfaces = missing_interfaces_copy(&outcome->missing, &status->pepper),
    };
    // A guest that has finished is not late, but lost output or a bad message spoils any ending.
    enum verdict verdict = verdict_of(evidence);
    bool spoils_ending = verdict == VERDICT_BUFFER_FULL || verdict == VERDICT_BAD_MESSAGE ||
                         verdict == VERDICT_HOST_FAILED;
    if (status->ending != SANDBOX_RUNNING && !spoils_ending)
        believe_sandbox(outcome, evidence);
    else if (verdict != VERDICT_NONE)
        describe_verdict(outcome, verdict, evidence);
    else
        describe_death(outcome, evidence->process);
}
