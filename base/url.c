#include "base/url.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool url_is_relative(const char *url)
{
    return strncmp(url, "//", 2) != 0 && url[strcspn(url, ":/?#")] != ':';
}

bool url_to_path(const char *url, char *path, size_t capacity)
{
    const char *end = url + strcspn(url, "?#");
    if ((size_t)(end - url) >= capacity)
        return false;
    for (const char *at = url; at < end; at++) {
        char byte = *at;
        if (byte == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            byte = (char)strtoul((char[]){at[1], at[2], 0}, NULL, 16);
            at += 2;
        }
        if (!byte)
            return false;
        *path++ = byte;
    }
    *path = 0;
    return true;
}
