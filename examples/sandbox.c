// Counts primes on every processor, and then tries the walls of its sandbox.
//
//   pnacl-cc -O2 examples/sandbox.c -o sandbox.pexe
//   pnacl-run --ro-dir examples:/examples sandbox.pexe
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LIMIT = 2000000,
    BATCH = 10000,
    MOST_THREADS = 16
};

static atomic_uint next_batch, prime_count;

static bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number >= 2;
}

static void *count_primes(void *unused)
{
    for (unsigned start; (start = atomic_fetch_add(&next_batch, BATCH)) < LIMIT;) {
        unsigned found = 0;
        for (unsigned number = start; number < start + BATCH; number++)
            found += is_prime(number);
        prime_count += found;
    }
    return unused;
}

static void show_threads(void)
{
    pthread_t helpers[MOST_THREADS];
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    int count = 0;
    while (count + 1 < processors && count < MOST_THREADS &&
           pthread_create(&helpers[count], NULL, count_primes, NULL) == 0)
        count++;
    count_primes(NULL);
    for (int i = 0; i < count; i++)
        pthread_join(helpers[i], NULL);
    printf("Found %u primes below %d. Threads: %d\n\n", prime_count, LIMIT, count + 1);
}

static void show_attempt(const char *attempt, bool has_worked)
{
    printf("%-34s %s%s\n", attempt,
           has_worked ? "allowed" : "refused: ", has_worked ? "" : strerror(errno));
}

static void show_sandbox(void)
{
    show_attempt("Read a granted file", open("/examples/sandbox.c", O_RDONLY) >= 0);
    show_attempt("Open it for writing", open("/examples/sandbox.c", O_WRONLY) >= 0);
    show_attempt("Read /examples/../Makefile", open("/examples/../Makefile", O_RDONLY) >= 0);
    show_attempt("Read /etc/passwd", open("/etc/passwd", O_RDONLY) >= 0);
    show_attempt("Make a socket", socket(AF_INET, SOCK_STREAM, 0) >= 0);
    show_attempt("Start a process", fork() >= 0);
    show_attempt("Map executable memory",
                 mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

int main(void)
{
    show_threads();
    show_sandbox();
    return 0;
}
