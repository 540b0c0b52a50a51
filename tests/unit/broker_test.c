// Each way out of a granted folder, and each way to change a read-only one, is refused.
#include "runtime/files/broker.h"

#include "base/common.h"

#include <fcntl.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define CREATE (O_WRONLY | BROKER_OPEN_CREATE)

static const char *const folders[] = {"outside",        "rw", "rw/empty", "rw/deep",
                                      "rw/deep/locked", "ro", "ro/empty"};
static const char *const files[] = {"outside/secret", "rw/file", "rw/deep/locked/file", "ro/file"};
static const char *const links[][2] = {
    {"rw/up", ".."},       {"rw/out", "../outside/secret"}, {"rw/dangling", "../outside/new"},
    {"rw/inner", "file"},  {"rw/absolute", "/ro/file"},     {"rw/locked", "deep/locked"},
    {"rw/cycle", "cycle"}, {"rw/unborn", "empty/new"},      {"ro/link", "file"}};
static const pnacl_folder grants[] = {{"rw", "/rw", false},
                                      {"ro", "/ro", true},
                                      {"rw/deep/locked", "/elsewhere/locked", true},
                                      {"/proc/self", "/proc", false}};

static const struct row {
    enum broker_operation operation;
    int error;
    const char *path, *second_path;
    uint32_t flags;
} refusals[] = {
    {BROKER_OPEN, ENOENT, "/rw/../outside/secret"},
    {BROKER_OPEN, ENOENT, "/rw/empty/../../../outside/secret"},
    {BROKER_OPEN, ENOENT, "/rw/out"},
    {BROKER_OPEN, ENOENT, "/rw/host"},
    {BROKER_OPEN, ENOENT, "/rw/up/outside/secret"},
    {BROKER_OPEN, ENOENT, "/rw/dangling", .flags = CREATE},
    {BROKER_OPEN, EROFS, "/rw/../new", .flags = CREATE},
    {BROKER_OPEN, EACCES, "/rw/.."},
    {BROKER_OPEN, ELOOP, "/rw/cycle"},
    {BROKER_OPEN, ELOOP, "/rw/inner", .flags = BROKER_OPEN_NOFOLLOW},
    {BROKER_OPEN, EEXIST, "/rw/unborn", .flags = CREATE | BROKER_OPEN_EXCLUSIVE},
    {BROKER_OPEN, EACCES, "/rw/fifo"},
    {BROKER_OPEN, EACCES, "/proc/mem"},
    {BROKER_OPEN, ENOENT, "/proc/cwd/outside/secret"},
    {BROKER_OPEN, ENOTDIR, "/rw/file/"},
    {BROKER_OPEN, ENOTDIR, "/rw/file/../file"},
    {BROKER_OPEN, EISDIR, "/rw/new/", .flags = CREATE},
    {BROKER_STAT, ENOENT, "/rw/out"},
    {BROKER_ACCESS, ENOENT, "/rw/out"},
    {BROKER_CHMOD, ENOENT, "/rw/host"},
    {BROKER_UTIMES, ENOENT, "/rw/out"},
    {BROKER_FIND_FOLDER, ENOENT, "/rw/up/outside"},
    {BROKER_MKDIR, EROFS, "/rw/up/new"},
    {BROKER_UNLINK, ENOENT, "/rw/up/outside/secret"},
    {BROKER_RMDIR, EBUSY, "/rw"},
    {BROKER_RMDIR, ENOTDIR, "/rw/locked/"},
    {BROKER_LINK, ENOENT, "/rw/../outside/secret", "/rw/new"},
    {BROKER_LINK, EROFS, "/rw/file", "/rw/../new"},
    {BROKER_RENAME, ENOENT, "/rw/up/outside/secret", "/rw/new"},
    {BROKER_RENAME, EROFS, "/rw/file", "/rw/up/new"},
    {BROKER_RENAME, EBUSY, "/rw", "/rw/empty/new"},

    {BROKER_OPEN, EROFS, "/ro/file", .flags = O_WRONLY},
    {BROKER_OPEN, EROFS, "/ro/link", .flags = O_RDWR},
    {BROKER_OPEN, EINVAL, "/ro/file", .flags = BROKER_OPEN_ACCESS_MASK},
    {BROKER_OPEN, EROFS, "/ro/file", .flags = BROKER_OPEN_TRUNCATE},
    {BROKER_OPEN, EROFS, "/ro/new", .flags = BROKER_OPEN_CREATE},
    {BROKER_OPEN, EROFS, "/rw/absolute", .flags = O_WRONLY},
    {BROKER_OPEN, EROFS, "/rw/deep/locked/file", .flags = O_WRONLY},
    {BROKER_OPEN, EROFS, "/rw/locked/new", .flags = CREATE},
    {BROKER_MKDIR, EROFS, "/ro/new"},
    {BROKER_RMDIR, EROFS, "/ro/empty"},
    {BROKER_UNLINK, EROFS, "/ro/link"},
    {BROKER_SYMLINK, EROFS, "/ro/new", "file"},
    {BROKER_CHMOD, EROFS, "/ro"},
    {BROKER_CHMOD, EROFS, "/rw/absolute"},
    {BROKER_CHMOD, EROFS, "/rw/deep/locked"},
    {BROKER_UTIMES, EROFS, "/ro/file"},
    {BROKER_ACCESS, EROFS, "/ro/file"},
    {BROKER_LINK, EROFS, "/ro/file", "/rw/new"},
    {BROKER_LINK, EROFS, "/rw/file", "/ro/new"},
    {BROKER_RENAME, EROFS, "/ro/file", "/rw/new"},
    {BROKER_RENAME, EROFS, "/rw/file", "/ro/file"},
    {BROKER_RENAME, EROFS, "/rw/deep/locked", "/rw/new"},
    {999, ENOSYS, "/rw/file"},
};

