// Each group of three bytes is four digits of six bits, and a last group that is short is padded
// with '='. The C library's b64_pton would do, but it searches the alphabet for each digit, and is
// many times too slow for large buffers.
#include "irt/pepper/base64.h"

#include <string.h>

#define SPACES " \t\n\v\f\r"
#define NOT_A_DIGIT 0xff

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
        if (!memchr(SPACES, text[at], strlen(SPACES)))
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

static bool decode_groups(const char *text, size_t count, uint8_t *bytes)
{
    uint8_t values[256];
    memset(values, NOT_A_DIGIT, sizeof values);
    for (uint8_t value = 0; value < 64; value++)
        values[(uint8_t)alphabet[value]] = value;
    for (size_t group = 0; group < count; group++, text += 4, bytes += 3) {
        uint32_t first = values[(uint8_t)text[0]], second = values[(uint8_t)text[1]];
        uint32_t third = values[(uint8_t)text[2]], fourth = values[(uint8_t)text[3]];
        if ((first | second | third | fourth) == NOT_A_DIGIT)
            return false;
        uint32_t bits = first << 18 | second << 12 | third << 6 | fourth;
        bytes[0] = (uint8_t)(bits >> 16);
        bytes[1] = (uint8_t)(bits >> 8);
        bytes[2] = (uint8_t)bits;
    }
    return true;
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
