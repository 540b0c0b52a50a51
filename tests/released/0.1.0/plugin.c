// Uses each function of pnacl-irt-calls-0.1: it publishes, imports and serves.
#include <pnacl_guest.h>
#include <stddef.h>
#include <unistd.h>

PNACL_IMPORT(void, note, (const char *text), "v(s)");
PNACL_IMPORT(double, halve, (long long number), "d(l)");

static double average(int left, int right)
{
    note("averaging");
    return halve((long long)left + right);
}
PNACL_EXPORT(average, "d(ii)");

static void increment(char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i]++;
}
PNACL_EXPORT(increment, "v(u)");

static const char *echo(const char *text)
{
    return text;
}
PNACL_EXPORT(echo, "s(s)");

int main(void)
{
    char input[16];
    ssize_t size = read(STDIN_FILENO, input, sizeof input);
    if (size < 0 || pnacl_serve() != 0)
        return 1;
    write(STDOUT_FILENO, input, (size_t)size);
    return access("/first", W_OK) == 0 && access("/second", R_OK) == 0 ? 5 : 2;
}
