#include "runtime/api.h"

#include <string.h>

const char *pnacl_version(void)
{
    return PNACL_VERSION;
}

bool failure_export(const struct failure *failure, pnacl_error *error)
{
    if (!error)
        return false;
    error->kind = failure->kind ? failure->kind : PNACL_ERROR_SYSTEM;
    text_copy_printable(error->message, sizeof error->message, failure->error.message,
                        sizeof failure->error.message);
    return false;
}

bool options_import(void *options, size_t size, const void *given, struct failure *failure)
{
    memset(options, 0, size);
    if (!given)
        return true;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size)
        return MISUSE(failure, "the size field of the options is not set");
    // Ignoring an option of a later release could drop a limit.
    for (size_t offset = size; offset < given_size; offset++)
        if (((const uint8_t *)given)[offset])
            return MISUSE(failure, "an option needs a later libpnacl than " PNACL_VERSION);
    memcpy(options, given, given_size < size ? given_size : size);
    return true;
}

// Line and paragraph separators, and the marks that make a terminal reorder what follows.
static bool controls_layout(uint32_t character)
{
    return character == 0x61c || character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

// The length of the printable character that starts the text, or 0.
static size_t printable_length(const uint8_t *text, size_t size)
{
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc0 || text[0] > 0xf4 || length > size)
        return 0;
    uint32_t character = text[0] & (0x7fU >> length);
    for (size_t index = 1; index < length; index++) {
        if ((text[index] & 0xc0) != 0x80)
            return 0;
        character = character << 6 | (text[index] & 0x3fU);
    }
    static const uint32_t first[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool is_surrogate = character >= 0xd800 && character < 0xe000;
    bool is_valid = character >= first[length] && character <= 0x10ffff && !is_surrogate;
    return is_valid && !controls_layout(character) ? length : 0;
}

void text_copy_printable(char *target, size_t capacity, const char *source, size_t size)
{
    size = strnlen(source, size < capacity ? size : capacity - 1);
    memmove(target, source, size);
    target[size] = 0;
    for (size_t at = 0, length; at < size; at += length ? length : 1) {
        length = printable_length((const uint8_t *)target + at, size - at);
        if (!length)
            target[at] = '?';
    }
}
