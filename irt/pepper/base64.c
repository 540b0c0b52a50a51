// Each group of three bytes is four digits of six bits, and a last group that is short is padded
// with '='. The C library's b64_pton would do, but it searches the alphabet for each digit, and is
// many times too slow for large buffers.
#include "irt/pepper/base64.h"

#include <endian.h>
#include <string.h>

#define SPACES " \t\n\v\f\r"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void encode_groups(const uint8_t *bytes, size_t count, char *text)
{
    for (size_t group = 0; group < count; group++, bytes += 3, text += 4) {
        uint32_t bits = (uint32_t)(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
        text[0] = alphabet[bits >> 18];
        text[1] = alphabet[bits >> 12 & 63];
        text[2] = alphabet[bits >> 6 & 63];
        text[3] = alphabet[bits & 63];
    }
}

void append_base64(struct line *line, const uint8_t *bytes, size_t size)
{
    char text[4 * KIB];
    while (size >= 3) {
        size_t count = size / 3 < sizeof text / 4 ? size / 3 : sizeof text / 4;
        encode_groups(bytes, count, text);
        line_append(line, text, 4 * count);
        bytes += 3 * count;
        size -= 3 * count;
    }
    if (size > 0) {
        uint8_t last[3] = {0};
        memcpy(last, bytes, size);
        encode_groups(last, 1, text);
        memset(text + size + 1, '=', 3 - size);
        line_append(line, text, 4);
    }
}

size_t base64_remove_spaces(char *text, size_t length)
{
    size_t kept = strcspn(text, SPACES);
    for (size_t at = kept; at < length; at++)
        if (text[at] == 0 || !strchr(SPACES, text[at]))
            text[kept++] = text[at];
    return kept;
}

size_t base64_decoded_size(const char *text, size_t length)
{
    size_t size = length / 4 * 3;
    if (size == 0 || text[length - 1] != '=')
        return size;
    return text[length - 2] == '=' ? size - 2 : size - 1;
}

// For each place in a group, the bits that each digit stands for there. A byte that is not a digit
// has all 32 bits set. The Pepper lock guards the filling.
static uint32_t digit_bits[4][256];

static void fill_digit_bits(void)
{
    static bool is_filled;
    if (is_filled)
        return;
    memset(digit_bits, 0xff, sizeof digit_bits);
    for (uint32_t value = 0; value < 64; value++)
        for (unsigned place = 0; place < 4; place++)
            digit_bits[place][(uint8_t)alphabet[value]] = value << (18 - 6 * place);
    is_filled = true;
}

static bool decode_groups(const char *text, size_t count, uint8_t *bytes)
{
    fill_digit_bits();
    uint32_t all_bits = 0;
    for (size_t group = 0; group < count; group++, text += 4, bytes += 3) {
        uint32_t bits = digit_bits[0][(uint8_t)text[0]] | digit_bits[1][(uint8_t)text[1]] |
                        digit_bits[2][(uint8_t)text[2]] | digit_bits[3][(uint8_t)text[3]];
        all_bits |= bits;
        uint32_t in_order = htobe32(bits << 8);
        memcpy(bytes, &in_order, 3);
    }
    return all_bits >> 24 == 0;
}

bool base64_decode(const char *text, size_t length, uint8_t *bytes)
{
    size_t size = base64_decoded_size(text, length);
    size_t whole_groups = size / 3, rest = size % 3;
    if (length % 4 != 0 || !decode_groups(text, whole_groups, bytes))
        return false;
    if (rest == 0)
        return true;
    char last_digits[4] = {'A', 'A', 'A', 'A'}; // the digit for zero stands in for the padding
    uint8_t last_bytes[3];
    memcpy(last_digits, text + 4 * whole_groups, rest + 1);
    if (!decode_groups(last_digits, 1, last_bytes))
        return false;
    memcpy(bytes + 3 * whole_groups, last_bytes, rest);
    return true;
}
