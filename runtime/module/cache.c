#include "runtime/module/cache.h"

#include "base/quantity.h"
#include "image/identity.h"
#include "protocol/cpu.h"
#include "runtime/module/code.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define DEFAULT_SIZE GIB
#define KEY_DIGITS 32
#define SUFFIX ".image"
// An entry's modification time is its last use, to within this many seconds.
#define USE_PRECISION 60

// A folder with more files than this has a ledger, which holds the total size of its entries. It is
// then scanned only when that passes the limit, and is trimmed to well below it.
#define FEW_FILES 64
#define LEDGER ".pnacl-cache-size"

static const char *absolute_path_in(const char *variable)
{
    const char *path = secure_getenv(variable);
    return path && path[0] == '/' ? path : NULL;
}

static const char *find_folder(const pnacl_module_options *options, const char **subfolder)
{
    const char *folder =
        options->cache_folder ? options->cache_folder : secure_getenv("PNACL_CACHE_DIR");
    *subfolder = "";
    if (folder && folder[0])
        return folder;
    folder = absolute_path_in("XDG_CACHE_HOME");
    *subfolder = folder ? "/pnacl" : "/.cache/pnacl";
    return folder ? folder : absolute_path_in("HOME");
}

static uint64_t find_size(const pnacl_module_options *options)
{
    if (options->cache_size)
        return options->cache_size;
    uint64_t size;
    const char *text = secure_getenv("PNACL_CACHE_SIZE");
    return text && parse_size(text, &size) ? size : DEFAULT_SIZE;
}

void cache_locate(struct cache_entry *entry, const pnacl_module_options *options,
                  enum cache_kind kind, struct bytes input, uint32_t level)
{
    entry->path[0] = 0;
    entry->kind = kind;
    // Heat is only advice, so it need not be proved to be this input's.
    entry->input = (struct bytes){input.data, kind == CACHE_JIT_HEAT ? 0 : input.size};
    entry->level = level;
    entry->cache_size = find_size(options);
    const char *subfolder, *folder = find_folder(options, &subfolder);
    if (options->no_cache || !folder)
        return;
    uint64_t pinned_tier = kind == CACHE_JIT_CODE ? options->tier : PNACL_TIER_ANY;
    const uint64_t setting[] = {
        translator_identity, kind, level, pinned_tier, cpu_host_target(), cpu_host_features(),
        cpu_host_model()};
    XXH128_hash_t key =
        XXH3_128bits_withSeed(input.data, input.size, XXH3_64bits(setting, sizeof setting));
    if (snprintf(entry->path, PATH_MAX, "%s%s/%016" PRIx64 "%016" PRIx64 SUFFIX, folder, subfolder,
                 key.high64, key.low64) >= PATH_MAX)
        entry->path[0] = 0;
}

// An entry is unverified machine code, so another user must not be able to supply it.
static bool is_trusted(const struct stat *status)
{
    return S_ISREG(status->st_mode) && !(status->st_mode & (S_IWGRP | S_IWOTH)) &&
           (status->st_uid == 0 || status->st_uid == geteuid());
}

static bool decode(const struct cache_entry *entry, struct bytes bytes, struct image_file *file)
{
    struct error ignored;
    if (entry->kind == CACHE_JIT_HEAT || entry->kind == CACHE_PEXE)
        return image_file_unpack(bytes, file, &ignored) == IMAGE_FILE_USABLE;
    if (image_file_decode(bytes, file, &ignored) != IMAGE_FILE_USABLE)
        return false;
    bool may_grow = code_header_of(file->code).progress.size > 0;
    return may_grow == (entry->kind == CACHE_JIT_CODE);
}

bool cache_fetch(const struct cache_entry *entry, struct bytes *contents, struct contents *storage)
{
    *storage = (struct contents){0};
    if (!entry->path[0])
        return false;
    AUTO_CLOSE int descriptor = open(entry->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    struct image_file found;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 || !is_trusted(&status) ||
        !read_all(descriptor, IMAGE_FILE_LIMIT, storage, &(struct error){0}) ||
        !decode(entry, (struct bytes){storage->data, storage->size}, &found))
        return false;
    // The hash is not cryptographic: a pexe could be made to share another's key.
    if (found.level != entry->level || found.input.size != entry->input.size ||
        memcmp(found.input.data, entry->input.data, found.input.size) != 0)
        return false;
    if (time(NULL) - status.st_mtime > USE_PRECISION)
        futimens(descriptor, NULL);
    *contents = found.code;
    return true;
}

