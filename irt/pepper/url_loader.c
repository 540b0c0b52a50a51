// PPB_URLLoader and PPB_URLResponseInfo: a file server for the folder granted as the guest's "/".
#include "base/url.h"
#include "irt/pepper/files.h"
#include "irt/pepper/heap.h"
#include "irt/pepper/loop.h"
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

enum {
    RESPONSE_URL = 0,
    RESPONSE_STATUS_CODE = 3,
    RESPONSE_STATUS_LINE = 4,
    RESPONSE_HEADERS = 5,
};

struct response {
    struct object object;
    struct value url;
    int32_t status;
    int64_t length;
    struct file_ref *file; // a reference, if the body was streamed to a file
};

struct loader {
    struct object object;
    struct response *response; // a reference, once a request has been answered
    int body;                  // -1 for none
    int64_t position;
    bool closed, stream_to_file, record_download, record_upload;
};

static void destroy_response(void *object)
{
    struct response *response = object;
    value_release(response->url);
    object_release(response->file);
}

static void destroy_loader(void *object)
{
    struct loader *loader = object;
    object_release(loader->response);
    close_descriptor(&loader->body);
}

static const struct object_class response_class = {.size = sizeof(struct response),
                                                   .destroy = destroy_response};
static const struct object_class loader_class = {.size = sizeof(struct loader),
                                                 .destroy = destroy_loader};

// (instance)
static union guest_slot create(const union guest_slot *arguments)
{
    HOLD_LOCK;
    if (arguments[0].i32 != THE_INSTANCE)
        return slot_i32(0);
    struct loader *loader = object_new(&loader_class);
    loader->body = -1;
    return object_give(loader);
}

// (loader)
static union guest_slot is_loader(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &loader_class);
}

// Returns the HTTP status.
static int32_t serve(struct loader *loader, const char *url, const char *method)
{
    bool is_head = strcasecmp(method, "HEAD") == 0;
    if (!is_head && method[0] && strcasecmp(method, "GET") != 0) {
        notice("cannot fetch %.500s by %.20s: only GET and HEAD are served", url, method);
        return STATUS_METHOD_NOT_ALLOWED;
    }
    char path[BROKER_PATH_SIZE] = "/";
    struct broker_stat stat;
    int error = url_to_path(url, path + 1, sizeof path - 1)
                    ? open_path(path, O_RDONLY, &loader->body, &stat)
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

// (loader, request, *callback)
static int32_t open_url(void *resource, const union guest_slot *arguments)
{
    struct loader *loader = resource;
    const struct url_request *request = object_find(arguments[1].i32, &url_request_class);
    if (!request)
        return PP_BAD_ARGUMENT;
    if (loader->response || loader->closed)
        return PP_IN_PROGRESS;
    if (request->url.type != VAR_STRING)
        return PP_FAILED;
    const char *url = request->url.string->text;
    if (!url_is_relative(url)) {
        notice("cannot fetch %.500s: there is no network; only relative URLs are served, from the "
               "folder given by --ro-dir FOLDER:/",
               url);
        return PP_NO_ACCESS;
    }
    loader->stream_to_file = request->stream_to_file;
    loader->record_download = request->record_download;
    loader->record_upload = request->record_upload;
    loader->response = object_new(&response_class);
    loader->response->url = value_hold(request->url);
    loader->response->status =
        serve(loader, url, request->method.type == VAR_STRING ? request->method.string->text : "");
    return PP_OK;
}
ASYNCHRONOUS(open_url, loader_class, 2)

// (loader, *callback). No response is a redirect, and this is what Chrome said of that.
static int32_t follow_redirect(void *resource, const union guest_slot *arguments)
{
    (void)resource;
    (void)arguments;
    return PP_IN_PROGRESS;
}
ASYNCHRONOUS(follow_redirect, loader_class, 1)

// To (loader, *i64 done, *i64 total).
static union guest_slot give_progress(const union guest_slot *arguments, bool known, int64_t bytes)
{
    for (size_t index = 1; index <= 2; index++)
        copy_to_guest(arguments[index].i32, &bytes, sizeof bytes);
    return slot_i32(known);
}

static union guest_slot get_upload_progress(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct loader *loader = object_find(arguments[0].i32, &loader_class);
    return give_progress(arguments, loader && loader->record_upload, 0);
}

// All of a file has arrived as soon as it is open.
static union guest_slot get_download_progress(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct loader *loader = object_find(arguments[0].i32, &loader_class);
    bool known = loader && loader->record_download;
    return give_progress(arguments, known, known ? loader->response->length : 0);
}

// (loader)
static union guest_slot get_response(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct loader *loader = object_find(arguments[0].i32, &loader_class);
    return slot_i32(loader && loader->response ? object_share(loader->response) : 0);
}

// (loader, *buffer, size, *callback)
static int32_t read_body(void *resource, const union guest_slot *arguments)
{
    struct loader *loader = resource;
    int32_t size = (int32_t)arguments[2].i32;
    if (!loader->response || loader->response->file)
        return PP_FAILED;
    if (size <= 0 || !arguments[1].i32)
        return PP_BAD_ARGUMENT;
    if (loader->body < 0)
        return loader->closed ? PP_ABORTED : 0;
    int32_t count =
        read_at(loader->body, loader->position, must_write(arguments[1].i32, (uint32_t)size), size);
    if (count > 0)
        loader->position += count;
    else if (count == 0) // modules keep finished loaders, and descriptors are few
        close_descriptor(&loader->body);
    return count;
}
ASYNCHRONOUS(read_body, loader_class, 3)

// (loader, *callback). The file is the one that was fetched, so there is nothing to copy.
static int32_t finish_streaming(void *resource, const union guest_slot *arguments)
{
    (void)arguments;
    const struct loader *loader = resource;
    if (!loader->response || !loader->response->file)
        return PP_FAILED;
    return loader->closed ? PP_ABORTED : PP_OK;
}
ASYNCHRONOUS(finish_streaming, loader_class, 1)

// (loader)
static union guest_slot close_loader(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct loader *loader = object_find(arguments[0].i32, &loader_class);
    if (loader) {
        close_descriptor(&loader->body);
        loader->closed = true;
        loader->object.generation++;
    }
    return NO_RESULT;
}

// (response)
static union guest_slot is_response(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &response_class);
}

