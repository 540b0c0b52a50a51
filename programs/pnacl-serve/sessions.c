#include "programs/pnacl-serve/sessions.h"

#include "base/memory.h"
#include "programs/pnacl-serve/commands.h"
#include "programs/pnacl-serve/response.h"

#include <stdio.h>
#include <string.h>

#define PEXE_LIMIT (256 * (size_t)MIB)
#define PATIENCE 3 // seconds to wait for other sessions to end
#define IS_LAST_FRAGMENT 0x80
#define OPCODE_BITS 0x0f

struct session {
    struct sessions *sessions;
    struct session *next;
    char name[64];    // which the page chose at random
    unsigned waiters; // requests that are using the run
    struct run *run;  // it is set with the lock
    struct outbox outbox;
    // The rest is for the WebSocket's own thread.
    json_t *start;
    int opcode;               // of the message that is arriving
    struct contents gathered; // its fragments so far
    size_t capacity;
    uint64_t position; // in the stream of packets
};

static void read_parameter(const struct mg_connection *connection, const char *name, char *value,
                           size_t capacity)
{
    const char *query = mg_get_request_info(connection)->query_string;
    if (!query || mg_get_var(query, strlen(query), name, value, capacity) < 0)
        value[0] = 0;
}

// With the lock. False if there are still more after PATIENCE.
static bool wait_for_count(struct sessions *sessions, uint32_t most)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE;
    while (sessions->count > most)
        if (pthread_cond_timedwait(&sessions->changed, &sessions->lock, &deadline) != 0)
            return false;
    return true;
}

// It waits a little, since a page that is reloaded asks again before its old instances have gone.
static bool join(struct session *session)
{
    struct sessions *sessions = session->sessions;
    pthread_mutex_lock(&sessions->lock);
    bool has_room = wait_for_count(sessions, sessions->limit - 1);
    if (has_room) {
        session->next = sessions->first;
        sessions->first = session;
        sessions->count++;
    }
    pthread_mutex_unlock(&sessions->lock);
    return has_room;
}

// A page cannot see why a handshake failed, so the reason goes in the frame that closes the socket.
static void turn_away(struct mg_connection *connection, const char *reason)
{
    fprintf(stderr, "pnacl-serve: %s\n", reason);
    AUTO_FREE char *frame = allocate_text("\x0f\xa0%s", reason); // the code 4000 is ours to use
    mg_websocket_write(connection, MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE, frame, strlen(frame));
}

static void on_open(struct mg_connection *connection, void *context)
{
    struct sessions *sessions = context;
    char site[sizeof sessions->terms.site.id];
    read_parameter(connection, "site", site, sizeof site);
    if (strcmp(site, sessions->terms.site.id) != 0) {
        turn_away(connection, "the page is from a site that is no longer served here; reload it");
        return;
    }
    struct session *session = allocate(1, sizeof *session);
    session->sessions = sessions;
    read_parameter(connection, "name", session->name, sizeof session->name);
    if (!outbox_open(&session->outbox, connection)) {
        turn_away(connection, "the server cannot start a thread");
        free(session);
    } else if (!join(session)) {
        turn_away(connection,
                  "too many modules are running; close a tab, or raise --max-instances");
        outbox_free(&session->outbox);
        free(session);
    } else {
        mg_set_user_connection_data(connection, session);
        outbox_post_json(&session->outbox, json_pack("{ss}", "kind", "welcome"));
    }
}

static bool gather(struct session *session, struct bytes fragment, size_t limit)
{
    struct contents *gathered = &session->gathered;
    if (fragment.size > limit - gathered->size)
        return false;
    if (gathered->size + fragment.size >= session->capacity) {
        session->capacity = 2 * gathered->size + fragment.size + 1;
        gathered->data = reallocate(gathered->data, session->capacity, 1);
    }
    if (fragment.size > 0)
        memcpy(gathered->data + gathered->size, fragment.data, fragment.size);
    gathered->size += fragment.size;
    return true;
}

// The next two return false if the page has broken the protocol.

static bool take_text(struct session *session, struct bytes fragment, bool is_last)
{
    if (!gather(session, fragment, COMMAND_LIMIT))
        return false;
    if (!is_last)
        return true;
    json_auto_t *command = json_loadb((const char *)session->gathered.data, session->gathered.size,
                                      JSON_DECODE_INT_AS_REAL, NULL);
    session->gathered.size = 0;
    if (session->run)
        run_obey(session->run, command);
    else if (!session->start && command_is(command, "start"))
        session->start = json_incref(command);
    return command != NULL;
}