// Each builds on those before it.
static const struct row sequence[] = {
    {BROKER_OPEN, 0, "/ro/link", .flags = BROKER_OPEN_CREATE},
    {BROKER_OPEN, 0, "//rw/./empty/../../ro/"},
    {BROKER_OPEN, 0, "/rw/locked/../../absolute"},
    {BROKER_STAT, 0, "/elsewhere"},
    {BROKER_LSTAT, 0, "/rw/out"},
    {BROKER_OPEN, 0, "/rw/unborn", .flags = CREATE},
    {BROKER_UNLINK, 0, "/rw/empty/new"},
    {BROKER_MKDIR, 0, "/rw/new/"},
    {BROKER_LINK, 0, "/rw/file", "/rw/new/second"},
    {BROKER_SYMLINK, 0, "/rw/new/link", "second"},
    {BROKER_CHMOD, 0, "/rw/new/link"},
    {BROKER_LINK, 0, "/rw/out", "/rw/copy"},
    {BROKER_OPEN, ENOENT, "/rw/copy"},
    {BROKER_RENAME, 0, "/rw/deep", "/rw/new/deep"},
    {BROKER_OPEN, EROFS, "/rw/new/deep/locked/file", .flags = O_WRONLY},
    {BROKER_RMDIR, 0, "/rw/empty"},
};

static struct view view;
static char root[32];
static struct broker_reply reply;

