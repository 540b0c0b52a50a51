#include "base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>

static bool fail_too_large(size_t limit, struct error *error)
{
    return FAIL(error, "is larger than the limit of %zu MiB", limit >> 20);
}

void expect_to_fill(void *buffer, size_t size)
{
    enum {
        WORTH_A_CALL = 64 << 10
    };
    if (size < WORTH_A_CALL)
        return;
    size_t into_page = (uintptr_t)buffer % (size_t)getpagesize();
    madvise((char *)buffer - into_page, into_page + size, MADV_POPULATE_WRITE);
}

static bool read_to_end(int descriptor, size_t expected, size_t limit, struct contents *contents,
                        struct error *error)
{
    size_t capacity = 0;
    for (;;) {
        if (contents->size == capacity) {
            capacity = capacity ? 2 * capacity : expected + 4096;
            uint8_t *larger = realloc(contents->data, capacity);
            if (!larger)
                return FAIL_ERRNO(error, "cannot read");
            contents->data = larger;
            if (contents->size == 0)
                expect_to_fill(larger, expected);
        }
        ssize_t count = TEMP_FAILURE_RETRY(
            read(descriptor, contents->data + contents->size, capacity - contents->size));
        if (count < 0)
            return FAIL_ERRNO(error, "cannot read");
        if (count == 0) {
            contents->data[contents->size] = 0;
            return true;
        }
        contents->size += (size_t)count;
        if (contents->size > limit)
            return fail_too_large(limit, error);
    }
}

bool read_all(int descriptor, size_t limit, struct contents *contents, struct error *error)
{
    *contents = (struct contents){0};
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return FAIL_ERRNO(error, "cannot read");
    if (S_ISDIR(status.st_mode))
        return FAIL(error, "is a folder, not a file");
    if ((uint64_t)status.st_size > limit)
        return fail_too_large(limit, error);
    if (read_to_end(descriptor, (size_t)status.st_size, limit, contents, error))
        return true;
    free(contents->data);
    *contents = (struct contents){0};
    return false;
}

bool read_file(const char *path, size_t limit, struct contents *contents, struct error *error)
{
    *contents = (struct contents){0};
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return FAIL_ERRNO(error, "cannot open");
    return read_all(descriptor, limit, contents, error);
}

bool write_all(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(descriptor, (const uint8_t *)data + done, size - done));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool write_and_close(int descriptor, struct bytes bytes)
{
    AUTO_CLOSE int file = descriptor;
    return file >= 0 && write_all(file, bytes.data, bytes.size) &&
           close(take_descriptor(&file)) == 0;
}

bool replace_file(const char *path, struct bytes bytes, mode_t mode)
{
    uint32_t suffix;
    char temporary[PATH_MAX + 16];
    if (getrandom(&suffix, sizeof suffix, 0) != sizeof suffix)
        return false;
    snprintf(temporary, sizeof temporary, "%s.%08" PRIx32 ".tmp", path, suffix);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    if (write_and_close(descriptor, bytes) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool write_file(const char *path, struct bytes bytes, mode_t mode, struct error *error)
{
    struct stat status;
    bool written;
    if (strcmp(path, "-") == 0)
        written = write_all(STDOUT_FILENO, bytes.data, bytes.size);
    else if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) // a device, a pipe or a link
        written =
            write_and_close(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode), bytes);
    else
        written = replace_file(path, bytes, mode);
    return written || FAIL_ERRNO(error, "cannot write");
}

void make_folders(const char *path, size_t length, mode_t mode)
{
    char folder[PATH_MAX];
    for (size_t end = 1; end <= length && end < sizeof folder; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(folder, path, end);
        folder[end] = 0;
        mkdir(folder, mode);
    }
}

int open_placeholder(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    close(ends[1]);
    return ends[0];
}
