// Reading a folder, and returning to a place in it.
#include "posix.h"

#include <dirent.h>
#include <limits.h>
#include <lock.h>
#include <stdlib.h>
#include <string.h>
#include <system_calls.h>

#include "folder_stream.h"

// A position below this is its own mark. The marks from here up index the stream's table.
#define FIRST_TABLE_MARK (LONG_MAX / 2)

struct __attribute__((packed)) nacl_entry {
    uint64_t inode;
    int64_t offset;
    uint16_t size;
    char name[];
};

// Native Client's entries have no type. Each grows by less than half when it is converted.
static long list_in_nacl(int folder, char *buffer, size_t size)
{
    _Alignas(8) char entries[1024];
    size_t room = size / 2 < sizeof entries ? size / 2 : sizeof entries;
    size_t filled, converted = 0;
    long result = IRT(fdio.getdents, folder, entries, room, &filled);
    if (result)
        return result;
    for (size_t at = 0; at < filled;) {
        const struct nacl_entry *from = (const struct nacl_entry *)(entries + at);
        struct dirent *to = (struct dirent *)(buffer + converted);
        to->d_ino = from->inode;
        to->d_off = from->offset;
        to->d_type = DT_UNKNOWN;
        size_t used = (size_t)(stpcpy(to->d_name, from->name) + 1 - (char *)to);
        to->d_reclen = (unsigned short)((used + 7) & ~7U);
        converted += to->d_reclen;
        at += from->size;
    }
    return (long)converted;
}

long __nacl_getdents(int folder, void *buffer, unsigned long size)
{
    size_t done = 0;
    if (!__has_posix())
        return list_in_nacl(folder, buffer, size);
    return POSIX(list, folder, buffer, size, &done) ?: (long)done;
}

static long mark_position(DIR *stream)
{
    if (stream->tell < FIRST_TABLE_MARK)
        return (long)stream->tell;
    size_t count = stream->mark_count;
    if (count > 0 && stream->marks[count - 1] == stream->tell)
        return FIRST_TABLE_MARK + (long)count - 1;
    if (count == stream->mark_capacity) {
        off_t *larger = reallocarray(stream->marks, 2 * count + 16, sizeof *larger);
        if (!larger)
            return -1;
        stream->marks = larger;
        stream->mark_capacity = 2 * count + 16;
    }
    stream->marks[stream->mark_count++] = stream->tell;
    return FIRST_TABLE_MARK + (long)count;
}

long telldir(DIR *stream)
{
    LOCK(stream->lock);
    long mark = mark_position(stream);
    UNLOCK(stream->lock);
    return mark;
}

void seekdir(DIR *stream, long mark)
{
    LOCK(stream->lock);
    size_t index = (size_t)mark - FIRST_TABLE_MARK;
    stream->tell = index < stream->mark_count ? stream->marks[index] : mark;
    lseek(stream->fd, stream->tell, SEEK_SET);
    stream->buf_pos = stream->buf_end = 0;
    UNLOCK(stream->lock);
}

int closedir(DIR *stream)
{
    int result = close(stream->fd);
    free(stream->marks);
    free(stream);
    return result;
}
