#include "programs/pnacl-serve/server.h"

#include "base/memory.h"
#include "programs/pnacl-serve/assets.h"
#include "programs/pnacl-serve/files.h"
#include "programs/pnacl-serve/headers.h"
#include "programs/pnacl-serve/peer.h"
#include "programs/pnacl-serve/response.h"

#include <string.h>

// No file of a site has a URL under /.pnacl, as the name is hidden.
#define SOCKET_PATH "/.pnacl/instance"
#define REPLY_PATH "/.pnacl/reply"

#define THREADS_FOR_FILES 48
#define SCRIPT_TYPE "text/javascript; charset=utf-8"
#define OTHER_USER                                                                                 \
    "This server cannot tell that you are the user who started it. "                               \
    "To let in every user of its machine, start it with --any-user."

static const struct asset {
    const char *path, *type, *text;
} assets[] = {
    {"/.pnacl/plugin.js", SCRIPT_TYPE, page_script},
    {"/.pnacl/plain.js", SCRIPT_TYPE, plain_script},
    {"/.pnacl/stage", HTML_TYPE, stage_page},
};

static int serve_file_or_asset(struct mg_connection *connection, const struct site *site,
                               const char *path)
{
    for (const struct asset *asset = assets; asset < assets + COUNT_OF(assets); asset++)
        if (strcmp(path, asset->path) == 0)
            return respond(connection, asset->type,
                           (struct bytes){(const uint8_t *)asset->text, strlen(asset->text)});
    return serve_from_site(connection, site);
}

// Every request comes here first. It returns the status, or 0 to have CivetWeb open a WebSocket.
static int on_request(struct mg_connection *connection)
{
    const struct mg_request_info *request = mg_get_request_info(connection);
    struct sessions *sessions = request->user_data;
    const char *path = request->local_uri_raw, *method = request->request_method;
    if (!sessions->admits_any_user &&
        !peer_is_trusted(request->remote_addr, (uint16_t)request->remote_port,
                         (uint16_t)request->server_port))
        return respond_with_error(connection, 403, OTHER_USER);
    if (!path)
        return respond_with_error(connection, 400, "This server is not a proxy.");
    bool is_get = strcmp(method, "GET") == 0;
    bool is_socket = is_get && strcmp(path, SOCKET_PATH) == 0;
    bool is_wait = strcmp(method, "POST") == 0 && strcmp(path, REPLY_PATH) == 0;
    struct sender sender = {.host = mg_get_header(connection, "Host"),
                            .origin = mg_get_header(connection, "Origin"),
                            .site = mg_get_header(connection, "Sec-Fetch-Site"),
                            .is_worker = mg_get_header(connection, "Service-Worker") != NULL,
                            .has_effects = is_socket || is_wait};
    const char *refusal = refusal_of(&sender, (uint16_t)request->server_port);
    if (refusal)
        return respond_with_error(connection, 403, refusal);
    if (is_socket)
        return 0;
    if (is_wait)
        return sessions_await_reply(sessions, connection);
    if (!is_get && strcmp(method, "HEAD") != 0)
        return respond_with_error(connection, 405, "The site's files can only be read.");
    return serve_file_or_asset(connection, &sessions->terms.site, path);
}

// CivetWeb says why it cannot start only in its log. Later entries are of clients that went away.
static _Thread_local struct error *start_error;

static int on_log(const struct mg_connection *connection, const char *message)
{
    (void)connection;
    if (start_error && !start_error->message[0])
        error_set(start_error, "%s", message);
    return true;
}

uint16_t server_start(struct sessions *sessions, uint16_t port, struct error *error)
{
    AUTO_FREE char *address = allocate_text("127.0.0.1:%u", port);
    // An instance has its WebSocket, and may have a request that waits for its reply.
    AUTO_FREE char *threads = allocate_text("%u", THREADS_FOR_FILES + 2 * sessions->limit);
    // With no document_root, CivetWeb serves no file itself.
    // clang-format off
    const char *options[] = {
        "listening_ports", address,
        "num_threads", threads,
        "decode_url", "no",
        "tcp_nodelay", "1",
        "enable_keep_alive", "yes",
        "keep_alive_timeout_ms", "5000",
        "request_timeout_ms", "3600000", // a page that shows a dialog reads nothing meanwhile
        NULL};
    // clang-format on
    struct mg_callbacks callbacks = {.begin_request = on_request, .log_message = on_log};
    error->message[0] = 0;
    start_error = error;
    struct mg_context *context = mg_start(&callbacks, sessions, options);
    start_error = NULL;
    struct mg_server_port listening;
    if (!context || mg_get_server_ports(context, 1, &listening) != 1) {
        error_add_context(error, "cannot listen on port %u", port);
        return 0;
    }
    sessions_listen(sessions, context, SOCKET_PATH);
    return (uint16_t)listening.port;
}
