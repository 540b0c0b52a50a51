// Values as the packets of protocol/page.h.
#pragma once

#include "base/error.h"
#include "irt/pepper/var.h"
#include "protocol/page.h"

#define PACKET_VALUE_LIMIT 6

struct packet {
    enum packet_kind kind;
    struct value values[PACKET_VALUE_LIMIT];
    size_t count;
};

// Whether the module talks to a page in packets, and not to its user in lines.
bool has_page(void);

// Writes it to standard output, or nothing if it is too long or too deep, as a cycle is.
bool packet_send(const struct packet *packet, struct error *error);

// The bytes are those after the size. Call packet_release, also after a failure.
bool packet_read(struct bytes bytes, struct packet *packet, struct error *error);
void packet_release(struct packet *packet);
