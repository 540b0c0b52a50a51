// Every cached start reads the table, so it is small: most rows take one byte. Its high half is the
// step in the offset, and its low half the step in the place. A step that does not fit follows the
// byte, seven bits at a time, with the offset's first.
#include "image/places.h"

enum {
    HALF_BITS = 4,
    FOLLOWS = 15,
    BACKWARD_STEPS = 3, // that fit in the low half
    MORE = 0x80,
};

// Steps back become odd numbers and steps forward even ones, so that short steps are small.
static uint32_t fold_sign(uint32_t step)
{
    return step << 1 ^ -(step >> 31);
}

static uint32_t unfold_sign(uint32_t number)
{
    return number >> 1 ^ -(number & 1);
}

static uint8_t *put_number(uint8_t *next, uint32_t number)
{
    for (; number >= MORE; number >>= 7)
        *next++ = (uint8_t)(number | MORE);
    *next = (uint8_t)number;
    return next + 1;
}

size_t places_encode(struct place_row before, struct place_row row,
                     uint8_t bytes[static LONGEST_PLACE_ROW])
{
    uint32_t high = row.offset - before.offset, low = row.place - before.place + BACKWARD_STEPS;
    uint8_t *next = bytes + 1;
    if (high >= FOLLOWS) {
        next = put_number(next, high);
        high = FOLLOWS;
    }
    if (low >= FOLLOWS) {
        next = put_number(next, fold_sign(row.place - before.place));
        low = FOLLOWS;
    }
    bytes[0] = (uint8_t)(high << HALF_BITS | low);
    return (size_t)(next - bytes);
}

static uint32_t take_number(struct bytes table, size_t *at)
{
    uint32_t number = 0;
    for (unsigned shift = 0; shift < 32 && *at < table.size; shift += 7) {
        uint32_t byte = table.data[(*at)++];
        number |= byte % MORE << shift;
        if (byte < MORE)
            break;
    }
    return number;
}

void places_find(struct bytes table, uint32_t offset,
                 uint32_t places[static DEBUG_PLACES_IN_A_FRAME])
{
    struct place_row row = {0};
    size_t count = 0;
    for (size_t at = 0; at < table.size;) {
        uint32_t high = table.data[at] >> HALF_BITS, low = table.data[at] & FOLLOWS;
        at++;
        row.offset += high == FOLLOWS ? take_number(table, &at) : high;
        row.place += low == FOLLOWS ? unfold_sign(take_number(table, &at)) : low - BACKWARD_STEPS;
        if (row.offset > offset)
            break;
        if (high > 0)
            count = 0;
        if (count == DEBUG_PLACES_IN_A_FRAME) // the innermost matters more than the one before it
            count--;
        places[count++] = row.place;
    }
    memset(places + count, 0, (DEBUG_PLACES_IN_A_FRAME - count) * sizeof *places);
}