static int make_tree(void **state)
{
    (void)state;
    memcpy(root, "/tmp/broker-XXXXXX", sizeof "/tmp/broker-XXXXXX");
    assert_true(mkdtemp(root) && chdir(root) == 0);
    for (size_t index = 0; index < COUNT_OF(folders); index++)
        assert_int_equal(mkdir(folders[index], 0700), 0);
    for (size_t index = 0; index < COUNT_OF(files); index++)
        assert_int_equal(close(creat(files[index], 0600)), 0);
    for (size_t index = 0; index < COUNT_OF(links); index++)
        assert_int_equal(symlink(links[index][1], links[index][0]), 0);
    AUTO_FREE char *secret = realpath("outside/secret", NULL);
    assert_true(secret && symlink(secret, "rw/host") == 0 && mkfifo("rw/fifo", 0600) == 0);
    pnacl_instance_options options = {.folders = grants, .folder_count = COUNT_OF(grants)};
    return !view_open(&view, &options, &(struct failure){0});
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_tree(void **state)
{
    (void)state;
    view_close(&view);
    return nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static int ask(struct row row)
{
    struct broker_request request = {.operation = row.operation, .flags = row.flags, .mode = 07777};
    snprintf(request.path, sizeof request.path, "%s", row.path);
    snprintf(request.second_path, sizeof request.second_path, "%s", row.second_path ?: "");
    AUTO_CLOSE int descriptor = -1;
    reply = (struct broker_reply){0};
    int error = broker_act(&view, &request, &reply, &descriptor);
    assert_int_equal(descriptor >= 0, row.operation == BROKER_OPEN && !error);
    return error;
}

static void check_rows(const struct row *rows, size_t count)
{
    int lowest_free = dup(STDERR_FILENO);
    close(lowest_free);
    for (const struct row *row = rows; row < rows + count; row++) {
        int error = ask(*row);
        if (error != row->error)
            fail_msg("operation %d on %s: %s", row->operation, row->path, strerror(error));
    }
    assert_int_equal(fcntl(lowest_free, F_GETFD), -1);
}

static void refuses_every_way_out(void **state)
{
    (void)state;
    check_rows(refusals, COUNT_OF(refusals));
}

static void serves_what_is_granted(void **state)
{
    (void)state;
    check_rows(sequence, COUNT_OF(sequence));
    assert_int_equal(ask((struct row){BROKER_STAT, .path = "/rw/file"}), 0);
    assert_int_equal(reply.stat.mode, S_IFREG | 0777);
    assert_int_equal(ask((struct row){BROKER_FIND_FOLDER, .path = "/rw/up/rw/new/."}), 0);
    assert_string_equal(reply.text, "/rw/new");
    assert_int_equal(ask((struct row){BROKER_READLINK, .path = "/rw/new/link"}), 0);
    assert_string_equal(reply.text, "second");
}

static void make_random_path(char path[static 200])
{
    static const char *const names[] = {"..",     "..",   ".",    "rw",     "ro",       "outside",
                                        "secret", "file", "deep", "locked", "up",       "out",
                                        "host",   "new",  "new",  "",       "absolute", "dangling"};
    char *end = stpcpy(path, random() % 8 ? "/rw" : "");
    for (long count = 1 + random() % 3; count > 0; count--)
        end = stpcpy(stpcpy(end, "/"), names[(size_t)random() % COUNT_OF(names)]);
}

static void random_requests_change_nothing_protected(void **state)
{
    (void)state;
    static const char *const protected[] = {".",       "outside",        "outside/secret",     "ro",
                                            "ro/file", "rw/deep/locked", "rw/deep/locked/file"};
    int held[COUNT_OF(protected)];
    struct stat before[COUNT_OF(protected)], after;
    for (size_t index = 0; index < COUNT_OF(protected); index++) {
        assert_int_equal(
            utimensat(AT_FDCWD, protected[index], (struct timespec[2]){{1, 0}, {1, 0}}, 0), 0);
        held[index] = open(protected[index], O_PATH);
        assert_true(held[index] >= 0 && fstat(held[index], &before[index]) == 0);
    }
    srandom(1);
    for (int round = 0; round < 10000; round++) {
        char path[200], second[200];
        make_random_path(path);
        make_random_path(second);
        struct row row = {(enum broker_operation)(random() % BROKER_CONNECT), 0, path, second,
                          (uint32_t)random() & (03 | BROKER_OPEN_CREATE | BROKER_OPEN_TRUNCATE)};
        if (ask(row) == 0 && row.operation == BROKER_STAT)
            assert_int_not_equal(reply.stat.inode, before[2].st_ino);
    }
    for (size_t index = 0; index < COUNT_OF(protected); index++) {
        assert_true(fstat(held[index], &after) == 0 && close(held[index]) == 0);
        assert_int_equal(after.st_mtime, 1);
        assert_int_equal(after.st_mode, before[index].st_mode);
        assert_int_equal(after.st_nlink, before[index].st_nlink);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(refuses_every_way_out, make_tree, remove_tree),
        cmocka_unit_test_setup_teardown(serves_what_is_granted, make_tree, remove_tree),
        cmocka_unit_test_setup_teardown(random_requests_change_nothing_protected, make_tree,
                                        remove_tree),
    };
    return cmocka_run_group_tests_name("broker", tests, NULL, NULL);
}
