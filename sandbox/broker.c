#include "sandbox/broker.h"

#include "protocol/channel.h"
#include "protocol/sandbox.h"
#include "sandbox/processor.h"

#include <pthread.h>
#include <string.h>

int broker_call(const struct broker_request *request, struct broker_reply *reply, int *descriptor)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    memset(reply, 0, sizeof *reply);
    pthread_mutex_lock(&lock);
    bool answered =
        channel_send(SANDBOX_CHANNEL_DESCRIPTOR, request, sizeof *request, -1) &&
        channel_receive(SANDBOX_CHANNEL_DESCRIPTOR, reply, sizeof *reply, descriptor) > 0;
    pthread_mutex_unlock(&lock);
    if (!answered)
        return EIO;
    if (reply->error == 0 && descriptor && *descriptor < 0)
        return EMFILE; // the kernel had no room to deliver it
    return reply->error;
}

int stat_descriptor(int descriptor, struct broker_stat *stat)
{
    struct stat status;
    if (syscall(SYSCALL_FSTAT, descriptor, &status) != 0)
        return errno;
    *stat = broker_stat_from(&status);
    return 0;
}