static struct value property_of(const struct response *response, uint32_t property)
{
    char headers[64];
    switch (property) {
    case RESPONSE_URL: return value_hold(response->url);
    case RESPONSE_STATUS_CODE: return (struct value){VAR_INT32, .integer = response->status};
    case RESPONSE_STATUS_LINE:
        return string_from(response->status == STATUS_OK          ? "OK"
                           : response->status == STATUS_NOT_FOUND ? "Not Found"
                                                                  : "Method Not Allowed");
    case RESPONSE_HEADERS:
        snprintf(headers, sizeof headers, "Content-Length: %" PRId64 "\n", response->length);
        return string_from(headers);
    default: return UNDEFINED_VALUE;
    }
}

// (*result, response, property)
static union guest_slot get_property(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct response *response = object_find(arguments[1].i32, &response_class);
    return var_return(arguments[0].i32,
                      response ? property_of(response, arguments[2].i32) : UNDEFINED_VALUE);
}

// (response)
static union guest_slot get_body_as_file(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct response *response = object_find(arguments[0].i32, &response_class);
    return slot_i32(response && response->file ? object_share(response->file) : 0);
}

static irt_function *const url_loader[] = {create,
                                           is_loader,
                                           open_url_call,
                                           follow_redirect_call,
                                           get_upload_progress,
                                           get_download_progress,
                                           get_response,
                                           read_body_call,
                                           finish_streaming_call,
                                           close_loader};
static irt_function *const response_info[] = {is_response, get_property, get_body_as_file};

const struct irt_interface pepper_url_loader[] = {
    {"PPB_URLLoader;1.0", url_loader, COUNT_OF(url_loader)},
    {"PPB_URLResponseInfo;1.0", response_info, COUNT_OF(response_info)},
    {0},
};
