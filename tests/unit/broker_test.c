// Each way out of a granted folder, and each way to change a read-only one, is refused.
#include "tests/unit/broker_calls.h"

#include <fcntl.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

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
    uint32_t flags, options;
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
    {BROKER_OPEN, EOPNOTSUPP, "/rw/fifo", .options = BROKER_POSIX},
    {BROKER_OPEN, EACCES, "/proc/mem"},
    {BROKER_OPEN, ENOENT, "/proc/cwd/outside/secret"},
    {BROKER_OPEN, ENOTDIR, "/rw/file/"},
    {BROKER_OPEN, ENOTDIR, "/rw/file/../file"},
    {BROKER_OPEN, EISDIR, "/rw/new/", .flags = CREATE},
    {BROKER_STAT, ENOENT, "/rw/out"},
    {BROKER_ACCESS, ENOENT, "/rw/out"},
    {BROKER_CHANGE_MODE, ENOENT, "/rw/host"},
    {BROKER_CHANGE_TIMES, ENOENT, "/rw/out"},
    {BROKER_ENTER_FOLDER, ENOENT, "/rw/up/outside"},
    {BROKER_MAKE_FOLDER, EROFS, "/rw/up/new"},
    {BROKER_UNLINK, ENOENT, "/rw/up/outside/secret"},
    {BROKER_REMOVE_FOLDER, EBUSY, "/rw"},
    {BROKER_REMOVE_FOLDER, ENOTDIR, "/rw/locked/"},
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
    {BROKER_MAKE_FOLDER, EROFS, "/ro/new"},
    {BROKER_REMOVE_FOLDER, EROFS, "/ro/empty"},
    {BROKER_UNLINK, EROFS, "/ro/link"},
    {BROKER_MAKE_SYMLINK, EROFS, "/ro/new", "file"},
    {BROKER_CHANGE_MODE, EROFS, "/ro"},
    {BROKER_CHANGE_MODE, EROFS, "/rw/absolute"},
    {BROKER_CHANGE_MODE, EROFS, "/rw/deep/locked"},
    {BROKER_CHANGE_TIMES, EROFS, "/ro/file"},
    {BROKER_ACCESS, EROFS, "/ro/file"},
    {BROKER_LINK, EROFS, "/ro/file", "/rw/new"},
    {BROKER_LINK, EROFS, "/rw/file", "/ro/new"},
    {BROKER_RENAME, EROFS, "/ro/file", "/rw/new"},
    {BROKER_RENAME, EROFS, "/rw/file", "/ro/file"},
    {BROKER_RENAME, EROFS, "/rw/deep/locked", "/rw/new"},
    {BROKER_MAKE_FIFO, EROFS, "/ro/new"},
    {BROKER_STAT_FILE_SYSTEM, ENOENT, "/rw/out"},
    {BROKER_OPEN, ENOENT, "/rw/out", .flags = BROKER_OPEN_PATH},
    {BROKER_OPEN, ENOENT, "/dev/null"}, // only pnacl-irt-posix has the devices
    {BROKER_OPEN, ENOENT, "/dev/mem", .options = BROKER_POSIX},
    {BROKER_OPEN, ENOTDIR, "/dev/null/../../rw/file", .options = BROKER_POSIX},
    {BROKER_OPEN, EROFS, "/dev/new", .flags = CREATE, .options = BROKER_POSIX},
    {BROKER_UNLINK, EROFS, "/dev/null", .options = BROKER_POSIX},
    {BROKER_CHANGE_MODE, EROFS, "/dev/stdout", .options = BROKER_POSIX},
    {BROKER_LINK, EROFS, "/dev/null", "/rw/new", .options = BROKER_POSIX},
    {BROKER_RELEASE, EBADF, ""},
    {BROKER_SET_TERMINAL, EPERM, ""},
    {BROKER_MAKE_SOCKETS, ESOCKTNOSUPPORT, ""},
    {999, ENOSYS, "/rw/file"},
};

