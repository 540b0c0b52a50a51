// The folder that is served, and the folder where its modules keep their files.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/stat.h>

struct site {
    char *folder;  // its real path
    char *file;    // the name of the file in it that the user gave, or null
    char *storage; // it holds PAGE_PERSISTENT_FOLDER and PAGE_TEMPORARY_FOLDER
    uint64_t hash; // of the real path, to tell one site from another
    char id[17];   // the hash as text
};

// The path names a folder, or a file in it.
bool site_open(struct site *site, const char *path, struct error *error);

// Whether the folder is the user's home, or is above it.
bool site_holds_home(const struct site *site);

// Makes the storage if need be. Null chooses the usual place.
bool site_open_storage(struct site *site, const char *storage_or_null, struct error *error);

// The bytes that the storage takes on its disk.
uint64_t site_storage_size(const struct site *site);

// Opens a file or a folder for reading, by the decoded path of its URL, which may differ in case or
// start with the site's own name. Returns -1 if there is none, if it is hidden, or if it lies
// outside the site once all links are followed.
int site_find_file(const struct site *site, const char *path, struct stat *status);
