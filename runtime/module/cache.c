#include "runtime/module/cache.h"

#include "protocol/cpu.h"
#include "runtime/quantity.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define DEFAULT_SIZE GIB
#define KEY_DIGITS 32
#define SUFFIX ".image"
// An entry's modification time is its last use, to within this many seconds.
#define USE_PRECISION 60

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

void cache_locate(struct cache_entry *entry, const pnacl_module_options *options, bool is_for_jit,
                  const struct image_file *file)
{
    entry->path[0] = 0;
    entry->cache_size = find_size(options);
    const char *subfolder, *folder = find_folder(options, &subfolder);
    if (options->no_cache || !folder)
        return;
    const uint64_t setting[] = {
        PNACL_TRANSLATOR_HASH, file->level,      cpu_host_target(),
        cpu_host_features(),   cpu_host_model(), is_for_jit ? 1 + (uint64_t)options->tier : 0};
    XXH128_hash_t key = XXH3_128bits_withSeed(file->input.data, file->input.size,
                                              XXH3_64bits(setting, sizeof setting));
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

bool cache_fetch(const struct cache_entry *entry, struct image_file *file, struct contents *storage)
{
    *storage = (struct contents){0};
    if (!entry->path[0])
        return false;
    AUTO_CLOSE int descriptor = open(entry->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    struct image_file found;
    struct error ignored;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 || !is_trusted(&status) ||
        !read_all(descriptor, IMAGE_FILE_LIMIT, storage, &ignored) ||
        image_file_decode((struct bytes){storage->data, storage->size}, &found, &ignored) !=
            IMAGE_FILE_USABLE)
        return false;
    // The hash is not cryptographic: a pexe could be made to share another's key.
    if (found.level != file->level || found.input.size != file->input.size ||
        memcmp(found.input.data, file->input.data, found.input.size) != 0)
        return false;
    if (time(NULL) - status.st_mtime > USE_PRECISION)
        futimens(descriptor, NULL);
    file->code = found.code;
    return true;
}

// Entries, and the temporary files of writers that were killed. The folder may hold other things.
static int is_ours(const struct dirent *file)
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

static void remove_oldest(int folder, struct dirent **names, size_t count, uint64_t room)
{
    AUTO_FREE struct stored_file *files = calloc(count, sizeof *files);
    if (!files)
        return;
    for (size_t index = 0; index < count; index++) {
        struct stat status = {0};
        fstatat(folder, names[index]->d_name, &status, AT_SYMLINK_NOFOLLOW);
        files[index] = (struct stored_file){
            .name = names[index]->d_name,
            .size = (uint64_t)status.st_size,
            .last_use = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec,
        };
    }
    qsort(files, count, sizeof *files, compare_newest_first);
    uint64_t total = 0;
    for (size_t index = 0; index < count; index++)
        if ((total += files[index].size) > room)
            unlinkat(folder, files[index].name, 0);
}

static void trim(const struct cache_entry *entry)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)(strrchr(entry->path, '/') - entry->path),
             entry->path);
    AUTO_CLOSE int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    AUTO_FREE struct dirent **names = NULL;
    int count = scandirat(folder, ".", &names, is_ours, NULL);
    if (count > 0)
        remove_oldest(folder, names, (size_t)count, entry->cache_size);
    for (int index = 0; index < count; index++)
        free(names[index]);
}

void cache_store(const struct cache_entry *entry, const struct image_file *file)
{
    struct contents encoded;
    struct error ignored;
    if (!entry->path[0] || !image_file_encode(file, &encoded, &ignored))
        return;
    make_folders(entry->path, (size_t)(strrchr(entry->path, '/') - entry->path), 0700);
    if (encoded.size <= entry->cache_size &&
        replace_file(entry->path, (struct bytes){encoded.data, encoded.size}, 0644))
        trim(entry);
    free(encoded.data);
}
