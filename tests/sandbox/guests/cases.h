// A guest that is made of cases, and runs the one that its first argument names. It calls the IRT
// directly, so that no C library stands between a test and what it tests.
#pragma once

#include <errno.h>
#include <irt.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PAGE 0x10000U
#define BAD ((void *)0x100)

enum {
    READ = 1,
    WRITE = 2,
    EXECUTE = 4,
    SHARED = 1,
    PRIVATE = 2,
    FIXED = 0x10,
    ANONYMOUS = 0x20,
};

struct time {
    int64_t seconds;
    int32_t fraction, padding;
};

struct status {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    int64_t special_device, size;
    int32_t block_size, blocks;
    int64_t accessed[2], modified[2], changed[2];
};

static struct {
    void (*exit)(int);
    int (*time_of_day)(struct time *), (*clock)(uint32_t *);
    int (*sleep)(const struct time *, struct time *), (*yield)(void), (*sysconf)(int, int *);
} basic;

static struct {
    int (*close)(int), (*dup)(int, int *), (*dup2)(int, int);
    int (*read)(int, void *, size_t, size_t *), (*write)(int, const void *, size_t, size_t *);
    int (*seek)(int, int64_t, int, int64_t *), (*fstat)(int, struct status *);
    int (*getdents)(int, void *, size_t, size_t *), (*fchdir)(int), (*fchmod)(int, int);
    int (*fsync)(int), (*fdatasync)(int), (*ftruncate)(int, int64_t), (*isatty)(int, int *);
} fdio;

static struct {
    int (*open)(const char *, int, int, int *), (*stat)(const char *, struct status *);
    int (*mkdir)(const char *, int), (*rmdir)(const char *), (*chdir)(const char *);
    int (*getcwd)(char *, size_t), (*unlink)(const char *), (*truncate)(const char *, int64_t);
    int (*lstat)(const char *, struct status *), (*link)(const char *, const char *);
    int (*rename)(const char *, const char *), (*symlink)(const char *, const char *);
    int (*chmod)(const char *, int), (*access)(const char *, int);
    int (*readlink)(const char *, char *, size_t, size_t *);
    int (*utimes)(const char *, const struct time *);
} filename;

static struct {
    int (*mmap)(char **, size_t, int, int, int, int64_t);
    int (*munmap)(void *, size_t), (*mprotect)(void *, size_t, int);
} memory;

static struct {
    int (*create)(void (*)(void), void *, void *);
    void (*exit)(_Atomic int *);
    int (*nice)(int);
} thread;

static struct {
    int (*wait)(_Atomic int *, int, const struct time *), (*wake)(_Atomic int *, int, int *);
} futex;

static inline void print_to(int descriptor, const char *text)
{
    fdio.write(descriptor, text, strlen(text), &(size_t){0});
}

static inline void check(bool condition, const char *complaint)
{
    if (!condition) {
        print_to(2, complaint);
        basic.exit(1);
    }
}

#define QUOTE(text) #text
#define COMPLAINT(line, condition) "line " QUOTE(line) ": " condition "\n"
#define CHECK(condition) check(condition, COMPLAINT(__LINE__, #condition))
#define QUERY(name, table)                                                                         \
    CHECK(nacl_interface_query("nacl-irt-" name, &(table), sizeof(table)) == sizeof(table))

static inline char *map_pages(size_t count)
{
    char *address = NULL;
    CHECK(memory.mmap(&address, count * PAGE, READ | WRITE, PRIVATE | ANONYMOUS, -1, 0) == 0);
    return address;
}

static inline void wait_while(_Atomic int *word, int value)
{
    while (*word == value)
        futex.wait(word, value, NULL);
}

static inline void set_and_wake(_Atomic int *word, int value)
{
    *word = value;
    futex.wake(word, INT32_MAX, &(int){0});
}

static inline void wait_for_ever(void)
{
    static _Atomic int never;
    wait_while(&never, 0);
}

static inline void start_thread(void (*function)(void))
{
    CHECK(thread.create(function, map_pages(1) + PAGE, NULL) == 0);
}

// It stands in for a value that the optimiser cannot know.
static inline uint32_t opaque(uint32_t value)
{
    volatile uint32_t copy = value;
    return copy;
}

static struct test_case {
    const char *name;
    void (*body)(void);
} cases[64];

static inline void add_case(const char *name, void (*body)(void))
{
    static size_t count;
    cases[count++] = (struct test_case){name, body};
}

#define CASE(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        add_case(#name, name);                                                                     \
    }                                                                                              \
    static void name(void)

int main(int argc, char **argv)
{
    QUERY("basic-0.1", basic);
    QUERY("dev-fdio-0.3", fdio);
    QUERY("dev-filename-0.3", filename);
    QUERY("memory-0.3", memory);
    QUERY("thread-0.1", thread);
    QUERY("futex-0.1", futex);
    const struct test_case *found = cases;
    while (found->name && argc > 1 && strcmp(found->name, argv[1]) != 0)
        found++;
    check(found->name && argc > 1, "no such case\n");
    if (found->body)
        found->body();
    basic.exit(0);
}
