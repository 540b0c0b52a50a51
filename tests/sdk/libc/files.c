// The runner grants an empty folder as /data.
#include "check.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static int create(int folder, const char *path, const char *text)
{
    int file = openat(folder, path, O_RDWR | O_CREAT | O_EXCL, 0666);
    CHECK(file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text));
    return file;
}

CASE(streams_write_seek_and_read)
{
    static char large[100000], copy[sizeof large];
    memset(large, 'x', sizeof large);
    FILE *file = fopen("/data/stream", "w+");
    CHECK(file);
    for (int i = 0; i < 5000; i++)
        fprintf(file, "line %d\n", i);
    CHECK(fwrite(large, 1, sizeof large, file) == sizeof large && !fseek(file, 0, SEEK_SET));
    for (int i = 0; i < 5000; i++) {
        char line[20];
        CHECK(fgets(line, sizeof line, file) && strtol(line + 5, NULL, 10) == i);
    }
    CHECK(fread(copy, 1, sizeof copy, file) == sizeof copy && !memcmp(large, copy, sizeof copy));
    CHECK(fgetc(file) == EOF && feof(file) && !fclose(file));
    CHECK(!fopen("/data/missing", "r") && errno == ENOENT);
}

CASE(offsets_have_64_bits_and_pread_keeps_the_position)
{
    int file = create(AT_FDCWD, "/data/file", "abcdef");
    char first[3] = "", second[4] = "";
    CHECK(pwrite(file, "XY", 2, 1) == 2 && pread(file, first, 2, 2) == 2);
    CHECK_TEXT(first, "Yd");
    CHECK(lseek(file, 0, SEEK_CUR) == 6 && lseek(file, 5LL << 30, SEEK_SET) == 5LL << 30);
    CHECK(lseek(file, 0, SEEK_SET) == 0 && ftruncate(file, 4) == 0);
    CHECK(readv(file, (struct iovec[]){{first, 2}, {second, 3}}, 2) == 4);
    CHECK_TEXT(first, "aX");
    CHECK_TEXT(second, "Yd");
}

CASE(descriptors_have_flags)
{
    int file = create(AT_FDCWD, "/data/file", "abc");
    CHECK((fcntl(file, F_GETFL) & O_ACCMODE) == O_RDWR && !isatty(file));
    int copy = fcntl(file, F_DUPFD_CLOEXEC, 20);
    CHECK(copy == 20 && fcntl(copy, F_GETFD) == FD_CLOEXEC && fcntl(file, F_GETFD) == 0);
    CHECK(dup(file) == file + 1 && close(copy) == 0);
    CHECK_FAILS(fcntl(copy, F_GETFD), EBADF);

    CHECK(lseek(file, 0, SEEK_SET) == 0 && fcntl(file, F_SETFL, O_APPEND) == 0);
    CHECK(write(file, "d", 1) == 1 && lseek(file, 0, SEEK_CUR) == 4);
}

CASE(folders_list_with_types)
{
    CHECK(mkdir("/data/inner", 0777) == 0);
    for (int i = 0; i < 200; i++) {
        char path[40];
        snprintf(path, sizeof path, "/data/%0*d", 1 + i % 20, i);
        close(create(AT_FDCWD, path, ""));
    }
    DIR *folder = opendir("/data");
    CHECK(folder);
    for (int pass = 0; pass < 2; pass++, rewinddir(folder)) {
        int files = 0, folders = 0;
        for (struct dirent *entry; (entry = readdir(folder));) {
            files += entry->d_type == DT_REG;
            folders += entry->d_type == DT_DIR && entry->d_name[0] != '.';
        }
        CHECK(files == 200 && folders == 1);
    }
    CHECK(closedir(folder) == 0);
}

CASE(paths_are_relative_to_a_descriptor_after_chdir)
{
    char current[40];
    struct stat status;
    CHECK(chdir("/data") == 0 && mkdir("a", 0777) == 0 && mkdir("b", 0777) == 0);
    int folder = open("a", O_RDONLY | O_DIRECTORY);
    CHECK(chdir("b") == 0 && getcwd(current, sizeof current));
    CHECK_TEXT(current, "/data/b");
    create(folder, "file", "text");
    CHECK(stat("/data/a/file", &status) == 0 && status.st_size == 4);
    CHECK(renameat(folder, "file", AT_FDCWD, "moved") == 0 && access("moved", R_OK) == 0);
    CHECK_FAILS(fstatat(folder, "file", &status, 0), ENOENT);
    CHECK(remove("moved") == 0 && remove("../a") == 0);
}

CASE(modes_and_times_change)
{
    struct stat status;
    umask(077);
    int file = create(AT_FDCWD, "/data/file", "");
    CHECK(fstat(file, &status) == 0 && status.st_mode == (S_IFREG | 0600));
    time_t late = 1LL << 32;
    if (futimens(file, (struct timespec[]){{.tv_sec = 5}, {.tv_sec = late}}) != 0) {
        CHECK(errno == EOVERFLOW); // on a 32-bit host
        late = INT32_MAX;
        CHECK(futimens(file, (struct timespec[]){{.tv_sec = 5}, {.tv_sec = late}}) == 0);
    }
    CHECK(futimens(file, (struct timespec[]){{.tv_sec = 7}, {.tv_nsec = UTIME_OMIT}}) == 0);
    CHECK(chmod("/data/file", 0640) == 0 && stat("/data/file", &status) == 0);
    CHECK(status.st_atime == 7 && status.st_mtime == late && (status.st_mode & 0777) == 0640);
}

CASE(files_map)
{
    int file = create(AT_FDCWD, "/data/file", "mapped");
    char *text = mmap(NULL, 6, PROT_READ, MAP_PRIVATE, file, 0);
    CHECK(text != MAP_FAILED && sysconf(_SC_PAGESIZE) == 65536);
    CHECK_TEXT(text, "mapped");
    CHECK(munmap(text, 6) == 0);
}
