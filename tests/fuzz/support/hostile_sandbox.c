// A thread plays the sandbox, while the application calls whatever it claims to export.
#include "tests/fuzz/support/hostile.h"

#include "protocol/broker.h"
#include "protocol/calls.h"
#include "protocol/channel.h"
#include "protocol/guest.h"
#include "protocol/sandbox.h"
#include "tests/fuzz/support/application.h"
#include "tests/fuzz/support/folders.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/host.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#define REGION_SPACING (16 * MIB)

static struct sandbox {
    struct bytes script;
    int channel, end_event;
    pthread_t thread;
    _Atomic bool is_killed, is_alone; // the application has no more to ask
    struct sandbox_control *control;
    struct call_mailbox *mailboxes[CALL_LANE_COUNT];
    uint32_t region_count;
} sandbox;

static struct bytes *const script = &sandbox.script;

static void *map_shared(int file, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

// Gives the descriptor that comes back, or -1.
static int ask_host(const void *request, size_t size)
{
    struct broker_reply reply = {0};
    int descriptor = -1;
    REQUIRE(channel_send(sandbox.channel, request, size, -1));
    REQUIRE(channel_receive(sandbox.channel, &reply, sizeof reply, &descriptor) > 0);
    REQUIRE(reply.error >= 0 && (reply.error == 0 || descriptor < 0));
    REQUIRE(!strstr(reply.text, folders_root()));
    REQUIRE(descriptor < 0 || !folders_is_leak(descriptor));
    return descriptor;
}

// The names are a fixed few, so that even a broken broker could harm no real file.
static void take_path(char path[BROKER_PATH_SIZE])
{
    static const char *const names[] = {"/file", "/folder", "/new", "/kept",   "/link", "/out",
                                        "/fifo", "/..",     "/.",   "/secret", "/",     "new"};
    static const char *const patterns[] = {"/..", "//.", "/xx", "xxx"};
    char *end = path;
    for (uint8_t count = 1 + take_byte(script) % 4; count > 0; count--)
        end = stpcpy(end, TAKE_ONE_OF(script, names));
    uint8_t filler = take_byte(script);
    if (filler >= 0xf8)
        for (; end < path + BROKER_PATH_SIZE - 1; end++)
            *end = patterns[filler % COUNT_OF(patterns)][(end - path) % 3];
}

static void send_request(void)
{
    struct broker_request request = {.operation = take_byte(script) % (BROKER_KEEP_FRAME + 2)};
    if (request.operation == BROKER_CONNECT)
        request.operation = UINT32_MAX; // that has a step of its own
    take_into(script, &request.flags, 1 + take_byte(script) % 3U);
    request.mode = (uint32_t)take_number(script);
    take_path(request.path);
    if (request.operation >= BROKER_LINK && request.operation <= BROKER_SYMLINK)
        take_path(request.second_path);
    for (size_t index = 0; request.operation == BROKER_UTIMES && index < 2; index++) {
        request.times[index].seconds = (int64_t)take_number(script);
        request.times[index].nanoseconds = (int64_t)take_number(script);
    }
    close(ask_host(&request, sizeof request));
}

static void send_malformed_request(void)
{
    struct broker_request requests[2] = {0};
    memset(take_byte(script) % 2 ? requests->path : requests->second_path, 'x', BROKER_PATH_SIZE);
    size_t size = take_byte(script) % 2 ? sizeof *requests : take_number(script) % sizeof requests;
    channel_send(sandbox.channel, requests, size, sandbox.end_event);
    while (size > 0 && !sandbox.is_killed)
        sched_yield();
    script->size = 0;
}

static void write_status(void)
{
    struct sandbox_status *status = &sandbox.control->status;
    memset(status, take_byte(script), sizeof *status);
    status->ending = (uint32_t)take_number(script);
    status->trap = (uint32_t)take_number(script);
    status->frame_count = (uint32_t)take_number(script);
    char *const texts[] = {status->message, status->frames->name, status->pepper.missing};
    char *text = TAKE_ONE_OF(script, texts);
    take_into(script, text, take_byte(script) % 16U);
    size_t spaces_end = take_number(script) % sizeof status->pepper.missing;
    for (size_t at = 1; at < spaces_end; at += 2)
        status->pepper.missing[at] = ' ';
}

static int connect_to(uint32_t connection)
{
    struct broker_request request = {
        .operation = BROKER_CONNECT, .flags = BROKER_SERVICE_CALLS, .mode = connection};
    return ask_host(&request, sizeof request);
}

// Null if there is none to be had.
static struct call_mailbox *mailbox_of(uint32_t lane)
{
    AUTO_CLOSE int file = sandbox.mailboxes[lane] ? -1 : connect_to(lane);
    if (file >= 0)
        sandbox.mailboxes[lane] = map_shared(file, sizeof **sandbox.mailboxes);
    return sandbox.mailboxes[lane];
}

static void connect_in_vain(void)
{
    uint32_t connection = (uint32_t)take_number(script);
    if (connection >= CALL_LANE_COUNT || mailbox_of(connection))
        close(connect_to(connection));
}

// A number, or an address in or near one of the newest regions.
static uint64_t take_word(void)
{
    uint8_t choice = take_byte(script);
    uint64_t base =
        choice % 2 ? 0 : (sandbox.region_count - choice / 2U % 3) * (uint64_t)REGION_SPACING;
    return base + take_number(script);
}

static uint64_t map_region(uint32_t lane)
{
    AUTO_CLOSE int file = connect_to(CALL_REGION + lane);
    char text[GUEST_PAGE_SIZE];
    memset(text, take_byte(script), sizeof text);
    REQUIRE(file < 0 || (write(file, text, sizeof text) == sizeof text && ftruncate(file, 0) != 0));
    return ++sandbox.region_count * (uint64_t)REGION_SPACING;
}

static void write_label(struct call_label *label)
{
    const struct application_function *function = &TAKE_ONE_OF(script, application_functions);
    snprintf(label->name, sizeof label->name, "%s", function->name);
    snprintf(label->signature, sizeof label->signature, "%s", function->signature);
    uint8_t damage = take_byte(script);
    if (damage >= 0xf8)
        memset(label, damage % 2 ? 'x' : '\033', sizeof *label);
    else if (damage >= 0xe0)
        take_into(script, label->signature + damage % 4, damage % 16U);
}

static struct call_message take_message(uint32_t lane, const struct call_message *request)
{
    static const uint16_t kinds[] = {CALL_RETURN, CALL_RETURN,  CALL_INVOKE, CALL_INVOKE,
                                     CALL_FIND,   CALL_RESERVE, CALL_MAP,    UINT16_MAX};
    bool is_fair = take_byte(script) < 0xe0;
    if (is_fair && request->kind == CALL_MAP)
        return (struct call_message){CALL_RETURN, 1, .words = {map_region(lane)}};
    if (is_fair && (request->kind == CALL_DESCRIBE || request->kind == CALL_UNMAP))
        return (struct call_message){.kind = CALL_RETURN};
    struct call_message message = {.kind = TAKE_ONE_OF(script, kinds)};
    message.number = message.kind == CALL_RETURN && is_fair ? 0 : (uint32_t)take_number(script);
    message.count = 1 + take_byte(script) % 4;
    for (size_t index = 0; index < message.count; index++)
        message.words[index] = take_word();
    return message;
}

static void converse(uint32_t lane)
{
    struct call_mailbox *mailbox = mailbox_of(lane);
    if (!mailbox)
        return;
    while (!mailbox_sleep(mailbox, CALL_SANDBOX, NULL, &(struct timespec){.tv_nsec = 50000}))
        if (sandbox.is_killed || (sandbox.is_alone && lane == CALL_LANE_INWARD))
            return;
    struct call_message message = take_message(lane, &mailbox->message);
    if (message.kind == CALL_FIND || mailbox->message.kind == CALL_DESCRIBE)
        write_label(&mailbox->label);
    if (mailbox->message.kind != CALL_FINISH)
        mailbox_send(mailbox, CALL_SANDBOX, &message);
}

static void *play(void *unused)
{
    while (script->size > 0 && !sandbox.is_killed) {
        uint8_t choice = take_byte(script);
        if (choice < 0x90)
            converse(choice < 0x60 ? CALL_LANE_INWARD : CALL_LANE_OUTWARD);
        else if (choice < 0xf0)
            send_request();
        else if (choice < 0xf8)
            write_status();
        else if (choice < 0xfe)
            connect_in_vain();
        else
            send_malformed_request();
    }
    eventfd_write(sandbox.end_event, 1);
    return unused;
}

void hostile_sandbox_start(const int *descriptors, int end_event)
{
    sandbox.channel = dup(descriptors[SANDBOX_CHANNEL_DESCRIPTOR]);
    sandbox.end_event = end_event;
    sandbox.control = map_shared(descriptors[SANDBOX_CONTROL_DESCRIPTOR], sizeof *sandbox.control);
    REQUIRE(pthread_create(&sandbox.thread, NULL, play, NULL) == 0);
}

void hostile_sandbox_kill(void)
{
    sandbox.is_killed = true;
}

void run_with_hostile_sandbox(struct bytes *input)
{
    struct bytes plan = take_bytes(input, take_byte(input) % 16U);
    sandbox = (struct sandbox){.script = *input};
    pnacl_module *module = load_empty_module();
    pnacl_instance_options options = application_options(take_byte(&plan));
    pnacl_instance *instance = pnacl_instance_start(module, &options, NULL);
    REQUIRE(instance);
    application_run(instance, &plan);
    sandbox.is_alone = true;
    pthread_join(sandbox.thread, NULL);
    finish_instance(instance);
    pnacl_module_free(module);

    close(sandbox.channel);
    munmap(sandbox.control, sizeof *sandbox.control);
    for (size_t lane = 0; lane < CALL_LANE_COUNT; lane++)
        if (sandbox.mailboxes[lane])
            munmap(sandbox.mailboxes[lane], sizeof **sandbox.mailboxes);
    folders_check_and_reset();
}