// A process that has been stopped while it held the lock must not hold up all others for ever, and
// some file systems have no locks. Going on without one only risks losing another run's work.
int cache_lock(const struct cache_entry *entry)
{
    enum {
        PATIENCE_MILLISECONDS = 2000
    };
    if (!entry->path[0])
        return -1;
    char path[PATH_MAX];
    int length = (int)(strrchr(entry->path, '/') - entry->path);
    snprintf(path, sizeof path, "%.*s", length, entry->path);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        make_folders(entry->path, (size_t)length, 0700);
        folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    for (int waited = 0; folder >= 0 && waited < PATIENCE_MILLISECONDS; waited++) {
        if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return folder;
}

// Entries, and the temporary files of writers that were killed. The folder may hold other things.
static bool is_ours(const struct dirent *file)
{
    return strspn(file->d_name, "0123456789abcdef") == KEY_DIGITS &&
           strncmp(file->d_name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

struct stored_file {
    const char *name;
    uint64_t size;
    int64_t last_use; // nanoseconds
};

static int compare_newest_first(const void *left, const void *right)
{
    const struct stored_file *first = left, *second = right;
    return (first->last_use < second->last_use) - (first->last_use > second->last_use);
}

// Returns the total size of the entries that stay.
static uint64_t remove_oldest(int folder, struct dirent **names, size_t name_count, uint64_t limit)
{
    struct stored_file *files = calloc(name_count, sizeof *files);
    if (!files)
        return limit;
    size_t count = 0;
    uint64_t total = 0;
    for (size_t index = 0; index < name_count; index++) {
        struct stat status;
        if (!is_ours(names[index]) ||
            fstatat(folder, names[index]->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        files[count++] = (struct stored_file){
            .name = names[index]->d_name,
            .size = (uint64_t)status.st_size,
            .last_use = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec,
        };
        total += (uint64_t)status.st_size;
    }
    qsort(files, count, sizeof *files, compare_newest_first);
    uint64_t room = total > limit && name_count > FEW_FILES ? limit - limit / 8 : limit;
    while (count > 1 && total > room) {
        total -= files[--count].size;
        unlinkat(folder, files[count].name, 0);
    }
    free(files);
    return total;
}

static int open_ledger(int folder, int flags)
{
    return openat(folder, LEDGER, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | flags, 0644);
}

static bool write_ledger(int ledger, uint64_t total)
{
    return pwrite(ledger, &total, sizeof total, 0) == sizeof total;
}

// False if there is no ledger, or if the entries would no longer fit.
static bool enter_in_ledger(const struct cache_entry *entry, int folder, uint64_t new_size)
{
    AUTO_CLOSE int ledger = open_ledger(folder, 0);
    uint64_t total;
    if (ledger < 0 || pread(ledger, &total, sizeof total, 0) != sizeof total)
        return false;
    struct stat old;
    uint64_t old_size = stat(entry->path, &old) == 0 ? (uint64_t)old.st_size : 0;
    if (total < old_size || total - old_size > entry->cache_size - new_size)
        return false;
    return write_ledger(ledger, total - old_size + new_size);
}

static void trim(int folder, uint64_t limit)
{
    AUTO_FREE struct dirent **names = NULL;
    int count = scandirat(folder, ".", &names, NULL, NULL);
    if (count <= 0)
        return;
    uint64_t total = remove_oldest(folder, names, (size_t)count, limit);
    for (int index = 0; index < count; index++)
        free(names[index]);
    AUTO_CLOSE int ledger = count > FEW_FILES ? open_ledger(folder, O_CREAT) : -1;
    if (ledger < 0 || !write_ledger(ledger, total))
        unlinkat(folder, LEDGER, 0);
}

// The ledger is written first, so that a process which is killed leaves it too high, not too low.
void cache_store(const struct cache_entry *entry, int locked_folder, struct bytes contents)
{
    struct image_file file = {.input = entry->input, .level = entry->level, .code = contents};
    struct contents encoded;
    if (locked_folder < 0 || !image_file_encode(&file, &encoded, &(struct error){0}))
        return;
    if (encoded.size <= entry->cache_size) {
        bool fits = enter_in_ledger(entry, locked_folder, encoded.size);
        if (replace_file(entry->path, (struct bytes){encoded.data, encoded.size}, 0644) && !fits)
            trim(locked_folder, entry->cache_size);
    }
    free(encoded.data);
}
