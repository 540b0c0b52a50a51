// Finds the answers of sdk/config.site by trying each thing, and prints them in its form.
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

static void answer(const char *name, bool is_so)
{
    printf("%s=%s\n", name, is_so ? "yes" : "no");
}

__attribute__((noinline)) static int stack_direction(uintptr_t outer)
{
    volatile char inner = 0;
    return (uintptr_t)&inner < outer ? -1 : 1;
}

static void ask_about_the_machine(void)
{
    static const union {
        double real;
        unsigned char bytes[8];
    } one = {1.0};
    static _Alignas(4) unsigned char bytes[] = {0, 1, 0, 0, 0};
    const int *volatile misaligned = (const int *)(bytes + 1);
    volatile char local = 0;
    answer("ac_cv_c_bigendian", *(const unsigned char *)&(int){1} == 0);
    answer("ax_cv_c_float_words_bigendian", one.bytes[7] == 0);
    printf("ac_cv_c_stack_direction=%d\n", stack_direction((uintptr_t)&local));
    answer("ac_cv_aligned_required", *misaligned != 1);
    answer("ac_cv_wchar_t_signed", (wchar_t)-1 < 0);
}

static bool is_allocated(void *memory)
{
    bool is_there = memory;
    free(memory);
    return is_there;
}

static bool prints(const char *expected, int length, const char *format, ...)
{
    char text[24];
    va_list arguments;
    va_start(arguments, format);
    int result = vsnprintf(text, strlen(expected) + 1, format, arguments);
    va_end(arguments);
    return result == length && strcmp(text, expected) == 0;
}

static void ask_about_memory_and_text(void)
{
    char *end, text[4];
    // NOLINTBEGIN(clang-analyzer-optin.portability.UnixAPI): that is the question
    answer("ac_cv_func_malloc_0_nonnull", is_allocated(malloc(0)));
    answer("ac_cv_func_calloc_0_nonnull", is_allocated(calloc(0, 0)));
    answer("ac_cv_func_realloc_0_nonnull", is_allocated(realloc(NULL, 0)));
    // NOLINTEND(clang-analyzer-optin.portability.UnixAPI)
    answer("ac_cv_func_memcmp_working",
           memcmp("\100", "\200", 1) < 0 && memcmp("--------01111111", "--------10000000", 16) < 0);
    answer("ac_cv_func_strnlen_working", strnlen("foobar", 3) == 3 && strnlen("foo", 9) == 3);
    answer("ac_cv_func_strcoll_works", strcoll("abc", "def") < 0 && strcoll("123", "456") < 0);
    answer("ac_cv_func_strtod",
           strtod(" +69", &end) == 69 && !*end && isnan(strtod("NaN", &end)) && !*end);
    answer("ac_cv_func_fnmatch_works",
           fnmatch("a*", "abc", 0) == 0 && fnmatch("d*/*1", "d/s/1", FNM_PATHNAME) != 0 &&
               fnmatch("a\\bc", "abc", 0) == 0 && fnmatch("*x", ".x", FNM_PERIOD) != 0);
    answer("ac_cv_func_snprintf_c99",
           snprintf(text, sizeof text, "%s", end - 3) == 3 && snprintf(NULL, 0, "%d", 12345) == 5);
    answer("ac_cv_func_vsnprintf_c99", prints("12", 5, "%d", 12345));
    answer("ac_cv_have_size_t_format", prints("7 -7", 4, "%zu %zd", (size_t)7, (ssize_t)-7));
    answer("ac_cv_have_long_long_format", prints("-4294967296", 11, "%lld", -(1LL << 32)));
}

static int hour_in(const char *zone, time_t moment)
{
    setenv("TZ", zone, true);
    tzset();
    return localtime(&moment)->tm_hour;
}

