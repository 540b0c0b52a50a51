// The parts of stdio that even hello world has. They need only the standard IRT.
#include "../system/interfaces.h"

#include <stdio_impl.h>
#include <syscall.h>

static long check_terminal(int number)
{
    int is_terminal = 0;
    long result = IRT(fdio.isatty, number, &is_terminal);
    if (is_terminal)
        return 0;
    return result == -EBADF ? result : -ENOTTY;
}

int isatty(int number)
{
    return __syscall_ret((unsigned long)check_terminal(number)) == 0;
}

// The first write decides whether standard output is buffered by lines.
size_t __stdout_write(FILE *stream, const unsigned char *bytes, size_t size)
{
    stream->write = __stdio_write;
    if (!(stream->flags & F_SVB) && check_terminal(stream->fd) != 0)
        stream->lbf = EOF;
    return __stdio_write(stream, bytes, size);
}

off_t __stdio_seek(FILE *stream, off_t offset, int whence)
{
    long long position;
    long result = IRT(fdio.seek, stream->fd, offset, whence, &position);
    return result ? __syscall_ret((unsigned long)result) : position;
}
