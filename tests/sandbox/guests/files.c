// Each case passes if it exits with 0. It starts in an empty folder that it may write to.
#include "cases.h"

enum {
    READ_ONLY = 0,
    READ_WRITE = 2,
    CREATE = 0100,
    EXCLUSIVE = 0200,
    APPEND = 02000,
    DIRECTORY = 0200000,
};

static int open_file(const char *path, int flags)
{
    int file = -1;
    CHECK(filename.open(path, flags, 0600, &file) == 0);
    return file;
}

static int create_file(const char *path, const char *text)
{
    int file = open_file(path, READ_WRITE | CREATE);
    print_to(file, text);
    return file;
}

static bool holds(const char *path, const char *text)
{
    char contents[64] = {0};
    int file = open_file(path, READ_ONLY);
    size_t done;
    return fdio.read(file, contents, sizeof contents - 1, &done) == 0 && fdio.close(file) == 0 &&
           done == strlen(text) && strcmp(contents, text) == 0;
}

CASE(reading_writing_and_seeking)
{
    int file = create_file("file", "abcdef");
    int64_t position;
    size_t done;
    CHECK(file == 3 && fdio.seek(file, -4, 2, &position) == 0 && position == 2);
    print_to(file, "X");
    print_to(open_file("file", READ_WRITE | APPEND), "g");
    CHECK(fdio.fsync(file) == 0 && fdio.fdatasync(file) == 0 && holds("file", "abXdefg"));
    CHECK(fdio.ftruncate(file, 4) == 0 && holds("file", "abXd"));
    CHECK(filename.truncate("file", 1) == 0 && holds("file", "a"));
    CHECK(fdio.seek(file, INT64_C(5) << 30, 0, &position) == 0 && position == INT64_C(5) << 30);
    CHECK(fdio.read(file, &position, 1, &done) == 0 && done == 0);
    CHECK(fdio.seek(file, -1, 0, &position) == EINVAL &&
          fdio.seek(file, 0, 3, &position) == EINVAL);
    CHECK(fdio.write(open_file("file", READ_ONLY), "x", 1, &done) == EBADF);
    CHECK(filename.open("file", READ_WRITE | CREATE | EXCLUSIVE, 0600, &file) == EEXIST);
    CHECK(filename.open("missing", READ_ONLY, 0, &file) == ENOENT);
    CHECK(filename.open("", READ_ONLY, 0, &file) == ENOENT);
}

CASE(descriptors)
{
    for (int number = 3; number < 16; number++) // the runtime's own are out of reach
        CHECK(fdio.close(number) == EBADF && fdio.write(number, "x", 1, &(size_t){0}) == EBADF);
    int file = create_file("file", "a"), copy;
    CHECK(fdio.dup(file, &copy) == 0 && copy == file + 1 && fdio.close(file) == 0);
    print_to(copy, "b");
    CHECK(fdio.dup2(copy, 1) == 0 && fdio.dup2(1, 1) == 0 && fdio.close(copy) == 0);
    print_to(1, "c");
    CHECK(holds("file", "abc"));
    CHECK(fdio.dup2(copy, 1) == EBADF && fdio.dup2(1, -1) == EBADF && fdio.close(-1) == EBADF);
    CHECK(fdio.isatty(1, &copy) == ENOTTY && copy == 0);

    int last = 0;
    while (fdio.dup(1, &copy) == 0)
        last = copy;
    CHECK(last == 1023 && filename.open("file", READ_ONLY, 0, &file) == EMFILE);
}

CASE(closed_files_are_released)
{
    CHECK(fdio.close(create_file("file", "")) == 0);
    for (int round = 0; round < 1100; round++)
        CHECK(fdio.close(open_file("file", READ_ONLY)) == 0);
}

CASE(metadata)
{
    _Static_assert(sizeof(struct status) == 104, "NaCl's layout");
    struct status status, again;
    int file = create_file("file", "12345");
    CHECK(filename.utimes("file", (struct time[]){{1000, 1, -1}, {2000, 2, -1}}) == 0);
    CHECK(fdio.fstat(file, &status) == 0 && filename.stat("file", &again) == 0);
    CHECK(memcmp(&status, &again, sizeof status) == 0);
    CHECK(status.mode == 0100600 && status.size == 5 && status.links == 1 && status.inode != 0);
    CHECK(status.accessed[0] == 1000 && status.modified[0] == 2000 && status.modified[1] == 2000);
    CHECK(filename.utimes("file", NULL) == 0 && filename.chmod("file", 0400) == 0);
    CHECK(fdio.fstat(file, &status) == 0 && status.modified[0] > 2000 && status.mode == 0100400);
    CHECK(fdio.fchmod(file, 0640) == 0 && fdio.fstat(file, &status) == 0);
    CHECK(status.mode == 0100640);
    CHECK(filename.access("file", 4) == 0 && filename.access("missing", 0) == ENOENT);

    CHECK(filename.rename("file", "moved") == 0 && fdio.close(create_file("file", "")) == 0);
    CHECK(fdio.fchmod(file, 0604) == 0 && filename.stat("moved", &status) == 0);
    CHECK(status.mode == 0100604 && filename.stat("file", &status) == 0 && status.mode == 0100600);
    CHECK(fdio.fchmod(1, 0) == EPERM && fdio.ftruncate(1, 0) == EINVAL);
}

