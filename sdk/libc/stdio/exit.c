// Flushes the streams at exit. Unlike musl's, it does not wait for a thread that is reading one.
#include <pthread_impl.h>
#include <stdio_impl.h>

static FILE *volatile no_stream;
weak_alias(no_stream, __stdin_used);
weak_alias(no_stream, __stdout_used);
weak_alias(no_stream, __stderr_used);

// The locks are kept, so that nothing more is accepted and then lost.
static void finish(FILE *stream)
{
    if (!stream)
        return;
    if (stream->lock >= 0) {
        int owner = stream->lock & ~MAYBE_WAITERS;
        int is_writing = stream->wend != NULL || (stream->flags & F_NORD);
        if (owner != 0 && owner != __pthread_self()->tid && !is_writing)
            return;
        if (!(stream->flags & F_NOWR))
            __lockfile(stream);
    }
    if (stream->wpos != stream->wbase)
        stream->write(stream, NULL, 0);
    if (stream->rpos != stream->rend)
        stream->seek(stream, stream->rpos - stream->rend, SEEK_CUR);
}

void __stdio_exit(void)
{
    __await_handler();
    for (FILE *stream = *__ofl_lock(); stream; stream = stream->next)
        finish(stream);
    finish(__stdin_used);
    finish(__stdout_used);
    finish(__stderr_used);
}

weak_alias(__stdio_exit, __stdio_exit_needed);
