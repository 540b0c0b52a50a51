// What a module wants to fetch.
#pragma once

#include "irt/pepper/var.h"

// The properties that matter to a fetch from a site's files. The others are only checked.
struct url_request {
    struct object object;
    struct value url, method, headers; // strings, or undefined
    bool stream_to_file, record_download, record_upload;
};
