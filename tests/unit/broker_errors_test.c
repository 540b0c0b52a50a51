// Inside a granted folder, each request ends as the same system call does in a copy of that folder.
#include "tests/unit/broker_calls.h"

#include <fcntl.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

#include <cmocka.h>

static const char *const paths[] = {
    "file",      "file/",      "file/.",   "file/new",  "empty", "empty/",  "empty/.", "full",
    "full/..",   "full/new",   "new",      "new/",      "new/.", "new/new", "to_file", "to_file/",
    "to_folder", "to_folder/", "dangling", "dangling/", "cycle", "cycle/"};

static char root[] = "/tmp/broker-XXXXXX";

static int remove_inner(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type;
    return walk->level == 0 ? 0 : remove(path);
}

// One level down, so that ".." is an ordinary folder too.
static void make_tree(void)
{
    assert_true(nftw(root, remove_inner, 16, FTW_DEPTH | FTW_PHYS) == 0 && chdir(root) == 0);
    assert_true(mkdir("in", 0700) == 0 && chdir("in") == 0 && close(creat("file", 0600)) == 0);
    assert_true(mkdir("empty", 0700) == 0 && mkdir("full", 0700) == 0);
    assert_true(link("file", "full/file") == 0 && symlink("file", "to_file") == 0);
    assert_true(symlink("empty", "to_folder") == 0 && symlink("absent", "dangling") == 0);
    assert_int_equal(symlink("cycle", "cycle"), 0);
}

struct call {
    enum broker_operation operation;
    int flags;
    uint32_t broker_flags;
    const char *path, *second_path;
    uint32_t options;
};

static int open_and_close(const char *path, int flags)
{
    int file = open(path, flags, 0700);
    return file < 0 ? file : close(file);
}

static long call_kernel(const struct call *call)
{
    const char *path = call->path;
    struct stat status;
    char text[16];
    switch (call->operation) {
    case BROKER_OPEN: return open_and_close(path, call->flags);
    case BROKER_STAT: return call->options ? lstat(path, &status) : stat(path, &status);
    case BROKER_STAT_FILE_SYSTEM: return statvfs(path, &(struct statvfs){0});
    case BROKER_MAKE_FIFO: return mkfifo(path, 0700);
    case BROKER_MAKE_FOLDER: return mkdir(path, 0700);
    case BROKER_REMOVE_FOLDER: return rmdir(path);
    case BROKER_UNLINK: return unlink(path);
    case BROKER_LINK: return link(path, call->second_path);
    case BROKER_RENAME: return rename(path, call->second_path);
    case BROKER_MAKE_SYMLINK: return symlink("file", path);
    case BROKER_READ_LINK: return readlink(path, text, sizeof text);
    case BROKER_CHANGE_MODE: return chmod(path, 0700);
    case BROKER_ACCESS: return access(path, F_OK);
    case BROKER_CHANGE_TIMES: return utimensat(AT_FDCWD, path, NULL, 0);
    default: return chdir(path);
    }
}

static int call_broker(const struct call *call)
{
    struct broker_request request = {call->operation, call->options};
    if (call->operation == BROKER_OPEN)
        request.open_flags = call->broker_flags;
    if (call->operation != BROKER_ACCESS)
        request.permissions = 0700;
    if (call->operation == BROKER_LINK || call->operation == BROKER_READ_LINK)
        request.options = BROKER_NO_FOLLOW;
    char path[64], second_path[64];
    snprintf(path, sizeof path, "/in/%s", call->path);
    snprintf(second_path, sizeof second_path, "/in/%s", call->second_path);
    return ask_and_release(request, path, second_path);
}

static int differences;

static void compare(struct call call)
{
    int expected = call_kernel(&call) < 0 ? errno : 0;
    if (!expected)
        make_tree();
    int error = call_broker(&call);
    if (!error)
        make_tree();
    if (error == expected)
        return;
    differences++;
    print_error("operation %d, flags %o, on %s (%s): %s, not %s\n", call.operation, call.flags,
                call.path, call.second_path, strerrorname_np(error), strerrorname_np(expected));
}

static void agrees_with_the_kernel(void **state)
{
    (void)state;
    static const int flags[][2] = {{O_WRONLY, O_WRONLY},
                                   {O_DIRECTORY, BROKER_OPEN_DIRECTORY},
                                   {O_NOFOLLOW, BROKER_OPEN_NOFOLLOW},
                                   {O_CREAT, BROKER_OPEN_CREATE},
                                   {O_CREAT | O_EXCL, BROKER_OPEN_CREATE | BROKER_OPEN_EXCLUSIVE}};
    make_tree();
    for (const char *const *path = paths; path < paths + COUNT_OF(paths); path++) {
        for (enum broker_operation operation = 0; operation <= BROKER_RENAME; operation++)
            compare((struct call){operation, .path = *path, .second_path = "other"});
        for (size_t index = 0; index < COUNT_OF(flags); index++)
            compare(
                (struct call){BROKER_OPEN, flags[index][0], (uint32_t)flags[index][1], *path, ""});
        compare((struct call){BROKER_STAT, .path = *path, "", BROKER_NO_FOLLOW});
        compare((struct call){BROKER_LINK, .path = "file", .second_path = *path});
        compare((struct call){BROKER_RENAME, .path = "file", .second_path = *path});
        compare((struct call){BROKER_RENAME, .path = "full", .second_path = *path});
    }
    assert_int_equal(differences, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_kernel)};
    if (!mkdtemp(root) || !start_broker(&(pnacl_folder){root, "/", false}, 1))
        return 1;
    int failed = cmocka_run_group_tests_name("broker errors", tests, NULL, NULL);
    stop_broker();
    nftw(root, remove_inner, 16, FTW_DEPTH | FTW_PHYS);
    return rmdir(root) != 0 || failed;
}
