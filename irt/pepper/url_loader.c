// PPB_URLLoader and PPB_URLResponseInfo. A module that has a page has the page fetch for it, so
// that the browser resolves the URL. For any other, this is a file server for the folder granted as
// the guest's "/".
#include "irt/pepper/url_loader.h"

#include "base/url.h"
#include "irt/output.h"
#include "irt/paths.h"
#include "irt/pepper/completion.h"
#include "irt/pepper/files.h"
#include "irt/pepper/output.h"
#include "irt/pepper/url_request.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    STATUS_OK = 200,
    STATUS_NOT_FOUND = 404,
    STATUS_METHOD_NOT_ALLOWED = 405
};

enum response_property {
    RESPONSE_URL = 0,
    RESPONSE_STATUS_CODE = 3,
    RESPONSE_STATUS_LINE = 4,
    RESPONSE_HEADERS = 5,
};

struct url_response {
    struct object object;
    struct value url, status_line, headers; // strings
    int32_t status;
    int64_t length;
    struct file_ref *file; // a reference, if the body was streamed to a file
};

struct url_loader {
    struct object object;
    struct url_response *response; // a reference, once a request has been answered
    int body;                      // a descriptor, or -1
    struct buffer *fetched;        // a reference to the body instead, if the page fetched it
    struct completion *opening;    // while the page is fetching
    struct url_loader *next_fetching;
    int32_t fetch_number;
    int64_t position;
    bool closed, stream_to_file, record_download, record_upload;
};

// The loaders that wait for the page. Their completions keep them alive.
static struct url_loader *fetching;

static void drop_body(struct url_loader *loader)
{
    close_descriptor(&loader->body);
    object_release(loader->fetched);
    loader->fetched = NULL;
}

static void destroy_response(void *object)
{
    struct url_response *response = object;
    value_release(response->url);
    value_release(response->status_line);
    value_release(response->headers);
    object_release(response->file);
}

static void destroy_loader(void *object)
{
    struct url_loader *loader = object;
    object_release(loader->response);
    drop_body(loader);
}

const struct object_class url_response_class = {.size = sizeof(struct url_response),
                                                .destroy = destroy_response};
const struct object_class url_loader_class = {.size = sizeof(struct url_loader),
                                              .destroy = destroy_loader};

static PEPPER_FUNCTION(pp_resource, create, pp_instance instance)
{
    if (instance != THE_INSTANCE)
        return 0;
    struct url_loader *loader = object_new(&url_loader_class);
    loader->body = -1;
    return object_give(loader);
}

static PEPPER_FUNCTION(bool, is_loader, struct url_loader *loader)
{
    return loader != NULL;
}

// Returns the HTTP status.
static int32_t serve(struct url_loader *loader, const char *url, const char *method)
{
    bool is_head = strcasecmp(method, "HEAD") == 0;
    if (!is_head && method[0] && strcasecmp(method, "GET") != 0) {
        notice("cannot fetch %.500s by %.20s: only GET and HEAD are served", url, method);
        return STATUS_METHOD_NOT_ALLOWED;
    }
    char path[BROKER_PATH_SIZE] = "/";
    struct broker_stat stat;
    int error = url_to_path(url, path + 1, sizeof path - 1)
                    ? open_for_pepper(path, O_RDONLY, &loader->body, &stat)
                    : ENOENT;
    if (error) {
        notice(
            "cannot fetch %.500s: %s; URLs are served from the folder given by --ro-dir FOLDER:/",
            url, strerrordesc_np(error));
        return STATUS_NOT_FOUND;
    }
    loader->response->length = stat.size;
    if (is_head)
        close_descriptor(&loader->body);
    else if (loader->stream_to_file)
        loader->response->file = file_ref_new(FILE_SYSTEM_EXTERNAL, path);
    return STATUS_OK;
}

static const char *status_text(int32_t status)
{
    switch (status) {
    case STATUS_OK: return "OK";
    case STATUS_NOT_FOUND: return "Not Found";
    default: return "Method Not Allowed";
    }
}

