// The host's player against a sandbox that lies about frames, samples and requests. The application
// touches every byte that it is given, and checks what pnacl.h promises.
#include "protocol/player.h"
#include "protocol/pepper.h"
#include "runtime/instance/player.h"
#include "tests/fuzz/support/fuzz.h"

#include <math.h>
#include <string.h>
#include <sys/socket.h>

static struct player player;

static struct {
    _Atomic bool has_frame;
    bool is_slow; // it keeps a frame until the input says otherwise
    pnacl_frame frame;
    uint32_t rate;
    uint64_t position;
} application;

REPLACES(process_kill, spare_the_fuzzer);
void spare_the_fuzzer(const struct process *process)
{
    (void)process;
}

static void touch(const void *bytes, size_t size)
{
    const volatile uint8_t *start = bytes;
    (void)start[0];
    (void)start[size - 1];
}

static void finish_frame(void)
{
    if (!application.has_frame)
        return;
    touch(application.frame.pixels, (size_t)application.frame.width * application.frame.height * 4);
    application.has_frame = false;
    player_frame_done(&player);
}

static void take_frame(void *context, pnacl_instance *instance, const pnacl_frame *frame)
{
    (void)context, (void)instance;
    REQUIRE(!application.has_frame && frame->width > 0 && frame->height > 0);
    REQUIRE(frame->width <= PEPPER_MAX_SIDE && frame->height <= PEPPER_MAX_SIDE);
    REQUIRE(isfinite(frame->left + frame->top + frame->shown_width + frame->shown_height));
    application.frame = *frame;
    application.has_frame = true;
    if (!application.is_slow)
        finish_frame();
}

static void take_samples(void *context, pnacl_instance *instance, const pnacl_samples *samples)
{
    (void)context, (void)instance;
    REQUIRE(samples->pair_count > 0 && samples->pair_count <= 4096);
    REQUIRE(samples->rate == 44100 || samples->rate == 48000);
    REQUIRE(application.rate == 0 || application.rate == samples->rate);
    REQUIRE(samples->position >= application.position);
    touch(samples->pairs, samples->pair_count * 4);
    application.rate = samples->rate;
    application.position = samples->position + samples->pair_count;
    REQUIRE(application.position > samples->position);
}

static void take_request(void *context, pnacl_instance *instance, const pnacl_request *request)
{
    (void)context, (void)instance;
    REQUIRE(request->kind >= PNACL_REQUEST_INPUT && request->kind <= PNACL_REQUEST_FULLSCREEN);
    if (request->kind != PNACL_REQUEST_CURSOR)
        return;
    if (request->cursor.name) {
        REQUIRE(is_printable(request->cursor.name) && !request->cursor.pixels);
        return;
    }
    REQUIRE(request->cursor.width <= 32 && request->cursor.hot_x < request->cursor.width);
    REQUIRE(request->cursor.height <= 32 && request->cursor.hot_y < request->cursor.height);
    touch(request->cursor.pixels, (size_t)request->cursor.width * request->cursor.height * 4);
}

static uint32_t take_word(struct bytes *input)
{
    return (uint32_t)take_number(input);
}

static float take_real(struct bytes *input)
{
    static const float reals[] = {0, 1, 2.5F, 640, -1, 1e9F, 1e30F, NAN, -INFINITY};
    return TAKE_ONE_OF(input, reals);
}

static void send_message(int socket, struct bytes *input)
{
    static const uint32_t rates[] = {44100, 44100, 48000, 0, 1};
    static struct player_message messages[2]; // the second makes room for one that is too long
    struct player_message *message = messages;
    message->kind = take_byte(input) % (PLAYER_REQUEST + 2U);
    if (message->kind == PLAYER_FRAME) {
        message->frame = (struct player_frame){take_word(input), take_word(input), take_word(input),
                                               take_word(input), take_real(input), take_real(input),
                                               take_real(input), take_real(input)};
    } else if (message->kind == PLAYER_SAMPLES) {
        message->samples.position = take_number(input);
        message->samples.rate = TAKE_ONE_OF(input, rates);
        message->samples.pair_count = take_word(input);
    } else {
        message->request =
            (struct player_request){take_word(input), (int32_t)take_word(input), take_word(input),
                                    take_word(input), take_word(input),          take_word(input)};
    }
    uint64_t size = take_byte(input) < 0xf0 ? player_message_size(message) : take_number(input);
    send(socket, messages, size < sizeof messages ? size : sizeof messages,
         MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void ask_for_service(struct bytes *input)
{
    static const uint32_t operations[] = {SERVICE_FRAME_MEMORY, SERVICE_FRAME_MEMORY,
                                          SERVICE_CONNECT_PLAYER, SERVICE_OPEN_SCRIPT};
    struct service_request request = {TAKE_ONE_OF(input, operations)};
    request.memory_size = take_word(input);
    AUTO_CLOSE int descriptor = -1;
    int error = player_act(&player, &request, &descriptor);
    REQUIRE((error == 0) == (descriptor >= 0));
    REQUIRE(descriptor < 0 || ftruncate(descriptor, 0) != 0);
}

static void send_event(struct bytes *input)
{
    pnacl_event event = {.kind = take_byte(input) % (PNACL_EVENT_MESSAGE + 2U), .reserved = {0}};
    take_into(input, event.reserved, take_byte(input) % 32U);
    for (uint8_t count = take_byte(input); count > 0; count--)
        player_send_event(&player, &event, &(struct failure){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    uint8_t choices = take_byte(&input);
    application = (__typeof__(application)){.is_slow = choices & 8};
    pnacl_player callbacks = {.size = sizeof callbacks,
                              .frame = choices & 1 ? NULL : take_frame,
                              .samples = choices & 2 ? NULL : take_samples,
                              .request = choices & 4 ? NULL : take_request};
    struct sandbox_process sandbox = {.host_work.lock = PTHREAD_MUTEX_INITIALIZER};
    AUTO_CLOSE int socket = -1;
    player_initialize(&player, NULL, &sandbox);
    REQUIRE(player_open(&player, &(pnacl_instance_options){.player = &callbacks, .memory = GIB},
                        &(struct failure){0}));
    REQUIRE(player_act(&player, &(struct service_request){SERVICE_CONNECT_PLAYER}, &socket) == 0);
    while (input.size > 0) {
        uint8_t choice = take_byte(&input);
        if (choice < 0xa0)
            send_message(socket, &input);
        else if (choice < 0xd0)
            ask_for_service(&input);
        else if (choice < 0xe8)
            send_event(&input);
        else if (application.is_slow)
            finish_frame();
    }
    player_finish(&player);
    finish_frame();
    player_free(&player);
    return 0;
}
