// Takes as much as it can of what its first argument names, for the tests of the limits.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static pthread_barrier_t start;

static void *spin(void *unused)
{
    pthread_barrier_wait(&start);
    for (volatile unsigned turns = 0;; turns++)
        continue;
    return unused;
}

static int spin_on_threads(unsigned count)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_barrier_init(&start, NULL, count);
    for (pthread_t thread; count > 1; count--)
        if (pthread_create(&thread, &small, spin, NULL) != 0)
            return 1;
    puts("ready");
    fflush(stdout);
    spin(NULL);
    return 1;
}

// The host walks the path, and the guest does next to nothing.
static int walk_for_ever(void)
{
    static const char step[] = "/a/..";
    static char path[800 * (sizeof step - 1) + 1];
    for (size_t at = 0; at + 1 < sizeof path; at += sizeof step - 1)
        memcpy(path + at, step, sizeof step);
    for (struct stat status; stat(path, &status) == 0;)
        continue;
    return 1;
}

static int fill_standard_error(void)
{
    static char block[4096];
    while (write(STDERR_FILENO, block, sizeof block) > 0)
        continue;
    return 1;
}

static size_t most_that_maps(void)
{
    size_t count = 0;
    static void *blocks[4096];
    while ((blocks[count] = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                                 0)) != MAP_FAILED)
        count++;
    for (size_t index = 0; index < count; index++)
        munmap(blocks[index], MIB);
    return count;
}

// Prints how many MiB it can map, before and after it has filled its heap and freed it again.
static int fill_and_free(size_t size)
{
    void **newest = malloc(size);
    printf("%zu\n", most_that_maps());
    *newest = NULL;
    for (void **block; (block = malloc(size)); newest = block)
        *block = newest;
    while (newest) {
        void **older = *newest;
        free(newest);
        newest = older;
    }
    printf("%zu\n", most_that_maps());
    return 0;
}

// After a dense start, it writes one page in 36 and reads them all, for long enough to be noticed.
static int use_thinly(void)
{
    const size_t size = 256 * MIB;
    volatile char *array = calloc(size, 1);
    int sum = 0;
    for (size_t at = 0; at < 4 * MIB; at += 64)
        array[at] = 1;
    for (int round = 0; round < 50; round++) {
        for (size_t at = 0; at < size; at += (size_t)36 * 4096)
            array[at] = 1;
        for (size_t at = 0; at < size; at += 4096)
            sum += array[at];
    }
    free((char *)array);
    return sum == 0;
}

static int use_densely(void)
{
    const size_t size = 16 * MIB;
    volatile char *array = malloc(size);
    for (;;)
        for (size_t at = 0; at < size; at += 64)
            array[at] = 1;
    return 1;
}

int main(int count, char **words)
{
    const char *what = words[1];
    unsigned number = count > 2 ? (unsigned)atoi(words[2]) : 100;
    if (strcmp(what, "threads") == 0)
        return spin_on_threads(number);
    if (strcmp(what, "paths") == 0)
        return walk_for_ever();
    if (strcmp(what, "errors") == 0)
        return fill_standard_error();
    if (strcmp(what, "heap") == 0)
        return fill_and_free(number);
    return strcmp(what, "thinly") == 0 ? use_thinly() : use_densely();
}
