// Every user of a machine can reach its loopback address. This tells which of them has.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether the connection from this address and port to our port belongs to our own user, or to
// root. False too if the kernel cannot say.
bool peer_is_trusted(const char *address, uint16_t port, uint16_t our_port);
