// An archive is a magic line and then members, each after a header of text fields. Two members are
// special: "/" is the index of symbols, and "//" holds the names that do not fit in a header. A
// thin archive stores only those two, and names the other members by path.
#include "driver/archive.h"

#include <ar.h>
#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define THIN_MAGIC "!<thin>\n"

static bool starts_with(struct bytes file, const char *magic)
{
    return file.size >= SARMAG && memcmp(file.data, magic, SARMAG) == 0;
}

bool is_bitcode(struct bytes file)
{
    return file.size >= 4 && memcmp(file.data, "BC\xc0\xde", 4) == 0;
}

bool is_archive(struct bytes file)
{
    return starts_with(file, ARMAG) || starts_with(file, THIN_MAGIC);
}

static size_t read_decimal(const char *field, size_t width)
{
    AUTO_FREE char *text = allocate_text("%.*s", (int)width, field);
    return strtoul(text, NULL, 10);
}

// A name ends with a slash. One that is long stands in a table, and ends with a newline too.
static const char *read_name(const struct ar_hdr *header, struct bytes long_names)
{
    const char *name = header->ar_name;
    const char *end = memchr(name, '/', sizeof header->ar_name);
    if (end == name) {
        size_t start = read_decimal(name + 1, sizeof header->ar_name - 1);
        if (start >= long_names.size)
            return NULL;
        name = (const char *)long_names.data + start;
        end = memmem(name, long_names.size - start, "/\n", 2);
    }
    return end ? allocate_text("%.*s", (int)(end - name), name) : NULL;
}

static size_t read_word(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return be32toh(word);
}

static int compare_offsets(const void *offset, const void *member)
{
    size_t left = *(const size_t *)offset, right = ((const struct archive_member *)member)->offset;
    return (left > right) - (left < right);
}

// The index is a count, that many offsets of members, and that many names.
static bool parse_index(struct bytes index, struct archive *archive)
{
    size_t count = index.size >= 4 ? read_word(index.data) : 0;
    if (count && (count >= index.size / 4 || !archive->members.count))
        return false;
    for (size_t i = 0, at = 4 + 4 * count; i < count; i++) {
        const uint8_t *end = memchr(index.data + at, 0, index.size - at);
        size_t offset = read_word(index.data + 4 + 4 * i);
        struct archive_member *member =
            bsearch(&offset, archive->members.items, archive->members.count, sizeof *member,
                    compare_offsets);
        if (!end || !member)
            return false;
        ARRAY_PUSH(archive->index,
                   (struct archive_symbol){(const char *)index.data + at,
                                           (size_t)(member - archive->members.items)});
        at = (size_t)(end + 1 - index.data);
    }
    return true;
}

bool archive_parse(struct bytes file, struct archive *archive, struct error *error)
{
    *archive = (struct archive){0};
    struct bytes index = {0}, long_names = {0};
    for (size_t at = SARMAG; at < file.size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(file.data + at);
        if (file.size - at < sizeof *header || memcmp(header->ar_fmag, ARFMAG, 2) != 0)
            return FAIL(error, "the archive is damaged at byte %zu", at);
        bool is_index = memcmp(header->ar_name, "/ ", 2) == 0;
        bool is_names = memcmp(header->ar_name, "// ", 3) == 0;
        struct bytes bytes = {0};
        if (is_index || is_names || !starts_with(file, THIN_MAGIC))
            bytes = (struct bytes){(const uint8_t *)(header + 1),
                                   read_decimal(header->ar_size, sizeof header->ar_size)};
        if (bytes.size > file.size - at - sizeof *header)
            return FAIL(error, "the archive is cut short");
        if (is_index) {
            index = bytes;
        } else if (is_names) {
            long_names = bytes;
        } else {
            const char *name = read_name(header, long_names);
            if (!name)
                return FAIL(error, "the member at byte %zu has no name in GNU ar's form", at);
            ARRAY_PUSH(archive->members, (struct archive_member){name, at, bytes});
        }
        at += sizeof *header + bytes.size + bytes.size % 2;
    }
    return parse_index(index, archive) || FAIL(error, "the archive's index is damaged");
}

bool map_file(const char *path, struct bytes *file, struct error *error)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return FAIL_ERRNO(error, "%s", path);
    if (!S_ISREG(status.st_mode) || !status.st_size)
        return FAIL(error, "%s: is %s", path, status.st_size ? "not a regular file" : "empty");
    file->size = (size_t)status.st_size;
    file->data = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return file->data != MAP_FAILED || FAIL_ERRNO(error, "%s", path);
}
