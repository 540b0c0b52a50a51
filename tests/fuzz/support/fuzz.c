#include "tests/fuzz/support/fuzz.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <string.h>

// A large quarantine makes each fork slow.
const char *__asan_default_options(void)
{
    return "quarantine_size_mb=8:malloc_context_size=8";
}

// A forked sandbox has its own standard error, but the sanitizers still write to the user's.
void report_finding(const char *file, int line, const char *condition)
{
    char text[512];
    snprintf(text, sizeof text, "%s:%d: failed: %s", file, line, condition);
    __sanitizer_report_error_summary(text);
    abort();
}

struct bytes take_bytes(struct bytes *input, size_t most)
{
    struct bytes taken = {input->data, most < input->size ? most : input->size};
    *input = (struct bytes){input->data + taken.size, input->size - taken.size};
    return taken;
}

void take_into(struct bytes *input, void *target, size_t size)
{
    struct bytes taken = take_bytes(input, size);
    memcpy(memset(target, 0, size), taken.data, taken.size);
}

uint8_t take_byte(struct bytes *input)
{
    return input->size ? take_bytes(input, 1).data[0] : 0;
}

uint64_t number_from_byte(uint8_t byte)
{
    static const uint8_t powers[] = {4, 5, 6, 7, 8, 9, 10, 12, 15, 16, 17, 20, 30, 31, 32, 63};
    if (byte < 0x80)
        return byte % (byte < 0x40 ? 4U : 16U);
    uint64_t power = UINT64_C(1) << powers[byte % COUNT_OF(powers)];
    const uint64_t edges[] = {power,     power - 1, power + 1, power + 2,
                              power - 8, -power,    power,     UINT64_MAX - byte % 4};
    return edges[byte / COUNT_OF(powers) % COUNT_OF(edges)];
}

uint64_t take_number(struct bytes *input)
{
    uint8_t byte = take_byte(input);
    uint64_t number = number_from_byte(byte);
    if (byte == UINT8_MAX)
        take_into(input, &number, sizeof number);
    return number;
}

bool is_printable(const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        if (*at < ' ' || *at == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0))
            return false;
    return true;
}
