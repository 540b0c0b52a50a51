// Uses the C library's structures and macros, whose layouts and values its object has baked in.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local long long own_total;
static long long total;
static jmp_buf landing;

static void *add_up(void *last)
{
    for (int i = 1; i <= *(int *)last; i++)
        own_total += (long long)i * i;
    pthread_mutex_lock(&lock);
    total += own_total;
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void use_threads(int last)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, add_up, &last);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    printf("threads %lld\n", total);
}

static void use_files(void)
{
    char text[8] = "";
    struct stat status;
    mkdir("/data/made", 0777);
    int file = open("/data/made/file", O_RDWR | O_CREAT | O_EXCL, 0666);
    write(file, "0123456789", 10);
    pread(file, text, 4, 3);
    fstat(file, &status);
    close(file);
    printf("file %s %lld %d\n", text, (long long)status.st_size, S_ISREG(status.st_mode));
    DIR *folder = opendir("/data/made");
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            printf("entry %s\n", entry->d_name);
    printf("absent %d\n", open("/etc/passwd", O_RDONLY) < 0 && errno == ENOENT);
}

static void on_signal(int number)
{
    total = number;
}

__attribute__((noinline)) static void leave(int value)
{
    longjmp(landing, value);
}

int main(int count, char **words)
{
    if (count != 2)
        abort();
    use_threads(atoi(words[1]));
    use_files();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
    printf("signal %d\n", total == SIGUSR1);
    printf("year %d\n", 1900 + gmtime(&(time_t){5000000000})->tm_year);
    if (setjmp(landing) == 0)
        leave(1);
    printf("%s %.3f\n", getenv("GREETING"), count / 3.0);
    return 7;
}
