#include "programs/pnacl-serve/headers.h"

#include "base/common.h"

#include <stdio.h>
#include <string.h>

// Another site can make its own name stand for the loopback address, but cannot send ours as Host.
static bool is_our_host(const char *host, uint16_t port)
{
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t index = 0; host && index < COUNT_OF(names); index++) {
        char ours[32];
        snprintf(ours, sizeof ours, "%s:%u", names[index], port);
        if (strcasecmp(host, ours) == 0 || (port == 80 && strcasecmp(host, names[index]) == 0))
            return true;
    }
    return false;
}

static bool is_origin_of(const char *origin, const char *host)
{
    static const char scheme[] = "http://";
    return origin && strncmp(origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(origin + strlen(scheme), host) == 0;
}

const char *refusal_of(const struct sender *sender, uint16_t port)
{
    if (!is_our_host(sender->host, port))
        return "This server answers only to the address that it printed.";
    if ((sender->origin || sender->has_effects) && !is_origin_of(sender->origin, sender->host))
        return "This server answers only its own pages.";
    // A link counts too, since opening a page starts its modules.
    const char *site = sender->site;
    if (site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0)
        return "Another site sent you here. To open the page, enter its address yourself.";
    if (sender->is_worker)
        return "A service worker would outlive this site, and control the next one on this port.";
    return NULL;
}

// Moves past the digits. False if there are none.
static bool take_number(const char **text, uint64_t *number)
{
    size_t length = strspn(*text, "0123456789");
    if (length > 0)
        *number = strtoull(*text, NULL, 10);
    *text += length;
    return length > 0;
}

// The forms are "bytes=FIRST-LAST", "bytes=FIRST-" and "bytes=-COUNT".
struct range range_of(const char *header, uint64_t file_size)
{
    static const char unit[] = "bytes=";
    struct range whole = {RANGE_WHOLE, 0, file_size};
    if (!header || strncmp(header, unit, strlen(unit)) != 0)
        return whole;
    const char *text = header + strlen(unit);
    uint64_t first = 0, last = UINT64_MAX;
    bool has_first = take_number(&text, &first);
    if (*text++ != '-')
        return whole;
    bool has_last = take_number(&text, &last);
    if (*text || (!has_first && !has_last) || first > last)
        return whole;
    if (!has_first) {
        first = last < file_size ? file_size - last : 0;
        last = UINT64_MAX;
    }
    if (first >= file_size)
        return (struct range){.kind = RANGE_OUTSIDE};
    uint64_t end = last < file_size ? last + 1 : file_size;
    return (struct range){RANGE_PART, first, end - first};
}
