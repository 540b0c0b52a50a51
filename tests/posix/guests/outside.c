// Does what its first argument says, for the tests of how a guest meets the world outside.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

static const char *argument;
static volatile sig_atomic_t caught;

static void say(const char *text)
{
    puts(text);
    fflush(stdout);
}

static void note(int number)
{
    caught = number;
}

static void die_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_all(void (*handler)(int))
{
    const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGWINCH};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        sigaction(numbers[index], &(struct sigaction){.sa_handler = handler}, NULL);
    say("ready");
}

static int report_signals(void)
{
    handle_all(strstr(argument, "die") ? die_again : note);
    for (char byte;; caught = 0) {
        while (strstr(argument, "spinning") && !caught)
            continue;
        if (!caught && (read(0, &byte, 1) != -1 || errno != EINTR))
            return 0;
        printf("%d\n", caught);
        fflush(stdout);
    }
}

static int wait_for_signal(void)
{
    sigset_t set;
    int number;
    sigfillset(&set);
    sigprocmask(SIG_BLOCK, &set, NULL);
    say("ready");
    return sigwait(&set, &number) == 0 ? number : 1;
}

static int write_to_nobody(void)
{
    signal(SIGPIPE, strcmp(argument, "ignore") == 0 ? SIG_IGN : die_again);
    while (write(1, (char[1000]){0}, 1000) > 0)
        continue;
    return errno == EPIPE ? 7 : 1;
}

static int use_raw_mode(void)
{
    struct termios modes, bad;
    struct winsize size;
    if (tcgetattr(0, &modes) != 0 || ioctl(1, TIOCGWINSZ, &size) != 0)
        return 1;
    bad = modes;
    bad.c_cc[VINTR] = 'e';
    int refusals = tcsetattr(0, TCSANOW, &bad) != 0;
    bad = modes;
    cfsetospeed(&bad, B0);
    refusals += tcsetattr(0, TCSANOW, &bad) != 0;
    refusals += ioctl(0, TIOCSTI, "x") != 0;
    refusals += ioctl(0, TIOCSWINSZ, &size) != 0;
    cfmakeraw(&modes);
    if (refusals != 4 || tcsetattr(open("/dev/tty", O_RDWR), TCSAFLUSH, &modes) != 0)
        return 2;
    modes.c_cc[VTIME] = 1; // through a second stream, which must not confuse the restoring
    tcsetattr(0, TCSANOW, &modes);
    printf("%d by %d? ", size.ws_col, size.ws_row);
    int key = getchar();
    if (key == 't')
        abort();
    return key;
}

static void *keep_asking(void *unused)
{
    struct stat status;
    usleep(20000);
    say(stat("file", &status) == 0 ? "others go on" : "failed");
    return unused;
}

static int take_lock(void)
{
    int file = open("file", O_RDWR), by_range = strcmp(argument, "fcntl") == 0;
    struct flock lock = {.l_type = F_WRLCK};
    pthread_t thread;
    if (file < 0 || (by_range ? fcntl(file, F_SETLK, &lock) : flock(file, LOCK_EX | LOCK_NB)) == 0)
        return 1;
    pthread_create(&thread, NULL, keep_asking, NULL);
    if ((by_range ? fcntl(file, F_SETLKW, &lock) : flock(file, LOCK_EX)) != 0)
        return 2;
    say("locked");
    getchar();
    close(by_range ? dup(file) : file);
    say("released");
    return getchar() != EOF;
}

static int litter(void)
{
    if (chdir("/tmp") != 0 || symlink(argument, "link") != 0)
        return 1;
    for (int depth = 0; depth < 3000; depth++)
        if (mkdir("deeper", 0700) != 0 || chdir("deeper") != 0)
            return 2;
    close(creat("file", 0));
    chmod("/tmp/deeper", 0);
    say("ready");
    return getchar() != EOF;
}

static int take_one_block(int number, int file)
{
    char name[256];
    snprintf(name, sizeof name, "%0200d", number);
    off_t offset = (off_t)number << 16;
    if (strcmp(argument, "scatter") == 0)
        return pwrite(file, "x", 1, offset) != 1;
    if (strcmp(argument, "seek") == 0)
        return lseek(1, offset, SEEK_SET) != offset || write(1, "x", 1) != 1;
    if (strcmp(argument, "allocate") == 0)
        return fallocate(file, FALLOC_FL_KEEP_SIZE, offset, 1);
    if (strcmp(argument, "folders") == 0)
        return mkdir(name, 0700);
    if (strcmp(argument, "links") == 0)
        return link("file", name);
    if (strcmp(argument, "files") == 0)
        return write(file = creat(name, 0600), "x", 1) != 1 || close(file) != 0;
    char *page = pwrite(file, "x", 1, offset + 65535) == 1
                     ? mmap(NULL, 1, PROT_WRITE, MAP_SHARED, file, offset)
                     : MAP_FAILED;
    return page == MAP_FAILED || !memset(page, 'x', 65536);
}

static int take_disk(void)
{
    int file = open("file", O_RDWR | O_CREAT, 0600);
    for (int number = 0; number < 20000; number++)
        if (take_one_block(number, file) != 0)
            return 1;
    return 0;
}

// Returns how many MiB fitted.
static int fill(void)
{
    static char bytes[1 << 20];
    int count = 0, ends[2];
    if (strcmp(argument, "pipes") == 0) {
        while (pipe(ends) == 0)
            count++;
        return errno == ENOMEM ? count / 8 : 255;
    }
    FILE *file = strcmp(argument, "tmpfile") == 0 ? tmpfile() : fopen(argument, "w");
    if (!file)
        return 255;
    while (count < 100 && fwrite(bytes, sizeof bytes, 1, file) == 1)
        count++;
    fclose(file);
    return count;
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } actions[] = {
        {"signals", report_signals}, {"sigwait", wait_for_signal},
        {"pipe", write_to_nobody},   {"raw", use_raw_mode},
        {"lock", take_lock},         {"litter", litter},
        {"disk", take_disk},         {"fill", fill},
    };
    argument = count > 2 ? arguments[2] : "";
    for (size_t index = 0; count > 1 && index < sizeof actions / sizeof *actions; index++)
        if (strcmp(actions[index].name, arguments[1]) == 0)
            return actions[index].run();
    return 99;
}
