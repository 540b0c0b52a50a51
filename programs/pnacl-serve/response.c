#include "programs/pnacl-serve/response.h"

#include "base/memory.h"
#include "programs/pnacl-serve/headers.h"

#include <inttypes.h>
#include <string.h>

// Nothing is cached, since the next site on this port has other files by the same names.
#define COMMON_HEADERS                                                                             \
    "Cache-Control: no-store\r\n"                                                                  \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                \
    "X-Frame-Options: SAMEORIGIN\r\n"

// Each line of `more` ends with CRLF. Returns whether the body is to follow.
static bool send_headers(struct mg_connection *connection, int status, const char *type,
                         uint64_t size, const char *more)
{
    mg_printf(
        connection, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %" PRIu64 "\r\n%s%s\r\n",
        status, mg_get_response_code_text(connection, status), type, size, COMMON_HEADERS, more);
    return strcmp(mg_get_request_info(connection)->request_method, "HEAD") != 0;
}

int respond(struct mg_connection *connection, const char *type, struct bytes body)
{
    if (send_headers(connection, 200, type, body.size, ""))
        mg_write(connection, body.data, body.size);
    return 200;
}

// The request's body may be unread, so the connection is not used again.
int respond_with_error(struct mg_connection *connection, int status, const char *reason)
{
    mg_disable_connection_keep_alive(connection);
    if (send_headers(connection, status, "text/plain; charset=utf-8", strlen(reason) + 1,
                     "Connection: close\r\nX-Content-Type-Options: nosniff\r\n"))
        mg_printf(connection, "%s\n", reason);
    return status;
}

int respond_with_redirect(struct mg_connection *connection, const char *location)
{
    AUTO_FREE char *header = allocate_text("Location: %s\r\n", location);
    send_headers(connection, 302, "text/plain", 0, header);
    return 302;
}

static bool send_range(struct mg_connection *connection, int file, struct range range)
{
    char chunk[32 * KIB];
    while (range.size > 0) {
        size_t wanted = range.size < sizeof chunk ? (size_t)range.size : sizeof chunk;
        ssize_t count = pread(file, chunk, wanted, (off_t)range.start);
        if (count <= 0 || mg_write(connection, chunk, (size_t)count) != count)
            return false;
        range.start += (uint64_t)count;
        range.size -= (uint64_t)count;
    }
    return true;
}

// CivetWeb's own function for this takes a path, which it would look up again.
int respond_with_file(struct mg_connection *connection, const char *type, int file, uint64_t size)
{
    struct range range = range_of(mg_get_header(connection, "Range"), size);
    AUTO_FREE char *header = NULL;
    int status = 200;
    if (range.kind == RANGE_WHOLE) {
        header = allocate_text("Accept-Ranges: bytes\r\n");
    } else if (range.kind == RANGE_PART) {
        status = 206;
        header = allocate_text("Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64 "\r\n",
                               range.start, range.start + range.size - 1, size);
    } else {
        status = 416;
        header = allocate_text("Content-Range: bytes */%" PRIu64 "\r\n", size);
    }
    bool has_body = send_headers(connection, status, type, range.size, header);
    if (has_body && !send_range(connection, file, range))
        mg_disable_connection_keep_alive(connection);
    return status;
}
