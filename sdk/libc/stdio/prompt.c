// A prompt shows before its answer is read, as the C standard intends and glibc does.
#include <stdio_impl.h>

static FILE *volatile no_stream;
weak_alias(no_stream, __stdout_used);

size_t __read_stream(FILE *stream, unsigned char *bytes, size_t size); // musl's __stdio_read

// Another thread may hold standard output while it waits for this one, so it is only tried.
static void show_prompt(FILE *output)
{
    int needs_lock = output->lock >= 0;
    if (needs_lock && ftrylockfile(output) != 0)
        return;
    if (output->wpos != output->wbase)
        output->write(output, NULL, 0);
    if (needs_lock)
        funlockfile(output);
}

size_t __stdio_read(FILE *stream, unsigned char *bytes, size_t size)
{
    FILE *output = __stdout_used;
    if (output && output != stream && output->lbf == '\n' && output->wpos != output->wbase)
        show_prompt(output);
    return __read_stream(stream, bytes, size);
}
