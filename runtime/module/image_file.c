#include "runtime/module/image_file.h"

#include "runtime/module/code.h"

#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define FORMAT_VERSION 1U
#define SECTION_ALIGNMENT 16U

static const char magic[8] = {'\x89', 'P', 'N', 'I', 'M', 'G', '\r', '\n'};

struct section {
    uint64_t offset, size;
    uint64_t checksum; // XXH3, 64 bits
};

// Little-endian. Every release must find the input in every other's files, so all that comes
// before `code` is fixed for ever.
struct header {
    char magic[sizeof magic];
    uint32_t format_version;
    uint32_t level;
    struct section input;
    struct section code;
};

_Static_assert(sizeof(struct header) == IMAGE_FILE_HEADER_SIZE, "it has no padding");

bool image_file_has_magic(struct bytes bytes)
{
    return bytes.size >= sizeof magic && memcmp(bytes.data, magic, sizeof magic) == 0;
}

uint64_t image_file_end(struct bytes start)
{
    struct header header;
    if (start.size < sizeof header)
        return 0;
    memcpy(&header, start.data, sizeof header);
    bool is_last = header.format_version == FORMAT_VERSION && header.code.offset >= sizeof header &&
                   header.code.offset >= header.input.offset + header.input.size;
    return is_last ? header.code.offset + header.code.size : 0;
}

static bool find_section(struct bytes file, struct section section, const char *name,
                         struct bytes *bytes, struct error *reason)
{
    if (section.offset > file.size || section.size > file.size - section.offset)
        return FAIL(reason, "the image is cut short in its %s", name);
    *bytes = (struct bytes){file.data + section.offset, (size_t)section.size};
    if (XXH3_64bits(bytes->data, bytes->size) != section.checksum)
        return FAIL(reason, "the image is damaged: its %s fails the checksum", name);
    return true;
}

static bool decode_fixed_part(struct bytes bytes, struct header *header, struct image_file *file,
                              struct error *reason)
{
    if (!image_file_has_magic(bytes))
        return FAIL(reason, "is not an image from pnacl-translate");
    if (bytes.size < sizeof *header)
        return FAIL(reason, "the image is cut short in its header");
    memcpy(header, bytes.data, sizeof *header);
    *file = (struct image_file){.level = header->level};
    if (header->level > 3)
        return FAIL(reason, "the image is damaged: it has no valid optimisation level");
    return find_section(bytes, header->input, "pexe", &file->input, reason);
}

enum image_file_state image_file_unpack(struct bytes bytes, struct image_file *file,
                                        struct error *reason)
{
    struct header header;
    if (!decode_fixed_part(bytes, &header, file, reason))
        return IMAGE_FILE_INVALID;
    if (header.format_version != FORMAT_VERSION) {
        error_set(reason, "the image has format version %" PRIu32 ", and this runtime needs %u",
                  header.format_version, FORMAT_VERSION);
        return IMAGE_FILE_FOREIGN;
    }
    if (!find_section(bytes, header.code, "code", &file->code, reason))
        return IMAGE_FILE_INVALID;
    return IMAGE_FILE_USABLE;
}

enum image_file_state image_file_decode(struct bytes bytes, struct image_file *file,
                                        struct error *reason)
{
    enum image_file_state state = image_file_unpack(bytes, file, reason);
    if (state != IMAGE_FILE_USABLE)
        return state;
    if (!code_runs_here(file->code, reason))
        return IMAGE_FILE_FOREIGN;
    if (code_is_whole(file->code))
        return IMAGE_FILE_USABLE;
    error_set(reason, "the image is damaged: its code is incomplete");
    return IMAGE_FILE_INVALID;
}

static struct section append_section(struct contents *file, struct bytes bytes)
{
    file->size = (size_t)align_up(file->size, SECTION_ALIGNMENT);
    struct section section = {file->size, bytes.size, XXH3_64bits(bytes.data, bytes.size)};
    memcpy(file->data + file->size, bytes.data, bytes.size);
    file->size += bytes.size;
    return section;
}

bool image_file_encode(const struct image_file *file, struct contents *encoded, struct error *error)
{
    struct header header = {.format_version = FORMAT_VERSION, .level = file->level};
    memcpy(header.magic, magic, sizeof magic);
    encoded->data = calloc(sizeof header + file->input.size + file->code.size + file->tail.size +
                               SECTION_ALIGNMENT,
                           1);
    if (!encoded->data)
        return FAIL_ERRNO(error, "cannot hold the image");
    encoded->size = sizeof header;
    header.input = append_section(encoded, file->input);
    header.code = append_section(encoded, file->code);
    if (file->tail.size > 0)
        memcpy(encoded->data + encoded->size, file->tail.data, file->tail.size);
    encoded->size += file->tail.size;
    memcpy(encoded->data, &header, sizeof header);
    return true;
}
