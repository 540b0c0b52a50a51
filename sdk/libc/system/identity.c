// The guest's process, user and scheduling, none of which it can change.
#include <errno.h>
#include <libc.h>
#include <sched.h>
#include <system_calls.h>

long __nacl_set_ids(unsigned first, unsigned second, unsigned third)
{
    const unsigned ids[] = {first, second, third};
    for (int index = 0; index < 3; index++)
        if (ids[index] != -1U && ids[index] != __GUEST_ID)
            return -EPERM;
    return 0;
}

long __nacl_get_ids(unsigned *real, unsigned *effective, unsigned *saved)
{
    *real = *effective = *saved = __GUEST_ID;
    return 0;
}

// musl repeats a change of user on every thread. Here there is nothing to repeat.
void __synccall(void (*function)(void *), void *context)
{
    function(context);
}

long __nacl_own_group(int process)
{
    long own = __nacl_getpid();
    return process == 0 || process == own ? own : -ESRCH;
}

static int is_real_time(int policy)
{
    return policy == SCHED_FIFO || policy == SCHED_RR;
}

long __nacl_priority_bound(int policy, int is_highest)
{
    if (is_real_time(policy))
        return is_highest ? 99 : 1;
    return policy == SCHED_OTHER || policy == SCHED_BATCH || policy == SCHED_IDLE ? 0 : -EINVAL;
}

long __nacl_set_scheduling(int policy, const int *priority)
{
    long lowest = __nacl_priority_bound(policy, 0), highest = __nacl_priority_bound(policy, 1);
    if (lowest < 0 || *priority < lowest || *priority > highest)
        return -EINVAL;
    return policy == SCHED_OTHER ? 0 : -EPERM;
}
