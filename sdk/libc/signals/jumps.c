#include <setjmp.h>
#include <signal.h>
#include <system_calls.h>

struct __jmp_buf_tag *__save_signal_mask(sigjmp_buf buffer, int saves_mask)
{
    buffer->__has_signal_mask = saves_mask;
    if (saves_mask)
        __nacl_sigprocmask(SIG_BLOCK, NULL, &buffer->__signal_mask);
    return buffer;
}

void siglongjmp(sigjmp_buf buffer, int value)
{
    if (buffer->__has_signal_mask)
        __nacl_sigprocmask(SIG_SETMASK, &buffer->__signal_mask, NULL);
    longjmp(buffer, value);
}
