// A loader says all that it has to say before the host sends its request, and is gone.
#include "tests/fuzz/support/hostile.h"

#include "base/file.h"
#include "protocol/image.h"
#include "protocol/loader.h"
#include "runtime/module/module.h"
#include "tests/fuzz/support/folders.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/host.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define PRODUCT_SIZE 1024
#define MESSAGE_LIMIT 16

static struct bytes *script;

static uint32_t take_field(void)
{
    return (uint32_t)take_number(script);
}

static void write_product(int output)
{
    union {
        struct image_header header;
        uint32_t words[PRODUCT_SIZE / sizeof(uint32_t)];
    } product = {.words = {0}};
    product.header.size = sizeof product.header;
    product.header.function_count = take_field();
    product.header.names.offset = take_field();
    for (uint8_t count = take_byte(script) % 8; count > 0; count--) {
        uint32_t *word = &TAKE_ONE_OF(script, product.words);
        *word = take_field();
    }
    REQUIRE(write_all(output, &product, sizeof product - take_field() % sizeof product));
    if (take_byte(script) == UINT8_MAX)
        REQUIRE(ftruncate(output, IMAGE_SIZE_LIMIT + 1) == 0);
}

static struct jit_update take_update(void)
{
    struct jit_update update;
    memset(&update, 0, sizeof update);
    update.size = PRODUCT_SIZE + take_field();
    update.patch_count = take_field();
    for (uint32_t index = 0; index < update.patch_count && index < JIT_PATCH_LIMIT; index++) {
        update.patches[index].offset = take_field();
        update.patches[index].value = take_number(script);
    }
    update.routine = take_field();
    update.tier = take_field();
    update.loop_block = update.microseconds = take_field();
    return update;
}

static void send_message(int channel)
{
    static const uint32_t kinds[] = {LOADER_DONE,    LOADER_UPDATE, LOADER_UPDATE, LOADER_PROGRESS,
                                     LOADER_REFUSED, LOADER_FAILED, UINT32_MAX};
    struct loader_message messages[2] = {{.kind = TAKE_ONE_OF(script, kinds)}};
    if (messages->kind == LOADER_UPDATE) {
        messages->update = take_update();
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

// Sends a sandbox's requests, and then asks for code until the JIT has given up on its loaders.
static void pester_jit(int socket, struct bytes requests)
{
    while (requests.size > 0) {
        struct bytes request = take_bytes(&requests, take_byte(&requests) % 32U);
        send(socket, request.data, request.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    struct jit_request request = {.kind = JIT_COMPILE};
    struct pollfd event = {.fd = socket, .events = POLLIN};
    do
        send(socket, &request, sizeof request, MSG_NOSIGNAL | MSG_DONTWAIT);
    while (ppoll(&event, 1, &(struct timespec){.tv_nsec = 100000}, NULL) == 0);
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
    struct bytes requests = take_bytes(input, take_byte(input) % 64U);
    script = input;
    pnacl_error error;
    pnacl_module *module = pnacl_module_load("PEXE", 4, &options, &error);
    if (!module)
        check_error(&error);
    else if (module->jit)
        pester_jit(module->jit_requests, requests);
    pnacl_module_free(module);
}
