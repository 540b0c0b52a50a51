// Times one kind of file call on a path, and prints the seconds that one takes in the best batch.
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    BATCHES = 40,
    CALLS_IN_BATCH = 500
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Each of these returns how many operations it has done, or 0 if it failed.

static long stat_once(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

static long open_once(const char *path)
{
    return close(open(path, O_RDONLY)) == 0;
}

static long read_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    long files = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        files += entry->d_type == DT_REG;
    closedir(folder);
    return files;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    long (*operate)(const char *) = read_folder;
    if (strcmp(arguments[1], "readdir") != 0)
        operate = strcmp(arguments[1], "stat") == 0 ? stat_once : open_once;
    double best = 1;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        long total = 0;
        while (total < CALLS_IN_BATCH) {
            long done = operate(arguments[2]);
            if (done == 0)
                return 1;
            total += done;
        }
        double each = (now() - start) / (double)total;
        best = each < best ? each : best;
    }
    printf("%g\n", best);
    return 0;
}
