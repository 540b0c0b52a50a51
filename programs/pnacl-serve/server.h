// The HTTP server. CivetWeb gives each connection a thread, on which a handler may block.
#pragma once

#include "programs/pnacl-serve/sessions.h"

// Starts to listen on the loopback address, on any free port for 0. Returns the port, or else 0.
uint16_t server_start(struct sessions *sessions, uint16_t port, struct error *error);
