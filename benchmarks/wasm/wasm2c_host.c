// The main function and the WASI calls for a program that wasm2c has translated. It has only the
// calls that the workloads make, and confines nothing: guest descriptors are the process's own.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#include <wasm-rt.h>

struct wasi {
    wasm_rt_memory_t *memory;
    int argument_count;
    char **arguments;
};

// From wasm2c, but for the instance itself, which the makefile appends to its output.
extern struct instance guest_instance;
void wasm2c_guest_instantiate(struct instance *instance, struct wasi *wasi);
wasm_rt_memory_t *w2c_guest_memory(struct instance *instance);
void w2c_guest_0x5Fstart(struct instance *instance);

#define UNUSED __attribute__((unused))
#define WASI_CALL(name, ...)                                                                       \
    uint32_t w2c_wasi__snapshot__preview1_##name(UNUSED struct wasi *wasi, __VA_ARGS__)

enum {
    GRANTED_FOLDER = 3, // the first descriptor that WASI's C library asks about
    MAX_VECTORS = 16,

    WASI_SUCCESS = 0,
    WASI_BAD_DESCRIPTOR = 8,
    WASI_IO_ERROR = 29,
    WASI_NO_ENTRY = 44,
    WASI_NOT_SUPPORTED = 58,

    WASI_TYPE_UNKNOWN = 0,
    WASI_TYPE_FOLDER = 3,
    WASI_TYPE_FILE = 4,

    WASI_OPEN_CREATE = 1,
    WASI_OPEN_TRUNCATE = 8,
    WASI_RIGHT_WRITE = 64,
};

static void *locate(struct wasi *wasi, uint32_t address, uint64_t size)
{
    if (address + size > wasi->memory->size)
        wasm_rt_trap(WASM_RT_TRAP_OOB);
    return wasi->memory->data + address;
}

static uint32_t store(struct wasi *wasi, uint32_t address, const void *value, size_t size)
{
    memcpy(locate(wasi, address, size), value, size);
    return WASI_SUCCESS;
}

static uint32_t store_word(struct wasi *wasi, uint32_t address, uint32_t word)
{
    return store(wasi, address, &word, sizeof word);
}

static uint32_t last_error(void)
{
    return errno == EBADF ? WASI_BAD_DESCRIPTOR : errno == ENOENT ? WASI_NO_ENTRY : WASI_IO_ERROR;
}

static const char *load_path(struct wasi *wasi, uint32_t address, uint32_t length,
                             char path[static PATH_MAX])
{
    snprintf(path, PATH_MAX, "%.*s", (int)length, (const char *)locate(wasi, address, length));
    return path;
}

static uint32_t transfer(struct wasi *wasi, ssize_t (*call)(int, const struct iovec *, int),
                         int file, uint32_t list, uint32_t count, uint32_t result)
{
    struct iovec vectors[MAX_VECTORS];
    count = count < MAX_VECTORS ? count : MAX_VECTORS;
    const uint32_t *pair = locate(wasi, list, sizeof(uint32_t[2]) * count);
    for (uint32_t index = 0; index < count; index++, pair += 2)
        vectors[index] = (struct iovec){locate(wasi, pair[0], pair[1]), pair[1]};
    ssize_t size = call(file, vectors, (int)count);
    return size < 0 ? last_error() : store_word(wasi, result, (uint32_t)size);
}

WASI_CALL(args_sizes_get, uint32_t count_result, uint32_t size_result)
{
    size_t size = 0;
    for (char **argument = wasi->arguments; *argument; argument++)
        size += strlen(*argument) + 1;
    store_word(wasi, count_result, (uint32_t)wasi->argument_count);
    return store_word(wasi, size_result, (uint32_t)size);
}

WASI_CALL(args_get, uint32_t list, uint32_t text)
{
    for (char **argument = wasi->arguments; *argument; argument++, list += sizeof list) {
        size_t size = strlen(*argument) + 1;
        store_word(wasi, list, text);
        store(wasi, text, *argument, size);
        text += (uint32_t)size;
    }
    return WASI_SUCCESS;
}

