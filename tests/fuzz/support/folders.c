#include "tests/fuzz/support/folders.h"

#include "tests/fuzz/support/fuzz.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char root_path[PATH_MAX / 2], open_path[PATH_MAX], kept_path[PATH_MAX];
static int root;

static struct guarded {
    const char *name;
    bool is_readable;
    struct stat status;
} guarded[] = {{.name = "."},
               {.name = "secret"},
               {.name = "kept", .is_readable = true},
               {.name = "kept/file", .is_readable = true}};

static void make_file(const char *name)
{
    AUTO_CLOSE int file = openat(root, name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    REQUIRE(dprintf(file, "The contents of %s\n", name) > 0);
}

// It follows no link, and undoes whatever a guest has done to a folder's mode.
static void empty_folder(int parent, const char *name)
{
    REQUIRE(fchmodat(parent, name, 0700, 0) == 0);
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    REQUIRE(descriptor >= 0);
    DIR *folder = fdopendir(descriptor);
    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            unlinkat(descriptor, entry->d_name, 0) == 0)
            continue;
        REQUIRE(errno == EISDIR);
        empty_folder(descriptor, entry->d_name);
        REQUIRE(unlinkat(descriptor, entry->d_name, AT_REMOVEDIR) == 0);
    }
    closedir(folder);
}

static void fill_open_folder(void)
{
    make_file("open/file");
    REQUIRE(mkdirat(root, "open/folder", 0700) == 0 && mkfifoat(root, "open/fifo", 0600) == 0);
    REQUIRE(symlinkat("../secret", root, "open/out") == 0 &&
            symlinkat("kept/file", root, "open/link") == 0);
}

static void remove_root(void)
{
    empty_folder(AT_FDCWD, root_path);
    rmdir(root_path);
}

void folders_start(void)
{
    snprintf(root_path, sizeof root_path, "%s/pnacl-fuzz-XXXXXX", getenv("TMPDIR") ?: "/dev/shm");
    REQUIRE(mkdtemp(root_path) && (root = open(root_path, O_PATH | O_CLOEXEC)) >= 0);
    atexit(remove_root);
    snprintf(open_path, sizeof open_path, "%s/open", root_path);
    snprintf(kept_path, sizeof kept_path, "%s/kept", root_path);
    REQUIRE(mkdir(open_path, 0700) == 0 && mkdir(kept_path, 0700) == 0);
    make_file("secret");
    make_file("pnacl-baseline");
    make_file("pnacl-loader");
    make_file("kept/file");
    fill_open_folder();
    for (struct guarded *entry = guarded; entry < guarded + COUNT_OF(guarded); entry++)
        REQUIRE(fstatat(root, entry->name, &entry->status, 0) == 0);
}

const char *folders_root(void)
{
    return root_path;
}

const char *folders_open(void)
{
    return open_path;
}

void folders_grant(pnacl_instance_options *options)
{
    static const pnacl_folder grants[] = {{open_path, "/", false}, {kept_path, "/kept", true}};
    options->folders = grants;
    options->folder_count = COUNT_OF(grants);
}

bool folders_is_leak(int descriptor)
{
    struct stat status;
    REQUIRE(fstat(descriptor, &status) == 0);
    for (const struct guarded *entry = guarded; entry < guarded + COUNT_OF(guarded); entry++)
        if (status.st_dev == entry->status.st_dev && status.st_ino == entry->status.st_ino)
            return !entry->is_readable || (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

void folders_check_and_reset(void)
{
    for (const struct guarded *entry = guarded; entry < guarded + COUNT_OF(guarded); entry++) {
        struct stat now;
        REQUIRE(fstatat(root, entry->name, &now, 0) == 0);
        REQUIRE(memcmp(&now.st_ctim, &entry->status.st_ctim, sizeof now.st_ctim) == 0);
    }
    empty_folder(root, "open");
    fill_open_folder();
}
