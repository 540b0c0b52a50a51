// The answers to a module's requests, when a page fetches for it.
#pragma once

#include "irt/pepper/packets.h"

// Fails unless this PACKET_RESPONSE is well formed, and a loader is waiting for it.
bool url_loader_take_response(const struct packet *packet, struct error *error);
