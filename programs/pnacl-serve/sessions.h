// The WebSockets. Each is for one element of one page, and has at most one run.
//
// The page first sends a "start" command, and the pexe as one binary message. After that, its
// binary messages are packets for the module, and its text messages are commands (commands.h).
#pragma once

#include "programs/pnacl-serve/run.h"

struct sessions {
    struct terms terms;
    uint32_t limit;
    bool admits_any_user;
    pthread_mutex_t lock; // for what follows, and for the links and the waiters of each session
    pthread_cond_t changed;
    struct session *first;
    uint32_t count; // it includes those that have left the list, until they are freed
};

void sessions_listen(struct sessions *sessions, struct mg_context *context, const char *path);

// Answers the POST by which a page waits for the reply to a blocking message. Returns the status.
int sessions_await_reply(struct sessions *sessions, struct mg_connection *connection);

// Ends every instance, and gives them a moment to leave their code in the cache.
void sessions_end(struct sessions *sessions);
