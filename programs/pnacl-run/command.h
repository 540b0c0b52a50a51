// pnacl-run's command line.
#pragma once

#include "base/memory.h"
#include "runtime/pnacl.h"

#define GO_ON (-1) // in place of an exit status

struct command {
    const char *path;       // of the pexe, its manifest or the image
    const char *function;   // to invoke, or null
    const char *guest_name; // its argv[0], or null for the path
    const char *gdb_image;  // to run in place of the file, or null
    const char *report_path;
    const char *tier_log_path;
    const char *audio_path, *events_path;
    bool has_window, has_virtual_time;
    pnacl_module_options module;
    pnacl_instance_options instance;
    ARRAY(pnacl_folder) folders;
    ARRAY(const char *) environment;
    ARRAY(const char *) attributes;
};

// Returns GO_ON, or the exit status once it has printed help or a complaint.
int parse_command(int count, char **words, struct command *command);
