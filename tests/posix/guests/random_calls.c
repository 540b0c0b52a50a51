// Makes a seeded random sequence of file calls, and prints what each gave. It is built both
// natively and as a pexe. Links only ever point down, and ".." only follows a name, so no path
// leaves the folder that it starts in.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(type, ...) ((type[]){__VA_ARGS__})[below(COUNT_OF(((type[]){__VA_ARGS__})))]
#define STAMP 1000 // times that the test sets are below this

static uint64_t state;
static int slots[6];
static size_t top_length; // of the path of the folder that it starts in

// The arguments of one call. They are chosen beforehand, since C leaves their order open.
static struct {
    int file, folder, other_folder, number, flags;
    int *slot;
    char path[32], other_path[32];
    unsigned mode;
    off_t offset;
} now;

static unsigned below(size_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((state >> 33) % limit);
}

static void choose_path(char *path)
{
    char *end = stpcpy(path, ONE_OF(const char *, "a", "b", "c"));
    for (unsigned more = ONE_OF(unsigned, 0, 0, 0, 1, 1, 2); more > 0; more--)
        end = stpcpy(end, ONE_OF(const char *, "/a", "/b", "/c", "//a", "/./b", "/../c"));
    stpcpy(end, below(8) ? "" : ONE_OF(const char *, "/", "/", "/.", "/.."));
}

static int choose_folder(void)
{
    int number = slots[below(COUNT_OF(slots))];
    struct stat status;
    return below(20) == 0 || (fstat(number, &status) == 0 && S_ISDIR(status.st_mode) && below(2))
               ? number
               : AT_FDCWD;
}

static void choose_arguments(void)
{
    now.slot = &slots[below(COUNT_OF(slots))];
    now.file = slots[below(COUNT_OF(slots))];
    now.folder = choose_folder();
    now.other_folder = choose_folder();
    choose_path(now.path);
    choose_path(now.other_path);
    now.number = (int)below(40);
    now.flags = below(3) ? 0 : AT_SYMLINK_NOFOLLOW;
    now.mode = 0700 | below(0100);
    now.offset = (off_t)below(100) - 3;
}

static long keep(int number)
{
    if (number < 0)
        return -1;
    close(*now.slot);
    *now.slot = number;
    return number;
}

static long open_one(void)
{
    int flags = ONE_OF(int, O_RDONLY, O_RDONLY, O_WRONLY, O_RDWR);
    flags |= ONE_OF(int, 0, 0, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_DIRECTORY);
    flags |= ONE_OF(int, 0, 0, 0, O_APPEND, O_NOFOLLOW, flags &O_ACCMODE ? O_TRUNC : 0);
    printf(" %d %d %d %d %d %d", flags & 3, !!(flags & O_CREAT), !!(flags & O_EXCL),
           !!(flags & O_DIRECTORY), !!(flags & O_NOFOLLOW), !!(flags & O_TRUNC));
    return keep(openat(now.folder, now.path, flags, now.mode));
}

static long show_status(int result, const struct stat *status)
{
    if (result != 0)
        return result;
    printf(" %o %d", (unsigned)status->st_mode, status->st_uid == geteuid());
    if (!S_ISDIR(status->st_mode))
        printf(" %ld %ld", (long)status->st_nlink, (long)status->st_size);
    if (status->st_mtime < STAMP)
        printf(" %ld.%ld", (long)status->st_mtime, status->st_mtim.tv_nsec);
    return 0;
}

static long show_text(long size, const char *text)
{
    for (long index = 0; index < size; index++)
        putchar(text[index] ? text[index] : '0');
    return size;
}

// The order of names is the file system's choice, so they are summed.
static long list(void)
{
    int number = openat(now.folder, now.path, O_RDONLY | O_DIRECTORY);
    DIR *folder = number < 0 ? NULL : fdopendir(number);
    if (!folder)
        return -1;
    long sum = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        sum += (long)entry->d_name[0] * (entry->d_type + 1);
    closedir(folder);
    return sum;
}

static long show_working_folder(void)
{
    char path[4096];
    return getcwd(path, sizeof path) ? printf(" %s", path + top_length) : -1;
}

static int is_folder(int number)
{
    struct stat status;
    return fstat(number, &status) == 0 && S_ISDIR(status.st_mode);
}

