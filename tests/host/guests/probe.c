// Does what its first argument says, for the tests of pnacl-run and libpnacl.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char **environ;

static void say(const char *text)
{
    write(STDOUT_FILENO, text, strlen(text));
    write(STDOUT_FILENO, "\n", 1);
}

static int say_all(char **texts)
{
    while (*texts)
        say(*texts++);
    return 0;
}

// Returns 0 or an errno.
static int copy(int from, int to)
{
    char bytes[4096];
    ssize_t size;
    while ((size = read(from, bytes, sizeof bytes)) > 0)
        if (write(to, bytes, (size_t)size) < 0)
            return errno;
    return size < 0 ? errno : 0;
}

static int copy_file(const char *path, int flags)
{
    int file = open(path, flags, 0666);
    if (file < 0)
        return errno;
    return flags == O_RDONLY ? copy(file, STDOUT_FILENO) : copy(STDIN_FILENO, file);
}

__attribute__((noinline)) static int divide(int dividend, int divisor)
{
    return dividend / divisor;
}

static int never_end(const char *how)
{
    static volatile unsigned turns;
    for (say("ready");; turns++) {
        if (strcmp(how, "sleep") == 0)
            sleep(1000);
        else if (strcmp(how, "flood") == 0)
            say(how);
        else if (strcmp(how, "knock") == 0)
            turns += (unsigned)access("/", F_OK);
    }
}

int main(int count, char **words)
{
    char folder[4096];
    const char *verb = count > 1 ? words[1] : "exit", *object = count > 2 ? words[2] : "0";
    if (strcmp(verb, "exit") == 0)
        return atoi(object);
    if (strcmp(verb, "arguments") == 0)
        return say_all(words);
    if (strcmp(verb, "environment") == 0)
        return say_all(environ);
    if (strcmp(verb, "echo") == 0)
        return copy(STDIN_FILENO, count > 2 ? STDERR_FILENO : STDOUT_FILENO);
    if (strcmp(verb, "read") == 0 || strcmp(verb, "write") == 0)
        return copy_file(object, verb[0] == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC);
    if (strcmp(verb, "folder") == 0)
        return say_all((char *[]){getcwd(folder, sizeof folder), NULL});
    if (strcmp(verb, "processors") == 0)
        return (int)sysconf(_SC_NPROCESSORS_ONLN);
    if (strcmp(verb, "divide") == 0)
        return divide(count, atoi(object)) + 1;
    return never_end(verb);
}
