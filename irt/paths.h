// The guest's working folder, and the requests that name an open file to the host by its path.
// Calls return 0 or an errno.
#pragma once

#include "irt/descriptors.h"
#include "protocol/broker.h"

// Reads a path from guest memory and makes it absolute.
int read_guest_path(uint32_t address, char path[BROKER_PATH_SIZE]);

// Gives the path that the file was opened by, or ENOENT if that no longer leads to it.
int path_of_file(const struct open_file *file, char path[BROKER_PATH_SIZE]);

void get_working_folder(char path[BROKER_PATH_SIZE]);

// The request holds the path.
int change_working_folder(struct broker_request *request);

// For a request whose reply is only an errno.
int ask_broker(const struct broker_request *request);
