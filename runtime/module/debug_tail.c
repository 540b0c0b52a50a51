#include "runtime/module/debug_tail.h"

#include "protocol/cpu.h"
#include "runtime/memory_file.h"
#include "runtime/module/image_file.h"
#include "runtime/module/loader_process.h"

#include <fcntl.h>
#include <sys/stat.h>

#define SEARCH_SECONDS 10

struct bytes tail_cut_off(struct bytes *file)
{
    uint64_t offset =
        image_file_has_magic(*file) ? image_file_end(*file) : debug_tail_offset(*file);
    if (offset == 0 || offset >= file->size)
        return (struct bytes){0};
    struct bytes tail = {file->data + offset, file->size - (size_t)offset};
    file->size = (size_t)offset;
    return tail;
}

void tail_store_copy(struct stored_tail *tail, struct bytes bytes)
{
    AUTO_CLOSE int file = bytes.size > 0 ? memory_file_from("pnacl-debug", bytes) : -1;
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0)
        *tail = (struct stored_tail){take_descriptor(&file), 0, bytes.size, status.st_mtim};
}

static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return TEMP_FAILURE_RETRY(pread(file, bytes, size, (off_t)offset)) == (ssize_t)size;
}

// Where a regular file's tail begins, or 0.
static uint64_t find_tail(int file, uint64_t size)
{
    uint8_t start[IMAGE_FILE_HEADER_SIZE];
    struct bytes bytes = {start, sizeof start};
    if (!read_at(file, start, sizeof start, 0))
        return 0;
    if (image_file_has_magic(bytes))
        return image_file_end(bytes) < size ? image_file_end(bytes) : 0;
    uint64_t offset = debug_marker_offset(bytes);
    char marker[DEBUG_MARKER_SIZE];
    if (offset == 0 || offset + sizeof marker >= size ||
        !read_at(file, marker, sizeof marker, offset))
        return 0;
    return memcmp(marker, DEBUG_MARKER, sizeof marker) == 0 ? offset + sizeof marker : 0;
}

bool tail_read_file_without(const char *path, size_t limit, struct contents *head,
                            struct stored_tail *tail, struct error *error)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return FAIL_ERRNO(error, "cannot open");
    uint64_t size = (uint64_t)status.st_size;
    uint64_t offset = S_ISREG(status.st_mode) ? find_tail(file, size) : 0;
    if (offset == 0 || offset > limit)
        return read_all(file, limit, head, error);
    AUTO_FREE uint8_t *data = calloc((size_t)offset + 1, 1);
    if (!data)
        return FAIL_ERRNO(error, "cannot read");
    expect_to_fill(data, (size_t)offset);
    if (!read_at(file, data, (size_t)offset, 0))
        return FAIL_ERRNO(error, "cannot read");
    *head = (struct contents){data, (size_t)offset};
    data = NULL;
    *tail = (struct stored_tail){take_descriptor(&file), offset, size - offset, status.st_mtim};
    return true;
}

static bool is_unchanged(const struct stored_tail *tail)
{
    struct stat status;
    return fstat(tail->file, &status) == 0 && status.st_mtim.tv_sec == tail->modified.tv_sec &&
           status.st_mtim.tv_nsec == tail->modified.tv_nsec;
}

static bool ask_loader(const struct stored_tail *tail, const char *helpers,
                       const struct debug_query *query, struct contents *answer)
{
    if (tail->file < 0 || tail->size > LOADER_INPUT_LIMIT || !is_unchanged(tail))
        return false;
    size_t size = sizeof *query + (size_t)tail->size;
    AUTO_FREE uint8_t *input = malloc(size);
    if (!input || !read_at(tail->file, input + sizeof *query, (size_t)tail->size, tail->offset))
        return false;
    memcpy(input, query, sizeof *query);
    struct loader_request request = {.product = LOADER_SOURCE_FRAMES, .target = cpu_host_target()};
    pnacl_module_options options = {.translation_timeout = SEARCH_SECONDS};
    return loader_translate(LOADER_BASELINE, helpers, (struct bytes){input, size}, &request,
                            &options, answer, &(struct failure){0});
}

size_t tail_find_source_frames(const struct stored_tail *tail, const char *helpers,
                               const struct debug_query *query,
                               struct debug_source_frame frames[static DEBUG_SOURCE_FRAME_LIMIT])
{
    struct contents answer;
    if (!ask_loader(tail, helpers, query, &answer))
        return 0;
    size_t count = answer.size / sizeof *frames;
    if (count > DEBUG_SOURCE_FRAME_LIMIT)
        count = 0;
    memcpy(frames, answer.data, count * sizeof *frames);
    free(answer.data);
    for (struct debug_source_frame *frame = frames; frame < frames + count; frame++) {
        text_copy_printable(frame->function, DEBUG_TEXT_SIZE, frame->function, DEBUG_TEXT_SIZE);
        text_copy_printable(frame->file, DEBUG_TEXT_SIZE, frame->file, DEBUG_TEXT_SIZE);
    }
    return count;
}
