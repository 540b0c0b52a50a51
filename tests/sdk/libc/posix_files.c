// What pnacl-irt-posix adds to files. The runner grants an empty folder as /data.
#include "check.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <mntent.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static int touch(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT, 0666);
    CHECK(file >= 0);
    return file;
}

CASE(a_working_folder_follows_a_rename_at_any_depth)
{
    char path[40];
    struct stat top, found;
    CHECK(stat("/data", &top) == 0 && mkdir("/data/old", 0777) == 0 && chdir("/data/old") == 0);
    CHECK(getcwd(path, sizeof path) && rename("/data/old", "/data/new") == 0);
    CHECK(mkdir("/data/old", 0777) == 0 && getcwd(path, sizeof path));
    CHECK_TEXT(path, "/data/new");
    char name[201] = {0};
    memset(name, 'x', 200);
    for (int depth = 0; depth < 30; depth++) // deeper than a path can name
        CHECK(mkdir(name, 0777) == 0 && chdir(name) == 0);
    close(touch("file"));
    CHECK(unlink("file") == 0);
    for (int depth = 0; depth < 30; depth++)
        CHECK(chdir("..") == 0 && rmdir(name) == 0);
    CHECK(stat("..", &found) == 0 && found.st_ino == top.st_ino);
}

static int count_named(const char *folder, const char *name, int type)
{
    DIR *listing = opendir(folder);
    CHECK(listing);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += !name || (strcmp(entry->d_name, name) == 0 && entry->d_type == type);
    CHECK(closedir(listing) == 0);
    return count;
}

CASE(the_way_to_a_grant_lists_only_that_way)
{
    CHECK(count_named("/", NULL, 0) == 4 && count_named("/", "data", DT_DIR) == 1);
    CHECK(count_named("/data/..", "dev", DT_DIR) == 1 && count_named("/dev", "null", DT_CHR) == 1);
    CHECK_FAILS(mkdir("/new", 0777), EROFS);
    FILE *mounts = setmntent(MOUNTED, "r");
    CHECK_TEXT(getmntent(mounts)->mnt_dir, "/data");
    CHECK(!getmntent(mounts));
}

CASE(seekdir_returns_to_a_mark)
{
    CHECK(chdir("/data") == 0);
    for (char name[2] = "a"; name[0] <= 'z'; name[0]++)
        close(touch(name));
    for (const char *const *path = (const char *const[]){"/data", "/dev", NULL}; *path; path++) {
        DIR *listing = opendir(*path);
        char names[8][16];
        long marks[8];
        for (int index = 0; index < 8; index++) {
            marks[index] = telldir(listing);
            snprintf(names[index], sizeof *names, "%s", readdir(listing)->d_name);
        }
        for (int index = 7; index >= 0; index--) {
            seekdir(listing, marks[index]);
            CHECK_TEXT(readdir(listing)->d_name, names[index]);
        }
        closedir(listing);
    }
}

CASE(devices_need_no_grant)
{
    char bytes[64] = "x", more[64];
    struct stat status;
    int null = open("/dev/null", O_RDWR | O_CREAT | O_TRUNC, 0666);
    CHECK(null >= 0 && write(null, "x", 1) == 1 && read(null, bytes, 1) == 0);
    CHECK(fstat(null, &status) == 0 && S_ISCHR(status.st_mode) && !isatty(null));
    CHECK(read(open("/dev/zero", O_RDONLY), bytes, 1) == 1 && bytes[0] == 0);
    CHECK_FAILS(write(open("/dev/full", O_WRONLY), "x", 1), ENOSPC);
    CHECK(symlink("/dev/urandom", "/data/link") == 0);
    int random = open("/data/link", O_RDONLY);
    CHECK(read(random, bytes, 64) == 64 && read(random, more, 64) == 64);
    CHECK(memcmp(bytes, more, 64) != 0);
    CHECK(dup2(touch("/data/file"), 2) == 2 && write(open("/dev/stderr", O_WRONLY), "x", 1) == 1);
    CHECK(stat("/data/file", &status) == 0 && status.st_size == 1);
    FILE *temporary = tmpfile();
    CHECK(temporary && fputs("text", temporary) >= 0 && fseek(temporary, 1, SEEK_SET) == 0);
    CHECK(getc(temporary) == 'e' && fclose(temporary) == 0);
}

