// Reads the archives that GNU ar and llvm-ar write, thin ones too.
#pragma once

#include "base/common.h"
#include "base/memory.h"

struct archive_member {
    const char *name;
    size_t offset;      // of its header
    struct bytes bytes; // null in a thin archive, where the name is a path
};

struct archive_symbol {
    const char *name;
    size_t member;
};

// Points into the file's bytes.
struct archive {
    ARRAY(struct archive_member) members;
    ARRAY(struct archive_symbol) index; // empty if ar could not read the members
};

bool is_bitcode(struct bytes file);
bool is_archive(struct bytes file);
bool archive_parse(struct bytes file, struct archive *archive, struct error *error);

// Maps a file for the rest of the process's life.
bool map_file(const char *path, struct bytes *file, struct error *error);
