#include "runtime/files/server.h"

#include "base/common.h"
#include "protocol/channel.h"
#include "runtime/memory_file.h"
#include "runtime/process.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

bool file_server_open(struct file_server *server, const pnacl_instance_options *options,
                      struct meter *meter, struct failure *failure)
{
    server->is_open = true;
    server->meter = meter;
    server->measures_disk = options->max_write != 0;
    terminals_open(&server->terminals, options);
    return tree_open(&server->tree, options, failure);
}

// A descriptor that cannot be sent makes the request fail. The socket never blocks.
static void send_descriptors(void *context, struct broker_call *call)
{
    struct file_connection *connection = context;
    struct broker_reply *reply = &call->reply;
    for (uint32_t sent = 0; sent < reply->descriptor_count; sent++) {
        if (!channel_send(connection->socket, "", 1, call->descriptors[sent])) {
            handles_remove(&connection->server->broker->handles, reply->handle);
            *reply = (struct broker_reply){.error = ENFILE, .descriptor_count = sent};
        }
    }
}

static void announce(void *connection, const struct broker_call *call)
{
    struct broker_mailbox *mailbox = ((struct file_connection *)connection)->mailbox;
    mailbox->reply = call->reply;
    memcpy(mailbox->text, call->text, strlen(call->text) + 1);
    turn_pass(&mailbox->turn, SIDE_HOST);
}

// Returns false once the server is stopping.
static bool await_request(struct file_connection *connection)
{
    const _Atomic bool *is_closing = &connection->server->tree.is_closing;
    struct turn *turn = &connection->mailbox->turn;
    bool has_turn = turn_spin(turn, SIDE_HOST);
    while (!has_turn && !*is_closing)
        has_turn = turn_sleep(turn, SIDE_HOST, is_closing, NULL);
    return !*is_closing;
}

static void *serve_connection(void *argument)
{
    struct file_connection *connection = argument;
    const struct broker_mailbox *mailbox = connection->mailbox;
    char path[BROKER_PATH_SIZE], second_path[BROKER_PATH_SIZE], text[BROKER_PATH_SIZE];
    const struct delivery delivery = {send_descriptors, announce, connection};
    struct metered_thread entry;
    meter_join(connection->server->meter, &entry);
    while (await_request(connection)) {
        // The read is volatile so that the compiler cannot repeat it after a field was checked.
        struct broker_call call = {
            .request = *(const volatile struct broker_request *)&mailbox->request,
            .path = path,
            .second_path = second_path,
            .text = text,
        };
        broker_copy_text(path, mailbox->path);
        broker_copy_text(second_path, mailbox->second_path);
        broker_serve(connection->server->broker, &call, &delivery);
    }
    meter_leave(connection->server->meter, &entry);
    return NULL;
}

static void disconnect(struct file_connection *connection)
{
    close_descriptor(&connection->socket);
    if (connection->mailbox)
        munmap(connection->mailbox, sizeof *connection->mailbox);
    *connection = (struct file_connection){0};
}

// Descriptors that wait in a socket count against a limit that all of the user's processes share.
// The smallest buffer keeps a sandbox that never takes them from holding more than a few.
static bool start_connection(struct file_connection *connection)
{
    int smallest = 1;
    if (setsockopt(connection->socket, SOL_SOCKET, SO_SNDBUF, &smallest, sizeof smallest) != 0)
        return false;
    AUTO_CLOSE int memory = -1;
    connection->mailbox = memory_file_share("pnacl-files", sizeof *connection->mailbox, &memory);
    if (!connection->mailbox || !channel_send(connection->socket, "", 1, memory))
        return false;
    connection->mailbox->turn.holder = SIDE_SANDBOX;
    return thread_start(&connection->thread, serve_connection, connection, &(struct error){0});
}

int file_server_connect(struct file_server *server, int *descriptor)
{
    if (server->connection_count == BROKER_CONNECTION_LIMIT)
        return EAGAIN;
    if (!server->broker)
        server->broker = broker_create(&server->tree, &server->terminals, server->measures_disk);
    if (!server->broker)
        return ENOMEM;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return errno;
    AUTO_CLOSE int far_end = ends[1];
    struct file_connection *connection = &server->connections[server->connection_count];
    *connection = (struct file_connection){.server = server, .socket = ends[0]};
    if (!start_connection(connection)) {
        int error = errno;
        disconnect(connection);
        return error;
    }
    server->connection_count++;
    *descriptor = take_descriptor(&far_end);
    return 0;
}

void file_server_stop(struct file_server *server)
{
    terminals_restore(&server->terminals);
    server->tree.is_closing = true;
    for (; server->connection_count > 0; server->connection_count--) {
        struct file_connection *connection = &server->connections[server->connection_count - 1];
        turn_interrupt(&connection->mailbox->turn, SIDE_HOST);
        pthread_join(connection->thread, NULL);
        disconnect(connection);
    }
    broker_free(server->broker);
    server->broker = NULL;
    tree_close(&server->tree);
    // The terminals now belong to the application again, so nothing may restore them later.
    server->terminals.changed_count = 0;
}

void file_server_close(struct file_server *server)
{
    if (!server->is_open)
        return;
    file_server_stop(server);
    terminals_close(&server->terminals);
    server->is_open = false;
}
