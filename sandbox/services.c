#include "sandbox/services.h"

#include "protocol/channel.h"
#include "protocol/sandbox.h"

#include <errno.h>
#include <pthread.h>

int service_call(struct service_request request, int *descriptor)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct service_reply reply = {0};
    pthread_mutex_lock(&lock);
    bool answered =
        channel_send(SANDBOX_CHANNEL_DESCRIPTOR, &request, sizeof request, -1) &&
        channel_receive(SANDBOX_CHANNEL_DESCRIPTOR, &reply, sizeof reply, descriptor) > 0;
    pthread_mutex_unlock(&lock);
    if (!answered)
        return EIO;
    if (reply.error == 0 && descriptor && *descriptor < 0)
        return EMFILE; // the kernel had no room to deliver it
    return reply.error;
}
