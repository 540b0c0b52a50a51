// The host's part of benchmarks/costs.py. `host IMAGE CASE SIZE` prints the seconds that one case
// takes in a new instance, for each operation or for each byte.
#include "base/clock.h"
#include "base/common.h"
#include "runtime/pnacl.h"

#include <stdio.h>
#include <string.h>

#define MAPPING_COUNT 20000
#define CALL_COUNT 100

static pnacl_error error = {.message = "a step failed"};
static pnacl_instance *instance;

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "costs: %s\n", error.message);
    exit(1);
}

static double seconds_since(int64_t start)
{
    return (double)(clock_now(CLOCK_MONOTONIC) - start) / NANOSECONDS_PER_SECOND;
}

// Each of the guest's functions returns 1. Returns the seconds that the call took.
static double call(const char *name, pnacl_value argument)
{
    pnacl_function *function = pnacl_function_find(instance, name, NULL, PNACL_FOREVER, &error);
    require(function);
    pnacl_value result;
    int64_t start = clock_now(CLOCK_MONOTONIC);
    require(pnacl_function_call(function, &argument, 1, &result, PNACL_FOREVER, &error));
    require(result.i32 == 1);
    return seconds_since(start);
}

static char *filled_bytes(size_t size)
{
    char *bytes = malloc(size);
    require(bytes);
    return memset(bytes, 1, size);
}

static double map_among_holes(size_t count)
{
    call("make_holes", (pnacl_value){.i32 = (int32_t)count});
    return call("map_and_unmap", (pnacl_value){.i32 = MAPPING_COUNT}) / MAPPING_COUNT;
}

static double call_with_sizes(size_t largest, bool is_rising)
{
    AUTO_FREE char *bytes = filled_bytes(largest);
    double seconds = 0, total = 0;
    for (size_t step = 0; step < CALL_COUNT; step++) {
        size_t size = largest / CALL_COUNT * (is_rising ? step + 1 : CALL_COUNT - step);
        seconds += call("last_byte", (pnacl_value){.buffer = {bytes, size}});
        total += (double)size;
    }
    return seconds / total;
}

static double call_with_rising_sizes(size_t largest)
{
    return call_with_sizes(largest, true);
}

static double call_with_falling_sizes(size_t largest)
{
    return call_with_sizes(largest, false);
}

static double take_guest_buffer(size_t size)
{
    call("fill_buffer", (pnacl_value){.i32 = (int32_t)size});
    return call("pass_buffer", (pnacl_value){.i32 = (int32_t)size}) / (double)size;
}

static double copy_natively(size_t size)
{
    char *from = filled_bytes(size), *to = filled_bytes(size);
    void *(*volatile copy)(void *, const void *, size_t) = memcpy; // so that it is not left out
    int64_t start = clock_now(CLOCK_MONOTONIC);
    copy(to, from, size);
    double seconds = seconds_since(start);
    free(from);
    free(to);
    return seconds / (double)size;
}

static int host_last_byte(const char *bytes, size_t size)
{
    return bytes[size - 1];
}

static const struct {
    const char *name;
    double (*measure)(size_t size);
} cases[] = {
    {"holes", map_among_holes},
    {"rising", call_with_rising_sizes},
    {"falling", call_with_falling_sizes},
    {"buffer", take_guest_buffer},
    {"memcpy", copy_natively},
};

int main(int count, char **words)
{
    require(count == 4);
    pnacl_module_options loading = {.size = sizeof loading, .is_image = true};
    pnacl_module *module = pnacl_module_load_file(words[1], &loading, &error);
    require(module);
    pnacl_host_function function = {"host_last_byte", "i(r)", (pnacl_code)host_last_byte, NULL};
    pnacl_instance_options options = {
        .size = sizeof options, .host_functions = &function, .host_function_count = 1};
    instance = pnacl_instance_start(module, &options, &error);
    require(instance);
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        if (strcmp(cases[index].name, words[2]) == 0)
            printf("%g\n", cases[index].measure(strtoul(words[3], NULL, 10)));
    pnacl_instance_free(instance);
    pnacl_module_free(module);
    return 0;
}
