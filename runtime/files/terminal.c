// A guest may choose how its terminal treats characters, as raw mode and a password prompt do. It
// may not touch the line itself (speed, discipline, hanging up), and may not make an ordinary key
// send a signal, which would reach every process of the job.
#include "runtime/files/terminal.h"

#include "base/common.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>

#define DRAIN_INTERVAL 5000000 // nanoseconds

#define CHANGEABLE_INPUT                                                                           \
    (IGNBRK | BRKINT | IGNPAR | PARMRK | INPCK | ISTRIP | INLCR | IGNCR | ICRNL | IUCLC | IXON |   \
     IXANY | IXOFF | IMAXBEL | IUTF8)
#define CHANGEABLE_OUTPUT                                                                          \
    (OPOST | OLCUC | ONLCR | OCRNL | ONOCR | ONLRET | OFILL | OFDEL | NLDLY | CRDLY | TABDLY |     \
     BSDLY | VTDLY | FFDLY)
#define CHANGEABLE_CONTROL (CSIZE | PARENB | PARODD | CREAD | CLOCAL)
#define CHANGEABLE_LOCAL                                                                           \
    (ISIG | ICANON | XCASE | ECHO | ECHOE | ECHOK | ECHONL | NOFLSH | ECHOCTL | ECHOPRT | ECHOKE | \
     IEXTEN)

void terminals_open(struct terminals *terminals, const pnacl_instance_options *options)
{
    *terminals = (struct terminals){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t number = 0; number < COUNT_OF(terminals->streams); number++) {
        const pnacl_stream *stream = &options->streams[number];
        bool is_offered = (options->extras & PNACL_TERMINAL_CONTROL) &&
                          stream->kind == PNACL_STREAM_DESCRIPTOR && isatty(stream->descriptor);
        terminals->streams[number].descriptor =
            is_offered ? fcntl(stream->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    }
}

void terminals_close(struct terminals *terminals)
{
    for (size_t number = 0; number < COUNT_OF(terminals->streams); number++)
        close_descriptor(&terminals->streams[number].descriptor);
}

// The kernel would stop a job in the background that tried this, but our threads block the signal.
static bool is_in_background(const struct terminal *terminal)
{
    pid_t foreground = tcgetpgrp(terminal->descriptor);
    return foreground > 0 && foreground != getpgrp();
}

static int set_modes(const struct terminal *terminal, const struct terminal_modes *modes)
{
    if (is_in_background(terminal))
        return EIO;
    return ioctl(terminal->descriptor, TCSETS, modes) == 0 ? 0 : errno;
}

static bool is_allowed(const struct terminal_modes *wanted, const struct terminal_modes *original)
{
    static const uint8_t signal_keys[] = {VINTR, VQUIT, VSUSP};
    for (size_t index = 0; index < COUNT_OF(signal_keys); index++) {
        uint8_t key = wanted->characters[signal_keys[index]];
        if (key != original->characters[signal_keys[index]] && key != _POSIX_VDISABLE)
            return false;
    }
    return ((wanted->input ^ original->input) & ~(uint32_t)CHANGEABLE_INPUT) == 0 &&
           ((wanted->output ^ original->output) & ~(uint32_t)CHANGEABLE_OUTPUT) == 0 &&
           ((wanted->control ^ original->control) & ~(uint32_t)CHANGEABLE_CONTROL) == 0 &&
           ((wanted->local ^ original->local) & ~(uint32_t)CHANGEABLE_LOCAL) == 0 &&
           wanted->line_discipline == original->line_discipline;
}

static int remember_original(struct terminals *terminals, uint32_t number)
{
    struct terminal *terminal = &terminals->streams[number];
    uint32_t count = terminals->changed_count;
    for (uint32_t index = 0; index < count; index++)
        if (terminals->changed[index] == number)
            return 0;
    if (ioctl(terminal->descriptor, TCGETS, &terminal->original) != 0)
        return errno;
    terminal->chosen = terminal->original;
    terminals->changed[count] = (uint8_t)number;
    terminals->changed_count = count + 1;
    return 0;
}

// A stream's original modes may be ones that the guest set through another stream.
static bool is_allowed_for_any(const struct terminals *terminals,
                               const struct terminal_modes *wanted)
{
    for (uint32_t index = 0; index < terminals->changed_count; index++)
        if (is_allowed(wanted, &terminals->streams[terminals->changed[index]].original))
            return true;
    return false;
}

static int change_modes(struct terminals *terminals, uint32_t number,
                        const struct terminal_modes *wanted)
{
    struct terminal *terminal = &terminals->streams[number];
    int error = remember_original(terminals, number);
    if (error)
        return error;
    if (!is_allowed_for_any(terminals, wanted))
        return EPERM;
    terminal->chosen = *wanted;
    error = set_modes(terminal, wanted);
    if (terminals->is_over) // a signal handler may have restored the modes just before we set them
        terminals_restore(terminals);
    return error;
}

// This can take any time on a serial line. Unlike tcdrain, it gives up when the run has ended.
static void await_output(const struct terminals *terminals, const struct terminal *terminal)
{
    int unsent;
    while (ioctl(terminal->descriptor, TIOCOUTQ, &unsent) == 0 && unsent > 0 && !terminals->is_over)
        nanosleep(&(struct timespec){.tv_nsec = DRAIN_INTERVAL}, NULL);
}

int terminals_change(struct terminals *terminals, const struct broker_request *request)
{
    uint32_t number = request->terminal.stream;
    if (number >= COUNT_OF(terminals->streams) || terminals->streams[number].descriptor < 0)
        return EPERM;
    const struct terminal *terminal = &terminals->streams[number];
    if (terminals->is_over || is_in_background(terminal))
        return EIO;
    if (request->terminal.drains_output)
        await_output(terminals, terminal);
    if (request->terminal.discards_input && tcflush(terminal->descriptor, TCIFLUSH) != 0)
        return errno;
    if (!request->terminal.changes_modes)
        return 0;
    pthread_mutex_lock(&terminals->lock);
    int error = change_modes(terminals, number, &request->terminal.modes);
    pthread_mutex_unlock(&terminals->lock);
    return error;
}

void terminals_restore(struct terminals *terminals)
{
    int saved = errno;
    terminals->is_over = true;
    for (uint32_t count = terminals->changed_count; count > 0; count--) {
        const struct terminal *terminal = &terminals->streams[terminals->changed[count - 1]];
        set_modes(terminal, &terminal->original);
    }
    errno = saved;
}

void terminals_resume(struct terminals *terminals)
{
    int saved = errno;
    for (uint32_t index = 0; index < terminals->changed_count && !terminals->is_over; index++) {
        const struct terminal *terminal = &terminals->streams[terminals->changed[index]];
        set_modes(terminal, &terminal->chosen);
    }
    errno = saved;
}