CASE(a_guest_owns_its_files_and_has_a_name)
{
    struct stat status;
    struct statvfs system;
    int file = touch("/data/file");
    CHECK(fstat(file, &status) == 0 && status.st_uid == geteuid() && status.st_gid == getegid());
    CHECK(getpwuid(getuid()) && getpwnam(getlogin())->pw_uid == getuid() && getgrgid(getgid()));
    errno = 0;
    CHECK(!getpwuid(12345) && errno == 0 && fchown(file, getuid(), getgid()) == 0);
    CHECK_FAILS(chown("/data/file", 0, 0), EPERM);
    CHECK(fstatvfs(file, &system) == 0 && system.f_bsize > 0 && !(system.f_flag & ST_RDONLY));
    CHECK(statvfs("/", &system) == 0 && (system.f_flag & ST_RDONLY));
}

CASE(the_rest_of_a_mapped_page_is_zero_until_the_file_grows)
{
    int file = touch("/data/file");
    CHECK(write(file, "x", 1) == 1);
    volatile char *shared = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    volatile char *copy = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 0);
    CHECK(shared[0] == 'x' && shared[65535] == 0 && shared[20000] == 0 && copy[65535] == 0);
    CHECK(write(touch("/data/copy"), (const char *)copy + 1, 65535) == 65535);
    CHECK(pwrite(file, "yz", 2, 20000) == 2 && shared[20000] == 'y' && shared[65535] == 0);
    shared[20001] = 'Z';
    char byte;
    CHECK(msync((void *)shared, 65536, MS_SYNC) == 0);
    CHECK(pread(file, &byte, 1, 20001) == 1 && byte == 'Z' && munmap((void *)shared, 1) == 0);
    CHECK_FAILS(msync((void *)shared, 65536, MS_SYNC), ENOMEM);
}

CASE(locks_of_two_descriptions_conflict)
{
    int first = touch("/data/file"), second = touch("/data/file");
    struct flock lock = {.l_type = F_WRLCK, .l_start = 1LL << 33, .l_len = 10};
    CHECK(fcntl(first, F_SETLK, &lock) == 0);
    CHECK_FAILS(fcntl(second, F_OFD_SETLK, &lock), EAGAIN);
    struct flock found = {.l_type = F_RDLCK};
    CHECK(fcntl(second, F_OFD_GETLK, &found) == 0 && found.l_type == F_WRLCK);
    CHECK(found.l_start == lock.l_start && found.l_len == 10 && found.l_pid == getpid());
    CHECK(close(first) == 0 && fcntl(second, F_OFD_SETLK, &lock) == 0);
}

CASE(a_lock_starts_where_the_last_seek_and_read_ended)
{
    int first = touch("/data/file"), second = touch("/data/file");
    char pair[2];
    CHECK(write(first, "abcdefgh", 8) == 8 && lseek(first, 3, SEEK_SET) == 3);
    CHECK(read(first, pair, 2) == 2 && pair[0] == 'd');
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_CUR, .l_len = 1};
    struct flock found = {.l_type = F_RDLCK};
    CHECK(fcntl(first, F_SETLK, &lock) == 0 && fcntl(second, F_OFD_GETLK, &found) == 0);
    CHECK(found.l_start == 5 && lseek(first, 0, SEEK_CUR) == 5);
}

static void *read_and_ask(void *file)
{
    for (unsigned turn = 0, value; turn < 1000; turn++) {
        struct stat status;
        CHECK(pread((int)file, &value, 4, (off_t)(turn % 256) * 4) == 4 && value == turn % 256);
        CHECK(stat("/data/file", &status) == 0 && status.st_size == 1024);
        CHECK(turn % 8 || close(open("/data", O_RDONLY)) == 0);
    }
    return NULL;
}

CASE(threads_use_files_at_once)
{
    int file = touch("/data/file");
    for (unsigned value = 0; value < 256; value++)
        CHECK(write(file, &value, 4) == 4);
    pthread_t threads[20];
    for (int index = 0; index < 20; index++)
        CHECK(pthread_create(&threads[index], NULL, read_and_ask, (void *)dup(file)) == 0);
    for (int index = 0; index < 20; index++)
        CHECK(pthread_join(threads[index], NULL) == 0);
}
