// The sandbox's end of protocol/player.h.
#pragma once

#include "irt/pepper/image.h"
#include "protocol/player.h"

// Whether the host's player has any of these properties, which are of enum player_flag.
bool player_has(uint32_t flags);

void player_connect(void);

// Waits for the next event. It needs no lock.
void player_receive(pnacl_event *event);

void player_send(const struct player_message *message);

// Copies the pixels to where the host can see them. The last frame must be done with.
void player_send_frame(const struct canvas *canvas, struct player_frame frame);

// Returns false, having done nothing, if the player takes no requests.
bool player_request(pnacl_request_kind kind, int32_t value);
