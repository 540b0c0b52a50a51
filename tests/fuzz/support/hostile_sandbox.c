// A thread plays the sandbox, while the application calls whatever it claims to export.
#include "tests/fuzz/support/hostile.h"

#include "protocol/broker.h"
#include "protocol/calls.h"
#include "protocol/channel.h"
#include "protocol/guest.h"
#include "protocol/sandbox.h"
#include "protocol/services.h"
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
    struct {
        int socket;
        struct broker_mailbox *mailbox;
    } brokers[2];
} sandbox;

static struct bytes *const script = &sandbox.script;

static void *map_shared(int file, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

// Gives the descriptor that comes back, or -1.
static int ask_host(struct service_request request)
{
    struct service_reply reply = {0};
    int descriptor = -1;
    REQUIRE(channel_send(sandbox.channel, &request, sizeof request, -1));
    REQUIRE(channel_receive(sandbox.channel, &reply, sizeof reply, &descriptor) > 0);
    REQUIRE(reply.error >= 0 && (reply.error == 0 || descriptor < 0));
    return descriptor;
}

// The names are a fixed few, so that even a broken broker could harm no real file.
static void take_path(char path[BROKER_PATH_SIZE])
{
    static const char *const names[] = {"/file", "/folder", "/new", "/kept",   "/link", "/out",
                                        "/fifo", "/..",     "/.",   "/secret", "/",     "new",
                                        "..",    "folder",  "/dev", "/null",   ""};
    static const char *const patterns[] = {"/..", "//.", "/xx", "xxx"};
    char *end = path;
    for (uint8_t count = 1 + take_byte(script) % 4; count > 0; count--)
        end = stpcpy(end, TAKE_ONE_OF(script, names));
    uint8_t filler = take_byte(script);
    if (filler >= 0xf8)
        for (; end < path + BROKER_PATH_SIZE - 1; end++)
            *end = patterns[filler % COUNT_OF(patterns)][(end - path) % 3];
}

static int receive_descriptor(int socket)
{
    int descriptor = -1;
    REQUIRE(channel_receive(socket, &(char){0}, 1, &descriptor) == 1 && descriptor >= 0);
    return descriptor;
}

static void write_broker_request(struct broker_mailbox *mailbox)
{
    struct broker_request *request = &mailbox->request;
    *request =
        (struct broker_request){.operation = take_byte(script) % (BROKER_OPERATION_COUNT + 1U)};
    request->options = take_byte(script);
    uint8_t handles = take_byte(script);
    request->handle = handles < 0xf0 ? handles % 4U : (uint32_t)take_number(script);
    request->second_handle = handles / 4U % 4;
    request->finished_handle = handles / 16U % 4;
    request->permissions = (uint32_t)take_number(script);
    if (request->operation == BROKER_OPEN)
        take_into(script, &request->open_flags, 1 + take_byte(script) % 3U);
    if (request->operation == BROKER_CHANGE_TIMES || request->operation == BROKER_SET_TERMINAL)
        take_into(script, &request->terminal, sizeof request->terminal);
    memset(mailbox->path, 0, sizeof mailbox->path);
    take_path(mailbox->path);
    if (request->operation >= BROKER_MAKE_SYMLINK && request->operation <= BROKER_RENAME)
        take_path(mailbox->second_path);
    if (handles == 0xff) // neither path ends
        memset(mailbox->path, 'x', sizeof mailbox->path + sizeof mailbox->second_path);
}

static void ask_broker(size_t index)
{
    if (!sandbox.brokers[index].mailbox) {
        int socket = ask_host((struct service_request){.operation = SERVICE_CONNECT_FILES});
        AUTO_CLOSE int memory = receive_descriptor(socket);
        sandbox.brokers[index].socket = socket;
        sandbox.brokers[index].mailbox = map_shared(memory, sizeof *sandbox.brokers->mailbox);
    }
    struct broker_mailbox *mailbox = sandbox.brokers[index].mailbox;
    write_broker_request(mailbox);
    uint32_t operation = mailbox->request.operation;
    turn_pass(&mailbox->turn, SIDE_SANDBOX);
    while (!turn_sleep(&mailbox->turn, SIDE_SANDBOX, NULL, NULL))
        continue;
    const struct broker_reply *reply = &mailbox->reply;
    REQUIRE(reply->error >= 0 && (reply->error == 0 || reply->descriptor_count == 0));
    REQUIRE(!strstr(mailbox->text, folders_root()));
    bool is_channel = operation == BROKER_MAKE_PIPE || operation == BROKER_MAKE_SOCKETS;
    for (uint32_t count = reply->descriptor_count; count > 0; count--) {
        AUTO_CLOSE int descriptor = receive_descriptor(sandbox.brokers[index].socket);
        REQUIRE(is_channel || !folders_is_leak(descriptor));
    }
}

static void send_request(void)
{
    static const uint32_t others[] = {SERVICE_OPEN_FRAME, SERVICE_KEEP_FRAME, UINT32_MAX};
    uint8_t choice = take_byte(script);
    if (choice < 0xe0) {
        ask_broker(choice % COUNT_OF(sandbox.brokers));
        return;
    }
    struct service_request request = {others[choice % COUNT_OF(others)]};
    request.frame_number = (uint32_t)take_number(script);
    AUTO_CLOSE int descriptor = ask_host(request);
    REQUIRE(descriptor < 0 || !folders_is_leak(descriptor));
}

static void send_malformed_request(void)
{
    struct service_request requests[2] = {0};
    size_t size = take_byte(script) % (sizeof requests + 1);
    if (size == sizeof *requests)
        size++;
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
    return ask_host((struct service_request){SERVICE_CONNECT_CALLS, .call_connection = connection});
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
    while (!turn_sleep(&mailbox->turn, SIDE_SANDBOX, NULL, &(struct timespec){.tv_nsec = 50000}))
        if (sandbox.is_killed || (sandbox.is_alone && lane == CALL_LANE_INWARD))
            return;
    struct call_message message = take_message(lane, &mailbox->message);
    if (message.kind == CALL_FIND || mailbox->message.kind == CALL_DESCRIBE)
        write_label(&mailbox->label);
    if (mailbox->message.kind != CALL_FINISH)
        mailbox_send(mailbox, SIDE_SANDBOX, &message);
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
    for (size_t index = 0; index < COUNT_OF(sandbox.brokers); index++) {
        if (sandbox.brokers[index].mailbox) {
            close(sandbox.brokers[index].socket);
            munmap(sandbox.brokers[index].mailbox, sizeof *sandbox.brokers->mailbox);
        }
    }
    for (size_t lane = 0; lane < CALL_LANE_COUNT; lane++)
        if (sandbox.mailboxes[lane])
            munmap(sandbox.mailboxes[lane], sizeof **sandbox.mailboxes);
    folders_check_and_reset();
}