#define CALL(name, result)                                                                         \
    case __COUNTER__: printf(" " name); return (long)(result)

static long make_call(unsigned choice, int top)
{
    const char *letters = "the quick brown fox jumps over a lazy dog";
    const struct timespec times[] = {{0, UTIME_OMIT}, {now.number, now.number * 1001L}};
    size_t size = (size_t)now.number;
    char text[64];
    struct stat status;
    switch (choice) {
        CALL("dup", keep(dup(now.file)));
        CALL("read", show_text(read(now.file, text, size), text));
        CALL("write", write(now.file, letters, size));
        CALL("pread", show_text(pread(now.file, text, size, now.offset), text));
        CALL("pwrite", pwrite(now.file, letters, size, now.offset));
        CALL("lseek", is_folder(now.file) ? 0 : lseek(now.file, now.offset, now.number % 3));
        CALL("ftruncate", ftruncate(now.file, now.offset));
        CALL("truncate", truncate(now.path, now.offset));
        CALL("fallocate", fallocate(now.file, 0, now.offset, now.number));
        CALL("fstat", show_status(fstat(now.file, &status), &status));
        CALL("fstatat", show_status(fstatat(now.folder, now.path, &status, now.flags), &status));
        CALL("mkdirat", mkdirat(now.folder, now.path, now.mode));
        CALL("unlinkat", unlinkat(now.folder, now.path, 0));
        CALL("rmdirat", unlinkat(now.folder, now.path, AT_REMOVEDIR));
        CALL("renameat", renameat(now.folder, now.path, now.other_folder, now.other_path));
        CALL("linkat", linkat(now.folder, now.path, now.other_folder, now.other_path,
                              now.flags ? 0 : AT_SYMLINK_FOLLOW));
        CALL("symlinkat",
             symlinkat(ONE_OF(const char *, "a", "b", "c/", "a/b"), now.folder, now.path));
        CALL("readlinkat", show_text(readlinkat(now.folder, now.path, text, 1 + size), text));
        CALL("fchmod", fchmod(now.file, now.mode));
        CALL("fchmodat", fchmodat(now.folder, now.path, now.mode, now.flags));
        CALL("futimens", futimens(now.file, times));
        CALL("utimensat", utimensat(now.folder, now.path, times, now.flags));
        CALL("faccessat", faccessat(now.folder, now.path, R_OK | W_OK, now.flags));
        CALL("list", list());
        CALL("chdir", chdir(now.path));
        CALL("fchdir", fchdir(now.number % 3 ? top : now.file));
        CALL("getcwd", show_working_folder());
        CALL("getfl", now.file < 0 ? 0 : fcntl(now.file, F_GETFL) & (3 | O_APPEND | O_NONBLOCK));
        CALL("setfl", fcntl(now.file, F_SETFL, ONE_OF(int, 0, O_APPEND, O_NONBLOCK)));
        CALL("flock", flock(now.file, ONE_OF(int, LOCK_SH, LOCK_EX, LOCK_UN) | LOCK_NB));
        CALL("mkdir", mkdir(now.path, now.mode));
        CALL("umask", umask(now.mode & 077));
    default: printf(" openat"); return open_one();
    }
}

static void run_sequence(int start, unsigned seed, unsigned length)
{
    char name[16], path[4096];
    snprintf(name, sizeof name, "%u", seed);
    if (fchdir(start) != 0 || mkdir(name, 0700) != 0 || chdir(name) != 0 ||
        !getcwd(path, sizeof path))
        exit(2);
    top_length = strlen(path);
    int top = open(".", O_RDONLY);
    state = seed;
    memset(slots, -1, sizeof slots);
    for (unsigned step = 0; step < length; step++) {
        choose_arguments();
        printf("%u.%u (%d; %d %s; %d %s; %d)", seed, step, now.file, now.folder, now.path,
               now.other_folder, now.other_path, now.flags);
        long result = make_call(below(__COUNTER__ + 5), top);
        printf(" = %ld\n", result < 0 ? -errno : result);
    }
    for (size_t index = 0; index < COUNT_OF(slots); index++)
        close(slots[index]);
    close(top);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    int start = open(".", O_RDONLY);
    for (int seed = atoi(arguments[1]); seed <= atoi(arguments[2]); seed++)
        run_sequence(start, (unsigned)seed, 300);
    return 0;
}