static bool take_binary(struct session *session, struct bytes fragment, bool is_last)
{
    if (session->run) {
        conversation_feed(&session->run->conversation, session->position, fragment);
        session->position += fragment.size;
        return true;
    }
    if (!session->start || !gather(session, fragment, PEXE_LIMIT))
        return false;
    if (!is_last)
        return true;
    struct sessions *sessions = session->sessions;
    pthread_mutex_lock(&sessions->lock);
    session->run = run_start(&sessions->terms, &session->outbox, session->start, session->gathered);
    pthread_mutex_unlock(&sessions->lock);
    session->gathered = (struct contents){0};
    session->capacity = 0;
    return session->run != NULL;
}

// Returns whether to keep the socket open.
static int on_frame(struct mg_connection *connection, int bits, char *data, size_t size,
                    void *context)
{
    (void)context;
    struct session *session = mg_get_user_connection_data(connection);
    int opcode = bits & OPCODE_BITS;
    if (opcode == MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE || !session)
        return false;
    if (opcode == MG_WEBSOCKET_OPCODE_PING)
        return mg_websocket_write(connection, MG_WEBSOCKET_OPCODE_PONG, data, size) > 0;
    if (opcode == MG_WEBSOCKET_OPCODE_PONG)
        return true;
    if (opcode != MG_WEBSOCKET_OPCODE_CONTINUATION) {
        session->opcode = opcode;
        session->gathered.size = 0;
    }
    struct bytes fragment = {(const uint8_t *)data, size};
    if (session->opcode == MG_WEBSOCKET_OPCODE_TEXT)
        return take_text(session, fragment, bits & IS_LAST_FRAGMENT);
    return take_binary(session, fragment, bits & IS_LAST_FRAGMENT);
}

static void leave(struct session *session)
{
    struct sessions *sessions = session->sessions;
    pthread_mutex_lock(&sessions->lock);
    struct session **link = &sessions->first;
    while (*link != session)
        link = &(*link)->next;
    *link = session->next;
    while (session->waiters > 0)
        pthread_cond_wait(&sessions->changed, &sessions->lock);
    pthread_mutex_unlock(&sessions->lock);
}

static void on_close(const struct mg_connection *connection, void *context)
{
    struct sessions *sessions = context;
    struct session *session = mg_get_user_connection_data(connection);
    if (!session)
        return;
    mg_set_user_connection_data(connection, NULL);
    outbox_close(&session->outbox);
    if (session->run)
        run_stop(session->run);
    leave(session);
    if (session->run)
        run_free(session->run);
    outbox_free(&session->outbox);
    json_decref(session->start);
    free(session->gathered.data);
    free(session);
    pthread_mutex_lock(&sessions->lock);
    sessions->count--;
    pthread_cond_broadcast(&sessions->changed);
    pthread_mutex_unlock(&sessions->lock);
}

void sessions_listen(struct sessions *sessions, struct mg_context *context, const char *path)
{
    mg_set_websocket_handler(context, path, NULL, on_open, on_frame, on_close, sessions);
}

// Null unless a session of that name has a run.
static struct session *hold(struct sessions *sessions, const char *name)
{
    pthread_mutex_lock(&sessions->lock);
    struct session *session = sessions->first;
    while (session && !(session->run && strcmp(session->name, name) == 0))
        session = session->next;
    if (session)
        session->waiters++;
    pthread_mutex_unlock(&sessions->lock);
    return session;
}

static void release(struct session *session)
{
    struct sessions *sessions = session->sessions;
    pthread_mutex_lock(&sessions->lock);
    session->waiters--;
    pthread_cond_broadcast(&sessions->changed);
    pthread_mutex_unlock(&sessions->lock);
}

// The body is the end of the stream of packets, from the position in the URL.
static struct parcel *feed_and_wait(struct conversation *conversation,
                                    struct mg_connection *connection)
{
    char text[32];
    read_parameter(connection, "position", text, sizeof text);
    uint64_t position = strtoull(text, NULL, 10);
    uint8_t chunk[32 * KIB];
    int count;
    while ((count = mg_read(connection, chunk, sizeof chunk)) > 0) {
        conversation_feed(conversation, position, (struct bytes){chunk, (size_t)count});
        position += (uint64_t)count;
    }
    return count < 0 ? NULL : conversation_take_reply(conversation);
}

int sessions_await_reply(struct sessions *sessions, struct mg_connection *connection)
{
    char name[sizeof sessions->first->name];
    read_parameter(connection, "name", name, sizeof name);
    struct session *session = hold(sessions, name);
    AUTO_FREE struct parcel *reply = NULL;
    if (session) {
        reply = feed_and_wait(&session->run->conversation, connection);
        release(session);
    }
    if (!reply)
        return respond_with_error(connection, 410, "The module has ended.");
    return respond(connection, "application/octet-stream",
                   (struct bytes){reply->data, reply->size});
}

void sessions_end(struct sessions *sessions)
{
    pthread_mutex_lock(&sessions->lock);
    for (struct session *session = sessions->first; session; session = session->next)
        if (session->run)
            run_stop(session->run);
    wait_for_count(sessions, 0);
    pthread_mutex_unlock(&sessions->lock);
}
