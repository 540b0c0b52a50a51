// The host's end of protocol/player.h: it stands between a module and the application's callbacks.
#pragma once

#include "protocol/services.h"
#include "runtime/instance/event_queue.h"
#include "runtime/sandbox_process.h"

struct player {
    pnacl_player options;
    uint32_t flags; // enum player_flag; zero if the application gave no player
    pnacl_instance *instance;
    struct sandbox_process *sandbox;
    pnacl_view first_view;
    uint64_t memory_limit;
    int script; // -1 if there is none, or once the sandbox has it

    bool has_thread;
    pthread_t thread;
    uint32_t sample_rate; // these two are the thread's
    uint64_t sample_position;

    pthread_mutex_t lock; // guards the rest
    int socket;           // -1 until the sandbox connects
    bool has_ended;
    struct event_queue queue;
    uint32_t events_under_way;
    void *pixels;
    size_t pixels_size;
    bool has_frame; // the application has yet to say that it is done with the pixels
};

void player_initialize(struct player *player, pnacl_instance *instance,
                       struct sandbox_process *sandbox);

// Checks and copies the options.
bool player_open(struct player *player, const pnacl_instance_options *options,
                 struct failure *failure);

// Serves the services of protocol/player.h. Returns 0 or an errno.
int player_act(struct player *player, const struct service_request *request, int *descriptor);

bool player_send_event(struct player *player, const pnacl_event *event, struct failure *failure);
void player_frame_done(struct player *player);

// Once the sandbox has gone: waits until all that it sent has been delivered.
void player_finish(struct player *player);
void player_free(struct player *player);