// Each builds on those before it.
static const struct row sequence[] = {
    {BROKER_OPEN, 0, "/ro/link", .flags = BROKER_OPEN_CREATE},
    {BROKER_OPEN, 0, "//rw/./empty/../../ro/"},
    {BROKER_OPEN, 0, "/rw/locked/../../absolute"},
    {BROKER_STAT, 0, "/elsewhere"},
    {BROKER_STAT, 0, "/rw/out", .options = BROKER_NO_FOLLOW},
    {BROKER_OPEN, 0, "/rw/unborn", .flags = CREATE},
    {BROKER_UNLINK, 0, "/rw/empty/new"},
    {BROKER_MAKE_FOLDER, 0, "/rw/new/"},
    {BROKER_LINK, 0, "/rw/file", "/rw/new/second"},
    {BROKER_MAKE_SYMLINK, 0, "/rw/new/link", "second"},
    {BROKER_CHANGE_MODE, 0, "/rw/new/link"},
    {BROKER_LINK, 0, "/rw/out", "/rw/copy"},
    {BROKER_OPEN, ENOENT, "/rw/copy"},
    {BROKER_RENAME, 0, "/rw/deep", "/rw/new/deep"},
    {BROKER_OPEN, EROFS, "/rw/new/deep/locked/file", .flags = O_WRONLY},
    {BROKER_REMOVE_FOLDER, 0, "/rw/empty"},
};