CASE(links)
{
    struct status status;
    char text[8] = {0};
    size_t done;
    create_file("file", "text");
    CHECK(filename.link("file", "hard") == 0 && filename.symlink("hard", "soft") == 0);
    CHECK(filename.stat("soft", &status) == 0 && status.links == 2 && holds("soft", "text"));
    CHECK(filename.lstat("soft", &status) == 0 && (status.mode & 0370000) == 0120000);
    CHECK(filename.readlink("soft", text, 3, &done) == 0 && done == 3 && strcmp(text, "har") == 0);
    CHECK(filename.unlink("hard") == 0 && filename.stat("soft", &status) == ENOENT);
}

CASE(folders)
{
    char start[512], now[512];
    CHECK(filename.getcwd(start, sizeof start) == 0 && start[0] == '/');
    CHECK(filename.mkdir("a", 0700) == 0 && filename.mkdir("a/b", 0700) == 0);
    int top = open_file(".", DIRECTORY);
    CHECK(filename.chdir("a/b/..") == 0 && filename.getcwd(now, sizeof now) == 0);
    CHECK(strcmp(now + strlen(now) - 2, "/a") == 0 && filename.getcwd(now, 2) == ERANGE);
    int file = create_file("file", "inside");
    CHECK(filename.chdir("file") == ENOTDIR && fdio.fchdir(file) == ENOTDIR);
    CHECK(fdio.fchdir(top) == 0 && filename.getcwd(now, sizeof now) == 0);
    CHECK(strcmp(now, start) == 0 && holds("a/file", "inside"));
    CHECK(filename.rmdir("a") == ENOTEMPTY && filename.rmdir("a/b") == 0);
}

CASE(listing)
{
    char name[256] = {0};
    CHECK(filename.mkdir("a", 0700) == 0 && filename.chdir("a") == 0);
    for (size_t length = 3; length < 256; length += 6)
        CHECK(fdio.close(create_file(memset(name, 'x', length), "")) == 0);

    _Alignas(8) char records[280];
    size_t size, count = 0, total_length = 0;
    int folder = open_file(".", READ_ONLY);
    while (fdio.getdents(folder, records, sizeof records, &size) == 0 && size > 0) {
        for (char *record = records; record < records + size;
             record += *(uint16_t *)(record + 16)) {
            count++;
            total_length += strlen(record + 18);
        }
    }
    CHECK(count == 2 + 43 && total_length == 1 + 2 + 43 * (3 + 255) / 2);
}

CASE(mapped_files)
{
    int file = create_file("file", "abc");
    char *shared = NULL, *copy = NULL, *later = NULL;
    CHECK(memory.mmap(&shared, 3, READ | WRITE, SHARED, file, 0) == 0);
    CHECK(memory.mmap(&copy, 3, READ | WRITE, PRIVATE, file, 0) == 0);
    copy[0] = 'C';
    shared[1] = 'S';
    CHECK(holds("file", "aSc") && copy[2] == 'c');

    CHECK(fdio.seek(file, PAGE, 0, &(int64_t){0}) == 0);
    print_to(file, "z");
    CHECK(memory.mmap(&later, 1, READ, PRIVATE, file, 4096) == EINVAL);
    CHECK(memory.mmap(&later, 1, READ, PRIVATE, file, PAGE) == 0 && later[0] == 'z');
    CHECK(memory.mmap(&later, 1, READ, PRIVATE | FIXED, file, INT64_C(2) * PAGE) == EINVAL);
    CHECK(memory.mmap(&later, 1, READ, PRIVATE | FIXED, open_file(".", READ_ONLY), 0) == ENODEV);
    CHECK(later[0] == 'z');

    file = open_file("file", READ_ONLY);
    CHECK(memory.mmap(&later, 1, READ | WRITE, SHARED, file, 0) == EACCES);
    CHECK(memory.mmap(&later, 1, READ, SHARED, file, 0) == 0);
    CHECK(memory.mprotect(later, 1, READ | WRITE) == EACCES && later[0] == 'a');
}

CASE(bad_pointers)
{
    char *page = map_pages(2), *end = page + PAGE;
    CHECK(memory.munmap(end, PAGE) == 0);
    memset(page, 'x', PAGE);
    int file = create_file("file", "text");
    size_t done;
    CHECK(fdio.write(file, end - 1, 2, &done) == EFAULT && fdio.write(file, "x", 1, BAD) == EFAULT);
    CHECK(fdio.write(file, page, UINT32_MAX, &done) == EFAULT);
    CHECK(fdio.write(file, (void *)UINTPTR_MAX, 2, &done) == EFAULT);
    CHECK(fdio.write(file, NULL, 0, &done) == 0 && holds("file", "text"));
    CHECK(fdio.read(file, end - 1, 2, &done) == EFAULT && fdio.fstat(file, BAD) == EFAULT);
    CHECK(fdio.dup(file, BAD) == EFAULT && fdio.seek(file, 0, 0, BAD) == EFAULT);
    CHECK(fdio.getdents(open_file(".", READ_ONLY), BAD, 280, &done) == EFAULT);
    CHECK(filename.open(BAD, READ_ONLY, 0, &file) == EFAULT && filename.unlink(end - 8) == EFAULT);
    CHECK(filename.open("file", READ_ONLY, 0, BAD) == EFAULT);
    CHECK(filename.unlink(page) == ENAMETOOLONG && filename.rename("file", BAD) == EFAULT);
    CHECK(filename.stat("file", BAD) == EFAULT && filename.utimes("file", BAD) == EFAULT);
    CHECK(filename.getcwd(BAD, 512) == EFAULT && filename.symlink(BAD, "link") == EFAULT);
}
