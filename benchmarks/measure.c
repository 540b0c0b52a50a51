// measure RECORD COMMAND...: runs the command, passes its output on, and writes what it cost to
// the file RECORD as JSON. This is not the harness's own job because a child inherits its parent's
// peak memory, and Python's is larger than most of the programs'.
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_MILLISECONDS 25

struct cost {
    double first_output, total, cpu; // seconds
    double first_output_cpu;         // of the command's own process, without its children
    long peak_kib;
};

static double read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static double processor_time(pid_t process)
{
    clockid_t clock;
    return clock_getcpuclockid(process, &clock) == 0 ? read_clock(clock) : 0;
}

static double to_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// The file may be gone with its process, which gives an empty text.
static void read_text(const char *path, char *text, size_t capacity)
{
    int file = open(path, O_RDONLY);
    ssize_t length = file < 0 ? 0 : read(file, text, capacity - 1);
    text[length > 0 ? length : 0] = 0;
    if (file >= 0)
        close(file);
}

// The sum of the peak resident sizes of a process and its living descendants.
static long family_peak_kib(long process)
{
    static const char field[] = "VmHWM:";
    char path[64], text[4096];
    snprintf(path, sizeof path, "/proc/%ld/status", process);
    read_text(path, text, sizeof text);
    const char *line = strstr(text, field);
    long total = line ? atol(line + strlen(field)) : 0;

    glob_t lists;
    snprintf(path, sizeof path, "/proc/%ld/task/*/children", process);
    if (glob(path, GLOB_NOSORT, NULL, &lists) != 0)
        return total;
    for (size_t index = 0; index < lists.gl_pathc; index++) {
        read_text(lists.gl_pathv[index], text, sizeof text);
        char *rest = text;
        for (long child; (child = strtol(rest, &rest, 10)) > 0;)
            total += family_peak_kib(child);
    }
    globfree(&lists);
    return total;
}

static pid_t start(char **command, int *output)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        err(125, "cannot start a process");
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execvp(command[0], command);
        err(127, "%s", command[0]);
    }
    close(ends[1]);
    *output = ends[0];
    return child;
}

// Returns when the child has closed its output.
static void watch(pid_t child, int output, double started, struct cost *cost)
{
    static char bytes[1 << 16];
    for (double sampled = started;;) {
        bool is_ready = poll(&(struct pollfd){output, POLLIN, 0}, 1, SAMPLE_MILLISECONDS) > 0;
        double time = now();
        if (is_ready) {
            ssize_t count = read(output, bytes, sizeof bytes);
            if (count <= 0)
                return;
            if (cost->first_output == 0) {
                cost->first_output = time - started;
                cost->first_output_cpu = processor_time(child);
            }
            fwrite(bytes, 1, (size_t)count, stdout);
        }
        if (time - sampled >= SAMPLE_MILLISECONDS / 1e3) {
            long peak = family_peak_kib(child);
            cost->peak_kib = peak > cost->peak_kib ? peak : cost->peak_kib;
            sampled = time;
        }
    }
}

static void write_record(const char *path, const struct cost *cost)
{
    FILE *record = fopen(path, "w");
    if (!record)
        err(125, "%s", path);
    fprintf(record,
            "{\"first_output_seconds\": %.6f, \"total_seconds\": %.6f, \"cpu_seconds\": %.6f, "
            "\"peak_bytes\": %lld, \"first_output_cpu_seconds\": %.6f}\n",
            cost->first_output > 0 ? cost->first_output : cost->total, cost->total, cost->cpu,
            cost->peak_kib * 1024LL, cost->first_output_cpu);
    if (fclose(record) != 0)
        err(125, "%s", path);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(125, "usage: measure RECORD COMMAND...");
    struct cost cost = {0};
    int output, status;
    double started = now();
    pid_t child = start(argv + 2, &output);
    watch(child, output, started, &cost);

    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0)
        err(125, "cannot wait for %s", argv[2]);
    cost.total = now() - started;
    cost.cpu = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime);
    if (usage.ru_maxrss > cost.peak_kib)
        cost.peak_kib = usage.ru_maxrss;
    write_record(argv[1], &cost);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
