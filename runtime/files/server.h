// All that the host does about one guest's files: its tree, its terminals, and the threads that
// answer its requests. There is no thread until the guest makes a request.
#pragma once

#include "runtime/files/broker.h"
#include "runtime/meter.h"

struct file_connection {
    struct file_server *server;
    int socket;
    struct broker_mailbox *mailbox;
    pthread_t thread;
};

struct file_server {
    bool is_open;
    struct tree tree;
    struct terminals terminals;
    struct meter *meter; // counts the threads' processor time
    bool measures_disk;
    struct broker *broker; // made with the first connection
    struct file_connection connections[BROKER_CONNECTION_LIMIT];
    uint32_t connection_count;
};

// These are for one thread at a time.

// The server starts as zeros. Whether or not this succeeds, file_server_close must follow.
bool file_server_open(struct file_server *server, const pnacl_instance_options *options,
                      struct meter *meter, struct failure *failure);

// Starts a connection, and gives the sandbox's end of it. Returns 0 or an errno.
int file_server_connect(struct file_server *server, int *descriptor);

// Once the sandbox has ended: restores the terminals, closes all that the guest had open, and
// removes its private folder.
void file_server_stop(struct file_server *server);

void file_server_close(struct file_server *server);
