// A loader says all that it has to say before the host sends its request, and is gone.
#include "tests/fuzz/support/hostile.h"

#include "base/file.h"
#include "image/fixup.h"
#include "protocol/loader.h"
#include "runtime/module/module.h"
#include "tests/fuzz/support/folders.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/host.h"

#include <string.h>
#include <sys/socket.h>

#define UNIT_SIZE 256U
#define UNIT_COUNT 3U
#define MESSAGE_LIMIT 16

static struct bytes *script;

static uint32_t take_field(void)
{
    return (uint32_t)take_number(script);
}

// The fuzzer would seldom find a sound image or unit by itself, so it is given them to damage.
static void damage(void *bytes, size_t size)
{
    for (uint8_t count = take_byte(script) % 4; count > 0; count--) {
        size_t index = take_field() % (size / sizeof(uint32_t));
        ((uint32_t *)bytes)[index] = take_field();
    }
}

static void write_unit(int output)
{
    union {
        struct {
            struct image_unit header;
            struct image_symbol symbol;
            struct image_fixup fixup;
        };
        uint8_t bytes[UNIT_SIZE];
    } unit = {.bytes = {0}};
    unit.header = (struct image_unit){
        .size = sizeof unit,
        .symbols = {offsetof(__typeof__(unit), symbol), sizeof unit.symbol},
        .fixups = {offsetof(__typeof__(unit), fixup), sizeof unit.fixup},
    };
    unit.header.tier = IMAGE_BASELINE + take_byte(script) % 3U;
    unit.header.loop_block = take_byte(script) % 2U;
    unit.symbol = (struct image_symbol){take_byte(script) % 8U, true, {UNIT_SIZE / 2, 16}};
    unit.fixup.place = UNIT_SIZE / 2;
    unit.fixup.encoding = take_byte(script) % FIXUP_ENCODING_COUNT;
    damage(&unit, offsetof(__typeof__(unit), fixup) + sizeof unit.fixup);
    REQUIRE(write_all(output, &unit, sizeof unit));
}

static void write_product(int output)
{
    struct empty_image image = empty_image(EMPTY_IMAGE_FUNCTIONS);
    damage(&image, 512);
    REQUIRE(write_all(output, &image, sizeof image));
    for (unsigned count = 0; count < UNIT_COUNT; count++)
        write_unit(output);
    uint8_t choice = take_byte(script);
    if (choice >= 0xf0)
        REQUIRE(ftruncate(output, choice == UINT8_MAX ? IMAGE_SIZE_LIMIT + 1
                                                      : take_field() % sizeof image) == 0);
}

static struct jit_delivery take_delivery(void)
{
    struct jit_delivery delivery = {.offset = (uint32_t)sizeof(struct empty_image) +
                                              take_byte(script) % UNIT_COUNT * UNIT_SIZE,
                                    .size = UNIT_SIZE};
    damage(&delivery, sizeof delivery);
    return delivery;
}

static void send_message(int channel)
{
    static const uint32_t kinds[] = {LOADER_DONE,     LOADER_DELIVERY, LOADER_DELIVERY,
                                     LOADER_PROGRESS, LOADER_REFUSED,  LOADER_FAILED,
                                     UINT32_MAX};
    struct loader_message messages[2] = {{.kind = TAKE_ONE_OF(script, kinds)}};
    if (messages->kind == LOADER_DELIVERY) {
        messages->delivery = take_delivery();
    } else if (messages->kind == LOADER_PROGRESS) {
        messages->done = take_field();
        messages->total = take_field();
    } else if (messages->kind != LOADER_DONE) {
        memset(messages->text, take_byte(script), sizeof messages->text);
        take_into(script, messages->text, take_byte(script) % 16);
    }
    size_t size = take_byte(script) < 0xf0 ? sizeof *messages : take_field() % sizeof messages;
    REQUIRE(send(channel, messages, size, 0) >= 0);
}

static void complain(int stream)
{
    char text[8 * KIB];
    memset(text, take_byte(script), sizeof text);
    take_into(script, text, take_byte(script) % 16);
    REQUIRE(write_all(stream, text, take_field() % sizeof text));
}

void hostile_loader_start(const int *descriptors)
{
    int channel = descriptors[LOADER_CHANNEL_DESCRIPTOR];
    write_product(descriptors[LOADER_OUTPUT_DESCRIPTOR]);
    for (uint8_t count = take_byte(script) % MESSAGE_LIMIT; count > 0; count--)
        send_message(channel);
    complain(descriptors[STDERR_FILENO]);
}

static void check_progress(void *context, double fraction_done)
{
    (void)context;
    REQUIRE(fraction_done >= 0 && fraction_done <= 1);
}

static void check_event(void *context, const pnacl_tier_event *event)
{
    (void)context;
    REQUIRE(is_printable(event->function));
    REQUIRE(event->tier >= PNACL_TIER_BASELINE && event->tier <= PNACL_TIER_OPTIMISED);
}

static void check_log(void *context, const char *text)
{
    (void)context;
    size_t length = strcspn(text, "\n");
    char *line = strndup(text, length);
    REQUIRE(is_printable(line) && strlen(text) <= length + 1);
    free(line);
}

static void send_request(int socket, struct bytes *requests)
{
    struct jit_request request = {.kind = take_byte(requests) % 3U};
    request.routine = (uint32_t)take_number(requests);
    struct jit_sample sample = {request.routine, take_byte(requests) % 2U, .age = 6};
    for (size_t index = 0; index < COUNT_OF(request.samples); index++)
        request.samples[index] = sample;
    size_t size = take_byte(requests) < 0xf0 ? sizeof request : take_byte(requests);
    send(socket, &request, size, MSG_NOSIGNAL | MSG_DONTWAIT);
}

// The JIT reads all of these before it stops.
static void pester_jit(int socket, struct bytes requests)
{
    while (requests.size > 0)
        send_request(socket, &requests);
}

void load_with_hostile_loader(struct bytes *input)
{
    pnacl_module_options options = {
        .size = sizeof options,
        .mode = take_byte(input) % 4 ? PNACL_MODE_JIT : PNACL_MODE_AOT,
        .no_cache = true,
        .helper_folder = folders_root(),
        .progress = check_progress,
        .tier_reached = check_event,
        .log = check_log,
    };
    struct bytes requests = take_bytes(input, take_byte(input) % 128U);
    script = input;
    pnacl_error error;
    pnacl_module *module = pnacl_module_load("PEXE", 4, &options, &error);
    if (!module)
        check_error(&error);
    else if (module->jit)
        pester_jit(module->jit_requests, requests);
    pnacl_module_free(module);
}