static int32_t fetch_from_folder(struct url_loader *loader, const struct url_request *request)
{
    const char *url = request->url.string->text;
    if (!url_is_relative(url)) {
        notice("cannot fetch %.500s: there is no network; only relative URLs are served, from the "
               "folder given by --ro-dir FOLDER:/",
               url);
        return PP_NO_ACCESS;
    }
    struct url_response *response = loader->response = object_new(&url_response_class);
    response->url = value_hold(request->url);
    response->status =
        serve(loader, url, request->method.type == VAR_STRING ? request->method.string->text : "");
    response->status_line = string_from(status_text(response->status));
    char headers[64];
    snprintf(headers, sizeof headers, "Content-Length: %" PRId64 "\n", response->length);
    response->headers = string_from(headers);
    return PP_OK;
}

static int32_t fetch_through_page(struct url_loader *loader, const struct url_request *request,
                                  struct completion *completion)
{
    static uint32_t count;
    loader->fetch_number = (int32_t)count++;
    struct value number = {VAR_INT32, .integer = loader->fetch_number};
    struct packet packet = {
        PACKET_FETCH, {number, request->url, request->method, request->headers}, 4};
    struct error error;
    if (!packet_send(&packet, &error))
        return PP_FAILED;
    completion_defer(completion);
    loader->opening = completion;
    loader->next_fetching = fetching;
    fetching = loader;
    return PP_PENDING;
}

// The file lasts as long as the instance's private /tmp.
static int32_t save_fetched(struct url_loader *loader)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/download-%" PRIu32, (uint32_t)loader->fetch_number);
    AUTO_CLOSE int file = -1;
    int error = path_open(path, O_WRONLY | BROKER_OPEN_CREATE | BROKER_OPEN_TRUNCATE, &file);
    const struct buffer *body = loader->fetched;
    struct bytes bytes = {must_read(body->address, body->size), body->size};
    for (size_t at = 0, done = 0; !error && at < bytes.size; at += done)
        error = output_write(file, (struct bytes){bytes.data + at, bytes.size - at},
                             AT_FILE_POSITION, &done);
    if (!error)
        loader->response->file = file_ref_new(FILE_SYSTEM_EXTERNAL, path);
    drop_body(loader);
    return result_from_errno(error);
}

enum {
    FIELD_NUMBER,
    FIELD_STATUS, // or a pp_result, with no more fields
    FIELD_STATUS_LINE,
    FIELD_URL,
    FIELD_HEADERS,
    FIELD_BODY,
};

static int32_t accept_response(struct url_loader *loader, const struct value *fields)
{
    if (loader->closed)
        return PP_ABORTED;
    if (fields[FIELD_BODY].type != VAR_BUFFER)
        return fields[FIELD_STATUS].integer == PP_NO_ACCESS ? PP_NO_ACCESS : PP_FAILED;
    struct url_response *response = loader->response = object_new(&url_response_class);
    response->status = fields[FIELD_STATUS].integer;
    response->status_line = value_hold(fields[FIELD_STATUS_LINE]);
    response->url = value_hold(fields[FIELD_URL]);
    response->headers = value_hold(fields[FIELD_HEADERS]);
    loader->fetched = object_hold(fields[FIELD_BODY].buffer);
    response->length = loader->fetched->size;
    return loader->stream_to_file ? save_fetched(loader) : PP_OK;
}

bool url_loader_take_response(const struct packet *packet, struct error *error)
{
    const struct value *fields = packet->values;
    if (fields[FIELD_NUMBER].type != VAR_INT32 || fields[FIELD_STATUS].type != VAR_INT32)
        return FAIL(error, "a response lacks its number or its status");
    struct url_loader **link = &fetching;
    while (*link && (*link)->fetch_number != fields[FIELD_NUMBER].integer)
        link = &(*link)->next_fetching;
    struct url_loader *loader = *link;
    if (!loader)
        return FAIL(error, "a response answers no request");
    *link = loader->next_fetching;
    struct completion *completion = loader->opening;
    loader->opening = NULL;
    completion_finish(completion, accept_response(loader, fields));
    return true;
}

static PEPPER_OPERATION(open_url, struct url_loader *loader, struct url_request *request)
{
    if (!request)
        return PP_BAD_ARGUMENT;
    if (loader->response || loader->opening || loader->closed)
        return PP_IN_PROGRESS;
    if (request->url.type != VAR_STRING)
        return PP_FAILED;
    loader->stream_to_file = request->stream_to_file;
    loader->record_download = request->record_download;
    loader->record_upload = request->record_upload;
    return has_page() ? fetch_through_page(loader, request, completion)
                      : fetch_from_folder(loader, request);
}

