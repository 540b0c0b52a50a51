#include "irt/pepper/gl/stream.h"

#include "irt/pepper/heap.h"
#include "protocol/channel.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/services.h"

#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

// A renderer has hung if it finishes no command in this many ticks, which is 20 seconds. Counting
// ticks, and not reading a clock, leaves out any time for which the whole run was suspended.
#define TICKS_UNTIL_HUNG 80
static const struct timespec tick = {.tv_nsec = 250000000};

static const char crashed[] = "the renderer crashed";
static const char hung[] = "the renderer hung";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct renderer_memory *memory; // mapped once, and used by each renderer in turn
static struct connection live;         // its number is 0 if there is none
static struct error loss;              // of the last one
static uint64_t charged;               // for the renderer's memory

static uint32_t batches_sent;
struct stream_room stream_room;

struct patience {
    uint32_t progress, ticks;
};

void gl_lock(void)
{
    pthread_mutex_lock(&lock);
}

void gl_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

uint32_t stream_connection(void)
{
    return live.number;
}

uint32_t *stream_picture(uint32_t number)
{
    assert(number < RENDERER_PICTURE_COUNT);
    return memory->pictures[number];
}

const char *stream_disconnect(const char *reason)
{
    if (live.number == 0)
        return loss.message;
    service_call((struct service_request){.operation = SERVICE_STOP_RENDERER}, NULL);
    live.number = 0;
    stream_room = (struct stream_room){0};
    refund_memory(charged);
    charged = 0;
    error_set(&loss, "%.*s", (int)sizeof memory->failure - 1,
              memory->failure[0] ? memory->failure : reason);
    return loss.message;
}

// Call it after each tick of a wait.
static bool has_hung(struct patience *patience)
{
    uint32_t progress = memory->progress;
    patience->ticks = progress == patience->progress ? patience->ticks + 1 : 0;
    patience->progress = progress;
    return patience->ticks >= TICKS_UNTIL_HUNG;
}

const char *stream_receive(int socket, const _Atomic uint32_t *awaited,
                           struct renderer_notice *notice)
{
    struct patience patience = {0};
    while (ppoll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, &tick, NULL) <= 0) {
        if (*awaited == 0)
            patience.ticks = 0;
        else if (has_hung(&patience))
            return hung;
    }
    return channel_receive(socket, notice, sizeof *notice, NULL) == sizeof *notice ? NULL : crashed;
}

// Charges the guest for what the renderer has, and tells the renderer how much it may have.
static void settle_memory(void)
{
    uint64_t used = memory->memory_used;
    if (memory->was_refused_memory)
        note_memory_limit_hit();
    if (used < charged) {
        refund_memory(charged - used);
    } else if (used > charged && !try_to_charge_memory(used - charged)) {
        note_memory_limit_hit();
        stream_disconnect("the renderer went over the memory limit");
        return;
    }
    charged = used;
    memory->memory_allowed = charged + memory_left();
}

static bool map_memory(struct error *error)
{
    AUTO_CLOSE int file = -1;
    errno = service_call((struct service_request){.operation = SERVICE_SHARE_RENDERER}, &file);
    void *mapping = errno ? MAP_FAILED
                          : mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot share memory with the renderer");
    memory = mapping;
    return true;
}

bool stream_connect(struct connection *connection, struct error *error)
{
    static uint32_t last_number;
    assert(live.number == 0);
    if (!memory && !map_memory(error))
        return false;
    memory->memory_used = 0;
    memory->failure[0] = 0;
    batches_sent = 0;
    for (size_t index = 0; index < RENDERER_BATCH_COUNT; index++)
        memory->batches[index].turn.holder = SIDE_SANDBOX;

    AUTO_CLOSE int socket = -1;
    errno = service_call((struct service_request){.operation = SERVICE_START_RENDERER}, &socket);
    if (errno == ENOENT)
        return FAIL(error, "the renderer is missing; install " RENDERER_PACKAGE);
    if (errno)
        return FAIL_ERRNO(error, "cannot start the renderer");
    live = (struct connection){++last_number, socket};
    struct renderer_notice notice;
    const _Atomic uint32_t awaited = 1;
    const char *failure = stream_receive(socket, &awaited, &notice);
    if (!failure) {
        *connection = (struct connection){live.number, take_descriptor(&socket)};
        return true;
    }
    if (failure == crashed) // as it seems to when the dynamic linker misses a library
        failure = "the renderer did not start; install " RENDERER_LIBRARIES;
    return FAIL(error, "%s", stream_disconnect(failure));
}

static bool has_exited(void)
{
    struct pollfd hang_up = {.fd = live.socket};
    return ppoll(&hang_up, 1, &(struct timespec){0}, NULL) > 0;
}

static struct renderer_batch *batch_numbered(uint32_t number)
{
    return &memory->batches[number % RENDERER_BATCH_COUNT];
}

// Waits until the renderer has handed the batch back. False if the renderer has been lost.
static bool await(struct renderer_batch *batch)
{
    struct patience patience = {0};
    if (live.number != 0 && !turn_spin(&batch->turn, SIDE_SANDBOX)) {
        while (live.number != 0 && !turn_sleep(&batch->turn, SIDE_SANDBOX, NULL, &tick)) {
            if (has_exited())
                stream_disconnect(crashed);
            else if (has_hung(&patience))
                stream_disconnect(hung);
        }
    }
    if (live.number != 0)
        settle_memory();
    return live.number != 0;
}

void stream_flush(void)
{
    if (!stream_room.start)
        return;
    struct renderer_batch *batch = batch_numbered(batches_sent++);
    batch->size = (uint32_t)(RENDERER_BATCH_SIZE - stream_room.size);
    stream_room = (struct stream_room){0};
    turn_pass(&batch->turn, SIDE_SANDBOX);
}

bool stream_drain(void)
{
    stream_flush();
    return await(batch_numbered(batches_sent - 1));
}

static bool begin_batch(void)
{
    stream_flush();
    struct renderer_batch *batch = batch_numbered(batches_sent);
    if (!await(batch))
        return false;
    stream_room = (struct stream_room){batch->bytes, RENDERER_BATCH_SIZE};
    return true;
}

void stream_write_across_batches(const void *data, size_t size)
{
    while (size > 0) {
        if (stream_room.size == 0 && !begin_batch())
            return;
        size_t part = size < stream_room.size ? size : stream_room.size;
        stream_room.start = mempcpy(stream_room.start, data, part);
        stream_room.size -= part;
        data = (const uint8_t *)data + part;
        size -= part;
    }
}

void stream_write_array(guest_address address, int64_t size)
{
    uint32_t sent = address != 0 && size > 0 && size <= GL_ARRAY_LIMIT ? (uint32_t)size : 0;
    stream_write(&sent, sizeof sent);
    stream_write(must_read(address, sent), sent);
}

void stream_write_string(guest_address address)
{
    stream_write_array(address, address ? (int64_t)must_measure(address, GL_RESULT_LIMIT) + 1 : 0);
}

union gl_word stream_result(void)
{
    return memory->reply.result;
}

void stream_copy_result(unsigned number, guest_address to)
{
    uint32_t size = __atomic_load_n(&memory->reply.sizes[number], __ATOMIC_RELAXED);
    if (to != 0 && size <= GL_RESULT_LIMIT)
        copy_to_guest(to, memory->reply.arrays[number], size);
}
