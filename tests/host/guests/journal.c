// Writes numbered lines, each to standard output and then to the file that its first argument
// names. The second says how many. With a third, it waits for its input to end before it writes.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LINE_SIZE = 8
};

static int write_line(int descriptor, int number)
{
    char line[LINE_SIZE] = {[LINE_SIZE - 1] = '\n'};
    for (int at = LINE_SIZE - 2; at >= 0; at--, number /= 10)
        line[at] = (char)('0' + number % 10);
    for (ssize_t done = 0, count; done < LINE_SIZE; done += count)
        if ((count = write(descriptor, line + done, (size_t)(LINE_SIZE - done))) < 0)
            return errno;
    return 0;
}

// Returns 0 or an errno.
int main(int count, char **words)
{
    int file = open(words[1], O_WRONLY | O_CREAT | O_TRUNC, 0666), error = file < 0 ? errno : 0;
    if (count > 3 && (write(STDERR_FILENO, "ready\n", 6) < 0 || read(STDIN_FILENO, &count, 1) < 0))
        return errno;
    for (int number = 0, end = atoi(words[2]); number < end && !error; number++)
        error = write_line(STDOUT_FILENO, number) ?: write_line(file, number);
    return error;
}
