// What a request's headers say. Each text is a header's value, or null if it is absent.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sender {
    const char *host, *origin;
    const char *site; // Sec-Fetch-Site
    bool is_worker;   // it asks for a service worker's script
    bool has_effects; // it is a WebSocket or a POST, which a browser always sends with an Origin
};

// Why the request must be refused, or null if it is the user's own or one of our pages'.
const char *refusal_of(const struct sender *sender, uint16_t port);

enum range_kind {
    RANGE_WHOLE, // there is no range, or it is one that a server may ignore
    RANGE_PART,
    RANGE_OUTSIDE,
};

struct range {
    enum range_kind kind;
    uint64_t start, size;
};

struct range range_of(const char *header, uint64_t file_size);
