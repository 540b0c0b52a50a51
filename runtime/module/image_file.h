// The file that pnacl-translate writes and the cache holds: a code image, with the input and the
// options that made it. The input's debug information, if it has any, follows all that.
#pragma once

#include "base/file.h"
#include "protocol/image.h"
#include "protocol/loader.h"

#define IMAGE_FILE_HEADER_SIZE 64U
#define IMAGE_FILE_LIMIT ((size_t)LOADER_INPUT_LIMIT + IMAGE_SIZE_LIMIT + 4096)

struct image_file {
    struct bytes input;
    uint32_t level; // 0 to 3
    struct bytes code;
    struct bytes tail; // only for encoding: see protocol/debug.h
};

enum image_file_state {
    IMAGE_FILE_USABLE,
    IMAGE_FILE_FOREIGN, // for another release or machine; only its input and its level are set
    IMAGE_FILE_INVALID,
};

bool image_file_has_magic(struct bytes bytes);

// Where the header says that the code ends, or 0.
uint64_t image_file_end(struct bytes start);

// The result points into the bytes. Gives the reason unless the file is usable.
enum image_file_state image_file_decode(struct bytes bytes, struct image_file *file,
                                        struct error *reason);

// The same, but it takes any bytes for the code. The cache keeps other things there too.
enum image_file_state image_file_unpack(struct bytes bytes, struct image_file *file,
                                        struct error *reason);

// Each section begins at a multiple of 16 bytes.
bool image_file_encode(const struct image_file *file, struct contents *encoded,
                       struct error *error);
