// PPB_URLRequestInfo.
#include "irt/pepper/url_request.h"

#include "irt/pepper/files.h"

enum property {
    PROPERTY_URL,
    PROPERTY_METHOD,
    PROPERTY_HEADERS,
    PROPERTY_STREAM_TO_FILE,
    PROPERTY_FOLLOW_REDIRECTS,
    PROPERTY_RECORD_DOWNLOAD,
    PROPERTY_RECORD_UPLOAD,
    PROPERTY_REFERRER,
    PROPERTY_ALLOW_CROSS_ORIGIN,
    PROPERTY_ALLOW_CREDENTIALS,
    PROPERTY_TRANSFER_ENCODING,
    PROPERTY_PREFETCH_MOST,
    PROPERTY_PREFETCH_LEAST,
    PROPERTY_USER_AGENT,
};

static void destroy_request(void *object)
{
    struct url_request *request = object;
    value_release(request->url);
    value_release(request->method);
    value_release(request->headers);
}

const struct object_class url_request_class = {.size = sizeof(struct url_request),
                                               .destroy = destroy_request};

static PEPPER_FUNCTION(pp_resource, create, pp_instance instance)
{
    return resource_create(instance, &url_request_class);
}

static PEPPER_FUNCTION(bool, is_request, struct url_request *request)
{
    return request != NULL;
}

static bool suits(enum property property, enum var_type type)
{
    switch (property) {
    case PROPERTY_URL:
    case PROPERTY_METHOD:
    case PROPERTY_HEADERS: return type == VAR_STRING;
    case PROPERTY_REFERRER:
    case PROPERTY_TRANSFER_ENCODING:
    case PROPERTY_USER_AGENT: return type == VAR_STRING || type == VAR_UNDEFINED;
    case PROPERTY_STREAM_TO_FILE:
    case PROPERTY_FOLLOW_REDIRECTS:
    case PROPERTY_RECORD_DOWNLOAD:
    case PROPERTY_RECORD_UPLOAD:
    case PROPERTY_ALLOW_CROSS_ORIGIN:
    case PROPERTY_ALLOW_CREDENTIALS: return type == VAR_BOOL;
    case PROPERTY_PREFETCH_MOST:
    case PROPERTY_PREFETCH_LEAST: return type == VAR_INT32;
    default: return false;
    }
}

static PEPPER_FUNCTION(bool, set_property, struct url_request *request, enum property property,
                       struct value value)
{
    if (!request || value.is_invalid || !suits(property, value.type))
        return false;
    switch (property) {
    case PROPERTY_URL: value_replace(&request->url, value); break;
    case PROPERTY_METHOD: value_replace(&request->method, value); break;
    case PROPERTY_HEADERS: value_replace(&request->headers, value); break;
    case PROPERTY_STREAM_TO_FILE: request->stream_to_file = value.integer; break;
    case PROPERTY_RECORD_DOWNLOAD: request->record_download = value.integer; break;
    case PROPERTY_RECORD_UPLOAD: request->record_upload = value.integer; break;
    default: break;
    }
    return true;
}

// A size of -1 means up to the end of the file.
static PEPPER_FUNCTION(bool, append_file, struct url_request *request, struct file_ref *ref,
                       int64_t offset, int64_t size)
{
    return request && ref && (size == 0 || (offset >= 0 && size >= -1));
}

// The fourth is AppendDataToBody. No request with a body is served, so it only checks the request.
static irt_function *const request_info[] = {create, is_request, set_property, is_request,
                                             append_file};

const struct irt_interface pepper_url_request[] = {
    {"PPB_URLRequestInfo;1.0", request_info, COUNT_OF(request_info)},
    {0},
};
