// Stands in for a sandbox that has been taken over. The guest's name says what it does.
#include "base/common.h"
#include "protocol/calls.h"
#include "protocol/channel.h"
#include "protocol/guest.h"
#include "protocol/sandbox.h"
#include "protocol/services.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

static struct sandbox_control *control;

static bool plays(const char *part)
{
    return strcmp(control->strings, part) == 0;
}

static void *map_whole(int file)
{
    void *memory =
        mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    // If this worked, the host would get SIGBUS.
    if (memory == MAP_FAILED || ftruncate(file, 0) == 0)
        _exit(1);
    return memory;
}

static void *connect_to(uint32_t connection)
{
    struct service_request request = {SERVICE_CONNECT_CALLS, .call_connection = connection};
    struct service_reply reply;
    int file;
    channel_send(SANDBOX_CHANNEL_DESCRIPTOR, &request, sizeof request, -1);
    channel_receive(SANDBOX_CHANNEL_DESCRIPTOR, &reply, sizeof reply, &file);
    return map_whole(file);
}

static void abuse_services(void)
{
    static struct service_request requests[2] = {{.operation = SERVICE_CONNECT_FILES}};
    size_t size = plays("short request")  ? 5
                  : plays("long request") ? sizeof requests
                                          : sizeof *requests;
    while (channel_send(SANDBOX_CHANNEL_DESCRIPTOR, requests, size, SANDBOX_IMAGE_DESCRIPTOR))
        continue;
}

static uint64_t random_word(void)
{
    static const uint64_t edges[] = {0, 1, 2, 0x10000, 0x1ffff, UINT32_MAX, UINT64_MAX};
    return edges[(size_t)random() % COUNT_OF(edges)];
}

static struct call_message answer_to_call(void)
{
    if (plays("late reply"))
        pause();
    if (plays("random replies"))
        return (struct call_message){
            (uint16_t)(random() % 9), 4, (uint32_t)random_word(),
            .words = {random_word(), random_word(), random_word(), random_word()}};
    if (plays("unknown reply"))
        return (struct call_message){.kind = 999};
    if (plays("unknown function"))
        return (struct call_message){.kind = CALL_INVOKE, .number = 1000};
    if (plays("long buffer"))
        return (struct call_message){CALL_INVOKE, 2, .words = {0x10001, 0x10000}};
    if (plays("busy scratch"))
        return (struct call_message){CALL_RESERVE, 1, .words = {MIB}};
    if (plays("huge scratch"))
        return (struct call_message){CALL_RESERVE, 1, 1, .words = {UINT64_MAX}};
    return (struct call_message){CALL_RETURN, 1, .words = {plays("wild string") ? 8 : 0x10000}};
}

// It exports one function, and plays fair until that is called.
static void abuse_calls(void)
{
    struct call_mailbox *mailbox = connect_to(CALL_LANE_INWARD);
    for (bool was_called = false;;) {
        while (!turn_sleep(&mailbox->turn, SIDE_SANDBOX, NULL, NULL))
            continue;
        struct call_message request = mailbox->message, answer = {CALL_RETURN, .count = 1};
        mailbox->label = (struct call_label){"same", "s(s)"};
        was_called |= request.kind == CALL_INVOKE_FOR_STRING;
        if (request.kind == CALL_MAP) {
            memset(connect_to(CALL_REGION), 'x', GUEST_PAGE_SIZE);
            answer.words[0] = plays("high region") ? UINT32_MAX : 0x10000;
        } else if (was_called) {
            answer = answer_to_call();
        }
        if (plays("endless string") && was_called)
            answer.words[0] += 100;
        if (plays("endless label"))
            memset(&mailbox->label, 'x', sizeof mailbox->label);
        mailbox_send(mailbox, SIDE_SANDBOX, &answer);
        if (plays("random replies"))
            mailbox->message.count = UINT16_MAX;
    }
}

int main(void)
{
    control = map_whole(SANDBOX_CONTROL_DESCRIPTOR);
    srandom((unsigned)control->settings.thread_limit);
    if (plays("wild status")) {
        memset(control, '\033', sizeof *control);
        control->status.ending = SANDBOX_TRAPPED;
    } else if (plays("most threads")) {
        control->status.peak_threads = (uint32_t)control->settings.thread_limit;
    } else if (plays("unknown status")) {
        control->status.ending = 999;
    } else if (plays("forbidden call")) {
        raise(SIGSYS);
    } else if (plays("silence")) {
        close(SANDBOX_CHANNEL_DESCRIPTOR);
        pause();
    } else if (strstr(control->strings, "request")) {
        abuse_services();
    } else if (!plays("no status")) {
        abuse_calls();
    }
    return 0;
}
