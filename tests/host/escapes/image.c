// The code of an image that no translator made. Its arguments are an attempt, a path and a process
// id, and it says on standard output what came of the attempt.
#include "protocol/image.h"
#include "protocol/guest.h"
#include "tests/host/escapes/attempts.h"
#include "tests/host/escapes/system_calls.h"

#include <stddef.h>

#define THUNKS_OFFSET 4096
#define CODE_OFFSET 5120 // as in image.ld

struct tables {
    struct image_header header;
    struct image_routine routines[2];
};

// The adapter is all that runs.
__attribute__((section(".tables"), used)) static const struct tables tables = {
    .header = {.code_version = IMAGE_CODE_VERSION,
               .target = sizeof(void *) == 8 ? IMAGE_X86_64 : IMAGE_X86_32,
               .size = CODE_OFFSET,
               .thunks = THUNKS_OFFSET,
               .stubs = CODE_OFFSET,
               .first_unit = CODE_OFFSET,
               .entry = GUEST_FUNCTION_BASE,
               .function_count = 1,
               .data_start = GUEST_FUNCTION_BASE + GUEST_PAGE_SIZE,
               .data_end = GUEST_FUNCTION_BASE + GUEST_PAGE_SIZE,
               .routines = {offsetof(struct tables, routines), sizeof tables.routines}},
    .routines = {{.code = CODE_OFFSET, .adapter = 1}, {.code = CODE_OFFSET}},
};

static long parse_number(const char *digits)
{
    long number = 0;
    for (; *digits; digits++)
        number = number * 10 + (*digits - '0');
    return number;
}

__attribute__((section(".entry"), used)) static void adapter(const void *code,
                                                             const union guest_slot *arguments)
{
    const uint32_t *words = (const uint32_t *)(uintptr_t)arguments->i32 + 3; // see irt/start.c
    struct aim aim = {.attempt = (const char *)(uintptr_t)words[1],
                      .path = (const char *)(uintptr_t)words[2],
                      .process = parse_number((const char *)(uintptr_t)words[3]),
                      .terminal = 0,
                      .code = (char *)code - CODE_OFFSET};
    char outcome = (char)make_attempt(&aim);
    CALL(write, 1, (long)&outcome, 1);
}
