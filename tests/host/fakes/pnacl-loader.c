// Stands in for a loader that has been taken over. The input says what it does.
#include "base/common.h"
#include "protocol/channel.h"
#include "protocol/image.h"
#include "protocol/loader.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static char part[64];

static bool plays(const char *name)
{
    return strcmp(part, name) == 0;
}

int main(void)
{
    static struct loader_message messages[2] = {{.kind = LOADER_DONE}};
    struct loader_request request;
    if (channel_receive(LOADER_CHANNEL_DESCRIPTOR, &request, sizeof request, NULL) <= 0 ||
        pread(LOADER_INPUT_DESCRIPTOR, part, sizeof part - 1, 0) <= 0)
        return 1;
    if (plays("crash")) {
        fputs("out of \033[2J luck\nand more\n", stderr);
        raise(SIGKILL);
    }
    while (plays("chatter"))
        fputs("chatter\n", stderr);
    if (plays("huge image") && ftruncate(LOADER_OUTPUT_DESCRIPTOR, IMAGE_SIZE_LIMIT + 1) != 0)
        return 1;
    if (plays("endless text")) {
        memset(messages, '\033', sizeof *messages);
        messages->kind = LOADER_REFUSED;
    }
    if (plays("stall"))
        *messages = (struct loader_message){.kind = LOADER_PROGRESS, .done = 1, .total = 4};
    channel_send(LOADER_CHANNEL_DESCRIPTOR, messages,
                 plays("long message") ? sizeof messages : sizeof *messages, -1);
    channel_receive(LOADER_CHANNEL_DESCRIPTOR, &request, sizeof request, NULL);
    return 0;
}
