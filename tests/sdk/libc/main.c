// Runs the case that the argument names.
#include "check.h"

static struct {
    const char *name;
    void (*function)(void);
} cases[100];
static int case_count;

void register_case(const char *name, void (*function)(void))
{
    cases[case_count].name = name;
    cases[case_count++].function = function;
}

void fail_check(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s is false (errno: %s)\n", file, line, condition, strerror(errno));
    exit(1);
}

uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

int main(int count, char **arguments)
{
    for (int i = 0; count == 2 && i < case_count; i++) {
        if (strcmp(cases[i].name, arguments[1]) == 0) {
            cases[i].function();
            return puts("passed") < 0;
        }
    }
    return 2;
}
