// Makes requests of a broker in the test's own process.
#pragma once

#include "base/common.h"
#include "runtime/files/broker.h"

static struct tree tree;
static struct terminals terminals;
static struct broker *broker;
static struct broker_reply reply;
static char reply_text[BROKER_PATH_SIZE];

static inline bool start_broker(const pnacl_folder *grants, size_t count)
{
    pnacl_instance_options options = {.folders = grants, .folder_count = count};
    terminals_open(&terminals, &options);
    if (!tree_open(&tree, &options, &(struct failure){0}))
        return false;
    broker = broker_create(&tree, &terminals, false);
    return broker != NULL;
}

static inline void stop_broker(void)
{
    broker_free(broker);
    tree_close(&tree);
}

static inline void send_nothing(void *context, struct broker_call *call)
{
    (void)context, (void)call;
}

static inline void keep_reply(void *context, const struct broker_call *call)
{
    (void)context;
    reply = call->reply;
}

static inline int ask_broker(struct broker_request request, const char *path, const char *second)
{
    struct broker_call call = {request, path ? path : "", second ? second : "", .text = reply_text};
    broker_serve(broker, &call, &(struct delivery){send_nothing, keep_reply, NULL});
    return reply.error;
}

// The same, for a request whose handle is not wanted afterwards.
static inline int ask_and_release(struct broker_request request, const char *path,
                                  const char *second)
{
    int error = ask_broker(request, path, second);
    handles_remove(&broker->handles, reply.handle);
    return error;
}
