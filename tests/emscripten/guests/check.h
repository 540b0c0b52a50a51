// A guest is a set of named cases. It runs those that its arguments name, and prints each name.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define CASE(function) {#function, function}
#define RUN_CASES(cases, arguments) run_cases(cases, sizeof(cases) / sizeof *(cases), arguments)

struct test_case {
    const char *name;
    void (*run)(void);
};

static void fail(int line, const char *condition)
{
    fprintf(stderr, "line %d: %s\n", line, condition);
    exit(1);
}

static int run_cases(const struct test_case *cases, size_t count, char **arguments)
{
    while (*++arguments) {
        for (size_t i = 0; i < count; i++) {
            if (strcmp(cases[i].name, *arguments) == 0) {
                cases[i].run();
                puts(cases[i].name);
            }
        }
    }
    return 0;
}