static bool mktime_inverts_localtime(void)
{
    setenv("TZ", "PST8PDT,M4.1.0,M10.5.0", true);
    for (time_t moment = 1; moment < INT64_C(1) << 40; moment *= 3)
        if (mktime(localtime(&moment)) != moment)
            return false;
    struct tm skipped = {.tm_year = 98, .tm_mon = 3, .tm_mday = 5, .tm_hour = 2, .tm_isdst = -1};
    return mktime(&skipped) != -1;
}

static bool maps_over_memory(int file)
{
    size_t size = (size_t)getpagesize();
    char *place = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), first = 0;
    if (mmap(place, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0) != place)
        return false;
    place[0]++;
    return place[0] == 'b' && pread(file, &first, 1, 0) == 1 && first == 'a';
}

static void ask_about_files(void)
{
    struct stat status;
    int file = open("file", O_RDWR | O_CREAT, 0666);
    if (write(file, "a", 1) != 1 || symlink("file", "link") != 0)
        exit(EXIT_FAILURE);
    answer("ac_cv_func_stat_empty_string_bug", stat("", &status) == 0);
    answer("ac_cv_func_lstat_empty_string_bug", lstat("", &status) == 0);
    answer("ac_cv_func_lstat_dereferences_slashed_symlink", lstat("link/", &status) != 0);
    DIR *folder = opendir(".");
    answer("ac_cv_func_closedir_void", !folder || closedir(folder) != 0);
    answer("ac_cv_func_utime_null", utime("file", &(struct utimbuf){1, 1}) == 0 &&
                                        utime("file", NULL) == 0 && stat("file", &status) == 0 &&
                                        status.st_mtime > 1);
    answer("ac_cv_func_mmap_fixed_mapped", maps_over_memory(file));
    answer("ac_cv_file__dev_null", access("/dev/null", R_OK) == 0);
    answer("ac_cv_file__dev_zero", access("/dev/zero", R_OK) == 0);
    answer("ac_cv_file__dev_random", access("/dev/random", R_OK) == 0);
    answer("ac_cv_file__dev_urandom", access("/dev/urandom", R_OK) == 0);
    answer("ac_cv_file__dev_ptmx", access("/dev/ptmx", R_OK) == 0);
    answer("ac_cv_file__dev_ptc", access("/dev/ptc", R_OK) == 0);
    answer("ac_cv_file__proc_self_exe", access("/proc/self/exe", R_OK) == 0);
    answer("ac_cv_file__proc_self_maps", access("/proc/self/maps", R_OK) == 0);
}

static void *post(void *semaphore)
{
    sem_post(semaphore);
    return NULL;
}

static void ask_about_threads_and_processes(void)
{
    pthread_t thread;
    sem_t semaphore;
    int count = 0;
    sem_init(&semaphore, false, 1);
    answer("ac_cv_pthread_is_default",
           pthread_create(&thread, NULL, post, &semaphore) == 0 && pthread_join(thread, NULL) == 0);
    answer("ac_cv_broken_sem_getvalue", sem_getvalue(&semaphore, &count) != 0 || count != 2);
    answer("ac_cv_func_getgroups_works", getgroups(0, NULL) != -1);
    answer("ac_cv_func_fork_works", fork() != -1);
    // NOLINTNEXTLINE(bugprone-unsafe-functions,clang-analyzer-*): that is the question
    answer("ac_cv_func_vfork_works", vfork() != -1);
}

int main(void)
{
    time_t summer = INT64_C(1058428800); // 2003-07-17 08:00 UTC
    ask_about_the_machine();
    ask_about_memory_and_text();
    answer("ac_cv_func_working_mktime", mktime_inverts_localtime());
    answer("ac_cv_working_tzset", hour_in("UTC+0", summer) == 8 &&
                                      hour_in("EST+5EDT,M4.1.0,M10.5.0", summer) == 4 &&
                                      strcmp(tzname[1], "EDT") == 0);
    ask_about_files();
    ask_about_threads_and_processes();
}
