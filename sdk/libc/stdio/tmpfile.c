#include "../system/descriptors.h"
#include "../system/posix.h"

#include <stdio.h>
#include <stdlib.h>
#include <syscall.h>

// A file in a granted /tmp does not count against the memory limit, so that comes first.
static int open_unnamed(void)
{
    char path[] = "/tmp/tmpfile_XXXXXX";
    int file = mkstemp(path);
    if (file >= 0) {
        unlink(path);
        return file;
    }
    long result = POSIX(open_temporary, &file);
    return (int)__syscall_ret((unsigned long)(result ?: __new_descriptor(file, false)));
}

FILE *tmpfile(void)
{
    int file = open_unnamed();
    FILE *stream = file < 0 ? NULL : fdopen(file, "w+");
    if (file >= 0 && !stream)
        close(file);
    return stream;
}

#undef tmpfile64
weak_alias(tmpfile, tmpfile64);