WASI_CALL(fd_prestat_get, int file, uint32_t result)
{
    const uint32_t kind_and_name_length[] = {0, 1};
    if (file != GRANTED_FOLDER)
        return WASI_BAD_DESCRIPTOR;
    return store(wasi, result, kind_and_name_length, sizeof kind_and_name_length);
}

WASI_CALL(fd_prestat_dir_name, int file, uint32_t result, uint32_t capacity)
{
    return file == GRANTED_FOLDER && capacity ? store(wasi, result, ".", 1) : WASI_BAD_DESCRIPTOR;
}

WASI_CALL(fd_fdstat_get, int file, uint32_t result)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return last_error();
    uint64_t type = S_ISDIR(status.st_mode)   ? WASI_TYPE_FOLDER
                    : S_ISREG(status.st_mode) ? WASI_TYPE_FILE
                                              : WASI_TYPE_UNKNOWN;
    const uint64_t type_and_rights[] = {type, UINT64_MAX, UINT64_MAX};
    return store(wasi, result, type_and_rights, sizeof type_and_rights);
}

WASI_CALL(fd_fdstat_set_flags, UNUSED int file, UNUSED uint32_t flags)
{
    return WASI_NOT_SUPPORTED;
}

WASI_CALL(fd_renumber, int file, int number)
{
    return dup2(file, number) < 0 || close(file) != 0 ? last_error() : WASI_SUCCESS;
}

WASI_CALL(fd_read, int file, uint32_t list, uint32_t count, uint32_t result)
{
    return transfer(wasi, readv, file, list, count, result);
}

WASI_CALL(fd_write, int file, uint32_t list, uint32_t count, uint32_t result)
{
    return transfer(wasi, writev, file, list, count, result);
}

WASI_CALL(fd_seek, int file, int64_t offset, int whence, uint32_t result)
{
    int64_t position = lseek(file, offset, whence);
    return position < 0 ? last_error() : store(wasi, result, &position, sizeof position);
}

WASI_CALL(fd_close, int file)
{
    return close(file) != 0 ? last_error() : WASI_SUCCESS;
}

WASI_CALL(path_open, int folder, UNUSED uint32_t lookup, uint32_t name, uint32_t length,
          uint32_t how, uint64_t rights, UNUSED uint64_t inherited_rights,
          UNUSED uint32_t file_flags, uint32_t result)
{
    char path[PATH_MAX];
    int flags = (rights & WASI_RIGHT_WRITE ? O_RDWR : O_RDONLY) |
                (how & WASI_OPEN_CREATE ? O_CREAT : 0) | (how & WASI_OPEN_TRUNCATE ? O_TRUNC : 0);
    int file = openat(folder, load_path(wasi, name, length, path), flags, 0666);
    return file < 0 ? last_error() : store_word(wasi, result, (uint32_t)file);
}

WASI_CALL(path_unlink_file, int folder, uint32_t name, uint32_t length)
{
    char path[PATH_MAX];
    return unlinkat(folder, load_path(wasi, name, length, path), 0) ? last_error() : WASI_SUCCESS;
}

WASI_CALL(clock_time_get, int clock, UNUSED uint64_t precision, uint32_t result)
{
    struct timespec time;
    if (clock_gettime(clock, &time) != 0) // WASI numbers its clocks as Linux does
        return last_error();
    uint64_t nanoseconds = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    return store(wasi, result, &nanoseconds, sizeof nanoseconds);
}

WASI_CALL(proc_exit, int status)
{
    exit(status);
}

int main(int argc, char **argv)
{
    int folder = open(".", O_RDONLY | O_DIRECTORY);
    if (folder < 0 || dup2(folder, GRANTED_FOLDER) < 0) {
        perror("cannot open the current folder");
        return 1;
    }
    struct wasi wasi = {.argument_count = argc, .arguments = argv};
    wasm_rt_init();
    wasm2c_guest_instantiate(&guest_instance, &wasi);
    wasi.memory = w2c_guest_memory(&guest_instance);
    w2c_guest_0x5Fstart(&guest_instance);
    return 0;
}
