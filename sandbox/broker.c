#include "sandbox/broker.h"

#include "protocol/channel.h"
#include "sandbox/processor.h"
#include "sandbox/services.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

static struct connection {
    _Alignas(64) pthread_mutex_t lock; // held from a request until its reply
    int socket;
    struct broker_mailbox *mailbox;
} connections[BROKER_CONNECTION_LIMIT];

static _Atomic uint32_t connection_count;
static _Atomic uint32_t finished_handle; // or 0

static int receive_descriptor(int socket)
{
    char byte;
    int descriptor = -1;
    channel_receive(socket, &byte, sizeof byte, &descriptor);
    return descriptor;
}

static int open_connection(struct connection *connection)
{
    AUTO_CLOSE int socket = -1;
    int error = service_call((struct service_request){.operation = SERVICE_CONNECT_FILES}, &socket);
    if (error)
        return error;
    AUTO_CLOSE int memory = receive_descriptor(socket);
    if (memory < 0)
        return EMFILE;
    void *mailbox =
        mmap(NULL, sizeof *connection->mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (mailbox == MAP_FAILED)
        return errno;
    connection->socket = take_descriptor(&socket);
    connection->mailbox = mailbox;
    return 0;
}

// Gives a connection that is locked: a free one, or a new one, or else one that it has waited for.
static int take_connection(struct connection **taken)
{
    static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic uint32_t next_to_wait_for;
    for (*taken = connections; *taken < connections + connection_count; ++*taken)
        if (pthread_mutex_trylock(&(*taken)->lock) == 0)
            return 0;

    pthread_mutex_lock(&adding);
    uint32_t count = connection_count;
    int error = count < BROKER_CONNECTION_LIMIT ? open_connection(&connections[count]) : EAGAIN;
    if (!error) {
        *taken = &connections[count];
        pthread_mutex_init(&(*taken)->lock, NULL);
        connection_count = count + 1;
    }
    pthread_mutex_unlock(&adding);
    if (error && count == 0)
        return error;
    if (error)
        *taken = &connections[next_to_wait_for++ % count];
    pthread_mutex_lock(&(*taken)->lock);
    return 0;
}

// Returns false if the kernel had no room for a descriptor.
static bool exchange(struct connection *connection, struct broker_call *call)
{
    struct broker_mailbox *mailbox = connection->mailbox;
    call->request.finished_handle = finished_handle ? atomic_exchange(&finished_handle, 0) : 0;
    mailbox->request = call->request;
    broker_copy_text(mailbox->path, call->path ? call->path : "");
    if (call->second_path) // or else its cache line stays with the host
        broker_copy_text(mailbox->second_path, call->second_path);
    turn_pass(&mailbox->turn, SIDE_SANDBOX);
    if (!turn_spin(&mailbox->turn, SIDE_SANDBOX))
        while (!turn_sleep(&mailbox->turn, SIDE_SANDBOX, NULL, NULL))
            continue;
    call->reply = mailbox->reply;
    if (call->text)
        broker_copy_text(call->text, mailbox->text);

    bool has_all = true;
    assert(call->reply.descriptor_count <= COUNT_OF(call->descriptors));
    for (uint32_t index = 0; index < call->reply.descriptor_count; index++) {
        call->descriptors[index] = receive_descriptor(connection->socket);
        has_all &= call->descriptors[index] >= 0;
    }
    return has_all;
}

static int ask_host(struct broker_call *call, bool *has_all_descriptors)
{
    struct connection *connection;
    int error = take_connection(&connection);
    if (error)
        return error;
    *has_all_descriptors = exchange(connection, call);
    pthread_mutex_unlock(&connection->lock);
    return call->reply.error;
}

int broker_call(struct broker_call *call)
{
    call->descriptors[0] = call->descriptors[1] = -1;
    bool has_all_descriptors = true;
    int error = ask_host(call, &has_all_descriptors);
    if (!error && has_all_descriptors)
        return 0;
    close_descriptor(&call->descriptors[0]);
    close_descriptor(&call->descriptors[1]);
    if (error)
        return error;
    broker_release(call->reply.handle);
    return EMFILE;
}

void broker_release(uint32_t handle)
{
    struct broker_call call = {.request = {.operation = BROKER_RELEASE, .handle = handle}};
    if (handle != BROKER_NO_HANDLE)
        ask_host(&call, &(bool){true});
}

void broker_release_later(uint32_t handle)
{
    uint32_t earlier = handle == BROKER_NO_HANDLE ? 0 : atomic_exchange(&finished_handle, handle);
    if (earlier != 0)
        broker_release(earlier);
}

int stat_descriptor_for(const struct broker_owner *owner, int descriptor, struct broker_stat *stat)
{
    struct stat status;
    if (syscall(SYSCALL_FSTAT, descriptor, &status) != 0)
        return errno;
    *stat = broker_stat_from(&status, owner);
    return 0;
}

int stat_descriptor(int descriptor, struct broker_stat *stat)
{
    return stat_descriptor_for(NULL, descriptor, stat);
}
