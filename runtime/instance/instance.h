// One run of a module: a sandbox process, and the monitor thread that serves it.
#pragma once

#include "runtime/calls/calls.h"
#include "runtime/files/server.h"
#include "runtime/instance/outcome.h"
#include "runtime/instance/player.h"
#include "runtime/instance/renderer.h"
#include "runtime/instance/stream.h"
#include "runtime/module/module.h"

struct pnacl_instance {
    pnacl_module *module;
    struct sandbox_process sandbox;
    struct stream streams[3];
    double start_time, timeout, cpu_time;
    struct calls calls;
    struct player player;

    // The monitor's.
    struct file_server files;
    struct frames frames;
    struct renderer renderer;
    int channel, lifeline;
    struct sandbox_control *control;
    size_t control_size;

    bool has_monitor;
    pthread_t monitor;

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t changed;
    bool has_ended;
    int end_event; // made when the application first asks for it
    struct outcome outcome;
};

// Starts the sandbox process.
bool instance_launch(pnacl_instance *instance, const pnacl_instance_options *options,
                     struct failure *failure);

// Releases what instance_launch made.
void instance_disconnect(pnacl_instance *instance);

// The monitor thread: serves the sandbox, enforces the time limits and publishes the outcome.
void *instance_monitor(void *instance);
