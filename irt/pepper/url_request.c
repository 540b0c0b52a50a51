// PPB_URLRequestInfo.
#include "irt/pepper/url_request.h"

#include "irt/pepper/files.h"

#include <string.h>

enum {
    PROPERTY_URL = 0,
    PROPERTY_METHOD = 1,
    PROPERTY_STREAM_TO_FILE = 3,
    PROPERTY_RECORD_DOWNLOAD = 5,
    PROPERTY_RECORD_UPLOAD = 6,
};

// For each property: s a string, S a string or undefined, b a bool, i an int32.
static const char property_types[] = "sssbbbbSbbSiiS";

static void destroy_request(void *object)
{
    struct url_request *request = object;
    value_release(request->url);
    value_release(request->method);
}

const struct object_class url_request_class = {.size = sizeof(struct url_request),
                                               .destroy = destroy_request};

// (instance)
static union guest_slot create(const union guest_slot *arguments)
{
    HOLD_LOCK;
    return object_give(arguments[0].i32 == THE_INSTANCE ? object_new(&url_request_class) : NULL);
}

// (request)
static union guest_slot is_request(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &url_request_class);
}

static bool suits(uint32_t property, enum var_type type)
{
    switch (property < strlen(property_types) ? property_types[property] : 0) {
    case 's': return type == VAR_STRING;
    case 'S': return type == VAR_STRING || type == VAR_UNDEFINED;
    case 'b': return type == VAR_BOOL;
    case 'i': return type == VAR_INT32;
    default: return false;
    }
}

// (request, property, *value)
static union guest_slot set_property(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct url_request *request = object_find(arguments[0].i32, &url_request_class);
    struct value value;
    if (!request || !var_read(arguments[2].i32, &value) || !suits(arguments[1].i32, value.type))
        return slot_i32(false);
    switch (arguments[1].i32) {
    case PROPERTY_URL: value_replace(&request->url, value); break;
    case PROPERTY_METHOD: value_replace(&request->method, value); break;
    case PROPERTY_STREAM_TO_FILE: request->stream_to_file = value.integer; break;
    case PROPERTY_RECORD_DOWNLOAD: request->record_download = value.integer; break;
    case PROPERTY_RECORD_UPLOAD: request->record_upload = value.integer; break;
    default: break;
    }
    return slot_i32(true);
}

// (request, ref, i64 offset, i64 size or -1, double expected time)
static union guest_slot append_file(const union guest_slot *arguments)
{
    int64_t offset = (int64_t)arguments[2].i64, size = (int64_t)arguments[3].i64;
    return slot_i32(is_request(arguments).i32 && object_is(arguments[1].i32, &file_ref_class).i32 &&
                    (size == 0 || (offset >= 0 && size >= -1)));
}

// Nothing reads a request's body, so appending data, the fourth, only checks the request.
static irt_function *const request_info[] = {create, is_request, set_property, is_request,
                                             append_file};

const struct irt_interface pepper_url_request[] = {
    {"PPB_URLRequestInfo;1.0", request_info, COUNT_OF(request_info)},
    {0},
};