// No response is a redirect. This is what Chrome answered when there was none to follow.
static PEPPER_OPERATION(follow_redirect, struct url_loader *loader)
{
    (void)loader;
    return PP_IN_PROGRESS;
}

// All of a file has arrived as soon as it is open, so the two numbers are always the same.
static void give_progress(guest_address done, guest_address total, int64_t bytes)
{
    copy_to_guest(done, &bytes, sizeof bytes);
    copy_to_guest(total, &bytes, sizeof bytes);
}

static PEPPER_FUNCTION(bool, get_upload_progress, struct url_loader *loader, guest_address done,
                       guest_address total)
{
    give_progress(done, total, 0);
    return loader && loader->response && loader->record_upload;
}

static PEPPER_FUNCTION(bool, get_download_progress, struct url_loader *loader, guest_address done,
                       guest_address total)
{
    bool is_known = loader && loader->response && loader->record_download;
    give_progress(done, total, is_known ? loader->response->length : 0);
    return is_known;
}

static PEPPER_FUNCTION(pp_resource, get_response, struct url_loader *loader)
{
    return loader ? object_share(loader->response) : 0;
}

static int32_t read_fetched(const struct url_loader *loader, void *target, int32_t most)
{
    int64_t left = loader->fetched->size - loader->position;
    uint32_t size = (uint32_t)(left < most ? left : most);
    memmove(target, must_read(loader->fetched->address + (uint32_t)loader->position, size), size);
    return (int32_t)size;
}

static PEPPER_OPERATION(read_body, struct url_loader *loader, guest_address buffer, int32_t size)
{
    if (!loader->response || loader->response->file)
        return PP_FAILED;
    if (size <= 0 || !buffer)
        return PP_BAD_ARGUMENT;
    if (loader->body < 0 && !loader->fetched)
        return loader->closed ? PP_ABORTED : 0;
    void *target = must_write(buffer, (uint32_t)size);
    int32_t count = loader->fetched ? read_fetched(loader, target, size)
                                    : read_at(loader->body, loader->position, target, size);
    if (count > 0)
        loader->position += count;
    else if (count == 0) // modules keep finished loaders, and descriptors are few
        drop_body(loader);
    return count;
}

// The file is whole as soon as the loader is open.
static PEPPER_OPERATION(finish_streaming, struct url_loader *loader)
{
    if (!loader->response || !loader->response->file)
        return PP_FAILED;
    return loader->closed ? PP_ABORTED : PP_OK;
}

static PEPPER_FUNCTION(void, close_loader, struct url_loader *loader)
{
    if (!loader)
        return;
    drop_body(loader);
    loader->closed = true;
    loader->object.generation++; // aborts the callbacks that have yet to run
}

static PEPPER_FUNCTION(bool, is_response, struct url_response *response)
{
    return response != NULL;
}

static PEPPER_FUNCTION(struct value, get_property, struct url_response *response,
                       enum response_property property)
{
    if (!response)
        return UNDEFINED_VALUE;
    switch (property) {
    case RESPONSE_URL: return value_hold(response->url);
    case RESPONSE_STATUS_CODE: return (struct value){VAR_INT32, .integer = response->status};
    case RESPONSE_STATUS_LINE: return value_hold(response->status_line);
    case RESPONSE_HEADERS: return value_hold(response->headers);
    default: return UNDEFINED_VALUE;
    }
}

static PEPPER_FUNCTION(pp_resource, get_body_as_file, struct url_response *response)
{
    return response ? object_share(response->file) : 0;
}

static irt_function *const url_loader[] = {
    create,          is_loader,           open_url,
    follow_redirect, get_upload_progress, get_download_progress,
    get_response,    read_body,           finish_streaming,
    close_loader};
static irt_function *const response_info[] = {is_response, get_property, get_body_as_file};

const struct irt_interface pepper_url_loader[] = {
    {"PPB_URLLoader;1.0", url_loader, COUNT_OF(url_loader)},
    {"PPB_URLResponseInfo;1.0", response_info, COUNT_OF(response_info)},
    {0},
};
