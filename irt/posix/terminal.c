// Terminals, which only a standard stream can be. The sandbox reads their state itself. It cannot
// change it: the broker checks each change, and undoes them all at the end.
#include "irt/posix/functions.h"

#include "irt/open_file.h"
#include "sandbox/broker.h"

#include <sys/ioctl.h>

enum {
    AFTER_OUTPUT = 1 << 0,
    DISCARDING_INPUT = 1 << 1,
};

static int ask_terminal(const struct open_file *file, unsigned long request, void *answer)
{
    if (!file)
        return EBADF;
    if (file->kind != FILE_STREAM || file->descriptor == ENDED_INPUT)
        return ENOTTY;
    return ioctl(file->descriptor, request, answer) == 0 ? 0 : errno;
}

IRT_FUNCTION(int, posix_get_terminal_size, uint32_t number, guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    struct winsize size;
    int error = ask_terminal(file, TIOCGWINSZ, &size);
    return error ? error : irt_store(result, &size, sizeof size);
}

IRT_FUNCTION(int, posix_get_terminal_modes, uint32_t number, guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    struct terminal_modes modes;
    int error = ask_terminal(file, TCGETS, &modes);
    return error ? error : irt_store(result, &modes, sizeof modes);
}

IRT_FUNCTION(int, posix_change_terminal, uint32_t number, uint32_t manner,
             guest_address modes_or_null)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    struct broker_call call = {.request = {BROKER_SET_TERMINAL}};
    struct terminal_modes *modes = &call.request.terminal.modes;
    int error = ask_terminal(file, TCGETS, modes);
    if (error)
        return error;
    if (modes_or_null && !guest_read(modes_or_null, modes, sizeof *modes))
        return EFAULT;
    output_flush();
    call.request.terminal.stream = descriptors_stream_number(file);
    call.request.terminal.drains_output = manner & AFTER_OUTPUT;
    call.request.terminal.discards_input = manner & DISCARDING_INPUT;
    call.request.terminal.changes_modes = modes_or_null != 0;
    return broker_call(&call);
}