static char root[32];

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
    return !start_broker(grants, COUNT_OF(grants));
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_tree(void **state)
{
    (void)state;
    stop_broker();
    return nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static int ask(struct row row)
{
    struct broker_request request = {row.operation, row.options, .permissions = 07777,
                                     .open_flags = row.flags};
    if (row.operation == BROKER_LINK || row.operation == BROKER_READ_LINK)
        request.options ^= BROKER_NO_FOLLOW;
    int error = ask_and_release(request, row.path, row.second_path);
    assert_true(reply.descriptor_count == 0 || (row.operation == BROKER_OPEN && !error));
    return error;
}

static uint32_t open_handle(const char *path)
{
    struct broker_request request = {BROKER_OPEN, BROKER_KEEP_HANDLE};
    assert_int_equal(ask_broker(request, path, NULL), 0);
    return reply.handle;
}

// With no path, it is about the handle itself.
static int ask_at(uint32_t handle, enum broker_operation operation, const char *path)
{
    struct broker_request request = {operation, path ? 0 : BROKER_ON_HANDLE, handle};
    return ask_broker(request, path, NULL);
}

static const char *name_of(uint32_t folder)
{
    assert_int_equal(ask_at(folder, BROKER_NAME_FOLDER, NULL), 0);
    return reply_text;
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
    assert_string_equal(name_of(open_handle("/rw/up/rw/new/.")), "/rw/new");
    assert_int_equal(ask((struct row){BROKER_READ_LINK, .path = "/rw/new/link"}), 0);
    assert_string_equal(reply_text, "second");
}

static void handles_keep_to_their_grants(void **state)
{
    (void)state;
    static const char *const read_only[] = {"/ro/file", "/ro", "/rw/deep/locked/file",
                                            "/rw/locked"};
    for (size_t index = 0; index < COUNT_OF(read_only); index++) {
        uint32_t handle = open_handle(read_only[index]);
        assert_int_equal(ask_at(handle, BROKER_CHANGE_MODE, NULL), EROFS);
        assert_int_equal(ask_at(handle, BROKER_CHANGE_TIMES, NULL), EROFS);
    }
    uint32_t deep = open_handle("/rw/deep"), locked = open_handle("/rw/deep/locked");
    assert_int_equal(ask_at(deep, BROKER_MAKE_FOLDER, "locked/new"), EROFS);
    assert_int_equal(ask_at(locked, BROKER_MAKE_FOLDER, "new"), EROFS);
    assert_int_equal(ask_at(locked, BROKER_MAKE_FOLDER, "../locked/new"), EROFS);
    assert_int_equal(ask_at(locked, BROKER_MAKE_FOLDER, "../new"), 0);
    assert_int_equal(ask_at(deep, BROKER_STAT, "../../outside/secret"), ENOENT);
    assert_int_equal(ask_at(open_handle("/rw/file"), BROKER_STAT, "../file"), ENOTDIR);
    assert_int_equal(ask_at(deep, BROKER_RELEASE, NULL), 0);
    assert_int_equal(ask_at(deep, BROKER_STAT, "."), EBADF);
    assert_int_equal(ask_at(BROKER_HANDLE_LIMIT, BROKER_STAT, NULL), EBADF);
}

// Another process does the moving. It might be a second guest, with a wider grant.
static void a_folder_that_is_moved_out_leads_nowhere(void **state)
{
    (void)state;
    for (size_t grant_count = 1; grant_count <= COUNT_OF(grants); grant_count += 3) {
        stop_broker(); // with only the first grant, walks take their short cuts
        assert_true(start_broker(grants, grant_count));
        uint32_t folder = open_handle("/rw/empty");
        assert_int_equal(rename("rw/empty", "rw/deep/moved"), 0);
        assert_string_equal(name_of(folder), "/rw/deep/moved");
        assert_int_equal(ask_at(folder, BROKER_STAT, "../../file"), 0);
        assert_int_equal(ask_at(folder, BROKER_STAT, "../../../outside"), ENOENT);

        assert_int_equal(rename("rw/deep/moved", "outside/moved"), 0);
        assert_int_equal(ask_at(folder, BROKER_STAT, "../secret"), ENOENT);
        assert_int_equal(ask_at(folder, BROKER_STAT, ".."), ENOENT);
        assert_int_equal(ask_at(folder, BROKER_NAME_FOLDER, NULL), ENOENT);

        assert_int_equal(rename("outside/moved", "ro/moved"), 0);
        assert_int_equal(ask_at(folder, BROKER_UNLINK, "../file"),
                         grant_count > 1 ? EROFS : ENOENT);
        assert_int_equal(rename("ro/moved", "rw/empty"), 0);
    }
}

static void handles_leave_descriptors_to_the_application(void **state)
{
    (void)state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){100, before.rlim_max}), 0);
    stop_broker();
    assert_true(start_broker(grants, COUNT_OF(grants)));
    struct broker_request request = {BROKER_OPEN, BROKER_KEEP_HANDLE};
    while (ask_broker(request, "/rw", NULL) == 0)
        continue;
    assert_int_equal(reply.error, ENFILE);
    assert_int_equal(ask_broker(request, "/rw/file", NULL), 0);
    assert_int_equal(reply.handle, BROKER_NO_HANDLE);
    AUTO_CLOSE int own = dup(STDERR_FILENO);
    assert_in_range(own, 0, 75);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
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
        struct row row = {(enum broker_operation)(random() % BROKER_RELEASE),
                          0,
                          path,
                          second,
                          (uint32_t)random() & (03 | BROKER_OPEN_CREATE | BROKER_OPEN_TRUNCATE),
                          (uint32_t)random() & (BROKER_NO_FOLLOW | BROKER_POSIX | BROKER_NO_UMASK)};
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
        cmocka_unit_test_setup_teardown(handles_keep_to_their_grants, make_tree, remove_tree),
        cmocka_unit_test_setup_teardown(a_folder_that_is_moved_out_leads_nowhere, make_tree,
                                        remove_tree),
        cmocka_unit_test_setup_teardown(handles_leave_descriptors_to_the_application, make_tree,
                                        remove_tree),
        cmocka_unit_test_setup_teardown(random_requests_change_nothing_protected, make_tree,
                                        remove_tree),
    };
    return cmocka_run_group_tests_name("broker", tests, NULL, NULL);
}
