// Each file here defines cases with CASE(name), and all are linked into one guest.
#pragma once

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void register_case(const char *name, void (*function)(void));
_Noreturn void fail_check(const char *file, int line, const char *condition);
uint32_t next_random(uint32_t *state);

#define CASE(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_case(#name, name);                                                                \
    }                                                                                              \
    static void name(void)

#define CHECK(condition) ((condition) ? (void)0 : fail_check(__FILE__, __LINE__, #condition))
#define CHECK_FAILS(call, number) CHECK((errno = 0, (call) == -1 && errno == (number)))
#define CHECK_TEXT(actual, expected) CHECK(strcmp(actual, expected) == 0)
