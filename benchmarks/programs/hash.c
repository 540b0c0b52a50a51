// Hashing: SHA-256 (32-bit rotations), CRC-32 (table look-ups) and XXH64 (64-bit products), each
// for a similar time.
#include "workload.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum {
    MESSAGE_SIZE = 1 << 20,
    BLOCK_SIZE = 64
};

static uint32_t sha_start[8], sha_constants[64], crc_table[256];

static uint32_t fraction_bits(double value)
{
    return (uint32_t)((value - floor(value)) * 4294967296.0);
}

// The constants of SHA-256 come from the roots of the first primes.
static void fill_tables(void)
{
    for (unsigned number = 2, count = 0; count < COUNT_OF(sha_constants); number++) {
        unsigned divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor < number)
            continue;
        if (count < COUNT_OF(sha_start))
            sha_start[count] = fraction_bits(sqrt(number));
        sha_constants[count++] = fraction_bits(cbrt(number));
    }
    for (uint32_t byte = 0; byte < COUNT_OF(crc_table); byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1 ? 0xedb88320 : 0);
        crc_table[byte] = remainder;
    }
}

static uint32_t rotate(uint32_t word, int count)
{
    return word >> count | word << (32 - count);
}

static void sha_compress(uint32_t state[8], const uint8_t *block)
{
    uint32_t schedule[64];
    for (int index = 0; index < 16; index++, block += 4)
        schedule[index] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 |
                          (uint32_t)block[2] << 8 | block[3];
    for (int index = 16; index < 64; index++) {
        uint32_t early = schedule[index - 15], late = schedule[index - 2];
        schedule[index] = schedule[index - 16] + schedule[index - 7] +
                          (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) +
                          (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
    }

    // These names are the standard's.
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int index = 0; index < 64; index++) {
        uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) +
                         sha_constants[index] + schedule[index];
        uint32_t second =
            (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + first;
        d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

// The first word of the digest. The size is a whole number of blocks.
static uint32_t sha256(const uint8_t *message, size_t size)
{
    uint32_t state[8];
    memcpy(state, sha_start, sizeof state);
    for (size_t offset = 0; offset < size; offset += BLOCK_SIZE)
        sha_compress(state, message + offset);
    uint8_t padding[BLOCK_SIZE] = {0x80};
    for (int index = 0; index < 8; index++)
        padding[BLOCK_SIZE - 1 - index] = (uint8_t)((uint64_t)size * 8 >> 8 * index);
    sha_compress(state, padding);
    return state[0];
}

static uint32_t crc32(const uint8_t *message, size_t size)
{
    uint32_t remainder = UINT32_MAX;
    for (size_t index = 0; index < size; index++)
        remainder = remainder >> 8 ^ crc_table[(remainder ^ message[index]) & 0xff];
    return ~remainder;
}

int main(int argc, char **argv)
{
    int rounds = parse_rounds(argc, argv);
    announce("hash", rounds);
    fill_tables();
    uint8_t *message = allocate(MESSAGE_SIZE);
    uint64_t random = 1, checksum = 0;
    for (size_t index = 0; index < MESSAGE_SIZE; index++)
        message[index] = (uint8_t)random_bits(&random);

    for (int round = 0; round < rounds; round++) {
        message[random_below(&random, MESSAGE_SIZE)]++;
        checksum = fold(checksum, sha256(message, MESSAGE_SIZE));
        checksum = fold(checksum, crc32(message, MESSAGE_SIZE));
        for (size_t piece = 32; piece <= 8192; piece *= 2)
            for (size_t offset = 0; offset < MESSAGE_SIZE; offset += piece)
                checksum = XXH64(message + offset, piece, checksum);
    }
    printf("%016" PRIx64 "\n", checksum);
    free(message);
    return 0;
}
