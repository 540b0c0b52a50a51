#include "image/fixup.h"

#include "image/word.h"
#include "protocol/image.h"

#include <assert.h>

static bool fits(int64_t value, unsigned bits)
{
    return value >= -(INT64_C(1) << (bits - 1)) && value < INT64_C(1) << (bits - 1);
}

static bool write_low_bits(uint8_t *word, unsigned bits, int64_t value)
{
    uint32_t mask = UINT32_MAX >> (32 - bits);
    write_word(word, (read_word(word) & ~mask) | ((uint32_t)value & mask));
    return fits(value, bits);
}

// The two low bits of the count are in bits 29 and 30, and the rest in bits 5 to 23.
static bool write_page_count(uint8_t *word, int64_t pages)
{
    uint32_t low = (uint32_t)pages & 3, high = ((uint32_t)pages >> 2) & 0x7ffff;
    write_word(word, (read_word(word) & 0x9f00001f) | low << 29 | high << 5);
    return fits(pages, 21);
}

bool fixup_apply(enum fixup_encoding encoding, uint8_t *base, uint32_t place, int64_t destination)
{
    assert(encoding < FIXUP_ENCODING_COUNT);
    uint8_t *word = base + place;
    int64_t distance = destination - place;
    switch (encoding) {
    case FIXUP_RELATIVE_32: return write_low_bits(word, 32, distance - 4);
    case FIXUP_BRANCH_26: return write_low_bits(word, 26, distance / 4);
    case FIXUP_PAGE_21: return write_page_count(word, (destination >> 12) - (place >> 12));
    case FIXUP_BRANCH_24: return write_low_bits(word, 24, (distance - 8) / 4);
    case FIXUP_ABSOLUTE_32:
        write_word(word, IMAGE_X86_32_ADDRESS + (uint32_t)destination);
        return true;
    default: return write_low_bits(word, 31, distance);
    }
}
